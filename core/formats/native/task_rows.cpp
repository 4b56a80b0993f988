#include "core/formats/native/task_rows.h"

#include "core/formats/matrix.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/input_files.h"
#include "core/formats/native/log_columns.h"
#include "core/formats/native/task_cells.h"
#include "core/formats/text/json.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

class TaskRowReader {
public:
    TaskRowReader(Table& table, const TaskColumns& columns, const Reading& reading, TaskCollector::Origin origin,
                  std::vector<Column> kept, Column state)
        : table_(table), columns_(columns), options_(reading.options), collector_(reading, origin),
          folder_(options_.target != nullptr ? options_.target->folder : reading.input.source().folder()),
          extraColumns_(std::move(kept)), logColumns_(table, state), isLog_(origin == TaskCollector::Origin::Logged) {
        using enum TaskField;
        for (const TaskFieldInfo& field : plainTaskFields()) {
            if (column(fieldOf(field))) {
                plainFields_.push_back(&field);
            }
        }
        hasDetail_ = !extraColumns_.empty() || !columns.parameters().empty() || !plainFields_.empty() ||
                     hasAny({After, Files, Outputs, Stages, IterationTime});
        hasRequest_ = hasAny({Cpus, Memory, Gpus, TimeLimit});
        hasRareFields_ = hasAny({Nodes, Slo, InputSize, Repeatable, ExitCode});
        hasRecording_ = hasAny({RecordedStart, RecordedFinish, Recorded}) || logColumns_.hasColumns();
        mayHaveOutputs_ = hasAny({Outputs}) || options_.target != nullptr ||
                          std::ranges::any_of(options_.functions, [](const FunctionEntry& entry) {
                              return !entry.declared.outputs.empty();
                          });
    }

    std::shared_ptr<Workload> read() {
        collector_.forEachRow(table_, [this] { readRow(); });
        const std::shared_ptr<Workload> tasks = collector_.finishAndLink(options_.functions);
        logColumns_.finish(*tasks, collector_.clock());
        return tasks;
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
            row.command = makeCommand(std::string(table_.exactText(column(Command))), plain,
                                      flag(LiteralCommand).value_or(false));
        }
        std::shared_ptr<TaskDetail> detail = hasDetail_ ? readDetail() : nullptr;
        if (!text(Iterations).empty()) {
            readIterations(row, detail.get());
        }
        Recording recording = hasRecording_ ? readRecording(row, times) : Recording();
        if (row.truth.duration == forever && column(Duration) && !row.command && !hasDefinedFunction()) {
            if (isLog_) {
                return collector_.skip(table_.line(), "it has no duration");
            }
            collector_.note(table_.line(), "had neither a duration nor a function that is defined");
        }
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

    /// A run that the task joins may define any.
    [[nodiscard]] bool hasDefinedFunction() const {
        const auto isIt = [&](const FunctionEntry& entry) {
            return entry.declared.name == text(TaskField::Function) ||
                   (text(TaskField::Function).empty() && entry.declared.name == "task");
        };
        return options_.target != nullptr || std::ranges::any_of(options_.functions, isIt) ||
               std::ranges::any_of(builtinFunctions(), isIt);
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
        if (logColumns_.hasColumns()) {
            logColumns_.read(row, recording);
        }
        Duration& duration = row.truth.duration;
        if (recording.start == never && recording.finish != never && duration != forever && !row.truth.withdrawn) {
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
        for (const Column parameter : columns_.parameters()) {
            if (const std::string_view cell = table_.exactText(parameter); !cell.empty()) {
                detail.parameters.emplace_back(parameterInHeading(table_.headings()[parameter.index()]),
                                               parameterInCell(cell));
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
    LogColumnReader logColumns_;
    bool isLog_;
    std::vector<const TaskFieldInfo*> plainFields_; ///< Those that the table has a column for.
    // Which groups of columns the table has, so that a long trace does not pay for those that it lacks.
    bool hasDetail_ = false;
    bool hasRequest_ = false;
    bool hasRareFields_ = false;
    bool hasRecording_ = false;
    bool mayHaveOutputs_ = false; ///< If not, a missing input file is an error at once: no task can write it.
};

} // namespace

std::shared_ptr<Workload> readTaskRows(Table& table, const TaskColumns& columns, const Reading& reading,
                                       TaskCollector::Origin origin, std::vector<Column> kept, Column state) {
    return TaskRowReader(table, columns, reading, origin, std::move(kept), state).read();
}

} // namespace signalbox::formats
