#include "core/formats/native/task_reader.h"

#include "core/formats/native/entries.h"
#include "core/formats/native/heading_guesses.h"
#include "core/formats/native/matrix_tasks.h"
#include "core/formats/native/task_rows.h"
#include "core/formats/recorded_states.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

/// The columns that commands may need. `iterations` is among them, since a task keeps only the duration it gives.
std::vector<Column> extraColumnsToKeep(const Table& table, const TaskColumns& columns, const HeadingTest& unused,
                                       bool keepUnused) {
    std::vector<Column> kept;
    for (const Column other : columns.others()) {
        const std::string& heading = table.headings()[other.index()];
        if (!heading.empty() && (keepUnused || !unused(heading))) {
            kept.push_back(other);
        }
    }
    for (const TaskField field : {TaskField::Iterations, TaskField::IterationTime}) {
        if (const Column column = columns[field].column; column && !unused(table.headings()[column.index()])) {
            kept.push_back(column);
        }
    }
    return kept;
}

/// "Did you mean ...?" if the name looks like a misspelt field, else empty.
std::string typoHint(std::string_view name) {
    constexpr std::size_t shortestJudged = 4;
    const std::string hint = suggestNames(name, taskFieldNames());
    return name.size() >= shortestJudged && hint.starts_with("Did") ? hint : "";
}

void warnOfUnused(const Table& table, const TaskColumns& columns, const HeadingTest& unused, const Reading& reading) {
    constexpr std::size_t mostNamed = 12;
    std::vector<std::string> names;
    std::string hint;
    for (const Column other : columns.others()) {
        const std::string& heading = table.headings()[other.index()];
        if (names.size() < mostNamed && !heading.empty() && unused(heading)) {
            names.push_back(shown(heading));
            hint = hint.empty() ? typoHint(heading) : hint;
        }
    }
    if (!names.empty()) {
        reading.notes.warn(table.header(), fmt::format("no field of a task, and used by no command: {}.{}{}",
                                                       fmt::join(names, ", "), hint.empty() ? "" : " ", hint));
    }
}

/// The column in which another tool's log gives each job's last state; none if there is none.
Column stateColumnOf(const Table& table, const TaskColumns& columns) {
    const Column column = table.find("state status jobstate jobstatus finalstate finalstatus");
    return std::ranges::count(columns.others(), column) > 0 &&
                   stateMeantBy(firstValueIn(table, column)) != RecordedState::Unknown
               ? column
               : Column();
}

void warnOfLeftOut(const Table& table, const TaskColumns& columns, std::span<const Column> used,
                   const Reading& reading) {
    constexpr std::size_t mostNamed = 40;
    std::vector<std::string> names;
    for (const Column other : columns.others()) {
        if (!table.headings()[other.index()].empty() && std::ranges::count(used, other) == 0) {
            names.push_back(shown(table.headings()[other.index()]));
        }
    }
    if (const std::size_t count = names.size(); count > 0) {
        names.resize(std::min(count, mostNamed));
        reading.notes.warn(reading.input.source().at(),
                           fmt::format("left out the column{} {}{}.", count > 1 ? "s" : "", fmt::join(names, ", "),
                                       count > mostNamed ? fmt::format(" and {} more", count - mostNamed) : ""));
    }
}

/// Spreadsheets store a date as the days since 1900, and some export it so.
bool looksLikeDayNumbers(const Workload& tasks) {
    constexpr double year2000 = 36526;
    constexpr double year2100 = 73051;
    constexpr double longestSpan = 400;
    if (tasks.size() < 2 || toSeconds(tasks.rows().front().arrival) < year2000) {
        return false;
    }
    const auto [first, last] = arrivalSpan(tasks);
    return toSeconds(first) >= year2000 && toSeconds(last) < year2100 && toSeconds(last - first) < longestSpan;
}

