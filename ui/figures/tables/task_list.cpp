#include "core/analysis/current_estimates.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/analysis/task_selection.h"
#include "core/model/quantities.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

std::string_view functionOfTask(const Snapshot& run, std::size_t task) {
    return run.inputs.catalog()[run.inputs.task(TaskId(task)).function].name;
}

template <std::string_view (*Name)(const Snapshot&, TaskId)>
std::string_view facetOfTask(const Snapshot& run, std::size_t task) {
    return Name(run, TaskId(task));
}

template <std::string_view (*Name)(const Snapshot&, TaskId)>
RecordColumn facetColumn(const char* title, bool (*applies)(const Snapshot&)) {
    RecordColumn column = nameColumn<facetOfTask<Name>>(title, 7);
    column.applies = applies;
    return column;
}

template <std::string JobOptions::* Option>
bool anyTaskHas(const Snapshot& run) {
    return std::ranges::any_of(run.inputs.catalog().jobClasses(),
                               [](const JobClass& it) { return !(it.*Option).empty(); });
}

bool isLogsOwn(const Snapshot& run) {
    return isRecorded(run.inputs);
}

TaskPhase shownPhaseOf(const Snapshot& run, std::size_t task) {
    return shownState(run.inputs, TaskId(task), run.tasks[task]).phase;
}

/// By phase, and within that by how a log ends the job.
double stateOrderOf(const Snapshot& run, std::size_t task) {
    const Recording* recording =
        isLogsOwn(run) && run.tasks[task].ended() ? run.inputs.recording(TaskId(task)) : nullptr;
    return static_cast<double>(static_cast<std::size_t>(shownPhaseOf(run, task)) * endingCount +
                               (recording != nullptr ? static_cast<std::size_t>(endingOf(*recording)) : 0));
}

/// Only those that the log names: the others are guesses.
std::string loggedNodesOf(const Snapshot& run, std::size_t task) {
    const Recording* recording = run.inputs.recording(TaskId(task));
    return recording != nullptr && run.tasks[task].start != never ? recording->host : std::string();
}

double loggedExitCodeOf(const Snapshot& run, std::size_t task) {
    const Recording* recording = run.inputs.recording(TaskId(task));
    return recording != nullptr && run.tasks[task].ended() && recording->exitCode ? *recording->exitCode : noValue;
}

std::string_view nameOrNone(const Snapshot& run, EndpointId endpoint) {
    return endpoint ? std::string_view(run.inputs.catalog()[endpoint].name) : std::string_view();
}

std::string_view endpointOfTask(const Snapshot& run, std::size_t task) {
    return nameOrNone(run, run.tasks[task].endpoint);
}

std::string_view endpointOfEntry(const Snapshot& run, std::size_t entry) {
    return nameOrNone(run, run.log[entry].endpoint);
}

double waitOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    return record.arrival == never ? noValue
                                   : toSeconds(std::min({record.start, record.finish, run.now}) - record.arrival);
}

double runTimeOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    if (record.start == never) {
        return noValue;
    }
    Duration ran = record.ran;
    if (!record.ended() && record.lastAttempt && record.lastAttempt.index() < run.attempts.size()) {
        const AttemptRecord& attempt = run[record.lastAttempt];
        ran += attempt.started != never && !attempt.exit ? run.now - attempt.started : Duration{};
    }
    return toSeconds(ran);
}

double finishOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    return secondsOrNone(record.ended() ? record.finish : currentEta(run, record).expected);
}

QString finishText(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    if (record.ended()) {
        return clockText(run, record.finish);
    }
    const Time expected = currentEta(run, record).expected;
    return expected == never ? QString() : "≈ " + clockText(run, expected);
}

QString noteOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    if (record.phase == TaskPhase::Waiting) {
        return qs(whyWaiting(run, TaskId(task)).why);
    }
    if (record.phase == TaskPhase::Completed && record.missed) {
        return "It missed its deadline.";
    }
    return qs(whyEnded(run, TaskId(task)));
}

template <double (*Seconds)(const Snapshot&, std::size_t)>
RecordColumn durationColumn(const char* title, const char* tip) {
    return {.title = title,
            .width = 10,
            .numeric = true,
            .text =
                [](const Snapshot& run, std::size_t task) {
                    const double seconds = Seconds(run, task);
                    return std::isnan(seconds) ? QString() : qs(formatDuration(fromSeconds(seconds)));
                },
            .key = {Seconds},
            .tip = tip};
}

template <std::size_t Field>
std::string fieldTextOfTask(const Snapshot& run, std::size_t task) {
    return taskFields[Field].textIn(run.inputs.task(TaskId(task)).details());
}

template <std::size_t Field>
double fieldNumberOfTask(const Snapshot& run, std::size_t task) {
    return (run.inputs.task(TaskId(task)).details().*taskFields[Field].number).value_or(noValue);
}

/// Adds a column, before the last, for each of `taskFields` from this one on that is shown.
template <std::size_t Field = 0>
void addFieldColumns(std::vector<RecordColumn>& columns) {
    if constexpr (taskFields[Field].isShown()) {
        RecordColumn column{
            .title = taskFields[Field].title,
            .numeric = taskFields[Field].number != nullptr,
            .text = [](const Snapshot& run, std::size_t task) { return qs(fieldTextOfTask<Field>(run, task)); },
            .applies = [](const Snapshot& run) { return run.inputs.shows(taskFields[Field]); }};
        if constexpr (taskFields[Field].number != nullptr) {
            column.key.number = fieldNumberOfTask<Field>;
        } else {
            column.key.text = fieldTextOfTask<Field>;
        }
        columns.insert(columns.end() - 1, column);
    }
    if constexpr (Field + 1 < taskFields.size()) {
        addFieldColumns<Field + 1>(columns);
    }
}

} // namespace

