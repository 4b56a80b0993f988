#include "core/backends/scripts/command_template.h"

#include "core/backends/scripts/shell_syntax.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace signalbox {
namespace {

std::string withinSingleQuotes(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        escaped += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    }
    return escaped;
}

bool needsQuotes(std::string_view word, QuoteLevel level) {
    return !isPlainWord(word) || level.joins || (level.inBraces && (word.contains(',') || word.contains("..")));
}

std::string quotedForInnerShell(std::string_view word, Quoting quoting) {
    std::string escaped = withinSingleQuotes(word);
    if (quoting == Quoting::Single) {
        return escaped;
    }
    return quoting == Quoting::Double ? fmt::format("\"'{}'\"", escaped) : fmt::format("'{}'", escaped);
}

/// Apostrophes go between double quotes, and all else between apostrophes.
std::string quotedInPlace(std::string_view word) {
    std::string text = word.empty() ? "''" : "";
    while (!word.empty()) {
        const bool apostrophes = word.starts_with('\'');
        const std::string_view run = word.substr(0, apostrophes ? word.find_first_not_of('\'') : word.find('\''));
        text += fmt::format("{0}{1}{0}", apostrophes ? '"' : '\'', run);
        word.remove_prefix(run.size());
    }
    return text;
}

std::string referenceToVariable(std::string_view variable, Quoting quoting) {
    switch (quoting) {
    case Quoting::Single:
        return fmt::format("'\"${}\"'", variable);
    case Quoting::Escapes:
        return fmt::format("'\"${}\"$'", variable);
    case Quoting::Double:
    case Quoting::HereDocument:
        return fmt::format("${{{}}}", variable);
    case Quoting::None:
        break;
    }
    return fmt::format("\"${}\"", variable);
}

/// Such as `a[$(command)]`.
bool holdsCodeInSubscript(std::string_view word) {
    const std::string_view subscript = word.substr(std::min(word.find('[', 1), word.size()));
    return subscript.contains("$(") || subscript.contains('`') || subscript.contains("${");
}

[[noreturn]] void refuseValue(std::string_view typed, Hazard hazard, bool bourne) {
    const auto refusal = [&](std::string_view where, std::string remedy) {
        return InputError(fmt::format("the value of {} is more than a plain word, and {}", typed, where),
                          std::move(remedy));
    };
    if (!bourne) {
        throw refusal("its shell does not quote as sh does",
                      "Run this command under bash, and call the other shell from it with the value as an argument.");
    }
    if (hazard == Hazard::Arithmetic) {
        throw refusal("the shell's arithmetic could run it as code",
                      "Give a number, or leave the calculation to a program that takes the value as an argument.");
    }
    const std::string asArgument =
        fmt::format(R"(Pass it as an argument, as in: bash -c 'program "$1"' bash {})", typed);
    if (hazard == Hazard::InnerCommand) {
        throw refusal(
            "an inner shell would run it as a command",
            fmt::format(R"({}. If it is meant to be code, say so: code={}; bash -c "$code")", asArgument, typed));
    }
    throw refusal(hazard == Hazard::PrintedCode ? "a shell would run the text that holds it"
                                                : "it stands where a shell could read it as code",
                  asArgument);
}

/// Builds the script for one task.
class TemplateFiller {
public:
    TemplateFiller(std::string_view command, CommandLayout layout, bool bourne, FillStyle style)
        : command_(command), layout_(std::move(layout)), bourne_(bourne), style_(style) {}

    std::string fill(const std::vector<std::vector<std::string>>& values) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            const Placeholder& placeholder = layout_.placeholders[index];
            if (!placeholder.asTyped) {
                std::vector<std::string> words;
                for (const std::string& word : values[index]) {
                    words.push_back(textFor(word, placeholder));
                }
                edits_[placeholder.at] = {placeholder.length, fmt::format("{}", fmt::join(words, " "))};
            }
        }
        for (const std::size_t document : expanding_) {
            makeExpanding(layout_.literalDocuments[document]);
        }
        std::string script = assignments_;
        std::size_t done = 0;
        for (const auto& [at, edit] : edits_) {
            if (at >= done) {
                script.append(command_, done, at - done).append(edit.text);
                done = at + edit.length;
            }
        }
        return script.append(command_, done);
    }

