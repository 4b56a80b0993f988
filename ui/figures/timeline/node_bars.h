#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox::ui {

/// What an attempt held of one node, and when. Its place in the lane is in CPUs, or GPUs, from the top.
struct NodeBar {
    Time from;
    Time to = never;
    float top = 0;
    float bottom = 0;
    AttemptIndex attempt;
};

/// Places each attempt in the lanes of its nodes, as tall as its share of each, so that areas are shares of the
/// machine. An attempt keeps its place for life, and has several bars in a lane where no one gap could hold it. The
/// places are made up: they do not say which CPUs it had.
class NodeBars {
public:
    /// Catches up with a later snapshot of the same run, at a cost that follows what has changed.
    void advance(const Snapshot& run);

    /// What heights count: GPUs if the tasks all ask for some, else CPUs.
    [[nodiscard]] Resource measure() const { return measure_; }
    [[nodiscard]] std::size_t laneCount() const { return lanes_.size(); }
    /// What the node has; 0 if that has no limit.
    [[nodiscard]] double capacity(NodeId node) const { return unitsOf(lanes_[node].capacity); }
    /// Its capacity, and a margin if it ever held more, as a log may say. The bars there are squeezed to fit, so that
    /// one such moment does not make the node look empty at all others.
    [[nodiscard]] double height(NodeId node) const;

    /// Calls `visit` with each of the node's bars that touches the time from `from` to `to`.
    template <typename Visit>
    void forEach(NodeId node, Time from, Time to, Visit visit) const {
        const Lane& lane = lanes_[node];
        const double full = capacity(node);
        const double squeeze =
            lane.height > lane.capacity ? (height(node) - full) / unitsOf(lane.height - lane.capacity) : 1;
        const auto squeezed = [&](float row) {
            return row > full ? static_cast<float>(full + (row - full) * squeeze) : row;
        };
        for (std::size_t block = 0; block < lane.blocks.size(); ++block) {
            if (lane.blocks[block].from > to || lane.blocks[block].to < from) {
                continue;
            }
            const std::size_t first = block * blockSize;
            for (const NodeBar& bar :
                 std::span(lane.bars).subspan(first, std::min(blockSize, lane.bars.size() - first))) {
                if (bar.from <= to && bar.to >= from) {
                    visit(bar.bottom > full
                              ? NodeBar{bar.from, bar.to, squeezed(bar.top), squeezed(bar.bottom), bar.attempt}
                              : bar);
                }
            }
        }
    }

private:
    static constexpr std::size_t blockSize = 64;

    /// A stretch of a lane's height, in the smallest steps of the resource.
    struct Stretch {
        std::int64_t top = 0;
        std::int64_t bottom = 0;
    };
    struct Lane {
        std::int64_t capacity = 0;
        std::int64_t height = 0;
        std::vector<Stretch> gaps; ///< From the top; no two touch.
        std::vector<NodeBar> bars;
        std::vector<TimeRange> blocks; ///< The time that each `blockSize` of the bars span.
    };
    struct Place {
        NodeId node;
        std::uint32_t bar = 0;
        Stretch stretch;
    };
    struct Holder {
        AttemptIndex attempt;
        Time from;
        Time to;
        absl::InlinedVector<Place, 1> places;
    };

    static double unitsOf(std::int64_t steps) { return Cpus(steps).value(); }

    void addLanes(const Snapshot& run);
    void closeEnded(const Snapshot& run);
    void place(const Snapshot& run, AttemptIndex index, std::int64_t teamSize);
    void take(Holder& holder, NodeId node, std::int64_t steps);
    void releaseUntil(Time time);
    [[nodiscard]] std::int64_t stepsOf(const Resources& resources) const;

    Resource measure_ = Resource::Cpu;
    IdVector<NodeId, Lane> lanes_;
    std::size_t attemptsSeen_ = 0;
    std::vector<AttemptIndex> unplaced_; ///< Those seen that may yet get an allocation.
    std::vector<Holder> holders_;        ///< A heap, with the first to end on top.
};

} // namespace signalbox::ui