Contents readTaskFile(const Reading& reading) {
    const Source& source = reading.input.source();
    const ReadOptions& options = reading.options;
    const auto warn = [&](const std::string& text) { reading.notes.warn(source.at(), text); };
    const TableLayout* layout = reading.input.layout();
    const auto isCommand = [](const std::string& heading) {
        return isOneOf(keyOf(heading), "command cmd commands commandline");
    };
    if (options.target != nullptr || !options.functions.empty() || options.columns.contains("command") ||
        (layout != nullptr && std::ranges::any_of(layout->headings, isCommand))) {
        reading.input.readAsWritten();
    }
    Table table = reading.input.table();
    const HeadingTest unused = unusedInCommands(source, options.functions);
    // The functions of a run that is being joined are not known here, so any column may be theirs.
    const TaskColumns columns(table, options.columns, options.target == nullptr ? unused : HeadingTest());
    const std::vector<std::string> guesses = columns.guesses();
    const auto usesColumn = [&](const std::string& heading) { return !unused(heading) && !isJobOption(heading); };
    if (columns.empty() && options.target == nullptr && std::ranges::none_of(table.headings(), usesColumn)) {
        throw InputError("no column is a field of a task",
                         fmt::format("{} It has {}.", advise(Advice::MapColumns),
                                     shown(fmt::format("{}", fmt::join(table.headings(), ", ")))),
                         table.header());
    }
    const bool fromOtherTool = !guesses.empty() || std::ranges::any_of(options.columns, [](const auto& entry) {
        return !entry.second.column.empty() && keyOf(entry.second.column) != keyOf(entry.first);
    });
    if (!guesses.empty()) {
        warn(fmt::format("read {}. {}", fmt::join(guesses, ", "), advise(Advice::CorrectColumns)));
    }
    const Column state = fromOtherTool ? stateColumnOf(table, columns) : Column();
    if (state) {
        warn(fmt::format("read {} as the recorded state.", shown(table.headings()[state.index()])));
    }
    if (!fromOtherTool && options.target == nullptr) {
        warnOfUnused(table, columns, unused, reading);
    }
    // Keeping a column costs some 300 bytes a task, which a long log should not pay for nothing.
    constexpr std::size_t largestKeptWhole = std::size_t{4} << 20U;
    const bool keepUnused = options.target != nullptr || (!fromOtherTool && source.text().size() <= largestKeptWhole);
    const bool keepAny = keepUnused || columns[TaskField::Command].column || !options.functions.empty() ||
                         std::ranges::any_of(table.headings(), isJobOption);
    const std::vector<Column> kept =
        keepAny ? extraColumnsToKeep(table, columns, unused, keepUnused) : std::vector<Column>();
    if (!guesses.empty()) {
        std::vector<Column> used = kept;
        used.push_back(state);
        warnOfLeftOut(table, columns, used, reading);
    }
    const auto origin = fromOtherTool ? TaskCollector::Origin::Logged : TaskCollector::Origin::Written;
    Contents contents{.tasks = readTaskRows(table, columns, reading, origin, kept, state),
                      .columns = fromOtherTool || !options.columns.empty() ? columns.mapping() : ColumnMapping()};
    for (const auto& [field, given] : options.columns) {
        contents.columns.try_emplace(field, given);
    }
    if (table.placeholders() > 0) {
        warn(fmt::format("took {} with a word such as N/A as empty.", counted(table.placeholders(), "cell")));
    }
    if (columns[TaskField::Arrival].unit.empty() && looksLikeDayNumbers(*contents.tasks)) {
        warn(fmt::format(
            "the arrivals were read as seconds, but look like a spreadsheet's day numbers. If they are, {}.",
            advise(Advice::ArrivalsInDays)));
    }
    return contents;
}

std::string cellOf(const Node& value) {
    if (keyOf(value.key) == "args" && value) {
        const bool holdsJson = value.isScalar() && isJson(value.text) && (!value.quoted || !value.number());
        return holdsJson ? value.text : toJson(value);
    }
    if (value.isMap() && keyOf(value.key) == "files") {
        return fmt::format("[{}]", toJson(value));
    }
    return value.isList() || value.isMap() ? toJson(value) : value.text;
}

