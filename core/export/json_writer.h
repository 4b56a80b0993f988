#pragma once

#include <concepts>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

/// Streams JSON with its keys in the order given, which QJsonObject cannot, and ends it with a line break.
/// Containers deeper than `indentedLevels` stay on one line.
class JsonWriter {
public:
    explicit JsonWriter(std::ostream& out, std::size_t indentedLevels = 1)
        : out_(out), indentedLevels_(indentedLevels) {}

    JsonWriter& beginObject() { return open('{', '}'); }
    JsonWriter& beginArray() { return open('[', ']'); }
    JsonWriter& end();
    JsonWriter& key(std::string_view name);

    /// Bytes that are not UTF-8 become U+FFFD.
    JsonWriter& value(std::string_view text);
    /// Null unless it is finite.
    JsonWriter& value(double number);
    JsonWriter& value(std::nullopt_t) { return raw("null"); }
    template <std::integral Number>
    JsonWriter& value(Number number) {
        if constexpr (std::same_as<Number, bool>) {
            return raw(number ? "true" : "false");
        } else {
            return raw(std::to_string(number));
        }
    }
    template <typename Value>
    JsonWriter& value(const std::optional<Value>& maybe) {
        return maybe ? value(*maybe) : value(std::nullopt);
    }

    template <typename Value>
    JsonWriter& field(std::string_view name, const Value& content) {
        return key(name).value(content);
    }

private:
    struct Level {
        char closer;
        bool empty = true;
    };

    JsonWriter& open(char opener, char closer);
    JsonWriter& raw(std::string_view text);

    std::ostream& out_;
    std::size_t indentedLevels_;
    std::vector<Level> levels_;
    bool afterKey_ = false;
};

} // namespace signalbox
