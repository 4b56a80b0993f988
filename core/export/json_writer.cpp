#include "core/export/json_writer.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace signalbox {
namespace {

/// The length of the well-formed UTF-8 character that the text begins with; 0 if there is none.
std::size_t utf8Length(std::string_view text) {
    const auto byte = [&](std::size_t index) -> unsigned {
        return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    };
    const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte(0))));
    if (length < 2 || length > 4) {
        return length == 0 ? 1 : 0;
    }
    unsigned code = byte(0) & (0x7FU >> length);
    for (std::size_t index = 1; index < length; ++index) {
        if ((byte(index) & 0xC0U) != 0x80) {
            return 0;
        }
        code = (code << 6U) | (byte(index) & 0x3FU);
    }
    constexpr std::array least{0x80U, 0x800U, 0x10000U};
    return code >= least.at(length - 2) && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

} // namespace

JsonWriter& JsonWriter::raw(std::string_view text) {
    if (!std::exchange(afterKey_, false) && !levels_.empty()) {
        const bool first = std::exchange(levels_.back().empty, false);
        if (levels_.size() <= indentedLevels_) {
            out_ << (first ? "\n" : ",\n") << std::string(2 * levels_.size(), ' ');
        } else if (!first) {
            out_ << ", ";
        }
    }
    out_ << text;
    return *this;
}

JsonWriter& JsonWriter::open(char opener, char closer) {
    raw({&opener, 1});
    levels_.push_back({closer});
    return *this;
}

JsonWriter& JsonWriter::end() {
    const Level level = levels_.back();
    levels_.pop_back();
    if (!level.empty && levels_.size() < indentedLevels_) {
        out_ << '\n' << std::string(2 * levels_.size(), ' ');
    }
    out_ << level.closer << (levels_.empty() ? "\n" : "");
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    out_ << ": ";
    afterKey_ = true;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    std::string quoted = "\"";
    while (!text.empty()) {
        const std::size_t length = utf8Length(text);
        if (length == 0) {
            quoted += "\\ufffd";
        } else if (text.front() == '"' || text.front() == '\\') {
            quoted += {'\\', text.front()};
        } else if (static_cast<unsigned char>(text.front()) < 0x20) {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(text.front()));
        } else {
            quoted += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return raw(quoted + '"');
}

JsonWriter& JsonWriter::value(double number) {
    return std::isfinite(number) ? raw(fmt::format("{}", number)) : value(std::nullopt);
}

} // namespace signalbox
