#include "core/strategy/batch/partition_queue.h"

#include <bit>

namespace signalbox {

PartitionQueue::Shape PartitionQueue::shapeOf(const State& state, const Task& task, bool wide) {
    const auto bits = [](auto amount) { return std::bit_width(static_cast<std::uint64_t>(amount.steps())); };
    const bool training = state.functionOf(task).training.has_value();
    const bool spans = wide || training;
    return {.cpus = spans ? task.request.cpus.steps() : static_cast<std::int64_t>(bits(task.request.cpus)),
            .gpus = spans ? task.request.gpus.steps() : static_cast<std::int64_t>(bits(task.request.gpus)),
            .nodes = task.nodes,
            .training = training ? task.function : FunctionId(),
            .constrained =
                task.jobClass && !(*state.catalog)[task.jobClass].endpoints.empty() ? task.jobClass : JobClassId(),
            .memoryBits = static_cast<std::uint8_t>(bits(task.request.memory)),
            .spansNodes = spans,
            .hasFiles = !task.details().files.empty()};
}

void PartitionQueue::insert(const Shape& shape, const Entry& byRank, const Entry* byEstimate) {
    const auto index = static_cast<std::size_t>(std::ranges::find(bins_, shape, &Bin::shape) - bins_.begin());
    if (index == bins_.size()) {
        bins_.push_back({.shape = shape});
    } else if (bins_[index].byRank.empty()) {
        --emptyBins_;
    }
    if (size_++ == 0 || byRank.key < front().key) {
        firstBin_ = index;
    }
    bins_[index].byRank.insert(byRank);
    if (byEstimate != nullptr) {
        bins_[index].byEstimate.insert(*byEstimate);
    }
}

void PartitionQueue::erase(const Shape& shape, RankedQueue::Key byRank, const RankedQueue::Key* byEstimate) {
    const bool wasFirst = front().key == byRank;
    Bin& bin = wasFirst ? bins_[firstBin_] : *std::ranges::find(bins_, shape, &Bin::shape);
    bin.byRank.erase(byRank);
    if (byEstimate != nullptr) {
        bin.byEstimate.erase(*byEstimate);
    }
    emptyBins_ += bin.byRank.empty() ? 1 : 0;
    if (--size_ > 0 && wasFirst) {
        findFirstBin();
    }
}

void PartitionQueue::rerank(const std::function<std::int64_t(const Entry&)>& rankOf) {
    for (Bin& bin : bins_) {
        std::vector<Entry> entries = bin.byRank.takeAll();
        for (Entry& entry : entries) {
            entry.key.rank = rankOf(entry);
        }
        std::ranges::sort(entries, {}, &Entry::key);
        for (const Entry& entry : entries) {
            bin.byRank.insert(entry);
        }
    }
    findFirstBin();
}

void PartitionQueue::tidy() {
    constexpr std::size_t keptForReuse = 4;
    if (2 * emptyBins_ > bins_.size() + keptForReuse) {
        std::erase_if(bins_, [](const Bin& bin) { return bin.byRank.empty(); });
        emptyBins_ = 0;
        findFirstBin();
    }
}

void PartitionQueue::findFirstBin() {
    const RankedQueue::Key* least = nullptr;
    for (std::size_t i = 0; i < bins_.size(); ++i) {
        if (const RankedQueue& tasks = bins_[i].byRank;
            !tasks.empty() && (least == nullptr || tasks.front().key < *least)) {
            least = &tasks.front().key;
            firstBin_ = i;
        }
    }
}

} // namespace signalbox
