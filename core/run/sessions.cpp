#include "core/run/sessions.h"

#include "core/model/errors.h"
#include "core/run/file_names.h"
#include "core/run/fitted_jobs.h"
#include "core/run/task_digest.h"

#include <QByteArray>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

namespace signalbox {
namespace {

/// The task's row without the values that equal its function's, so that a change to the function reaches it in a rerun.
TaskRow rowToRerun(const RunInputs& inputs, TaskId id) {
    TaskRow row = inputs.row(id);
    const Task task = inputs.task(id);
    const Function& function = inputs.catalog()[task.function];
    const auto own = []<typename Value>(Value value, Value inherited) {
        return value == inherited ? Value(TaskRow::unset) : value;
    };
    const Resources inherited = function.training ? task.request : function.request;
    row.cpus = own(task.request.cpus, inherited.cpus);
    row.memory = own(task.request.memory, inherited.memory);
    row.gpus = own(task.request.gpus, inherited.gpus);
    row.timeLimit = own(task.timeLimit, function.timeLimit);
    row.slo = own(task.slo, function.slo);
    row.inputSize = task.inputSize;
    if (row.repeatable == function.repeatable.value_or(inputs.mode() == Mode::Simulated) &&
        task.onceOnly == (function.repeatable == false)) {
        row.repeatable.reset();
    }
    row.truth = inputs.truth(id);
    if (row.truth.duration == inputs.truth(task.function).duration) {
        row.truth.duration = forever;
    }
    return row;
}

/// The run's scenario with the chosen tasks, in their order. `adjust` may change each row, and add its recording.
Scenario selectTasks(const RunInputs& inputs, const std::vector<bool>& chosen,
                     const std::function<void(TaskId, TaskRow&, Workload&)>& adjust = {}) {
    const Catalog& catalog = inputs.catalog();
    Scenario scenario = inputs.scenario();
    for (std::size_t index = scenario.endpoints.size(); index < catalog.endpoints().size(); ++index) {
        scenario.endpoints.push_back(
            {static_cast<const Endpoint&>(catalog[EndpointId(index)]), inputs.truth(EndpointId(index))});
    }
    auto tasks = std::make_shared<Workload>();
    tasks->functions = catalog.functionNames();
    tasks->users = catalog.users();
    tasks->partitions = catalog.partitions();
    tasks->recoded = scenario.workload->recoded;
    scenario.functions.clear();
    for (const FunctionId id : catalog.functions().ids()) {
        scenario.functions.push_back({catalog[id], inputs.truth(id)});
    }

    IdVector<TaskId, TaskId> renumbered(chosen.size());
    std::size_t count = 0;
    for (const TaskId id : renumbered.ids()) {
        renumbered[id] = chosen[id.index()] ? TaskId(count++) : TaskId();
    }
    for (const TaskId id : renumbered.ids()) {
        if (!renumbered[id]) {
            continue;
        }
        TaskRow row = rowToRerun(inputs, id);
        if (row.detail && !row.detail->after.empty()) {
            auto detail = std::make_shared<TaskDetail>(*row.detail);
            std::ranges::for_each(detail->after, [&](TaskId& before) { before = renumbered[before]; });
            std::erase(detail->after, TaskId());
            row.detail = std::move(detail);
        }
        if (adjust) {
            adjust(id, row, *tasks);
        }
        tasks->add(std::move(row), inputs.taskName(id));
    }
    scenario.workload = std::move(tasks);
    return scenario;
}

Scenario selectToRerun(const RunInputs& inputs, const std::vector<bool>& chosen) {
    Time first = never;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        first = chosen[index] ? std::min(first, inputs.arrival(TaskId(index))) : first;
    }
    // A live rerun would otherwise sit idle until the hour at which its first task came.
    const Duration shift = inputs.mode() == Mode::Live ? first.time_since_epoch() : Duration{};
    return selectTasks(inputs, chosen, [&](TaskId, TaskRow& row, Workload&) { row.arrival -= shift; });
}

/// Adds every eligible task that depends on a chosen one, directly or through others.
void chooseDependants(const RunInputs& inputs, std::vector<bool>& chosen, const std::function<bool(TaskId)>& eligible) {
    std::multimap<TaskId, TaskId> dependants;
    std::vector<TaskId> frontier;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (chosen[index]) {
            frontier.emplace_back(index);
        } else if (eligible(TaskId(index))) {
            const Task task = inputs.task(TaskId(index));
            for (const TaskId before : task.details().after) {
                dependants.emplace(before, task.id);
            }
        }
    }
    while (!frontier.empty()) {
        const auto [first, last] = dependants.equal_range(frontier.back());
        frontier.pop_back();
        for (const auto& [before, dependant] : std::ranges::subrange(first, last)) {
            if (!chosen[dependant.index()]) {
                chosen[dependant.index()] = true;
                frontier.push_back(dependant);
            }
        }
    }
}

/// The attempt that gives the task its duration: the one that succeeded, else the last that ran and failed.
const AttemptRecord* timedAttempt(const Snapshot& snapshot, TaskId task) {
    const AttemptRecord* found = nullptr;
    for (const AttemptIndex index : snapshot.attemptsOf(task)) {
        const AttemptRecord& attempt = snapshot[index];
        if (attempt.exit == Exit::Succeeded) {
            return &attempt;
        }
        if (attempt.exit && isFailure(*attempt.exit) && attempt.exit != Exit::Lost && attempt.started != never &&
            !attempt.id.isProbe()) {
            found = &attempt;
        }
    }
    return found;
}

