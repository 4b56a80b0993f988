#pragma once

// Where the timeline's lanes lie. Nothing here paints or knows a widget.

#include "ui/figures/charts/scale.h"
#include "ui/figures/timeline/node_bars.h"

namespace signalbox::ui {

enum class LaneKind : std::uint8_t {
    /// A lane for each node, with a row for each of its CPUs, or GPUs; see NodeBars. Below them, a watch has a lane for
    /// a heading and one for each waiting job.
    ByNode,
    ByTask, ///< A lane of one row for each task, in input order.
};

/// The lanes from top to bottom, measured in rows.
class Lanes {
public:
    /// Whether a task has a lane of its own. Empty means that all have.
    using Listed = std::function<bool(TaskId)>;

    Lanes() = default;
    /// Leaves room for the bars of all the runs, so that they can share one picture. Null ones are skipped.
    Lanes(LaneKind laneKind, std::span<const Snapshot* const> runs);

    /// Catches up with later snapshots of the same runs, in the same order. `listed` is asked of the first run's tasks.
    void advance(std::span<const Snapshot* const> runs, const Listed& listed = {});

    [[nodiscard]] LaneKind laneKind() const { return laneKind_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] double rows() const { return top(count_); }
    [[nodiscard]] double top(std::size_t lane) const { return tops_.empty() ? static_cast<double>(lane) : tops_[lane]; }
    /// count() if the row is below the last.
    [[nodiscard]] std::size_t laneAt(double row) const;

    /// For lanes by node. `run` is one of the snapshots that were given last.
    [[nodiscard]] const NodeBars& barsOf(const Snapshot& run) const;

    /// How many of the lanes, from the top, are those of nodes.
    [[nodiscard]] std::size_t nodeCount() const { return nodeCount_; }

    /// The rows at the foot of a node's lane that are kept for pilots. Only the last node of a berth has any.
    [[nodiscard]] double bandBelow(std::size_t lane) const { return bands_[lane]; }
    /// None unless the lane is that of one task.
    [[nodiscard]] TaskId taskOf(std::size_t lane) const;
    [[nodiscard]] std::optional<std::size_t> laneOf(TaskId task) const;

private:
    void listTasks(const Listed& listed);
    void stackNodes();
    void stackWaiting(const Snapshot& run, const Listed& listed);

    LaneKind laneKind_ = LaneKind::ByNode;
    std::vector<const Snapshot*> runs_;
    std::size_t count_ = 0;
    std::size_t nodeCount_ = 0;
    std::vector<double> tops_;
    std::vector<double> bands_;
    std::vector<NodeBars> bars_;               ///< One for each run.
    std::optional<std::vector<TaskId>> tasks_; ///< Those of the lanes after the nodes'. Nothing if all are listed.
};

/// A lane on the screen, in pixels.
struct Strip {
    std::size_t lane = 0;
    double top = 0;
    double bottom = 0;
    bool sampled = false; ///< It stands for neighbours too thin to draw.
};

/// The lanes in view, from the top. `y` takes rows to pixels. No strip is thinner than `thinnest`, so their number
/// follows the height in pixels.
std::vector<Strip> stripsOf(const Lanes& lanes, const Scale& y, double thinnest);

} // namespace signalbox::ui
