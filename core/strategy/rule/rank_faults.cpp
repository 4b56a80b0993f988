// Says what is wrong with a rule, and where.

#include "core/model/errors.h"
#include "core/strategy/rule/rank_parser.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace signalbox {
namespace {

bool isNameCharacter(char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
}

/// Finds the first fault of an expression. The library's messages count from 0 and speak of tokens, so they are not
/// used.
class RankChecker {
public:
    explicit RankChecker(std::string expression) : text_(std::move(expression)) {}

    std::optional<RankFault> check() {
        if (text_.find_first_not_of(' ') == std::string::npos) {
            return RankFault{"the rule is empty", "Give an expression, such as estimate * cpus, or a preset's name."};
        }
        if (std::optional<RankFault> fault = scan()) {
            return fault;
        }
        try {
            parsed_.parser.SetExpr(text_);
            parsed_.parser.Eval();
        } catch (const mu::ParserError& error) {
            return explain(error);
        }
        return std::nullopt;
    }

private:
    /// Unknown names, and what the library would take in another sense: `=` assigns, and `a, b` is just b.
    [[nodiscard]] std::optional<RankFault> scan() const {
        std::vector<std::size_t> open;
        for (std::size_t at = 0; at < text_.size(); at += tokenAt(at).size()) {
            const std::string_view token = tokenAt(at);
            if (token == "=") {
                return faultAt(at, "'=' does not compare", "Write == to compare.");
            }
            if (token == "**") {
                return faultAt(at, "'**' is no operator", "Write ^ for a power.");
            }
            if (token == "," && open.empty()) {
                return commaAt(at);
            }
            if (token == "(") {
                open.push_back(at);
            } else if (token == ")" && open.empty()) {
                return faultAt(at, "a bracket closes that was not opened", "Remove it, or add '(' before it.");
            } else if (token == ")") {
                open.pop_back();
            } else if (std::optional<RankFault> fault = checkWord(at)) {
                return fault;
            }
        }
        return open.empty() ? std::nullopt : std::optional(faultAt(open.back(), "a bracket is not closed", "Add ')'."));
    }

    [[nodiscard]] std::optional<RankFault> checkWord(std::size_t at) const {
        const std::string word(tokenAt(at));
        const auto first = static_cast<unsigned char>(word.front());
        if (!absl::ascii_isprint(first) || first == '"') {
            return faultAt(at, "a character is no part of an expression", "Retype it with plain letters and signs.");
        }
        if (!absl::ascii_isalpha(first) && first != '_') {
            return std::nullopt;
        }
        const std::size_t next = text_.find_first_not_of(' ', at + word.size());
        const bool bracketFollows = next != std::string::npos && text_[next] == '(';
        const auto& functions = parsed_.parser.GetFunDef();
        if (functions.contains(word)) {
            return bracketFollows && next == at + word.size()
                       ? std::nullopt
                       : std::optional(faultAt(at, fmt::format("'{}' is a function", word),
                                               fmt::format("Write {}(...), with no space before the bracket.", word)));
        }
        if (parsed_.parser.GetVar().contains(word)) {
            return std::nullopt;
        }
        std::vector<std::string> known;
        if (bracketFollows) {
            std::ranges::copy(std::views::keys(functions), std::back_inserter(known));
        } else {
            const auto nameOf = [](const auto& row) { return std::string(row.name); };
            std::ranges::transform(rankVariables(), std::back_inserter(known), nameOf);
            if (std::ranges::count(rankPresets(), word, &RankPreset::name) > 0) {
                return faultAt(at, fmt::format("the preset '{}' must be the whole rule", word),
                               fmt::format("Write it out to change it: {}", rankExpressionOf(word)));
            }
            if (text_.find_first_of(" +*/^(<>?") == std::string::npos) {
                std::ranges::transform(rankPresets(), std::back_inserter(known), nameOf);
            }
        }
        return faultAt(at, fmt::format("there is no {} named '{}'", bracketFollows ? "function" : "variable", word),
                       suggestNames(word, known));
    }