private:
    struct Edit {
        std::size_t length = 0;
        std::string text;
    };

    [[nodiscard]] bool isFirstWord(const Placeholder& placeholder) const {
        const std::string_view rest = command_.substr(placeholder.at + placeholder.length);
        return command_.find_first_not_of(" \t\n") == placeholder.at &&
               (rest.empty() || std::string_view(" \t\n;&|<>").contains(rest.front()));
    }

    std::string textFor(std::string word, const Placeholder& placeholder) {
        if (style_ == FillStyle::Typed && isFirstWord(placeholder)) {
            return word;
        }
        const std::string_view typed = command_.substr(placeholder.at, placeholder.length);
        const bool innerCode =
            style_ == FillStyle::Typed && placeholder.hazard == Hazard::InnerCommand && placeholder.levels.size() > 1;
        if (!bourne_ || (placeholder.hazard != Hazard::None && !innerCode) || placeholder.levels.empty()) {
            if (!isPlainWord(word)) {
                refuseValue(typed, placeholder.hazard, bourne_);
            }
            return word;
        }
        if (layout_.evaluates && holdsCodeInSubscript(word)) {
            refuseValue(typed, Hazard::Arithmetic, bourne_);
        }
        for (std::size_t level = placeholder.levels.size() - (innerCode ? 2 : 1); level > 0; --level) {
            if (needsQuotes(word, placeholder.levels[level])) {
                word = quotedForInnerShell(word, placeholder.levels[level].quoting);
            }
        }
        if (!needsQuotes(word, placeholder.levels.front())) {
            return word;
        }
        if (style_ != FillStyle::Guarded && placeholder.levels.front().bare) {
            return quotedInPlace(word);
        }
        if (placeholder.literalDocument) {
            expanding_.insert(*placeholder.literalDocument);
        }
        const std::string variable = fmt::format("signalbox_{}", ++variables_);
        assignments_ += fmt::format("{}={}; ", variable, shellQuote(word));
        return referenceToVariable(variable, placeholder.levels.front().quoting);
    }

    /// Takes the quotes off the delimiter, and escapes what the shell would then expand.
    void makeExpanding(const LiteralDocument& document) {
        edits_[document.delimiterAt] = {document.delimiterEnd - document.delimiterAt, ' ' + document.delimiter};
        for (std::size_t at = document.bodyAt; at < document.bodyEnd; ++at) {
            if (std::string_view("\\$`").contains(command_[at])) {
                edits_[at] = {1, {'\\', command_[at]}};
            }
        }
    }

    std::string_view command_;
    CommandLayout layout_;
    bool bourne_;
    FillStyle style_;
    std::map<std::size_t, Edit> edits_;
    std::set<std::size_t> expanding_; ///< Literal documents that now hold a variable.
    std::string assignments_;
    int variables_ = 0;
};

} // namespace

bool isPlainCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_./:,+@%-").contains(c);
}

bool isPlainWord(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, isPlainCharacter);
}

std::string shellQuote(std::string_view text) {
    return isPlainWord(text) ? std::string(text) : '\'' + withinSingleQuotes(text) + '\'';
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

std::string expandCommand(std::string_view command, const TemplateValues& values, bool bourne, FillStyle style) {
    std::vector<Placeholder> placeholders;
    std::vector<std::vector<std::string>> found;
    forEachBraced(command, [&](std::size_t at, std::string_view name) {
        if (std::optional<std::vector<std::string>> words = values(name)) {
            placeholders.push_back({.at = at, .length = name.size() + 2});
            found.push_back(std::move(*words));
        }
    });
    if (found.empty()) {
        return std::string(command);
    }
    return TemplateFiller(command, layOut(command, std::move(placeholders)), bourne, style).fill(found);
}

bool takesAnyValues(std::string_view command) {
    std::vector<Placeholder> placeholders;
    forEachBraced(command, [&](std::size_t at, std::string_view name) {
        // Any other is taken for the shell's own syntax, such as ${name:offset}.
        if (name.find_first_of("'\"`$;:![()\\\n") == std::string_view::npos) {
            placeholders.push_back({.at = at, .length = name.size() + 2});
        }
    });
    const CommandLayout layout = layOut(command, std::move(placeholders));
    return !layout.evaluates && std::ranges::all_of(layout.placeholders, [](const Placeholder& placeholder) {
        return placeholder.asTyped || placeholder.hazard == Hazard::None;
    });
}

bool fillsAny(std::string_view command, const std::function<bool(std::string_view name)>& test) {
    std::vector<Placeholder> placeholders;
    forEachBraced(command, [&](std::size_t at, std::string_view name) {
        if (test(name)) {
            placeholders.push_back({.at = at, .length = name.size() + 2});
        }
    });
    return !std::ranges::all_of(layOut(command, std::move(placeholders)).placeholders, &Placeholder::asTyped);
}

} // namespace signalbox
