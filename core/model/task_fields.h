#pragma once

// The table of a task's fields, as a user names them in a task table, a scenario, a submission or a command template.
//
// A plain field is text or a number that is kept, as given, in a member of TaskDetail. To add one, add the member, and
// a plainField() row at the end of the table. The row alone has it read, written, stored in sessions, carried into
// reruns, filled into commands and shown.

#include "core/model/task.h"

#include <array>
#include <ranges>
#include <string_view>

namespace signalbox {

/// What a field measures, which decides the units that it may be given in.
enum class Measure : std::uint8_t { Text, Number, Processors, Time, Moment, Memory, Size };

struct TaskFieldInfo {
    std::string_view name; ///< Sessions store a plain field under it.
    Measure measure = Measure::Text;
    std::string_view summary;
    /// Headings that other tools give it, best first, in lower case without punctuation.
    std::string_view guesses;
    // A plain field has one of these two.
    std::string TaskDetail::* text = nullptr;
    std::optional<double> TaskDetail::* number = nullptr;
    /// Of a plain field's column in the window. If it is empty, neither the window nor an export shows the field.
    const char* title = "";

    [[nodiscard]] constexpr bool isPlain() const { return text != nullptr || number != nullptr; }
    [[nodiscard]] constexpr bool isShown() const { return *title != '\0'; }

    // These two are for plain fields only.
    [[nodiscard]] bool isSetIn(const TaskDetail& detail) const {
        return text != nullptr ? !(detail.*text).empty() : (detail.*number).has_value();
    }
    /// Empty if it is not set. A number reads back exactly.
    [[nodiscard]] std::string textIn(const TaskDetail& detail) const;
};

constexpr TaskFieldInfo plainField(std::string_view name, std::string TaskDetail::* member, const char* title,
                                   std::string_view summary, std::string_view guesses = {}) {
    return {name, Measure::Text, summary, guesses, member, nullptr, title};
}

/// The number is finite and not negative.
constexpr TaskFieldInfo plainField(std::string_view name, std::optional<double> TaskDetail::* member, const char* title,
                                   std::string_view summary, std::string_view guesses = {}) {
    return {name, Measure::Number, summary, guesses, nullptr, member, title};
}

inline constexpr std::array taskFields = std::to_array<TaskFieldInfo>({
    {"id", Measure::Text, "The task's name", "taskid jobid job jobnumber jobno task"},
    {"function", Measure::Text, "Its kind; run times are learned for each",
     "func functionname application app program executable modelname model type kind jobname taskname name"},
    {"user", Measure::Text, "Who submitted it", "username userid owner submitter submittedby uid"},
    {"arrival", Measure::Moment, "When it is submitted",
     "arrivaltime arrived submit submittime submitted submittedat submittedtime submission submissiontime subtime "
     "queued queuedat created createdat creationtime release releasetime timestamp"},
    {"duration", Measure::Time, "How long it runs",
     "runtime elapsed elapsedtime executiontime exectime wallclock servicetime processingtime length seconds"},
    {"cpus", Measure::Processors, "CPUs, over all its nodes",
     "cpu ncpus numcpus numcpu cpucount cores ncores numcores procs nprocs processors threads slots"},
    {"memory", Measure::Memory, "Memory, over all its nodes", "mem ram reqmem requestedmemory memoryrequest"},
    {"gpus", Measure::Processors, "GPUs, over all its nodes", "gpu ngpus numgpus numgpu gpunum gpucount"},
    {"nodes", Measure::Number, "Nodes to split it over", "nnodes numnodes nodecount nodenum"},
    {"partition", Measure::Text, "The partition that it must stay in", "queuename"},
    {"time_limit", Measure::Time, "The longest that one attempt may run",
     "limit requestedtime reqtime walltimelimit timeout estimate"},
    {"slo", Measure::Time, "Its deadline, counted from its arrival"},
    {"command", Measure::Text, "What a live run starts", "cmd commands commandline"},
    {"after", Measure::Text, "Ids that must complete first", "dependson dependencies depends parents predecessors"},
    {"recorded_start", Measure::Moment, "When it really started",
     "start starttime started startedat begin startingtime"},
    {"recorded_finish", Measure::Moment, "When it really ended",
     "finish finishtime finished finishedat end endtime ended endedat completedat"},
    {"recorded_host", Measure::Text, "Where it really ran"},
    {"recorded", Measure::Text, "It takes its duration and completes, whatever its limit"},
    plainField("args", &TaskDetail::args, "", "Arguments, in JSON"),
    {"input_size", Measure::Size, "The size of its input, for predictions"},
    {"files", Measure::Text, "Input files"},
    {"outputs", Measure::Text, "Files to fetch"},
    {"repeatable", Measure::Text, "It may run more than once"},
    plainField("epochs", &TaskDetail::epochs, "Epochs", "The length of a training job"),
    {"stages", Measure::Time, "The three or four stage times of one iteration"},
    {"iteration_time", Measure::Time, "One iteration, when it runs alone"},
    {"iterations", Measure::Number, "How many iterations it makes"},
    {"exit_code", Measure::Number, "In a simulation, other than 0 makes it fail"},
    {"plain_command", Measure::Text, "Its command is read as one from a plain list"},
    {"literal_command", Measure::Text, "Its command is run as it stands, with no braces filled in"},
});

/// A position in `taskFields`. Only the fields that some code treats specially have a name here.
enum class TaskField : std::uint8_t {
    Id,
    Function,
    User,
    Arrival,
    Duration,
    Cpus,
    Memory,
    Gpus,
    Nodes,
    Partition,
    TimeLimit,
    Slo,
    Command,
    After,
    RecordedStart,
    RecordedFinish,
    RecordedHost,
    Recorded,
    Args,
    InputSize,
    Files,
    Outputs,
    Repeatable,
    Epochs,
    Stages,
    IterationTime,
    Iterations,
    ExitCode,
    PlainCommand,
    LiteralCommand,
};

constexpr const TaskFieldInfo& infoOf(TaskField field) {
    return taskFields[static_cast<std::size_t>(field)];
}

/// `info` must be a row of `taskFields` itself, not a copy.
constexpr TaskField fieldOf(const TaskFieldInfo& info) {
    return static_cast<TaskField>(&info - taskFields.data());
}

static_assert(infoOf(TaskField::LiteralCommand).name == "literal_command", "a new row goes at the end of taskFields");

inline auto plainTaskFields() {
    return taskFields | std::views::filter(&TaskFieldInfo::isPlain);
}

/// Null unless a plain field has exactly this name.
const TaskFieldInfo* findPlainField(std::string_view name);

/// The name and text of the task's parameters and extra columns, and then of its plain fields that have no name in
/// TaskField. Whatever must cover all that can be filled into a command covers a new field by calling this.
std::vector<std::pair<std::string, std::string>> namedValuesOf(const TaskDetail& detail);

} // namespace signalbox
