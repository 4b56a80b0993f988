#include "core/formats/native/task_reader.h"

#include "core/formats/input_limits.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/input_files.h"
#include "core/formats/native/task_cells.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

/// Turns the rows of a table into tasks.
class TaskRowReader {
public:
    TaskRowReader(Table& table, const TaskColumns& columns, const Reading& reading, TaskCollector::Origin origin,
                  std::vector<Column> kept)
        : table_(table), columns_(columns), options_(reading.options), collector_(reading, origin),
          folder_(options_.target != nullptr ? options_.target->folder : reading.input.source().folder()),
          extraColumns_(std::move(kept)) {
        using enum TaskField;
        for (const TaskFieldInfo& field : plainTaskFields()) {
            if (column(fieldOf(field))) {
                plainFields_.push_back(&field);
            }
        }
        hasDetail_ =
            !extraColumns_.empty() || !plainFields_.empty() || hasAny({After, Files, Outputs, Stages, IterationTime});
        hasRequest_ = hasAny({Cpus, Memory, Gpus, TimeLimit});
        hasRareFields_ = hasAny({Nodes, Slo, InputSize, Repeatable, ExitCode});
        hasRecording_ = hasAny({RecordedStart, RecordedFinish, Recorded});
        mayHaveOutputs_ = hasAny({Outputs}) || options_.target != nullptr ||
                          std::ranges::any_of(options_.functions, [](const FunctionEntry& entry) {
                              return !entry.declared.outputs.empty();
                          });
    }

    std::shared_ptr<Workload> read() {
        collector_.forEachRow(table_, [this] { readRow(); });
        return collector_.finishAndLink(options_.functions);
    }

private:
    [[nodiscard]] bool hasAny(std::initializer_list<TaskField> fields) const {
        return std::ranges::any_of(fields, [&](TaskField field) { return static_cast<bool>(column(field)); });
    }
    [[nodiscard]] Column column(TaskField field) const { return columns_[field].column; }
    [[nodiscard]] std::string_view text(TaskField field) const { return table_.text(column(field)); }

    std::optional<Duration> duration(TaskField field) {
        return text(field).empty() ? std::nullopt : table_.duration(column(field), columns_[field].scale);
    }

    std::optional<Time> moment(TaskField field) {
        return collector_.time(table_, column(field), columns_[field].scale);
    }

    Duration limit(TaskField field) {
        const std::string_view cell = text(field);
        if (!cell.empty() && isLetter(cell.front()) && isOneOf(lower(cell), "none unlimited")) {
            return forever;
        }
        return duration(field).value_or(Duration(TaskRow::unset));
    }

    template <typename Amount>
    Amount processors(TaskField field) {
        const std::optional<double> count =
            text(field).empty() ? std::nullopt : processorsIn(table_, column(field), columns_[field].scale);
        return count ? Amount::atMost(*count) : Amount(TaskRow::unset);
    }

    std::optional<Bytes> bytes(TaskField field) {
        return text(field).empty() ? std::nullopt : table_.bytes(column(field), Bytes::of(columns_[field].scale));
    }

    [[nodiscard]] std::optional<bool> flag(TaskField field) const {
        const std::optional<bool> value = parseFlag(text(field));
        if (!value && !text(field).empty()) {
            table_.refuse(column(field), "is not true or false", "Give true, false, yes or no.");
        }
        return value;
    }

