#include "core/analysis/task_selection.h"

#include "core/analysis/recorded_states.h"

namespace signalbox {
namespace {

std::vector<std::string> userNamesIn(const Snapshot& run) {
    return run.inputs.catalog().users().all();
}

std::vector<std::string> partitionNamesIn(const Snapshot& run) {
    return run.inputs.catalog().partitions().all();
}

template <std::string JobOptions::* Option>
std::vector<std::string> optionNamesIn(const Snapshot& run) {
    NameTable<JobClassId> names;
    for (const JobClass& jobClass : run.inputs.catalog().jobClasses()) {
        if (!(jobClass.*Option).empty()) {
            names.intern(jobClass.*Option);
        }
    }
    return names.all();
}

std::vector<std::string> stateNamesIn(const Snapshot& run) {
    std::vector<std::string> names;
    const TaskCounts& tasks = run.totals.tasks;
    if (isRecorded(run.inputs)) {
        std::ranges::transform(endingCounts(run.totals), std::back_inserter(names),
                               [](const EndingCount& entry) { return std::string(entry.state.word); });
    } else {
        using enum TaskPhase;
        for (const auto& [phase, count] : {std::pair{Waiting, tasks.waiting},
                                           {Running, tasks.running},
                                           {Completed, tasks.completed},
                                           {Failed, tasks.failed},
                                           {Rejected, tasks.rejected},
                                           {Cancelled, tasks.cancelled},
                                           {Lost, tasks.lost}}) {
            if (count > 0) {
                names.emplace_back(nameOf(phase));
            }
        }
    }
    if (tasks.ended() + tasks.waiting + tasks.running < tasks.total) {
        names.emplace_back(nameOf(TaskPhase::Future));
    }
    return names;
}

} // namespace

std::string_view userNameOf(const Snapshot& run, TaskId task) {
    const UserId user = run.inputs.row(task).user;
    return user ? std::string_view(run.inputs.catalog().users()[user]) : std::string_view();
}

std::string_view accountNameOf(const Snapshot& run, TaskId task) {
    return run.inputs.jobOptions(task).account;
}

std::string_view partitionNameOf(const Snapshot& run, TaskId task) {
    const PartitionId partition = run.inputs.row(task).partition;
    return partition ? std::string_view(run.inputs.catalog().partitions()[partition]) : std::string_view();
}

std::string_view qosNameOf(const Snapshot& run, TaskId task) {
    return run.inputs.jobOptions(task).qos;
}

std::string_view stateNameOf(const Snapshot& run, TaskId task) {
    return shownState(run.inputs, task, run[task]).word;
}

std::span<const TaskFacet> taskFacets() {
    static constexpr TaskFacet facets[] = {
        {"user", &TaskSelection::user, userNameOf, userNamesIn},
        {"account", &TaskSelection::account, accountNameOf, optionNamesIn<&JobOptions::account>},
        {"partition", &TaskSelection::partition, partitionNameOf, partitionNamesIn},
        {"QOS", &TaskSelection::qos, qosNameOf, optionNamesIn<&JobOptions::qos>},
        {"state", &TaskSelection::state, stateNameOf, stateNamesIn}};
    return facets;
}

bool TaskSelection::matches(const Snapshot& run, TaskId task) const {
    if (size) {
        const double asked = std::ceil(run.inputs.task(task).request[size->resource]);
        if (asked < size->least || asked > size->most) {
            return false;
        }
    }
    return std::ranges::all_of(taskFacets(), [&](const TaskFacet& facet) {
        const std::optional<std::string>& name = this->*facet.choice;
        return !name || *name == facet.of(run, task);
    });
}

} // namespace signalbox
