#include "core/live/results/task_matching.h"

#include <map>

namespace signalbox {

std::vector<std::optional<std::size_t>> matchTasks(std::span<const TaskIdentity> earlier,
                                                   std::span<const TaskIdentity> rerun) {
    using Key = std::pair<std::uint64_t, std::uint64_t>;
    std::vector<std::optional<std::size_t>> matches(rerun.size());
    std::vector<bool> taken(earlier.size());
    const auto matchBy = [&](const auto& keyOf, const auto& eligible) {
        std::multimap<Key, std::size_t> open;
        for (std::size_t index = 0; index < earlier.size(); ++index) {
            if (!taken[index] && eligible(earlier[index])) {
                open.emplace(keyOf(earlier[index]), index);
            }
        }
        for (std::size_t index = 0; index < rerun.size(); ++index) {
            const Key key = keyOf(rerun[index]);
            if (const auto found = open.lower_bound(key);
                !matches[index] && found != open.end() && found->first == key) {
                matches[index] = found->second;
                taken[found->second] = true;
                open.erase(found);
            }
        }
    };
    matchBy([](const TaskIdentity& task) { return Key(task.digest.work, task.digest.name); },
            [](const TaskIdentity&) { return true; });
    matchBy([](const TaskIdentity& task) { return Key(task.digest.work, task.numbered ? 1 : 0); },
            [](const TaskIdentity& task) { return task.numbered && !task.completed; });
    matchBy([](const TaskIdentity& task) { return Key(0, task.digest.name); },
            [](const TaskIdentity& task) { return !task.numbered || !task.completed; });
    return matches;
}

} // namespace signalbox
