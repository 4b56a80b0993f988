#include "core/formats/native/heading_guesses.h"

#include "core/formats/text/numbers.h"
#include "core/model/quantities.h"

namespace signalbox::formats {
namespace {

/// In lower case, from "cpu_num", "CPU count" or "cpuNum".
std::vector<std::string> wordsOfHeading(std::string_view heading) {
    std::string spaced;
    char before = ' ';
    for (const char c : heading) {
        const bool beginsWord = c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z';
        spaced.append(beginsWord ? " " : "").push_back(isLetter(c) || isDigit(c) ? c : ' ');
        before = c;
    }
    return textsOf(split(spaced, " "), lower);
}

std::string_view fillerWordsOf(Measure measure) {
    switch (measure) {
    case Measure::Moment:
        return "job task gmt utc at on date time datetime ts timestamp epoch unix";
    case Measure::Time:
        return "job task total";
    default:
        return "job task num number no count of total req request requested alloc allocated";
    }
}

} // namespace

bool paraphrasesField(std::string_view heading, const TaskFieldInfo& field) {
    if (field.guesses.empty() || field.measure == Measure::Text) {
        return false;
    }
    std::vector<std::string> words = wordsOfHeading(heading);
    if (field.measure != Measure::Processors && field.measure != Measure::Number && splitUnit(heading)) {
        words.pop_back();
    }
    std::string key;
    for (const std::string& word : words) {
        key += isOneOf(word, fillerWordsOf(field.measure)) ? "" : word;
    }
    return key == keyOf(field.name) || isOneOf(key, field.guesses) ||
           (field.measure == Measure::Moment && isOneOf(key + "d", field.guesses));
}

std::string_view bareTimeUnit(std::string_view heading) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> units{
        {{"s", "s sec secs"}, {"ms", "ms millis milliseconds"}, {"min", "mins minutes"}, {"h", "hrs hours"}}};
    const auto* found =
        std::ranges::find_if(units, [&](const auto& unit) { return isOneOf(lower(heading), unit.second); });
    return found == units.end() ? "" : found->first;
}

std::string firstValueIn(const Table& table, Column column) {
    constexpr int sampledRows = 50;
    Table ahead = table.rewound();
    for (int row = 0; row < sampledRows && ahead.next(); ++row) {
        if (!ahead.isAbsent(column)) {
            return std::string(ahead.text(column));
        }
    }
    return {};
}

bool isDateText(std::string_view text) {
    return parseDate(text) || parseDate(text, DateOrder::MonthFirst);
}

bool mayBeValueOf(Measure measure, std::string_view text) {
    const std::string plain = withPlainNumber(text, decimalMarkOf(text) == DecimalMark::Comma);
    switch (measure) {
    case Measure::Moment:
        return isDateText(text) || parseNumber(plain) >= 0;
    case Measure::Time:
        return parseDuration(plain).has_value();
    case Measure::Memory:
    case Measure::Size:
        return parseBytes(plain, Bytes(1)).has_value();
    default:
        return parseNumber(plain) >= 0;
    }
}

} // namespace signalbox::formats
