#pragma once

// What a run's policy is doing, as plain data for the Policy page and for reports. Any thread may make it.

#include "core/analysis/snapshot.h"
#include "ui/figures/charts/chart.h"
#include "ui/figures/policy/board.h"

namespace signalbox::ui {

enum class PolicyKind : std::uint8_t { FarMemory, Training, GpuSharing };

/// From the strategy, else from the workload, so that a baseline can be seen in the same way. It is cheap.
std::optional<PolicyKind> policyKindOf(const Snapshot& run);

struct PolicyFigures {
    QString title;
    std::vector<std::pair<QString, QString>> totals; ///< Names and values.
    Board board;                                     ///< At the snapshot's moment.
    std::vector<Chart> charts;
};

/// Takes a pass over the attempts. Charts of a single job show `focus` if it suits, else the oldest that is running.
PolicyFigures policyFigures(const Snapshot& run, PolicyKind kind, TaskId focus = {});

// The parts, one file for each kind.

PolicyFigures farMemoryFigures(const Snapshot& run);
PolicyFigures trainingFigures(const Snapshot& run, TaskId focus);
PolicyFigures gpuSharingFigures(const Snapshot& run);

/// The nodes to draw: all, or if there are too many, the first of those in use. The note of `board` then says so.
std::vector<NodeId> nodesToDraw(const Snapshot& run, Board& board);
/// "12 (resnet-50)".
std::ptrdiff_t attemptsPlacedBy(const Snapshot& run, Rule rule);
QString jobTitle(const Snapshot& run, TaskId task);
/// True until the attempt begins to make progress.
bool startingUp(const Snapshot& run, const AttemptRecord& attempt);

/// Stacked areas of how much was held over time.
class StackBuilder {
public:
    /// Counts the attempt from when it was sent until it ended.
    void add(const AttemptRecord& attempt, std::size_t layer, double amount);
    /// Gives the layers their points, at a few hundred moments at most, and drops those that never held anything.
    void fill(const Snapshot& run, std::vector<Series>& layers);

private:
    std::vector<std::tuple<Time, std::size_t, double>> changes_;
};

} // namespace signalbox::ui
