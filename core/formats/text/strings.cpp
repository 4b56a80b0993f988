#include "core/formats/text/strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace signalbox::formats {
namespace {

constexpr bool isPrintableAscii(char c) {
    return c > ' ' && c < '\x7f';
}

} // namespace

std::string_view trim(std::string_view text) {
    static constexpr std::array<std::string_view, 9> blanks{" ",      "\t",     "\n",     "\r",    "\u00a0",
                                                            "\u200b", "\u202f", "\u3000", "\ufeff"};
    while (!text.empty() && !isPrintableAscii(text.front())) {
        const auto* blank = std::ranges::find_if(blanks, [&](std::string_view b) { return text.starts_with(b); });
        if (blank == blanks.end()) {
            break;
        }
        text.remove_prefix(blank->size());
    }
    while (!text.empty() && !isPrintableAscii(text.back())) {
        const auto* blank = std::ranges::find_if(blanks, [&](std::string_view b) { return text.ends_with(b); });
        if (blank == blanks.end()) {
            break;
        }
        text.remove_suffix(blank->size());
    }
    return text;
}

std::string lower(std::string_view text) {
    return absl::AsciiStrToLower({text.data(), text.size()});
}

std::string keyOf(std::string_view name) {
    std::string key;
    for (const char c : name) {
        if (isLetter(c) || isDigit(c)) {
            key += absl::ascii_tolower(static_cast<unsigned char>(c));
        }
    }
    return key;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (const absl::string_view piece : absl::StrSplit(absl::string_view(text.data(), text.size()),
                                                        absl::ByAnyChar({separators.data(), separators.size()}))) {
        if (const std::string_view part = trim({piece.data(), piece.size()}); !part.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

bool isOneOf(std::string_view word, std::string_view words) {
    if (word.empty() || word.contains(' ')) {
        return false;
    }
    for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
    absl::StrReplaceAll({{{from.data(), from.size()}, {to.data(), to.size()}}}, &text);
}

std::string csvCell(std::string_view text, bool alwaysQuote) {
    if (!alwaysQuote && text.find_first_of(",\"\r\n") == std::string_view::npos) {
        return std::string(text);
    }
    return '"' + absl::StrReplaceAll({text.data(), text.size()}, {{"\"", "\"\""}}) + '"';
}

std::string shown(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::size_t length = std::min(text.size(), longest);
    const auto continuesLetter = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; };
    while (length > 0 && length < text.size() && continuesLetter(text[length])) {
        --length;
    }
    std::string result(text.substr(0, length));
    std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return fmt::format("'{}{}'", result, length < text.size() ? "..." : "");
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace signalbox::formats