TableSpec taskTable() {
    using Run = const Snapshot&;
    RecordColumn function = nameColumn<functionOfTask>("Function", 13, &Vocabulary::function);
    function.icon = [](Run run, std::size_t task) {
        return swatchOf(functionInk(run.inputs.task(TaskId(task)).function));
    };
    RecordColumn endpoint = nameColumn<endpointOfTask>("Endpoint", 11, &Vocabulary::endpoint);
    endpoint.applies = [](Run run) { return !isLogsOwn(run); };
    TableSpec spec{
        "Tasks",
        [](Run run) { return run.tasks.size(); },
        {{.title = "Task",
          .width = 7,
          .text = [](Run run, std::size_t task) { return qs(run.inputs.taskName(TaskId(task))); },
          .tip = "Sorts in the order of the input",
          .noun = &Vocabulary::task},
         {.title = "State",
          .width = 15,
          .text = [](Run run, std::size_t task) { return qs(stateNameOf(run, TaskId(task))); },
          .key = {stateOrderOf},
          .icon = [](Run run, std::size_t task) { return iconOf(badgeOf(shownPhaseOf(run, task))); }},
         function,
         facetColumn<userNameOf>("User", [](Run run) { return run.inputs.catalog().users().size() > 0; }),
         endpoint,
         {.title = "Arrival",
          .width = 12,
          .numeric = true,
          .text = [](Run run, std::size_t task) { return clockText(run, run.inputs.arrival(TaskId(task))); },
          .key = {[](Run run, std::size_t task) { return toSeconds(run.inputs.arrival(TaskId(task))); }}},
         durationColumn<waitOfTask>("Wait", "From its arrival to its first start, or so far"),
         durationColumn<runTimeOfTask>("Run time", "Over all its attempts"),
         {.title = "Finish",
          .width = 14,
          .numeric = true,
          .text = finishText,
          .key = {finishOfTask},
          .tip = "A time marked ≈ is predicted"},
         {.title = "Request",
          .width = 14,
          .text = [](Run run, std::size_t task) { return qs(formatResources(run.inputs.task(TaskId(task)).request)); },
          .key = {[](Run run, std::size_t task) { return run.inputs.task(TaskId(task)).request.cpus.value(); }},
          .tip = "Sorts by CPUs"},
         {.title = "Exit code",
          .width = 8,
          .numeric = true,
          .text =
              [](Run run, std::size_t task) {
                  const double code = loggedExitCodeOf(run, task);
                  return std::isnan(code) ? QString() : QString::number(code);
              },
          .key = {loggedExitCodeOf},
          .tip = "As the log gives it; 128 + N after signal N",
          .applies = isLogsOwn},
         facetColumn<accountNameOf>("Account", anyTaskHas<&JobOptions::account>),
         facetColumn<partitionNameOf>("Partition", [](Run run) { return isClusterLog(run.inputs.scenario()); }),
         facetColumn<qosNameOf>("QOS", anyTaskHas<&JobOptions::qos>),
         {.title = "Nodes",
          .text = [](Run run, std::size_t task) { return qs(loggedNodesOf(run, task)); },
          .key = {.text = loggedNodesOf},
          .tip = "As the log names them",
          .applies = isLogsOwn},
         {.title = "Tries",
          .width = 5,
          .numeric = true,
          .text = [](Run run, std::size_t task) { return QString::number(run.tasks[task].attempts); },
          .key = {[](Run run, std::size_t task) { return static_cast<double>(run.tasks[task].attempts); }},
          .tip = "Attempts: the first, and retries, backups and restarts",
          .applies = [](Run run) { return !isLogsOwn(run); }},
         {.title = "Why", .width = 16, .text = noteOfTask, .tip = "Why it waits, or why it did not complete"}}};
    addFieldColumns(spec.columns);
    return spec;
}

TableSpec logTable() {
    using Run = const Snapshot&;
    return {"Log",
            [](Run run) { return run.log.size(); },
            {{.title = "Time",
              .width = 12,
              .text = [](Run run, std::size_t entry) { return clockText(run, run.log[entry].event.at); }},
             {.title = "Level",
              .width = 10,
              .text = [](Run run, std::size_t entry) { return qs(nameOf(run.log[entry].level)); },
              .key = {[](Run run, std::size_t entry) { return static_cast<double>(run.log[entry].level); }},
              .icon = [](Run run, std::size_t entry) { return iconOf(badge(run.log[entry].level)); }},
             nameColumn<endpointOfEntry>("Endpoint", 13, &Vocabulary::endpoint),
             {.title = "Task",
              .width = 10,
              .text =
                  [](Run run, std::size_t entry) {
                      const TaskId task = run.log[entry].task;
                      return task ? qs(run.inputs.taskName(task)) : QString();
                  },
              .key = {[](Run run, std::size_t entry) {
                  const TaskId task = run.log[entry].task;
                  return task ? static_cast<double>(task.index()) : noValue;
              }},
              .noun = &Vocabulary::task},
             {.title = "What happened", .width = 30, .text = [](Run run, std::size_t entry) {
                  return qs(describe(run.inputs, run.log[entry].event));
              }}}};
}

} // namespace signalbox::ui
