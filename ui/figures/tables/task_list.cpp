#include "core/analysis/current_estimates.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/analysis/task_selection.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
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
RecordColumn facetColumn(const char* title, int dropOrder, bool (*applies)(const Snapshot&)) {
    RecordColumn column = nameColumn<facetOfTask<Name>>(title, 10);
    column.applies = applies;
    column.dropOrder = dropOrder;
    column.cuts = true;
    return column;
}

/// It is asked of every snapshot, so it looks only at a sample.
bool someTask(const Snapshot& run, bool (*test)(const Task& task, const Function& function)) {
    constexpr std::size_t samples = 64;
    const std::size_t count = run.inputs.taskCount();
    for (std::size_t index = 0; index < count; index += 1 + count / samples) {
        if (const Task task = run.inputs.task(TaskId(index)); test(task, run.inputs.catalog()[task.function])) {
            return true;
        }
    }
    return false;
}

bool hasCommands(const Snapshot& run) {
    return someTask(run, [](const Task& task, const Function& function) { return !commandOf(task, function).empty(); });
}

std::string commandOfTask(const Snapshot& run, std::size_t task) {
    return taskKindOf(run.inputs, TaskId(task)) == TaskKind::Command ? shownCommand(run.inputs, TaskId(task)) : "";
}

/// Without the date, in a live run that has only one.
QString listedTime(const Snapshot& run, Time time) {
    const auto dayOf = [&](Time moment) { return absl::CivilDay(run.calendar->civil(moment)); };
    const bool oneDay = run.inputs.mode() == Mode::Live && run.calendar && time != never && run.begin != never &&
                        !run.range && dayOf(time) == dayOf(run.begin) && dayOf(time) == dayOf(run.now);
    return oneDay ? qs(run.calendar->text(time, "%H:%M:%S")) : clockText(run, time);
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

double exitCodeOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    const Recording* recording = isLogsOwn(run) ? run.inputs.recording(TaskId(task)) : nullptr;
    const std::optional<int> code = recording != nullptr ? std::optional<int>(recording->exitCode) : record.exitCode;
    return record.ended() && code ? *code : noValue;
}

double limitOfTask(const Snapshot& run, std::size_t task) {
    const Duration limit = run.inputs.task(TaskId(task)).timeLimit;
    return limit < forever ? toSeconds(limit) : noValue;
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
        return listedTime(run, record.finish);
    }
    const Time expected = currentEta(run, record).expected;
    return expected == never ? QString() : "≈ " + listedTime(run, expected);
}

QString noteOfTask(const Snapshot& run, std::size_t task) {
    const TaskRecord& record = run.tasks[task];
    if (record.phase == TaskPhase::Waiting) {
        return qs(whyWaiting(run, TaskId(task)).why);
    }
    if (record.phase == TaskPhase::Completed && record.missed) {
        return "It missed its deadline.";
    }
    return messageText(whyEnded(run, TaskId(task)));
}