/// `samples` have all the keys that the tasks have.
Contents readTaskNodes(std::span<const Node> samples, std::size_t count, const auto& taskAt, const Reading& reading) {
    const HeadingTest unused = unusedInCommands(reading.input.source(), reading.options.functions);
    std::vector<std::string> headings{"command", "plain_command"};
    std::map<std::string, std::size_t, std::less<>> positions{{"command", 0}};
    const std::vector<std::string> fields = taskFieldNames();
    for (const Node& task : samples) {
        if (task.isList() || !task) {
            task.refuse("a task must be a map or a command", "Write it as {function: resize, arrival: 0}.");
        }
        for (const Node& value : task.items) {
            if (positions.contains(value.key)) {
                continue;
            }
            const auto field = std::ranges::find(fields, keyOf(value.key), keyOf);
            const std::string& heading = field == fields.end() ? value.key : *field;
            const auto position = static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
            positions[value.key] = position;
            if (position == headings.size()) {
                headings.push_back(heading);
            }
            if (headings.size() > limits::columns) {
                value.refuse(fmt::format("the tasks have more than {} keys", limits::columns), "Put them in `args`.");
            }
            const bool unknown = field == fields.end() && !splitUnit(value.key) && reading.options.target == nullptr &&
                                 reading.options.columns.empty() && unused(value.key);
            if (unknown) {
                value.refuse(
                    fmt::format("a task has no key {}, and no command uses {{{}}}", shown(value.key), keyOf(value.key)),
                    suggestNames(value.key, fields));
            }
        }
    }
    Table table(reading.input.name(), headings, count, [&](std::size_t index, std::vector<std::string>& cells) {
        const Node& task = taskAt(index);
        cells[0] = task.text;
        cells[1] = task.isScalar() ? "true" : "";
        for (const Node& value : task.items) {
            cells[positions.at(value.key)] = cellOf(value);
        }
        return std::size_t{task.line};
    });
    return readTasksInMemory(table, reading);
}

} // namespace

bool isUnmappedTable(Input& input, FileKind expected) {
    if (!input.isTable() || kindOfList(input, expected) != FileKind::Trace) {
        return false;
    }
    Table table = input.table();
    try {
        const TaskColumns columns(table, {}, unusedInCommands(input.source(), {}));
        return columns.empty() || !columns.guesses().empty();
    } catch (const InputError&) {
        return true;
    }
}

bool isTaskList(Input& input, FileKind expected) {
    return ((input.root()["tasks"] || input.root()["matrix"].isMap()) && expected == FileKind::Trace) ||
           kindOfList(input, expected) == FileKind::Trace;
}

Contents readTasksInMemory(Table& table, const Reading& reading) {
    const TaskColumns columns(table, reading.options.columns, {});
    const HeadingTest unused = unusedInCommands(reading.input.source(), reading.options.functions);
    return {.tasks = readTaskRows(table, columns, reading, TaskCollector::Origin::Written,
                                  extraColumnsToKeep(table, columns, unused, true))};
}

Contents readTaskList(const Node& list, const Reading& reading, const Node& matrix) {
    const std::span<const FunctionEntry> functions = reading.options.functions;
    if (matrix && !list) {
        if (functions.empty()) {
            matrix.refuse("the matrix has nothing to run", "Add a `command`, `tasks` or a function.");
        }
        return readTaskList(callsOf(functions), reading, matrix);
    }
    if (list && !list.isList()) {
        list.refuse("`tasks` must be a list", "Begin each task with '- ', or name a table with `trace`.");
    }
    // A map under `matrix` that a command takes as {matrix} is that command's own value.
    if (!matrix && (std::ranges::none_of(list.items, MatrixTasks::hasMatrix) ||
                    !unusedInCommands(reading.input.source(), functions)("matrix"))) {
        const auto taskAt = [&](std::size_t index) -> const Node& { return list.items[index]; };
        return readTaskNodes(list.items, list.items.size(), taskAt, reading);
    }
    const MatrixTasks tasks(list, matrix, functions);
    return readTaskNodes(tasks.samples(), tasks.size(), [&](std::size_t index) { return tasks[index]; }, reading);
}

Contents readTasks(const Reading& reading) {
    if (!reading.input.isDocument()) {
        return readTaskFile(reading);
    }
    const Node& root = reading.input.document();
    if (!root.isMap()) {
        return readTaskList(root, reading);
    }
    if (!root["tasks"] && (!root["matrix"].isMap() || reading.options.target != nullptr)) {
        return readTaskList({.kind = Node::Kind::List, .items = {root}}, reading);
    }
    std::vector<FunctionEntry> functions = functionsFrom(root["functions"], reading.input.source().folder());
    ReadOptions options = reading.options;
    std::vector<FunctionEntry> all = functions;
    all.insert(all.end(), options.functions.begin(), options.functions.end());
    options.functions = all;
    Contents contents = readTaskList(taskListIn(root), {reading.input, options, reading.notes}, root["matrix"]);
    contents.functions = std::move(functions);
    return contents;
}

} // namespace signalbox::formats
