#pragma once

#include "core/strategy/batch/ranked_queue.h"
#include "core/strategy/state.h"

namespace signalbox {

/// The waiting tasks of one partition, in bins by the shape of their requests. If a task finds no room, neither would
/// a larger one of its bin, so a search for tasks to backfill costs the number of bins and not the number of tasks.
class PartitionQueue {
public:
    using Entry = RankedQueue::Entry;

    struct Shape {
        /// Exact for a task that may span nodes, since they decide how it is cut. Otherwise rounded to a power of two.
        std::int64_t cpus = 0;
        std::int64_t gpus = 0;
        std::uint32_t nodes = 0;
        FunctionId training;
        JobClassId constrained; ///< Its class, if that asks for features.
        std::uint8_t memoryBits = 0;
        bool spansNodes = false;
        bool hasFiles = false;

        bool operator==(const Shape&) const = default;
    };
    struct Bin {
        Shape shape;
        RankedQueue byRank;
        RankedQueue byEstimate; ///< Only for strategies that backfill the shortest first.
    };

    explicit PartitionQueue(PartitionId partition) : partition_(partition) {}

    static Shape shapeOf(const State& state, const Task& task, bool wide);

    /// `byEstimate` may be null.
    void insert(const Shape& shape, const Entry& byRank, const Entry* byEstimate);
    void erase(const Shape& shape, RankedQueue::Key byRank, const RankedQueue::Key* byEstimate);
    /// Gives every task the rank that `rankOf` returns for its entry.
    void rerank(const std::function<std::int64_t(const Entry&)>& rankOf);
    /// Drops empty bins, once they are most. Until it is called, each bin keeps its index.
    void tidy();

    [[nodiscard]] PartitionId partition() const { return partition_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] const Entry& front() const { return bins_[firstBin_].byRank.front(); }
    [[nodiscard]] std::span<Bin> bins() { return bins_; }

private:
    void findFirstBin();

    PartitionId partition_;
    std::vector<Bin> bins_;
    std::size_t size_ = 0;
    std::size_t emptyBins_ = 0;
    std::size_t firstBin_ = 0; ///< The one that holds the task of the smallest rank.
};

} // namespace signalbox