template <double (*Seconds)(const Snapshot&, std::size_t)>
RecordColumn durationColumn(const char* title, int dropOrder, const char* tip) {
    return {.title = title,
            .width = 9,
            .numeric = true,
            .text =
                [](const Snapshot& run, std::size_t task) {
                    const double seconds = Seconds(run, task);
                    return std::isnan(seconds) ? QString() : qs(formatDuration(fromSeconds(seconds)));
                },
            .key = {Seconds},
            .tip = tip,
            .dropOrder = dropOrder};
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
            .applies = [](const Snapshot& run) { return run.inputs.shows(taskFields[Field]); },
            .dropOrder = 5};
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
    RecordColumn function = nameColumn<functionOfTask>("Function", 11, &Vocabulary::function);
    function.icon = [](Run run, std::size_t task) {
        return swatchOf(functionInk(run.inputs.task(TaskId(task)).function));
    };
    function.applies = [](Run run) { return run.inputs.catalog().functions().size() > 1 || !hasCommands(run); };
    function.dropOrder = 3;
    function.cuts = true;
    RecordColumn endpoint = nameColumn<endpointOfTask>("Endpoint", 11, &Vocabulary::endpoint);
    endpoint.applies = [](Run run) { return !isLogsOwn(run) && run.endpoints.size() > 1; };
    endpoint.dropOrder = 6;
    endpoint.cuts = true;
    RecordColumn limit = durationColumn<limitOfTask>("Time limit", 6, "The longest that one attempt may run");
    limit.width = 6;
    limit.applies = [](Run run) {
        return someTask(run, [](const Task& task, const Function&) { return task.timeLimit < forever; });
    };
    TableSpec spec{
        "Tasks",
        [](Run run) { return run.tasks.size(); },
        {{.title = "Task",
          .width = 12,
          .text = [](Run run, std::size_t task) { return qs(run.inputs.taskName(TaskId(task))); },
          .tip = "Sorts in the order of the input",
          .noun = &Vocabulary::task,
          .cuts = true},
         {.title = "State",
          .text = [](Run run, std::size_t task) { return qs(stateNameOf(run, TaskId(task))); },
          .key = {stateOrderOf},
          .icon = [](Run run, std::size_t task) { return iconOf(badgeOf(shownPhaseOf(run, task))); }},
         function,
         facetColumn<userNameOf>("User", 3, [](Run run) { return run.inputs.catalog().users().size() > 0; }),
         endpoint,
         {.title = "Command",
          .width = 24,
          .text = [](Run run, std::size_t task) { return qs(commandOfTask(run, task)); },
          .key = {.text = commandOfTask},
          .applies = hasCommands,
          .dropOrder = 1,
          .cuts = true},
         {.title = "Arrival",
          .width = 8,
          .numeric = true,
          .text = [](Run run, std::size_t task) { return listedTime(run, run.inputs.arrival(TaskId(task))); },
          .key = {[](Run run, std::size_t task) { return toSeconds(run.inputs.arrival(TaskId(task))); }},
          .dropOrder = 7},
         durationColumn<waitOfTask>("Wait", 4, "From its arrival to its first start, or so far"),
         durationColumn<runTimeOfTask>("Run time", 2, "Over all its attempts"),
         limit,
         {.title = "Finish",
          .width = 10,
          .numeric = true,
          .text = finishText,
          .key = {finishOfTask},
          .tip = "A time marked ≈ is predicted",
          .dropOrder = 3},
         {.title = "Request",
          .text = [](Run run, std::size_t task) { return qs(formatResources(run.inputs.task(TaskId(task)).request)); },
          .key = {[](Run run, std::size_t task) { return run.inputs.task(TaskId(task)).request.cpus.value(); }},
          .tip = "Sorts by CPUs",
          .dropOrder = 5},
         {.title = "Exit code",
          .width = 3,
          .numeric = true,
          .text =
              [](Run run, std::size_t task) {
                  const double code = exitCodeOfTask(run, task);
                  return std::isnan(code) ? QString() : QString::number(code);
              },
          .key = {exitCodeOfTask},
          .tip = "128 + N after signal N",
          .applies = [](Run run) { return isLogsOwn(run) || run.inputs.mode() == Mode::Live; },
          .dropOrder = 5},
         facetColumn<accountNameOf>("Account", 8, anyTaskHas<&JobOptions::account>),
         facetColumn<partitionNameOf>("Partition", 5,
                                      [](Run run) {
                                          return someTask(run, [](const Task& task, const Function&) {
                                              return static_cast<bool>(task.partition);
                                          });
                                      }),
         facetColumn<qosNameOf>("QOS", 9, anyTaskHas<&JobOptions::qos>),
         {.title = "Nodes",
          .width = 12,
          .text = [](Run run, std::size_t task) { return qs(loggedNodesOf(run, task)); },
          .key = {.text = loggedNodesOf},
          .tip = "As the log names them",
          .applies = isLogsOwn,
          .dropOrder = 8,
          .cuts = true},
         {.title = "Tries",
          .width = 2,
          .numeric = true,
          .text = [](Run run, std::size_t task) { return QString::number(run.tasks[task].attempts); },
          .key = {[](Run run, std::size_t task) { return static_cast<double>(run.tasks[task].attempts); }},
          .tip = "Attempts: the first, and retries, backups and restarts",
          .applies = [](Run run) { return !isLogsOwn(run); },
          .dropOrder = 8},
         {.title = "Why",
          .width = 26,
          .text = noteOfTask,
          .tip = "Why it waits, or why it did not complete",
          .applies = [](Run run) { return !isLogsOwn(run) || isWatch(run); },
          .dropOrder = 2,
          .cuts = true}}};
    addFieldColumns(spec.columns);
    return spec;
}

TableSpec logTable() {
    using Run = const Snapshot&;
    return {
        "Log",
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
         {.title = "What happened",
          .width = 30,
          .text = [](Run run, std::size_t entry) { return messageText(describe(run.inputs, run.log[entry].event)); },
          .cuts = true}}};
}

} // namespace signalbox::ui
