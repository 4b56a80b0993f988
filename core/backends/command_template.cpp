#include "core/backends/command_template.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace signalbox {
namespace {

bool isPlainWord(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, isPlainCharacter);
}

struct Placeholder {
    std::size_t length = 0;
    std::vector<std::string> words;
};

std::optional<Placeholder> placeholderAt(std::string_view text, const TemplateValues& values) {
    if (!text.starts_with('{')) {
        return std::nullopt;
    }
    const std::size_t end = text.find_first_of("{}", 1);
    if (end == std::string_view::npos || text[end] != '}') {
        return std::nullopt;
    }
    std::optional<std::vector<std::string>> words = values(text.substr(1, end - 1));
    return words ? std::optional(Placeholder{end + 1, std::move(*words)}) : std::nullopt;
}

/// Follows a script far enough to know which quotes are open. Were it wrong, a value would be split or left unexpanded,
/// but never run.
class QuoteTracker {
public:
    /// Returns how many characters of `rest` it took.
    std::size_t advance(std::string_view rest) {
        const char c = rest.front();
        const bool wordStart = std::string_view(" \t\n;").contains(std::exchange(previous_, c));
        if (inside('\'')) {
            if (c == '\'') {
                open_.pop_back();
            }
        } else if (c == '\\' || rest.starts_with("${")) {
            return std::min<std::size_t>(2, rest.size());
        } else if (rest.starts_with("$(")) {
            open_ += ')';
            return 2;
        } else if (inside(c)) {
            open_.pop_back();
        } else if (c == '"' || c == '`' || (!inside('"') && (c == '\'' || c == '('))) {
            open_ += c == '(' ? ')' : c;
        } else if (c == '#' && wordStart && !inside('"')) {
            return std::min(rest.find('\n'), rest.size());
        }
        return 1;
    }

    [[nodiscard]] std::string reference(std::string_view variable) const {
        if (inside('"')) {
            return fmt::format("${{{}}}", variable);
        }
        return inside('\'') ? fmt::format("'\"${}\"'", variable) : fmt::format("\"${}\"", variable);
    }

private:
    [[nodiscard]] bool inside(char closer) const { return open_.ends_with(closer); }

    std::string open_; ///< What closes each open construct.
    char previous_ = ' ';
};

} // namespace

bool isPlainCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_./:,+@%-").contains(c);
}

std::string shellQuote(std::string_view text) {
    if (isPlainWord(text)) {
        return std::string(text);
    }
    std::string quoted = "'";
    for (const char c : text) {
        quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    }
    return quoted + '\'';
}

std::string shellPath(std::string_view path) {
    if (path == "~" || path.starts_with("~/")) {
        return "\"$HOME\"" + shellQuote(path.substr(1));
    }
    return shellQuote(path);
}

std::string shellGlob(std::string_view pattern) {
    std::string word;
    while (!pattern.empty()) {
        const std::size_t literal = std::min(pattern.find_first_of("*?[]!"), pattern.size());
        word += literal > 0 ? shellQuote(pattern.substr(0, literal)) : std::string(1, pattern.front());
        pattern.remove_prefix(std::max<std::size_t>(literal, 1));
    }
    return word;
}

std::string expandCommand(std::string_view command, const TemplateValues& values) {
    std::string assignments;
    std::string script;
    QuoteTracker quotes;
    int variables = 0;
    while (!command.empty()) {
        const std::optional<Placeholder> found = placeholderAt(command, values);
        const std::size_t taken = found ? found->length : quotes.advance(command);
        if (!found) {
            script += command.substr(0, taken);
        }
        for (std::size_t index = 0; found && index < found->words.size(); ++index) {
            const std::string& word = found->words[index];
            script += index > 0 ? " " : "";
            if (isPlainWord(word)) {
                script += word;
            } else {
                const std::string variable = fmt::format("signalbox_{}", ++variables);
                assignments += fmt::format("{}={}; ", variable, shellQuote(word));
                script += quotes.reference(variable);
            }
        }
        command.remove_prefix(taken);
    }
    return assignments + script;
}

std::string expandText(std::string_view text, const TemplateValues& values) {
    std::string expanded;
    while (!text.empty()) {
        const std::optional<Placeholder> found = placeholderAt(text, values);
        expanded += found ? fmt::format("{}", fmt::join(found->words, " ")) : std::string(1, text.front());
        text.remove_prefix(found ? found->length : 1);
    }
    return expanded;
}

} // namespace signalbox
