#include "core/analysis/breakdown.h"

#include "core/analysis/start_scores.h"
#include "core/analysis/task_groups.h"

namespace signalbox {
namespace {

/// Sorts tasks into numbered slices, of which 0 is for those without a value.
class Slicer {
public:
    Slicer(const Snapshot& snapshot, Dimension dimension)
        : snapshot_(snapshot), dimension_(dimension),
          widthIn_(dimension == Dimension::Width ? mainResourceOf(snapshot) : Resource::Cpu) {}

    [[nodiscard]] std::size_t sliceOf(TaskId id) const {
        const auto number = [](auto key) -> std::size_t { return key ? key.index() + 1 : 0; };
        if (dimension_ == Dimension::Endpoint) {
            return number(snapshot_[id].endpoint);
        }
        const Task task = snapshot_.inputs.task(id);
        switch (dimension_) {
        case Dimension::Function:
            return number(task.function);
        case Dimension::User:
            return number(task.user);
        case Dimension::Partition:
            return number(task.partition);
        default:
            return 1 + sizeRankOf(task.request[widthIn_]);
        }
    }

    [[nodiscard]] std::string nameOfSlice(std::size_t slice) const {
        const Catalog& catalog = snapshot_.inputs.catalog();
        if (slice == 0) {
            return {};
        }
        switch (dimension_) {
        case Dimension::Function:
            return catalog[FunctionId(slice - 1)].name;
        case Dimension::Endpoint:
            return catalog[EndpointId(slice - 1)].name;
        case Dimension::User:
            return catalog.users()[UserId(slice - 1)];
        case Dimension::Partition:
            return catalog.partitions()[PartitionId(slice - 1)];
        default:
            return sizeClassOf(widthIn_, slice - 1).name;
        }
    }

private:
    const Snapshot& snapshot_;
    Dimension dimension_;
    Resource widthIn_;
};

void fillSlice(Slice& slice, CompletionTally& tally, StartTally& starts) {
    starts.computePercentiles();
    slice.starts = starts.scores();
    tally.eta.computePercentiles();
    std::ranges::for_each(tally.baselines, &EtaTally::computePercentiles);
    Totals totals;
    tally.fill(totals);
    slice.completed = tally.jct.count();
    slice.eta = totals.eta;
    slice.baselines = totals.baselines;
    slice.boundedSlowdown = totals.boundedSlowdown;
    if (totals.wait && totals.jct) {
        slice.meanWait = totals.wait->mean;
        slice.maxWait = totals.wait->max;
        slice.meanJct = totals.jct->mean;
        slice.meanRun = tally.run / static_cast<double>(slice.completed);
    }
}

} // namespace

std::string_view nameOf(Dimension dimension) {
    static constexpr std::array<std::string_view, 5> names{"function", "endpoint", "user", "partition", "width"};
    return names.at(static_cast<std::size_t>(dimension));
}

std::string_view wordFor(Dimension dimension, const Vocabulary& words) {
    switch (dimension) {
    case Dimension::Function:
        return words.function.one;
    case Dimension::Endpoint:
        return words.endpoint.one;
    case Dimension::Width:
        return "size";
    default:
        return nameOf(dimension);
    }
}

std::vector<Slice> breakdown(const Snapshot& snapshot, Dimension dimension) {
    const Slicer slicer(snapshot, dimension);
    std::vector<Slice> slices;
    std::vector<CompletionTally> tallies;
    std::vector<StartTally> starts;
    for (std::size_t index = 0; index < snapshot.tasks.size(); ++index) {
        if (!snapshot.includes(TaskId(index))) {
            continue;
        }
        const TaskRecord& task = snapshot.tasks[index];
        const std::size_t slice = slicer.sliceOf(TaskId(index));
        if (slice >= slices.size()) {
            slices.resize(slice + 1);
            tallies.resize(slice + 1);
            starts.resize(slice + 1);
        }
        ++slices[slice].tasks;
        slices[slice].deadlineMisses += task.missed ? 1 : 0;
        if (task.phase == TaskPhase::Completed) {
            tallies[slice].addTimes(task);
        }
        if (finishIsScored(snapshot.inputs, task)) {
            tallies[slice].addEtas(task);
        }
        starts[slice].add(snapshot.inputs, task);
    }
    for (std::size_t slice = 0; slice < slices.size(); ++slice) {
        slices[slice].name = slicer.nameOfSlice(slice);
        fillSlice(slices[slice], tallies[slice], starts[slice]);
    }
    std::erase_if(slices, [](const Slice& slice) { return slice.tasks == 0; });
    return slices;
}

std::vector<double> quantiles(const Snapshot& snapshot, TaskFigure figure, std::size_t steps) {
    std::vector<double> values;
    for (const TaskRecord& task : snapshot.tasks) {
        if (task.phase == TaskPhase::Completed) {
            values.push_back(figure == TaskFigure::Wait ? waitOf(task) : jctOf(task));
        }
    }
    std::sort(values.begin(), values.end());
    std::vector<double> result;
    for (std::size_t step = 0; step <= steps && !values.empty(); ++step) {
        const std::size_t rank = steps == 0 ? 0 : (step * values.size() + steps - 1) / steps;
        result.push_back(values[std::max<std::size_t>(rank, 1) - 1]);
    }
    return result;
}

} // namespace signalbox
