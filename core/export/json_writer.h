#pragma once

#include <QString>

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <ostream>
#include <vector>

// RapidJSON 1.1 adds to the null pointer of an empty stack to see whether it must grow, which clang's UBSan reports.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

namespace signalbox {

/// Streams JSON through RapidJSON, with its keys in the order given, and ends it with a line break. Containers deeper
/// than `indentedLevels` stay on one line.
class JsonWriter {
public:
    explicit JsonWriter(std::ostream& out, std::size_t indentedLevels = 1)
        : out_(out), indentedLevels_(indentedLevels) {
        writer_.SetIndent(' ', 2);
    }

    JsonWriter& beginObject() { return open(true); }
    JsonWriter& beginArray() { return open(false); }
    JsonWriter& end() {
        put([&](auto& writer) { isObject_.back() ? writer.EndObject() : writer.EndArray(); });
        isObject_.pop_back();
        constexpr std::size_t bufferBytes = 1U << 16U;
        if (isObject_.empty() || buffer_.GetSize() > bufferBytes) {
            out_ << std::string_view(buffer_.GetString(), buffer_.GetSize()) << (isObject_.empty() ? "\n" : "");
            buffer_.Clear();
        }
        return *this;
    }
    JsonWriter& key(std::string_view name) { return value(name); }

    /// Bytes that are not UTF-8 become U+FFFD.
    JsonWriter& value(std::string_view text) {
        const std::string valid =
            QByteArrayView(text).isValidUtf8() ? std::string(text) : QString::fromUtf8(text).toStdString();
        return put([&](auto& writer) { writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size())); });
    }
    /// A whole number has no ".0", and one that is not finite is null.
    template <typename Number>
        requires std::is_arithmetic_v<Number>
    JsonWriter& value(Number number) {
        const std::string text = std::isfinite(static_cast<double>(number)) ? fmt::to_string(number) : "null";
        return put([&](auto& writer) { writer.RawValue(text.data(), text.size(), rapidjson::kNumberType); });
    }
    JsonWriter& value(std::nullopt_t) {
        return put([](auto& writer) { writer.Null(); });
    }
    template <typename Value>
    JsonWriter& value(const std::optional<Value>& maybe) {
        return maybe ? value(*maybe) : value(std::nullopt);
    }
    JsonWriter& value(const std::vector<std::string>& texts) {
        beginArray();
        for (const std::string& text : texts) {
            value(text);
        }
        return end();
    }

    /// One value that is in JSON already.
    JsonWriter& verbatim(std::string_view json) {
        return put([&](auto& writer) { writer.RawValue(json.data(), json.size(), rapidjson::kObjectType); });
    }

    template <typename Value>
    JsonWriter& field(std::string_view name, const Value& content) {
        return key(name).value(content);
    }

private:
    JsonWriter& open(bool object) {
        put([&](auto& writer) { object ? writer.StartObject() : writer.StartArray(); });
        isObject_.push_back(object);
        return *this;
    }

    /// PrettyWriter's base class writes without line breaks, and the two share their state.
    JsonWriter& put(const auto& write) {
        isObject_.size() <= indentedLevels_ ? write(writer_)
                                            : write(static_cast<rapidjson::Writer<rapidjson::StringBuffer>&>(writer_));
        return *this;
    }

    std::ostream& out_;
    std::size_t indentedLevels_;
    rapidjson::StringBuffer buffer_;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer_{buffer_};
    std::vector<bool> isObject_; ///< For each container that is open.
};

} // namespace signalbox