    [[nodiscard]] RankFault explain(const mu::ParserError& error) const {
        const auto position = static_cast<std::size_t>(error.GetPos());
        switch (error.GetCode()) {
        case mu::ecUNEXPECTED_EOF:
            return {"the rule ends too soon", "Add the value that is missing.", text_.size()};
        case mu::ecMISSING_ELSE_CLAUSE:
            return faultAt(text_.rfind('?'), "'?' has no ':'", "Write CONDITION ? THEN : ELSE.");
        case mu::ecTOO_MANY_PARAMS:
        case mu::ecTOO_FEW_PARAMS:
            return faultAt(text_.rfind(error.GetToken() + '(', position),
                           fmt::format("'{}' has the wrong number of arguments", error.GetToken()),
                           "min and max take one or more, and the other functions take one.");
        case mu::ecEXPRESSION_TOO_LONG:
        case mu::ecIDENTIFIER_TOO_LONG:
            return {"the rule is too long", "Shorten it.", 0, text_.size()};
        case mu::ecMISPLACED_COLON:
            return faultAt(text_.rfind(':', position), "':' has no '?'", "Write CONDITION ? THEN : ELSE.");
        case mu::ecUNEXPECTED_ARG:
            return commaAt(text_.rfind(',', position));
        default:
            break;
        }
        // The position of some tokens is that of their end.
        const std::size_t at = startOfTokenAround(std::min(position, text_.rfind(error.GetToken(), position)));
        const std::string_view token = tokenAt(at);
        if (absl::ascii_isdigit(static_cast<unsigned char>(token.front())) &&
            token.find_first_not_of("0123456789") != std::string_view::npos &&
            error.GetCode() != mu::ecUNEXPECTED_VAL) {
            return faultAt(at, fmt::format("'{}' is not a number", token),
                           "Write * to multiply. A time may end in s, m, h or d.");
        }
        return faultAt(at, fmt::format("'{}' is not expected here", token),
                       "Values and operators take turns. The operators are + - * / ^ < <= > >= == != && || and ? :");
    }

    [[nodiscard]] RankFault commaAt(std::size_t at) const {
        return faultAt(at, "a comma stands outside a function",
                       "Give one expression, and write decimals with a point.");
    }

    [[nodiscard]] std::size_t startOfTokenAround(std::size_t position) const {
        std::size_t start = 0;
        for (std::size_t at = 0; at <= position && at < text_.size(); at += tokenAt(at).size()) {
            start = text_[at] == ' ' ? start : at;
        }
        return start;
    }

    /// A name, a number with its unit, an operator, or one character of UTF-8.
    [[nodiscard]] std::string_view tokenAt(std::size_t at) const {
        const std::string_view rest = std::string_view(text_).substr(at);
        const auto through = [&](auto belongs) {
            return std::string_view(rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), belongs));
        };
        if (isNameCharacter(rest.front()) || rest.front() == '.') {
            const bool number = !absl::ascii_isalpha(static_cast<unsigned char>(rest.front()));
            return through([&](char c) { return isNameCharacter(c) || (number && c == '.'); });
        }
        for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||", "**"}) {
            if (rest.starts_with(pair)) {
                return pair;
            }
        }
        const bool ascii = absl::ascii_isascii(static_cast<unsigned char>(rest.front()));
        return through([&](char c) { return !ascii && (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; });
    }

    [[nodiscard]] RankFault faultAt(std::size_t at, std::string message, std::string remedy) const {
        at = at < text_.size() ? at : 0;
        return {std::move(message), std::move(remedy), at, tokenAt(at).size()};
    }

    std::string text_;
    RankParser parsed_;
};

} // namespace

std::optional<RankFault> findRankFault(std::string_view rule) {
    return RankChecker(rankExpressionOf(rule)).check();
}

void validateRank(std::string_view rule) {
    if (const std::optional<RankFault> fault = findRankFault(rule)) {
        throw InputError(
            fmt::format("in the setting {}, at character {}, {}", rankSetting, fault->position + 1, fault->message),
            fault->remedy);
    }
}

} // namespace signalbox
