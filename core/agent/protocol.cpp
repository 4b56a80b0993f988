#include "core/agent/protocol.h"

#include <array>
#include <limits>
#include <utility>

namespace signalbox::agent {
namespace {

constexpr std::size_t headerSize = 4;
constexpr std::size_t largestMessage = largestCall + largestFrame;

template <typename Value>
concept HasFields = requires(Value value) { Value::fields(value); };

template <typename Value>
concept HasLaterFields = requires(Value value) { Value::laterFields(value); };

template <typename Value>
void put(std::string& bytes, const Value& value) {
    if constexpr (HasFields<Value>) {
        const auto putAll = [&](const auto&... field) { (put(bytes, field), ...); };
        std::apply(putAll, Value::fields(value));
        if constexpr (HasLaterFields<Value>) {
            if (const Value defaults; Value::laterFields(value) != Value::laterFields(defaults)) {
                std::apply(putAll, Value::laterFields(value));
            }
        }
    } else if constexpr (std::is_same_v<Value, std::string>) {
        put(bytes, value.size());
        bytes += value;
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        put(bytes, value.size());
        for (const std::string& text : value) {
            put(bytes, text);
        }
    } else {
        auto number = static_cast<std::uint64_t>(value);
        for (; number >= 0x80; number >>= 7U) {
            bytes += static_cast<char>(number | 0x80U);
        }
        bytes += static_cast<char>(number);
    }
}

std::uint64_t takeNumber(std::string_view& bytes, std::uint64_t most) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            if (number > most) {
                throw ProtocolError("a number is out of range");
            }
            return number;
        }
    }
    throw ProtocolError("a number does not end");
}

std::size_t takeLength(std::string_view& bytes, std::size_t most) {
    const std::uint64_t length = takeNumber(bytes, most);
    if (length > bytes.size()) {
        throw ProtocolError("a field is longer than its frame");
    }
    return length;
}

template <typename Value>
void take(std::string_view& bytes, Value& value) {
    if constexpr (HasFields<Value>) {
        const auto takeAll = [&](auto&... field) { ((bytes.empty() ? void() : take(bytes, field)), ...); };
        std::apply(takeAll, Value::fields(value));
        if constexpr (HasLaterFields<Value>) {
            std::apply(takeAll, Value::laterFields(value));
        }
    } else if constexpr (std::is_same_v<Value, std::string>) {
        const std::size_t length = takeLength(bytes, largestMessage);
        value = bytes.substr(0, length);
        bytes.remove_prefix(length);
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        constexpr std::size_t longestList = 1U << 16U;
        value.resize(takeLength(bytes, longestList));
        for (std::string& text : value) {
            take(bytes, text);
        }
    } else if constexpr (std::is_same_v<Value, Cause>) {
        value = static_cast<Cause>(takeNumber(bytes, std::to_underlying(Cause::Evicted)));
    } else if constexpr (std::is_same_v<Value, JobFile>) {
        value = static_cast<JobFile>(takeNumber(bytes, std::to_underlying(JobFile::Answer)));
    } else {
        value = static_cast<Value>(takeNumber(bytes, std::numeric_limits<Value>::max()));
    }
}

template <typename Kind>
Message decodeAs(std::string_view bytes) {
    Kind message;
    take(bytes, message);
    return message;
}

template <typename... Kinds>
constexpr auto decodersOf(std::type_identity<std::variant<Kinds...>> /*all*/) {
    return std::array{&decodeAs<Kinds>...};
}

} // namespace

std::string Key::name() const {
    const std::string whole = std::to_string(task) + '.' + std::to_string(attempt);
    return part == 0 ? whole : whole + '.' + std::to_string(part);
}

std::string Key::fileName(JobFile file) const {
    constexpr std::array endings{".out", ".err", ".answer"};
    return name() + endings[std::to_underlying(file)];
}

void appendFrame(std::string& bytes, const Message& message) {
    const std::size_t start = bytes.size();
    bytes.append(headerSize, '\0');
    put(bytes, message.index());
    std::visit([&](const auto& kind) { put(bytes, kind); }, message);
    const std::size_t length = bytes.size() - start - headerSize;
    if (length > largestFrame) {
        constexpr std::size_t pieceSize = largestFrame / 16;
        const std::string whole = bytes.substr(start);
        bytes.resize(start);
        for (std::size_t at = 0; at < whole.size(); at += pieceSize) {
            appendFrame(bytes, Piece{whole.substr(at, pieceSize), at + pieceSize >= whole.size()});
        }
        return;
    }
    for (std::size_t index = 0; index < headerSize; ++index) {
        bytes[start + index] = static_cast<char>(length >> (8 * index));
    }
}

std::optional<std::size_t> frameSize(std::string_view bytes) {
    if (bytes.size() < headerSize) {
        return std::nullopt;
    }
    std::size_t length = 0;
    for (std::size_t index = 0; index < headerSize; ++index) {
        length |= std::size_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
    }
    if (length == 0 || length > largestFrame) {
        throw ProtocolError("a frame has an impossible length");
    }
    return bytes.size() < headerSize + length ? std::nullopt : std::optional(headerSize + length);
}

std::optional<Message> decodeFrame(std::string_view frame) {
    static constexpr auto decoders = decodersOf(std::type_identity<Message>());
    frame.remove_prefix(headerSize);
    const std::uint64_t kind = takeNumber(frame, std::numeric_limits<std::uint32_t>::max());
    return kind < decoders.size() ? std::optional(decoders[kind](frame)) : std::nullopt;
}

void FrameReader::feed(std::string_view bytes) {
    bytes_.erase(0, std::exchange(used_, 0));
    bytes_ += bytes;
}

std::optional<Message> FrameReader::next() {
    while (const std::optional<std::size_t> size = frameSize(std::string_view(bytes_).substr(used_))) {
        const std::string_view frame = std::string_view(bytes_).substr(used_, *size);
        used_ += *size;
        std::optional<Message> message = decodeFrame(frame);
        if (message && std::holds_alternative<Piece>(*message)) {
            message = join(std::get<Piece>(*message));
        }
        if (message) {
            return message;
        }
    }
    return std::nullopt;
}

std::optional<Message> FrameReader::join(const Piece& piece) {
    pieces_ += piece.bytes;
    if (pieces_.size() > largestMessage || (piece.last && pieces_.size() <= largestFrame)) {
        throw ProtocolError("pieces have an impossible length");
    }
    return piece.last ? decodeFrame(std::exchange(pieces_, {})) : std::nullopt;
}

} // namespace signalbox::agent
