#include "core/formats/native/task_columns.h"

#include "core/formats/input_limits.h"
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
        if (const std::optional<Duration> time = parseDuration(one)) {
            return toSeconds(*time);
        }
        return std::nullopt;
    case Measure::Memory:
    case Measure::Size:
        if (const std::optional<Bytes> size = parseBytes(one, measure == Measure::Memory ? mebibytes(1) : Bytes(1))) {
            return size->value();
        }
        return std::nullopt;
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

const std::array<TaskFieldInfo, taskFieldCount>& taskFieldInfos() {
    using enum Measure;
    static constexpr std::array<TaskFieldInfo, taskFieldCount> infos{{
        {"id", Text, "The task's name", "taskid jobid job jobnumber jobno task"},
        {"function", Text, "Its kind; run times are learned for each",
         "func functionname application app program executable modelname model type kind jobname taskname name"},
        {"user", Text, "Who submitted it", "username userid owner submitter submittedby uid"},
        {"arrival", Moment, "When it is submitted",
         "arrivaltime arrived submit submittime submitted submittedat submittedtime submission submissiontime subtime "
         "queued queuedat created createdat creationtime release releasetime timestamp"},
        {"duration", Time, "How long it runs",
         "runtime elapsed elapsedtime executiontime exectime wallclock servicetime processingtime length seconds"},
        {"cpus", Processors, "CPUs, over all its nodes",
         "cpu ncpus numcpus numcpu cpucount cores ncores numcores procs nprocs processors threads slots"},
        {"memory", Memory, "Memory, over all its nodes", "mem ram reqmem requestedmemory memoryrequest"},
        {"gpus", Processors, "GPUs, over all its nodes", "gpu ngpus numgpus numgpu gpunum gpucount"},
        {"nodes", Number, "Nodes to split it over", "nnodes numnodes nodecount nodenum"},
        {"partition", Text, "The partition that it must stay in", "queuename"},
        {"time_limit", Time, "The longest that one attempt may run",
         "limit requestedtime reqtime walltimelimit timeout estimate"},
        {"slo", Time, "Its deadline, counted from its arrival", ""},
        {"command", Text, "What a live run starts", "cmd commands commandline"},
        {"after", Text, "Ids that must complete first", "dependson dependencies depends parents predecessors"},
        {"recorded_start", Moment, "When it really started", "start starttime started startedat begin startingtime"},
        {"recorded_finish", Moment, "When it really ended",
         "finish finishtime finished finishedat end endtime ended endedat completedat"},
        {"recorded_host", Text, "Where it really ran", ""},
        {"recorded", Text, "It takes its duration and completes, whatever its limit", ""},
        {"args", Text, "Arguments, in JSON", ""},
        {"input_size", Size, "The size of its input, for predictions", ""},
        {"files", Text, "Input files", ""},
        {"outputs", Text, "Files to fetch", ""},
        {"repeatable", Text, "It may run more than once", ""},
        {"epochs", Number, "The length of a training job", ""},
        {"stages", Time, "The three or four stage times of one iteration", ""},
        {"iteration_time", Time, "One iteration, when it runs alone", ""},
        {"iterations", Number, "How many iterations it makes", ""},
        {"exit_code", Number, "In a simulation, other than 0 makes it fail", ""},
        {"plain_command", Text, "Its command is read as one from a plain list", ""},
    }};
    return infos;
}

