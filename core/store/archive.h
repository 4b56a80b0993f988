#pragma once

// The binary encoding of everything that a session keeps in blobs. It does not depend on the compiler or processor.
//
// A blob is a version byte and a zstd frame with a checksum. Inside, whole numbers are LEB128 (signed ones zigzagged),
// reals are little-endian IEEE 754, and a sequence is its length and its items. Times and task ids are differences
// from the last, which is what makes them small. A structure is its members in the order of its fields() function,
// which serves both directions. To add a member, raise blobVersion and guard the member with `archive.version`.

#include "core/model/allocation.h"

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <string>

namespace signalbox::archive {

inline constexpr std::uint8_t blobVersion = 7;

/// The type, const or not.
template <typename Actual, typename Wanted>
concept Is = std::same_as<std::remove_const_t<Actual>, Wanted>;

template <typename Sequence>
concept Resizable = requires(Sequence sequence) { sequence.resize(0); };

std::string compress(std::string_view bytes);

[[noreturn]] void refuseDamaged();
[[noreturn]] void refuseNewer();

class Encoder {
public:
    static constexpr std::uint8_t version = blobVersion;

    std::string bytes;
    Time origin; ///< What times are measured from.
    std::uint32_t lastTask = 0;

    template <typename... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

    [[nodiscard]] std::string blob() const { return compress(bytes); }

private:
    static std::uint64_t zigzag(std::int64_t value) {
        return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
    }
    void putWhole(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) {
            bytes.push_back(static_cast<char>(value | 0x80U));
        }
        bytes.push_back(static_cast<char>(value));
    }
    template <typename Bits>
    void putFixed(Bits bits) {
        for (std::size_t byte = 0; byte < sizeof bits; ++byte) {
            bytes.push_back(static_cast<char>(bits >> (8 * byte)));
        }
    }

    void put(double value) { putFixed(std::bit_cast<std::uint64_t>(value)); }
    void put(float value) { putFixed(std::bit_cast<std::uint32_t>(value)); }
    void put(std::chrono::duration<float> value) { put(value.count()); }
    void put(Duration value) { putWhole(value == forever ? 0 : zigzag(value.count()) + 1); }
    void put(Time value) { putWhole(value == never ? 0 : zigzag((value - origin).count()) + 1); }
    void put(TaskId id) {
        putWhole(id ? zigzag(std::int64_t{id.index()} - lastTask) + 1 : 0);
        lastTask = id ? id.index() : lastTask;
    }
    void put(std::string_view text) {
        putWhole(text.size());
        bytes += text;
    }
    void put(const std::string& text) { put(std::string_view(text)); }
    template <typename Tag>
    void put(Id<Tag> id) {
        putWhole(id ? std::uint64_t{id.index()} + 1 : 0);
    }
    template <typename Tag>
    void put(Amount<Tag> amount) {
        putWhole(zigzag(amount.steps()));
    }
    template <typename Value>
    void put(const std::optional<Value>& maybe) {
        put(maybe.has_value());
        if (maybe) {
            put(*maybe);
        }
    }
    template <typename First, typename Second>
    void put(const std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }
    template <typename Value>
    void put(const Value& value) {
        if constexpr (std::signed_integral<Value>) {
            putWhole(zigzag(value));
        } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
            putWhole(static_cast<std::uint64_t>(value));
        } else if constexpr (std::ranges::range<Value>) {
            putWhole(value.size());
            for (const auto& item : value) {
                put(item);
            }
        } else {
            fields(*this, value);
        }
    }
};

/// Throws InputError for a blob that is damaged or newer than this program.
class Decoder {
public:
    explicit Decoder(std::string_view blob);

    std::uint8_t version = 0;
    Time origin;

    template <typename... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    [[nodiscard]] bool atEnd() const { return next_ == bytes_.size(); }

