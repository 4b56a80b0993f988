#include "core/watch/slurm/dependencies.h"

#include "core/analysis/recorded_states.h"
#include "core/watch/slurm/array_range.h"

#include <fmt/format.h>

namespace signalbox::polling {

Dependencies::Dependencies(const Workload& log, const QueueListing& listing) : log_(log) {
    for (const ListedJob& listed : listing.jobs) {
        tasksOf_.try_emplace(std::string(wholeJobOf(listed.job.id)));
        if (listed.rawId != wholeJobOf(listed.job.id)) {
            tasksOf_.try_emplace(listed.job.id);
            idOfRaw_[listed.rawId] = listed.job.id;
        }
    }
    absl::flat_hash_map<std::pair<UserId, FunctionId>, TaskId> lastOfName;
    for (const bool waiting : {false, true}) {
        for (const TaskId task : log.recordings.ids()) {
            if (!isUnfinished(log.recordings[task]) || isWaiting(log.recordings[task]) != waiting) {
                continue;
            }
            const std::string id = log.name(task);
            tasksOf_[id].push_back(task);
            if (wholeJobOf(id) != id) {
                tasksOf_[std::string(wholeJobOf(id))].push_back(task);
            }
            const TaskRow& row = log.rows()[task];
            if (const TaskId before = std::exchange(lastOfName[{row.user, row.function}], task)) {
                namesake_[task] = before;
            }
        }
    }
}

std::vector<TaskId> Dependencies::runningOf(std::string_view array) const {
    const auto found = tasksOf_.find(std::string(array));
    if (found == tasksOf_.end()) {
        return {};
    }
    const std::vector<TaskId>& tasks = found->second;
    return {tasks.begin(), std::ranges::find_if(tasks, [&](TaskId task) { return isWaiting(log_.recordings[task]); })};
}

std::optional<std::span<const TaskId>> Dependencies::awaitedBy(TaskId job, std::string_view condition) const {
    condition = condition.substr(0, condition.find('('));
    if (condition == "singleton") {
        const auto found = namesake_.find(job);
        return found == namesake_.end() ? std::span<const TaskId>() : std::span(&found->second, 1);
    }
    const std::string_view kind = condition.substr(0, condition.find(':'));
    // `after` waits for a start, which an entry cannot express.
    if (kind == condition || !formats::isOneOf(kind, "afterany afterok afternotok aftercorr afterburstbuffer")) {
        return std::nullopt;
    }
    std::string id(condition.substr(kind.size() + 1));
    const std::string whole(wholeJobOf(id));
    if (const std::string_view own = log_.givenName(job);
        kind == "aftercorr" && isArrayTask(own) && id.ends_with('*')) {
        id = fmt::format("{}{}", whole, own.substr(own.find('_')));
    } else if (const auto named = idOfRaw_.find(id); named != idOfRaw_.end()) {
        id = named->second;
    } else if (id.ends_with('*')) {
        id = whole;
    }
    if (const auto found = tasksOf_.find(id); found != tasksOf_.end()) {
        return found->second;
    }
    return tasksOf_.contains(whole) ? std::optional(std::span<const TaskId>()) : std::nullopt;
}

void Dependencies::resolve(QueueEntry& entry) const {
    // Each task of an array may wait for all those of another.
    constexpr std::size_t mostAwaited = 64;
    const auto lastOf = [&](std::span<const TaskId> tasks) { return tasks.last(std::min(tasks.size(), mostAwaited)); };
    const bool anyWillDo = entry.dependency.contains('?');
    std::vector<std::span<const TaskId>> conditions;
    bool unseen = false;
    bool failed = false;
    for (const std::string_view condition : formats::split(entry.dependency, ",?")) {
        if (condition.ends_with("(failed)")) {
            failed = true;
        } else if (const auto awaited = awaitedBy(entry.job, condition)) {
            conditions.push_back(lastOf(*awaited));
        } else {
            unseen = true;
        }
    }
    if (failed && (!anyWillDo || (conditions.empty() && !unseen))) {
        entry.hold = QueueEntry::Hold::Held;
        return;
    }
    if (unseen) {
        entry.hold = QueueEntry::Hold::Dependency;
        return;
    }
    if (anyWillDo && !conditions.empty()) {
        conditions = {std::ranges::min(conditions, {}, [&](std::span<const TaskId> tasks) {
            return tasks.empty() ? std::pair(Time::min(), TaskId())
                                 : std::pair(log_.recordings[tasks.back()].start, tasks.back());
        })};
    }
    std::vector<TaskId> awaited;
    for (const std::span<const TaskId> tasks : conditions) {
        std::ranges::remove_copy(tasks, std::back_inserter(awaited), entry.job);
    }
    std::ranges::sort(awaited);
    awaited.erase(std::unique(awaited.begin(), awaited.end()), awaited.end());
    std::ranges::copy(lastOf(awaited), std::back_inserter(entry.after));
    entry.hold = awaited.empty() ? entry.hold : QueueEntry::Hold::Dependency;
}

} // namespace signalbox::polling