    void readRow() {
        using enum TaskField;
        JobTimes times{.submit = moment(Arrival), .elapsed = duration(Duration)};
        if (hasRecording_) {
            times.start = moment(RecordedStart);
            times.end = moment(RecordedFinish);
        }
        if (collector_.clock().hasZone()) {
            collector_.settle(times, table_.line());
        }
        TaskRow row{.arrival = times.submit.value_or(Time()), .truth = {.duration = times.elapsed.value_or(forever)}};
        if (hasRequest_) {
            row.cpus = processors<signalbox::Cpus>(Cpus);
            row.memory = bytes(Memory).value_or(Bytes(TaskRow::unset));
            row.gpus = processors<signalbox::Gpus>(Gpus);
            row.timeLimit = limit(TimeLimit);
        }
        if (hasRareFields_) {
            readRareFields(row);
        }

        if (!text(Command).empty()) {
            const bool plain = text(Command).contains('{') &&
                               flag(PlainCommand).value_or(options_.target != nullptr && options_.target->plain);
            row.command = makeCommand(std::string(table_.exactText(column(Command))), plain);
        }
        std::shared_ptr<TaskDetail> detail = hasDetail_ ? readDetail() : nullptr;
        if (!text(Iterations).empty()) {
            readIterations(row, detail.get());
        }
        Recording recording = hasRecording_ ? readRecording(row, times) : Recording();
        if (detail) {
            collector_.addAfter(detail, locateErrors(table_.here(), [&] { return listInCell(text(After)); }));
            row.detail = std::move(detail);
        }
        if (table_.isShort()) {
            collector_.note(table_.line(), "had fewer cells than the header; the missing ones were taken as empty");
        }
        row.function = text(Function).empty() && !text(Command).empty() ? collector_.function(programOf(text(Command)))
                                                                        : collector_.function(text(Function));
        row.user = collector_.user(text(User));
        row.partition = collector_.partition(text(Partition));
        collector_.add(std::move(row), text(Id), table_.line(), std::move(recording));
    }

    void readRareFields(TaskRow& row) {
        using enum TaskField;
        constexpr std::size_t highestExitCode = 255;
        row.nodes = wholeNumberIn(table_, column(Nodes), limits::nodes).value_or(0);
        row.slo = limit(Slo);
        row.repeatable = flag(Repeatable);
        row.truth.exitCode =
            static_cast<std::uint8_t>(wholeNumberIn(table_, column(ExitCode), highestExitCode).value_or(0));
        // The input size need not be in bytes, so a bare number keeps its fraction.
        const std::optional<double> bare = parseNumber(table_.plain(column(InputSize)));
        constexpr double largest = 1e30;
        if (bare && *bare >= 0 && *bare * columns_[InputSize].scale < largest) {
            row.inputSize = static_cast<float>(*bare * columns_[InputSize].scale);
        } else if (const std::optional<Bytes> size = bytes(InputSize)) {
            row.inputSize = static_cast<float>(size->value());
        }
    }

    Recording readRecording(TaskRow& row, const JobTimes& times) {
        Recording recording{times.start.value_or(never), times.end.value_or(never),
                            std::string(text(TaskField::RecordedHost))};
        Duration& duration = row.truth.duration;
        if (recording.start == never && recording.finish != never && duration != forever) {
            recording.start = recording.finish - duration;
        }
        const bool started = recording.start != never;
        if (started && recording.finish < recording.start) {
            table_.refuse(column(TaskField::RecordedFinish), "is before the start", "Check the two columns.");
        }
        if (started && duration == forever && recording.finish != never) {
            duration = recording.finish - recording.start;
        }
        if (duration == forever && column(TaskField::RecordedFinish) && !column(TaskField::Recorded)) {
            throw RowError("the row has no duration, nor both a start and an end", "Complete it or remove it.",
                           table_.here());
        }
        if (started && recording.finish == never) {
            recording.finish = after(recording.start, duration);
        }
        if (started && !times.submit) {
            row.arrival = recording.start;
        }
        row.truth.recorded = flag(TaskField::Recorded).value_or(started);
        return recording;
    }

    /// Null if the row has none of its parts.
    std::shared_ptr<TaskDetail> readDetail() {
        using enum TaskField;
        TaskDetail detail;
        for (const TaskFieldInfo* field : plainFields_) {
            if (field->text != nullptr) {
                detail.*field->text = text(fieldOf(*field));
            } else {
                detail.*field->number = table_.number(column(fieldOf(*field)));
            }
        }
        detail.stages = readStages();
        if (!detail.args.empty() && !isJson(detail.args)) {
            table_.refuse(column(Args), "is not JSON", R"(Write it as [1, "a"] or {"width": 640}.)");
        }
        if (detail.epochs == 0.0) {
            table_.refuse(column(Epochs), "is not positive", "Leave it empty to train until the loss converges.");
        }
        try {
            detail.files = filesInCell(text(Files), folder_);
            for (FileRef& file : detail.files) {
                if (!mayHaveOutputs_ && isUnmeasured(file)) {
                    const std::optional<FileRef> measured = measuredFile(file);
                    if (!measured) {
                        refuseMissing(file);
                    }
                    file = *measured;
                }
            }
            detail.outputs = listInCell(text(Outputs));
        } catch (const InputError& error) {
            throw RowError(error.cause(), error.remedy(), table_.here());
        }
        for (const Column other : extraColumns_) {
            if (const std::string_view cell = table_.exactText(other); !cell.empty()) {
                detail.columns.emplace_back(table_.headings()[other.index()], cell);
            }
        }
        return detail == noTaskDetail && text(After).empty() ? nullptr
                                                             : std::make_shared<TaskDetail>(std::move(detail));
    }

