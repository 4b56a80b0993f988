#include "core/formats/text/numbers.h"

#include "core/formats/text/strings.h"

namespace signalbox::formats {
namespace {

/// The runs of digits at the front of a cell, and the marks between them. Any kind of blank or apostrophe is ' '.
struct DigitGroups {
    std::vector<std::string_view> groups;
    std::string marks;
    std::string_view rest;
};

DigitGroups digitGroupsOf(std::string_view cell) {
    static constexpr std::array<std::string_view, 8> marks{".", ",", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    DigitGroups result;
    while (true) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(cell, isDigit) - cell.begin());
        result.groups.push_back(cell.substr(0, length));
        cell.remove_prefix(length);
        const auto* mark = std::ranges::find_if(marks, [&](std::string_view m) { return cell.starts_with(m); });
        if (mark == marks.end() || cell.size() == mark->size() || !isDigit(cell[mark->size()])) {
            result.rest = cell;
            return result;
        }
        result.marks += *mark == "." || *mark == "," ? mark->front() : ' ';
        cell.remove_prefix(mark->size());
    }
}

} // namespace

DecimalMark decimalMarkOf(std::string_view cell) {
    const auto [groups, marks, rest] = digitGroupsOf(cell);
    if (marks.empty() || marks.back() == ' ') {
        return DecimalMark::None;
    }
    const bool comma = marks.back() == ',';
    if (marks.size() > 1 && marks.front() == marks.back()) { // A repeated mark groups thousands, or this is a date.
        if (groups.back().size() != 3) {
            return DecimalMark::None;
        }
        return comma ? DecimalMark::Point : DecimalMark::Comma;
    }
    const std::string_view whole = groups.front();
    const bool exponent = rest.starts_with('e') || rest.starts_with('E');
    if (marks.size() == 1 && groups.back().size() == 3 && !whole.empty() && whole.size() <= 3 && whole.front() != '0' &&
        !exponent) {
        return DecimalMark::Unclear;
    }
    return comma ? DecimalMark::Comma : DecimalMark::Point;
}

std::string withAsciiDigits(std::string_view cell) {
    constexpr std::string_view lead =
        "\xef\xbc"; // U+FF00 to U+FF3F, which follow the order of ASCII from the blank on.
    std::string result;
    while (!cell.empty()) {
        const bool wide = cell.size() > lead.size() && cell.starts_with(lead);
        result += wide ? static_cast<char>(' ' + (cell[lead.size()] & 0x3f)) : cell.front();
        cell.remove_prefix(wide ? lead.size() + 1 : 1);
    }
    return result;
}

std::string withPlainNumber(std::string_view cell, bool decimalComma) {
    const auto [groups, marks, rest] = digitGroupsOf(cell);
    std::string result(groups.front());
    for (std::size_t i = 0; i < marks.size(); ++i) {
        if (marks[i] == (decimalComma ? ',' : '.') && i + 1 == marks.size()) {
            result += '.';
        } else if (groups[i + 1].size() != 3 || groups.front().size() > 3 || marks[i] != marks.front()) {
            return std::string(cell);
        }
        result += groups[i + 1];
    }
    const std::string_view unit = trim(rest);
    return result.append(unit.size() < rest.size() ? " " : "").append(unit);
}

} // namespace signalbox::formats
