#include "core/formats/native/task_columns.h"

#include "core/formats/input_limits.h"
#include "core/formats/matrix.h"
#include "core/formats/native/heading_guesses.h"
#include "core/formats/native/log_columns.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

/// None if the unit is not one of this measure.
std::optional<double> scaleOf(Measure measure, std::string_view unit) {
    const std::string one = fmt::format("1{}", unit);
    switch (measure) {
    case Measure::Moment:
        if (isOneOf(unit, "dmy mdy")) {
            return 1;
        }
        [[fallthrough]];
    case Measure::Time:
        if (unit == "ns") {
            return 1e-9;
        }
        return parseDuration(one).transform([](Duration time) { return toSeconds(time); });
    case Measure::Memory:
    case Measure::Size:
        return parseBytes(one, measure == Measure::Memory ? mebibytes(1) : Bytes(1)).transform(&Bytes::value);
    case Measure::Processors:
        if (unit == "milli") {
            return 1e-3;
        }
        return unit.empty() || unit == "whole" ? std::optional(1.0) : std::nullopt;
    case Measure::Text:
    case Measure::Number:
        break;
    }
    return unit.empty() ? std::optional(1.0) : std::nullopt;
}

/// A number too large to be seconds is taken as a time since 1970 in a finer unit.
std::string epochUnitOf(const Table& table, Column column) {
    Table ahead = table.rewound();
    const double first = ahead.next() ? parseNumber(ahead.text(column)).value_or(0) : 0;
    if (first <= limits::seconds || first > limits::seconds * 1e9) {
        return {};
    }
    return first > limits::seconds * 1e6 ? "ns" : first > limits::seconds * 1e3 ? "us" : "ms";
}

} // namespace

const TaskFieldInfo& taskFieldNamed(std::string_view name) {
    for (const TaskFieldInfo& field : taskFields) {
        if (keyOf(field.name) == keyOf(name)) {
            return field;
        }
    }
    throw InputError(fmt::format("a task has no field {}", shown(name)), suggestNames(name, taskFieldNames()));
}

std::vector<std::string> taskFieldNames() {
    return textsOf(taskFields, &TaskFieldInfo::name);
}

std::vector<std::string> unitsOf(Measure measure) {
    switch (measure) {
    case Measure::Time:
        return {"s", "ms", "us", "ns", "min", "h", "d"};
    case Measure::Moment:
        return {"s", "ms", "us", "ns", "min", "h", "d", "dmy", "mdy"};
    case Measure::Memory:
        return {"MiB", "B", "KiB", "GiB", "TiB"};
    case Measure::Size:
        return {"B", "KiB", "MiB", "GiB", "TiB"};
    case Measure::Processors:
        return {"whole", "milli"};
    case Measure::Text:
    case Measure::Number:
        break;
    }
    return {};
}

TaskColumns::TaskColumns(Table& table, const ColumnMapping& mapping, const HeadingTest& mayGuess)
    : headings_(table.headings()), header_(table.header()) {
    std::array<bool, taskFields.size()> mapped{};
    for (const auto& [name, source] : mapping) {
        const auto field = static_cast<std::size_t>(fieldOf(taskFieldNamed(name)));
        fields_[field].unit = source.unit;
        // If the mapping gives only a unit, the column is still looked for.
        mapped[field] = !source.column.empty() || source.unit.empty();
        fields_[field].column = source.column.empty() ? Column() : named(source.column, name);
    }
    for (std::size_t i = 0; i < taskFields.size(); ++i) {
        if (!mapped[i]) {
            fields_[i].column = matching(keyOf(taskFields[i].name), taskFields[i].measure, {});
            if (const Column second = matching(keyOf(taskFields[i].name), taskFields[i].measure, {})) {
                throw InputError(fmt::format("the columns {} and {} both give the {}",
                                             shown(headings_[fields_[i].column.index()]),
                                             shown(headings_[second.index()]), taskFields[i].name),
                                 "Remove or rename one.", header_);
            }
        }
    }
    for (std::size_t i = 0; i < taskFields.size(); ++i) {
        for (const std::string_view key : split(taskFields[i].guesses, " ")) {
            if (mayGuess && !mapped[i] && !fields_[i].column) {
                fields_[i].column = matching(key, taskFields[i].measure, mayGuess);
                fields_[i].guessed = static_cast<bool>(fields_[i].column);
            }
        }
    }
    if (mayGuess) {
        guessLoosely(table, mapped, mayGuess);
    }
    for (std::size_t i = 0; i < taskFields.size(); ++i) {
        chooseUnit(table, taskFields[i], fields_[i]);
    }
    for (std::size_t i = 0; i < headings_.size(); ++i) {
        if (!taken(Column(i)) && !isLogColumn(headings_[i])) {
            (parameterInHeading(headings_[i]).empty() ? others_ : parameters_).emplace_back(i);
        }
    }
}