    [[nodiscard]] const StageProfile* functionStages() const {
        const auto found =
            std::ranges::find(options_.functions, text(TaskField::Function),
                              [](const FunctionEntry& f) -> std::string_view { return f.declared.name; });
        return found != options_.functions.end() && found->declared.stages ? &*found->declared.stages : nullptr;
    }

    std::optional<StageProfile> readStages() {
        const std::string_view cell = text(TaskField::Stages);
        const std::optional<Duration> iteration = duration(TaskField::IterationTime);
        if (cell.empty()) {
            const StageProfile* base = iteration ? functionStages() : nullptr;
            return base != nullptr ? std::optional(StageProfile{base->stages, *iteration}) : std::nullopt;
        }
        StageProfile profile;
        for (const std::string& item : locateErrors(table_.here(), [&] { return listInCell(cell); })) {
            const std::optional<double> bare = parseNumber(item);
            const std::optional<Duration> time =
                parseDuration(bare ? fmt::format("{}", *bare * columns_[TaskField::Stages].scale) : item);
            if (!time || profile.stages.size() > 4) {
                profile = {};
                break;
            }
            profile.stages.push_back(*time);
            profile.iteration += *time;
        }
        profile.iteration = iteration.value_or(profile.iteration);
        if (!isValid(profile)) {
            table_.refuse(column(TaskField::Stages), "is not three or four stage times of a positive iteration",
                          "Write storage;cpu;gpu;network, as in 20ms;80ms;150ms;40ms.");
        }
        return profile;
    }

    void readIterations(TaskRow& row, const TaskDetail* detail) {
        const Column counts = column(TaskField::Iterations);
        const StageProfile* profile = detail != nullptr && detail->stages ? &*detail->stages : functionStages();
        const std::optional<Duration> each =
            profile != nullptr ? profile->iteration : duration(TaskField::IterationTime);
        if (!each || row.truth.duration != forever) {
            return;
        }
        if (const std::optional<double> iterations = table_.number(counts)) {
            if (*iterations * toSeconds(*each) > limits::seconds) {
                table_.refuse(counts, "is too large", "Check it and the iteration time.");
            }
            row.truth.duration = fromSeconds(*iterations * toSeconds(*each));
        }
    }