    /// The length of a sequence, each of whose items takes a byte at least.
    std::size_t length() {
        const std::uint64_t count = getWhole();
        if (count > bytes_.size() - next_) {
            refuseDamaged();
        }
        return count;
    }

private:
    static std::int64_t unzigzag(std::uint64_t value) {
        return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
    }
    /// Refuses what would overflow when times are added.
    static Duration plausible(Duration value) {
        if (value > forever + forever / 2 || value < -forever - forever / 2) [[unlikely]] {
            refuseDamaged();
        }
        return value;
    }
    std::uint64_t getByte() {
        if (atEnd()) [[unlikely]] {
            refuseDamaged();
        }
        return static_cast<unsigned char>(bytes_[next_++]);
    }
    std::uint64_t getWhole();
    template <typename Bits>
    Bits getFixed() {
        Bits bits = 0;
        for (std::size_t byte = 0; byte < sizeof bits; ++byte) {
            bits |= static_cast<Bits>(getByte() << (8 * byte));
        }
        return bits;
    }

    void get(double& value) { value = std::bit_cast<double>(getFixed<std::uint64_t>()); }
    void get(float& value) { value = std::bit_cast<float>(getFixed<std::uint32_t>()); }
    void get(std::chrono::duration<float>& value) {
        value = std::chrono::duration<float>(std::bit_cast<float>(getFixed<std::uint32_t>()));
    }
    void get(Duration& value) {
        const std::uint64_t code = getWhole();
        value = code == 0 ? forever : plausible(Duration(unzigzag(code - 1)));
    }
    void get(Time& value) {
        const std::uint64_t code = getWhole();
        value =
            code == 0 ? never : Time(plausible(origin.time_since_epoch() + plausible(Duration(unzigzag(code - 1)))));
    }
    void get(TaskId& id) {
        const std::uint64_t code = getWhole();
        lastTask_ += code == 0 ? 0 : static_cast<std::uint32_t>(unzigzag(code - 1));
        id = code == 0 ? TaskId() : TaskId(lastTask_);
    }
    void get(std::string& text) {
        const std::size_t size = length();
        text.assign(bytes_, next_, size);
        next_ += size;
    }
    template <typename Tag>
    void get(Id<Tag>& id) {
        const std::uint64_t code = getWhole();
        id = code == 0 ? Id<Tag>() : Id<Tag>(code - 1);
    }
    template <typename Tag>
    void get(Amount<Tag>& amount) {
        amount = Amount<Tag>(unzigzag(getWhole()));
    }
    template <typename Value>
    void get(std::optional<Value>& maybe) {
        maybe.reset();
        if (getWhole() != 0) {
            get(maybe.emplace());
        }
    }
    template <typename First, typename Second>
    void get(std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }
    template <typename Value, typename Order>
    void get(std::map<std::string, Value, Order>& map) {
        for (std::size_t left = length(); left > 0; --left) {
            std::string key;
            get(key);
            get(map[key]);
        }
    }
    template <typename Value>
    void get(Value& value) {
        if constexpr (std::signed_integral<Value>) {
            value = static_cast<Value>(unzigzag(getWhole()));
        } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
            value = static_cast<Value>(getWhole());
        } else if constexpr (std::ranges::range<Value>) {
            // An array may have grown since the blob was written; its new items keep their defaults.
            const std::size_t count = length();
            if constexpr (Resizable<Value>) {
                value.resize(count);
            } else if (count > value.size()) {
                refuseDamaged();
            }
            std::for_each_n(value.begin(), count, [this](auto& item) { this->get(item); });
        } else {
            fields(*this, value);
        }
    }

    std::string bytes_;
    std::size_t next_ = 0;
    std::uint32_t lastTask_ = 0;
};

void fields(auto& archive, Is<Resources> auto& it) {
    archive(it.cpus, it.memory, it.gpus, it.bandwidth);
}
void fields(auto& archive, Is<Share> auto& it) {
    archive(it.node, it.servers, it.workers, it.held, it.farMemory);
}
void fields(auto& archive, Is<Allocation> auto& it) {
    archive(it.shares, it.team, it.position);
}

} // namespace signalbox::archive
