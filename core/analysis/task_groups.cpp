#include "core/analysis/task_groups.h"

#include <fmt/format.h>

#include <bit>

namespace signalbox {
namespace {

struct GroupingWords {
    std::string_view name;
    std::string_view word;
    std::string_view title;
};

const GroupingWords& wordsOf(Grouping grouping) {
    static constexpr std::array<GroupingWords, allGroupings.size()> words{{{"user", "user", "User"},
                                                                           {"account", "account", "Account"},
                                                                           {"partition", "partition", "Partition"},
                                                                           {"qos", "QOS", "QOS"},
                                                                           {"size", "size", "Size"}}};
    return words.at(static_cast<std::size_t>(grouping));
}

} // namespace

std::string_view nameOf(Grouping grouping) {
    return wordsOf(grouping).name;
}

std::string_view wordFor(Grouping grouping) {
    return wordsOf(grouping).word;
}

std::string_view titleOf(Grouping grouping) {
    return wordsOf(grouping).title;
}

std::size_t sizeRankOf(double amount) {
    const auto width = static_cast<std::uint64_t>(std::ceil(amount));
    return width == 0 ? 0 : 1 + static_cast<std::size_t>(std::bit_width(width - 1));
}

SizeClass sizeClassOf(Resource resource, std::size_t rank) {
    const std::string_view unit = resource == Resource::Gpu ? "GPU" : "CPU";
    const std::uint64_t most = rank == 0 ? 0 : std::uint64_t{1} << (rank - 1);
    const std::uint64_t below = most / 2;
    return {.resource = resource,
            .least = static_cast<double>(std::min(below + 1, most)),
            .most = static_cast<double>(most),
            .name = most <= 2 ? fmt::format("{} {}{}", most, unit, most == 1 ? "" : "s")
                              : fmt::format("{}-{} {}s", below + 1, most, unit)};
}

Resource mainResourceOf(const Snapshot& run) {
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        if (run.inputs.task(TaskId(index)).request.gpus == Gpus()) {
            return Resource::Cpu;
        }
    }
    return run.tasks.empty() ? Resource::Cpu : Resource::Gpu;
}

TaskGroups::TaskGroups(const Snapshot& run, Grouping grouping)
    : run_(run), grouping_(grouping), sizedBy_(mainResourceOf(run)) {}

std::size_t TaskGroups::numberOf(const Task& task) {
    const std::size_t key = grouping_ == Grouping::Size        ? sizeRankOf(task.request[sizedBy_])
                            : grouping_ == Grouping::User      ? task.user.index()
                            : grouping_ == Grouping::Partition ? task.partition.index()
                                                               : task.jobClass.index();
    if (const auto known = numbers_.find(key); known != numbers_.end()) {
        return known->second;
    }
    TaskGroup group;
    if (grouping_ == Grouping::Size) {
        group.selection.size = sizeClassOf(sizedBy_, key);
        group.name = group.selection.size->name;
    } else {
        const TaskFacet& facet = taskFacets()[static_cast<std::size_t>(grouping_)];
        group.selection.*facet.choice = group.name = facet.of(run_, task.id);
    }
    // Several classes of job may share an account or a QOS.
    const auto [named, added] = byName_.try_emplace(group.name, groups_.size());
    if (added) {
        groups_.push_back(std::move(group));
    }
    return numbers_[key] = named->second;
}

} // namespace signalbox