TaskField taskFieldNamed(std::string_view name) {
    std::vector<std::string> names;
    for (const TaskFieldInfo& info : taskFieldInfos()) {
        if (keyOf(info.name) == keyOf(name)) {
            return static_cast<TaskField>(names.size());
        }
        names.emplace_back(info.name);
    }
    throw InputError(fmt::format("a task has no field {}", shown(name)), suggestNames(name, names));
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
    std::array<bool, taskFieldCount> settled{};
    for (const auto& [name, source] : mapping) {
        const auto field = static_cast<std::size_t>(taskFieldNamed(name));
        fields_[field].unit = source.unit;
        // A unit alone leaves the column to be found.
        settled[field] = !source.column.empty() || source.unit.empty();
        fields_[field].column = source.column.empty() ? Column() : named(source.column, name);
    }
    const auto& infos = taskFieldInfos();
    for (std::size_t i = 0; i < taskFieldCount; ++i) {
        if (!settled[i]) {
            fields_[i].column = matching(keyOf(infos[i].name), infos[i].measure, {});
            if (const Column twin = matching(keyOf(infos[i].name), infos[i].measure, {})) {
                throw InputError(fmt::format("the columns {} and {} both give the {}",
                                             shown(headings_[fields_[i].column.index()]),
                                             shown(headings_[twin.index()]), infos[i].name),
                                 "Remove or rename one.", header_);
            }
        }
    }
    for (std::size_t i = 0; i < taskFieldCount; ++i) {
        for (const std::string_view key : split(infos[i].guesses, " ")) {
            if (mayGuess && !settled[i] && !fields_[i].column) {
                fields_[i].column = matching(key, infos[i].measure, mayGuess);
                fields_[i].guessed = static_cast<bool>(fields_[i].column);
            }
        }
        settleUnit(table, infos[i], fields_[i]);
    }
    for (std::size_t i = 0; i < headings_.size(); ++i) {
        if (!taken(Column(i))) {
            others_.emplace_back(i);
        }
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

void TaskColumns::settleUnit(Table& table, const TaskFieldInfo& info, BoundColumn& bound) const {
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
        for (std::size_t i = 0; i < headings_.size(); ++i) {
            table.setDateOrder(Column(i), bound.unit == "dmy" ? DateOrder::DayFirst : DateOrder::MonthFirst);
        }
    }
}

ColumnMapping TaskColumns::mapping() const {
    ColumnMapping result;
    for (std::size_t i = 0; i < taskFieldCount; ++i) {
        if (const Column column = fields_[i].column) {
            result[std::string(taskFieldInfos()[i].name)] = {referenceTo(headings_, column), fields_[i].unit};
        }
    }
    return result;
}

std::vector<std::string> TaskColumns::guesses() const {
    std::vector<std::string> result;
    for (std::size_t i = 0; i < taskFieldCount; ++i) {
        if (const BoundColumn& bound = fields_[i]; bound.guessed) {
            const std::vector<std::string> units = unitsOf(taskFieldInfos()[i].measure);
            const bool measured = !units.empty() && taskFieldInfos()[i].measure != Measure::Processors;
            result.push_back(
                fmt::format("{} as {}{}", shown(headings_[bound.column.index()]), taskFieldInfos()[i].name,
                            measured ? fmt::format(" ({})", bound.unit.empty() ? units[0] : bound.unit) : ""));
        }
    }
    return result;
}

bool TaskColumns::empty() const {
    return others_.size() == headings_.size();
}

std::string referenceTo(std::span<const std::string> headings, Column column) {
    const std::string& heading = headings[column.index()];
    return !heading.empty() && std::ranges::count(headings, heading) == 1 ? heading
                                                                          : fmt::format("#{}", column.index() + 1);
}

HeadingTest notInCommands(const Source& source, std::span<const FunctionEntry> functions) {
    return [&source, functions](std::string_view heading) {
        if (heading == "gpu_type" || heading == "constraint") {
            return false; // They go into the sbatch command.
        }
        const std::string mark = fmt::format("{{{}}}", heading);
        const auto uses = [&](const std::string& text) { return text.contains(mark); };
        return !uses(source.text()) && std::ranges::none_of(functions, [&](const FunctionEntry& function) {
            return uses(function.declared.command) || std::ranges::any_of(function.declared.outputs, uses) ||
                   std::ranges::any_of(function.declared.files, uses);
        });
    };
}

bool needsMapping(Input& input) {
    Table table = input.table();
    try {
        const TaskColumns columns(table, {}, notInCommands(input.source(), {}));
        return columns.empty() || !columns.guesses().empty();
    } catch (const InputError&) {
        return true;
    }
}

} // namespace signalbox::formats