/// A heading that is further from the usual ones counts only if the column's values suit the field.
void TaskColumns::guessLoosely(Table& table, std::span<const bool> mapped, const HeadingTest& mayGuess) {
    const auto guess = [&](TaskField field, const std::function<bool(Column)>& suits) {
        const auto index = static_cast<std::size_t>(field);
        for (std::size_t i = 0; i < headings_.size() && !mapped[index] && !fields_[index].column; ++i) {
            if (!taken(Column(i)) && !isLogColumn(headings_[i]) && suits(Column(i)) && mayGuess(headings_[i]) &&
                mayBeValueOf(infoOf(field).measure, firstValueIn(table, Column(i)))) {
                fields_[index].column = Column(i);
                fields_[index].guessed = true;
                return true;
            }
        }
        return false;
    };
    if ((*this)[TaskField::Command].column && guesses().empty()) {
        return; // The other columns of a table of commands are parameters.
    }
    for (const TaskFieldInfo& field : taskFields) {
        guess(fieldOf(field), [&](Column column) { return paraphrasesField(headings_[column.index()], field); });
    }
    BoundColumn& duration = fields_[static_cast<std::size_t>(TaskField::Duration)];
    const bool ownTable = guesses().empty() && ((*this)[TaskField::Function].column || (*this)[TaskField::Id].column);
    const bool hasSpan = (*this)[TaskField::RecordedStart].column && (*this)[TaskField::RecordedFinish].column;
    const auto isUnit = [&](Column column) { return !bareTimeUnit(headings_[column.index()]).empty(); };
    if (!ownTable && !hasSpan && guess(TaskField::Duration, isUnit) && duration.unit.empty()) {
        duration.unit = bareTimeUnit(headings_[duration.column.index()]);
    }
    // A log's only column of dates says when its rows came.
    const auto holdsDates = [&](Column column) { return isDateText(firstValueIn(table, column)); };
    constexpr std::size_t mostTried = 200;
    if (!guesses().empty() && headings_.size() <= mostTried && !(*this)[TaskField::Arrival].column &&
        std::ranges::count_if(std::views::iota(std::size_t{0}, headings_.size()),
                              [&](std::size_t i) { return holdsDates(Column(i)); }) == 1) {
        guess(TaskField::Arrival, holdsDates);
    }
}

bool TaskColumns::taken(Column column) const {
    return std::ranges::find(fields_, column, &BoundColumn::column) != fields_.end();
}

Column TaskColumns::named(std::string_view heading, std::string_view field) const {
    auto found = std::ranges::find(headings_, heading);
    if (found == headings_.end() && heading.starts_with('#')) {
        const double position = quickNumber(heading.substr(1)).value_or(0);
        if (position >= 1 && position <= static_cast<double>(headings_.size())) {
            return Column(static_cast<std::size_t>(position) - 1);
        }
    } else if (found == headings_.end() && !keyOf(heading).empty()) {
        found = std::ranges::find(headings_, keyOf(heading), keyOf);
    }
    if (found == headings_.end()) {
        throw InputError(fmt::format("the table has no column {} for the {}", shown(heading), field),
                         suggestNames(heading, headings_), header_);
    }
    return Column(static_cast<std::size_t>(found - headings_.begin()));
}

