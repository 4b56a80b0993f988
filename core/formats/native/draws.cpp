#include "core/formats/native/draws.h"

#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <utility>

namespace signalbox::formats {
namespace {

/// In the order of CellPattern::Kind.
constexpr std::array<std::string_view, 8> drawNames{"uniform",   "loguniform", "exponential", "normal",
                                                    "lognormal", "pareto",     "integer",     "choice"};

/// An argument with a unit, in seconds or bytes as its column suggests. Sets `unit` to the one to write.
std::optional<double> measureOf(std::string_view argument, std::string_view column, std::string& unit) {
    if (isOneOf(keyOf(column), "memory inputsize files")) {
        unit.assign(1, 'B');
        const std::optional<Bytes> size = parseBytes(argument, keyOf(column) == "memory" ? mebibytes(1) : Bytes(1));
        return size ? std::optional(size->value()) : std::nullopt;
    }
    const std::optional<Duration> time = parseDuration(argument);
    return time ? std::optional(toSeconds(*time)) : std::nullopt;
}

} // namespace

CellPattern::CellPattern(std::string_view column, std::string_view pattern) {
    for (std::size_t at = 0; at < pattern.size();) {
        const std::string_view rest = pattern.substr(at);
        const bool wordStart =
            at == 0 || (!isLetter(pattern[at - 1]) && pattern[at - 1] != '_' && pattern[at - 1] != '.');
        const auto* name = std::ranges::find_if(drawNames, [&](std::string_view candidate) {
            return wordStart && rest.starts_with(candidate) && rest.substr(candidate.size()).starts_with('(');
        });
        const std::size_t end = name != drawNames.end() ? rest.find(')') : rest.starts_with("{n") ? rest.find('}') : 0;
        const bool closed = end != std::string_view::npos && end > 0;
        if (name != drawNames.end()) {
            draws_.push_back(parseDraw(static_cast<Kind>(name - drawNames.begin()), column,
                                       rest.substr(0, closed ? end + 1 : end),
                                       closed ? rest.substr(name->size() + 1, end - name->size() - 1) : ""));
        } else if (closed && (end == 2 || (rest[2] == '-' && allDigits(rest.substr(3, end - 3))))) {
            draws_.push_back({.first = end == 2 ? 0 : quickNumber(rest.substr(3, end - 3)).value_or(0)});
        } else {
            tail_ += pattern[at++];
            continue;
        }
        draws_.back().before = std::exchange(tail_, {});
        at += end + 1;
    }
}

CellPattern::Draw CellPattern::parseDraw(Kind kind, std::string_view column, std::string_view whole,
                                         std::string_view arguments) {
    const std::vector<std::string_view> parts = split(arguments, ",");
    Draw draw{.kind = kind, .choices = {parts.begin(), parts.end()}};
    bool valid = kind == Kind::Choice ? !parts.empty() : parts.size() == (kind == Kind::Exponential ? 1U : 2U);
    if (valid && kind != Kind::Choice) {
        const bool shaped = kind == Kind::LogNormal || kind == Kind::Pareto; // The second argument has no unit.
        const bool bare = parseNumber(parts.front()) && (shaped || parseNumber(parts.back()));
        const auto valueOf = [&](std::string_view part, bool plain) {
            return (plain ? parseNumber(part) : measureOf(part, column, draw.unit)).value_or(-1);
        };
        draw.first = valueOf(parts.front(), bare);
        draw.second = valueOf(parts.back(), bare || shaped);
        const bool ranged = kind == Kind::Uniform || kind == Kind::LogUniform || kind == Kind::Integer;
        constexpr double largest = 1e18;
        valid = draw.first >= 0 && draw.second >= (ranged ? draw.first : 0) &&
                std::max(draw.first, draw.second) < largest && (kind != Kind::LogUniform || draw.first > 0) &&
                (kind != Kind::Pareto || draw.second > 0);
    }
    if (!valid) {
        throw InputError(
            fmt::format("{} in the generated {} is not a draw", shown(whole), column),
            "Write uniform(LEAST, MOST), loguniform(LEAST, MOST), integer(LEAST, MOST), exponential(MEAN), "
            "normal(MEAN, SD), lognormal(MEDIAN, SIGMA), pareto(LEAST, SHAPE) or choice(A, B, ...).");
    }
    return draw;
}

double CellPattern::sample(const Draw& draw, Random& random) {
    switch (draw.kind) {
    case Kind::Uniform:
        return std::lerp(draw.first, draw.second, random.uniform());
    case Kind::LogUniform:
        return draw.first * std::pow(draw.second / draw.first, random.uniform());
    case Kind::Exponential:
        return draw.first * random.exponential();
    case Kind::Normal:
        return std::abs(draw.first + draw.second * random.normal());
    case Kind::LogNormal:
        return draw.first * std::exp(draw.second * random.normal());
    case Kind::Pareto:
        return draw.first * std::exp(random.exponential() / draw.second);
    case Kind::Integer:
        return std::floor(std::lerp(std::ceil(draw.first), std::floor(draw.second) + 1, random.uniform()));
    case Kind::Choice:
    case Kind::Number:
        break;
    }
    return 0;
}

std::string CellPattern::make(std::size_t number, Random& random) const {
    std::string cell;
    for (const Draw& draw : draws_) {
        cell += draw.before;
        if (draw.kind == Kind::Choice) {
            cell += draw.choices[random.below(draw.choices.size())];
        } else if (draw.kind == Kind::Number) {
            if (static_cast<double>(number) <= draw.first) {
                return {};
            }
            cell += std::to_string(number - static_cast<std::size_t>(draw.first));
        } else if (const double value = sample(draw, random); draw.kind == Kind::Integer || !draw.unit.empty()) {
            cell += fmt::format("{:.0f}{}", value, draw.unit);
        } else {
            // Four decimals cannot be taken for a group of thousands, and hide the last bits, in which libraries
            // differ.
            cell += fmt::format("{:.{}f}", value, value < 1 ? 6 : 4);
        }
    }
    return cell + tail_;
}

} // namespace signalbox::formats