    Table& table_;
    const TaskColumns& columns_;
    const ReadOptions& options_;
    TaskCollector collector_;
    std::filesystem::path folder_;
    std::vector<Column> extraColumns_;
    std::vector<const TaskFieldInfo*> plainFields_; ///< Those that the table has a column for.
    // Which groups of columns the table has, so that a long trace does not pay for those that it lacks.
    bool hasDetail_ = false;
    bool hasRequest_ = false;
    bool hasRareFields_ = false;
    bool hasRecording_ = false;
    bool mayHaveOutputs_ = false; ///< If not, a missing input file is an error at once: no task can write it.
};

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
    const auto usesColumn = [&](const std::string& heading) { return !unused(heading); };
    if (columns.empty() && options.target == nullptr && std::ranges::none_of(table.headings(), usesColumn)) {
        throw InputError("no column is a field of a task",
                         fmt::format("Say which is which, as in --set columns.duration={}, or open the file in the "
                                     "window to choose.",
                                     shown(table.headings().back())),
                         table.header());
    }
    if (!guesses.empty()) {
        warn(fmt::format("read {}. Correct a guess with --set columns.FIELD=HEADING or units.FIELD=UNIT.",
                         fmt::join(guesses, ", ")));
    }
    const bool fromOtherTool = !guesses.empty() || std::ranges::any_of(options.columns, [](const auto& entry) {
        return !entry.second.column.empty() && keyOf(entry.second.column) != keyOf(entry.first);
    });
    if (!fromOtherTool && options.target == nullptr) {
        warnOfUnused(table, columns, unused, reading);
    }
    // Keeping a column costs some 300 bytes a task, which a long log should not pay for nothing.
    constexpr std::size_t largestKeptWhole = std::size_t{4} << 20U;
    const bool keepUnused = options.target != nullptr || (!fromOtherTool && source.text().size() <= largestKeptWhole);
    const bool keepAny = keepUnused || columns[TaskField::Command].column || !options.functions.empty();
    const auto origin = fromOtherTool ? TaskCollector::Origin::Logged : TaskCollector::Origin::Written;
    Contents contents{
        .tasks = TaskRowReader(table, columns, reading, origin,
                               keepAny ? extraColumnsToKeep(table, columns, unused, keepUnused) : std::vector<Column>())
                     .read(),
        .columns = fromOtherTool || !options.columns.empty() ? columns.mapping() : ColumnMapping()};
    for (const auto& [field, given] : options.columns) {
        contents.columns.try_emplace(field, given);
    }
    if (table.placeholders() > 0) {
        warn(fmt::format("took {} with a word such as N/A as empty.", counted(table.placeholders(), "cell")));
    }
    if (columns[TaskField::Arrival].unit.empty() && looksLikeDayNumbers(*contents.tasks)) {
        warn("the arrivals were read as seconds, but look like a spreadsheet's day numbers. If they are, add --set "
             "units.arrival=d.");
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
    return (input.root()["tasks"] && expected == FileKind::Trace) || kindOfList(input, expected) == FileKind::Trace;
}

Contents readTasksInMemory(Table& table, const Reading& reading) {
    const TaskColumns columns(table, reading.options.columns, {});
    const HeadingTest unused = unusedInCommands(reading.input.source(), reading.options.functions);
    return {.tasks = TaskRowReader(table, columns, reading, TaskCollector::Origin::Written,
                                   extraColumnsToKeep(table, columns, unused, true))
                         .read()};
}

Contents readTaskList(const Node& list, const Reading& reading) {
    if (list && !list.isList()) {
        list.refuse("`tasks` must be a list", "Begin each task with '- ', or name a table with `trace`.");
    }
    const HeadingTest unused = unusedInCommands(reading.input.source(), reading.options.functions);
    std::vector<std::string> headings{"command", "plain_command"};
    std::map<std::string, std::size_t, std::less<>> positions{{"command", 0}};
    const std::vector<std::string> fields = taskFieldNames();
    for (const Node& task : list.items) {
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
    Table table(reading.input.name(), headings, list.items.size(),
                [&](std::size_t index, std::vector<std::string>& cells) {
                    const Node& task = list.items[index];
                    cells[0] = task.text;
                    cells[1] = task.isScalar() ? "true" : "";
                    for (const Node& value : task.items) {
                        cells[positions.at(value.key)] = cellOf(value);
                    }
                    return std::size_t{task.line};
                });
    return readTasksInMemory(table, reading);
}

Contents readTasks(const Reading& reading) {
    if (!reading.input.isDocument()) {
        return readTaskFile(reading);
    }
    const Node& root = reading.input.document();
    if (!root.isMap()) {
        return readTaskList(root, reading);
    }
    if (!root["tasks"]) {
        return readTaskList({.kind = Node::Kind::List, .items = {root}}, reading);
    }
    std::vector<FunctionEntry> functions = functionsFrom(root["functions"], reading.input.source().folder());
    ReadOptions options = reading.options;
    std::vector<FunctionEntry> all = functions;
    all.insert(all.end(), options.functions.begin(), options.functions.end());
    options.functions = all;
    Contents contents = readTaskList(root["tasks"], {reading.input, options, reading.notes});
    contents.functions = std::move(functions);
    return contents;
}

} // namespace signalbox::formats