Column TaskColumns::matching(std::string_view key, Measure measure, const HeadingTest& allowed) const {
    for (std::size_t i = 0; i < headings_.size(); ++i) {
        const std::string own = keyOf(headings_[i]);
        if (!own.starts_with(key)) {
            continue;
        }
        const std::optional<HeadingWithUnit> parts = splitUnit(headings_[i]);
        const bool matches = own == key || (parts && parts->key == key && scaleOf(measure, parts->unit));
        if (matches && !taken(Column(i)) && (!allowed || allowed(headings_[i]))) {
            return Column(i);
        }
    }
    return {};
}

void TaskColumns::chooseUnit(Table& table, const TaskFieldInfo& info, BoundColumn& bound) const {
    if (bound.unit.empty() && bound.column) {
        if (const std::string written = table.unitOf(bound.column); scaleOf(info.measure, written)) {
            bound.unit = written;
        }
        if (bound.unit.empty() && info.measure == Measure::Moment) {
            bound.unit = epochUnitOf(table, bound.column);
            bound.guessed = bound.guessed || !bound.unit.empty();
        }
    }
    const std::optional<double> scale = scaleOf(info.measure, bound.unit);
    if (!scale) {
        const std::vector<std::string> units = unitsOf(info.measure);
        throw InputError(fmt::format("{} is not a unit of the {}", shown(bound.unit), info.name),
                         units.empty() ? "That field has none."
                                       : fmt::format("Choose from: {}.", fmt::join(units, ", ")));
    }
    bound.scale = *scale;
    if (info.measure != Measure::Text && info.name != "stages") {
        table.markNumeric(bound.column);
    }
    if (isOneOf(bound.unit, "dmy mdy")) { // One file has one order.
        table.setDateOrder(bound.unit == "dmy" ? DateOrder::DayFirst : DateOrder::MonthFirst);
    }
}

ColumnMapping TaskColumns::mapping() const {
    ColumnMapping result;
    for (std::size_t i = 0; i < taskFields.size(); ++i) {
        if (const Column column = fields_[i].column) {
            result[std::string(taskFields[i].name)] = {referenceTo(headings_, column), fields_[i].unit};
        }
    }
    return result;
}

std::vector<std::string> TaskColumns::guesses() const {
    std::vector<std::string> result;
    for (std::size_t i = 0; i < taskFields.size(); ++i) {
        if (const BoundColumn& bound = fields_[i]; bound.guessed) {
            const std::vector<std::string> units = unitsOf(taskFields[i].measure);
            const bool measured = !units.empty() && taskFields[i].measure != Measure::Processors;
            result.push_back(
                fmt::format("{} as {}{}", shown(headings_[bound.column.index()]), taskFields[i].name,
                            measured ? fmt::format(" ({})", bound.unit.empty() ? units[0] : bound.unit) : ""));
        }
    }
    return result;
}

bool TaskColumns::empty() const {
    return std::ranges::none_of(fields_, [](const BoundColumn& bound) { return static_cast<bool>(bound.column); });
}

std::string referenceTo(std::span<const std::string> headings, Column column) {
    const std::string& heading = headings[column.index()];
    return !heading.empty() && std::ranges::count(headings, heading) == 1 ? heading
                                                                          : fmt::format("#{}", column.index() + 1);
}

bool isJobOption(std::string_view heading) {
    return isOneOf(heading, "gpu_type constraint account qos reservation exclusive") || keyOf(heading) == "priority";
}

HeadingTest unusedInCommands(const Source& source, std::span<const FunctionEntry> functions) {
    return [&source, functions](std::string_view heading) {
        if (isJobOption(heading) || !parameterInHeading(heading).empty()) {
            return false;
        }
        const std::string mark = fmt::format("{{{}}}", heading);
        const auto uses = [&](const std::string& text) { return text.contains(mark); };
        return !uses(source.text()) && std::ranges::none_of(functions, [&](const FunctionEntry& function) {
            return uses(function.declared.command) || std::ranges::any_of(function.declared.outputs, uses) ||
                   std::ranges::any_of(function.declared.files, uses);
        });
    };
}

} // namespace signalbox::formats