/// Those whose work the timed attempt carried on from, and then that one.
std::vector<const AttemptRecord*> workingAttempts(const Snapshot& snapshot, TaskId task) {
    std::vector<const AttemptRecord*> attempts;
    for (const AttemptIndex index : snapshot.attemptsOf(task)) {
        const AttemptRecord& attempt = snapshot[index];
        if (attempt.exit == Exit::Preempted && attempt.started != never && !attempt.id.isProbe()) {
            attempts.push_back(&attempt);
        }
    }
    attempts.push_back(timedAttempt(snapshot, task));
    return attempts;
}

} // namespace

Scenario scenarioOf(const RunInputs& inputs) {
    const Scenario& began = inputs.scenario();
    if (inputs.taskCount() == began.workload->size() && inputs.catalog().endpoints().size() == began.endpoints.size()) {
        return began;
    }
    return selectTasks(inputs, std::vector<bool>(inputs.taskCount(), true));
}

Scenario rerunScenario(const Snapshot& snapshot, std::span<const Outcome> only) {
    std::vector<bool> chosen;
    for (const TaskRecord& task : snapshot.tasks) {
        chosen.push_back(!task.ended() ||
                         std::ranges::any_of(only, [&](Outcome outcome) { return task.phase == phaseOf(outcome); }));
    }
    chooseDependants(snapshot.inputs, chosen, [&](TaskId id) { return snapshot[id].phase != TaskPhase::Completed; });
    Scenario scenario = selectToRerun(snapshot.inputs, chosen);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (snapshot.tasks[index].phase == TaskPhase::Completed && !chosen[index]) {
            scenario.completedEarlier.push_back(digestOf(snapshot.inputs, TaskId(index)));
        }
    }
    return scenario;
}

Scenario editedRerunScenario(const Snapshot& earlier, const RunInputs& edited, std::span<const Outcome> only) {
    std::vector<TaskDigest> completed = earlier.inputs.scenario().completedEarlier;
    std::vector<TaskDigest> passedOver;
    for (std::size_t index = 0; index < earlier.tasks.size(); ++index) {
        const TaskRecord& task = earlier.tasks[index];
        if (task.ended() &&
            std::ranges::none_of(only, [&](Outcome outcome) { return task.phase == phaseOf(outcome); })) {
            (task.phase == TaskPhase::Completed ? completed : passedOver)
                .push_back(digestOf(earlier.inputs, TaskId(index)));
        }
    }
    const std::vector<bool> done = findTasks(edited, completed);
    const std::vector<bool> unwanted = findTasks(edited, passedOver);
    std::vector<bool> chosen(done.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        chosen[index] = !done[index] && !unwanted[index];
    }
    // A task that depends on one that runs again must run again too, since its input may change.
    chooseDependants(edited, chosen, [](TaskId) { return true; });

    Scenario scenario = selectToRerun(edited, chosen);
    scenario.completedEarlier.clear();
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (done[index] && !chosen[index]) {
            scenario.completedEarlier.push_back(digestOf(edited, TaskId(index)));
        }
    }
    return scenario;
}

Scenario replayScenario(const Snapshot& snapshot, std::vector<std::string>* notes) {
    std::vector<bool> chosen(snapshot.tasks.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        chosen[index] = snapshot.tasks[index].ended() && timedAttempt(snapshot, TaskId(index)) != nullptr;
    }
    const Catalog& catalog = snapshot.inputs.catalog();
    const FittedJobs fitted(snapshot);
    Scenario scenario = selectTasks(snapshot.inputs, chosen, [&](TaskId id, TaskRow& row, Workload& tasks) {
        const std::vector<const AttemptRecord*> attempts = workingAttempts(snapshot, id);
        fitted.applyTo(attempts, row);
        const auto& shares = attempts.back()->allocation.shares;
        tasks.recordings.add({.start = std::min(snapshot[id].start, snapshot[id].finish),
                              .finish = snapshot[id].finish,
                              .host = shares.empty() ? "" : catalog.nodeName(shares.front().node)});
    });
    for (const FunctionId id : catalog.functions().ids()) {
        fitted.applyTo(id, scenario.functions[id.index()]);
    }
    if (scenario.strategy.empty()) {
        scenario.strategy = snapshot.strategy; // The replay's error is its distance from the record under this one.
    }
    if (std::vector<std::string> fits = fitted.notes(); !fits.empty()) {
        scenario.name = scenario.name.empty() ? "a model of a live run" : scenario.name + " (a model of its live run)";
        scenario.settings.erase("restart_cost");
        if (notes != nullptr) {
            *notes = std::move(fits);
        }
    }
    return scenario;
}

std::filesystem::path defaultSessionPath(std::string_view scenarioName) {
    const std::filesystem::path folder = userDataFolder("sessions");
    std::string stem = fileStemFor(scenarioName.empty() ? "run" : scenarioName);
    stem += fmt::format("-{:%Y%m%d-%H%M%S}-{}", fmt::localtime(std::time(nullptr)), getpid());
    std::filesystem::path path = folder / (stem + std::string(sessionSuffix));
    std::error_code error;
    for (int copy = 2; std::filesystem::exists(path, error); ++copy) {
        path = folder / fmt::format("{}-{}{}", stem, copy, sessionSuffix);
    }
    return path;
}

std::filesystem::path userDataFolder(const std::filesystem::path& within) {
    // Not QStandardPaths, which gives the wrong folder if its name is not UTF-8.
    const std::filesystem::path given = qgetenv("XDG_DATA_HOME").toStdString();
    const std::filesystem::path home = qEnvironmentVariableIsEmpty("HOME") ? "/" : qgetenv("HOME").toStdString();
    std::filesystem::path folder = (given.is_absolute() ? given : home / ".local/share") / "signalbox" / within;
    if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
        throw EnvironmentError(
            fmt::format("Cannot create {} ({}). Point XDG_DATA_HOME at a folder that you can write to.",
                        folder.string(), error.message()));
    }
    return folder;
}

} // namespace signalbox
