#include "ui/figures/timeline/lanes.h"

#include "ui/figures/results/watch_text.h"

namespace signalbox::ui {
namespace {

std::size_t tasksUpToLastArrived(const Snapshot& run) {
    std::size_t count = run.tasks.size();
    while (count > 0 && run.tasks[count - 1].phase == TaskPhase::Future) {
        --count;
    }
    return count;
}

/// The height of the pilots' band below the node, as a share of the node's own.
double bandShareOf(const Snapshot* run, NodeId node) {
    constexpr double shareOfBerth = 0.25;
    if (run == nullptr || node.index() >= run->nodes.size()) {
        return 0;
    }
    const EndpointInfo& endpoint = run->inputs.catalog()[run->inputs.catalog().endpointOf(node)];
    const bool endsBerth = endpoint.access.pilot && endpoint.nodesOf(endpoint.berthOf(node)).back() == node;
    return endsBerth ? shareOfBerth * endpoint.access.pilot->nodes : 0;
}

} // namespace

Lanes::Lanes(LaneKind laneKind, std::span<const Snapshot* const> runs) : laneKind_(laneKind) {
    advance(runs);
}

void Lanes::advance(std::span<const Snapshot* const> runs, const Listed& listed) {
    runs_.assign(runs.begin(), runs.end());
    count_ = 0;
    laneKind_ == LaneKind::ByTask ? listTasks(listed) : stackNodes();
    if (nodeCount_ > 0 && runs_.front() != nullptr && looksAhead(*runs_.front())) {
        stackWaiting(*runs_.front(), listed);
    }
}

void Lanes::listTasks(const Listed& listed) {
    for (const Snapshot* run : runs_) {
        count_ = run != nullptr ? std::max(count_, tasksUpToLastArrived(*run)) : count_;
    }
    tasks_.reset();
    if (listed && runs_.front() != nullptr) {
        tasks_.emplace();
        for (std::size_t index = 0; index < std::min(count_, runs_.front()->tasks.size()); ++index) {
            if (listed(TaskId(index))) {
                tasks_->emplace_back(index);
            }
        }
        count_ = tasks_->size();
    }
}

void Lanes::stackNodes() {
    bars_.resize(runs_.size());
    for (std::size_t index = 0; index < runs_.size(); ++index) {
        if (runs_[index] != nullptr) {
            bars_[index].advance(*runs_[index]);
        } else {
            bars_[index] = {};
        }
        count_ = std::max(count_, bars_[index].laneCount());
    }
    tops_.assign(1, 0);
    bands_.clear();
    for (std::size_t node = 0; node < count_; ++node) {
        double height = 0;
        for (const NodeBars& bars : bars_) {
            height = node < bars.laneCount() ? std::max(height, bars.height(NodeId(node))) : height;
        }
        height = height > 0 ? height : 1;
        bands_.push_back(height * bandShareOf(runs_.front(), NodeId(node)));
        tops_.push_back(tops_.back() + height + bands_.back());
    }
    nodeCount_ = count_;
    tasks_.emplace();
}

void Lanes::stackWaiting(const Snapshot& run, const Listed& listed) {
    std::vector<std::tuple<bool, Time, TaskId>> waiting;
    for (const QueueEntry& entry : run.cluster->queue) {
        if (!listed || listed(entry.job)) {
            waiting.emplace_back(!isMine(run, entry.job), forecastFor(run, entry.job).start.expected, entry.job);
        }
    }
    if (waiting.empty()) {
        return;
    }
    std::ranges::sort(waiting);
    const auto others = static_cast<double>(std::ranges::count_if(waiting, [](auto& it) { return std::get<0>(it); }));
    const double mine = static_cast<double>(waiting.size()) - others;

    // Heights are shares of that of all nodes, so that neither part crowds the other out, whatever their sizes.
    constexpr double labelled = 0.06;
    constexpr double keptForMine = 0.35;
    constexpr double mostForAll = 0.8;
    const double myShare =
        std::min(labelled, std::max(keptForMine / std::max(mine, 1.0), mostForAll / (mine + others)));
    const double otherShare = std::min(labelled, (mostForAll - mine * myShare) / std::max(others, 1.0));
    const double nodeRows = rows();
    const auto add = [&](TaskId job, double share) {
        tasks_->push_back(job);
        tops_.push_back(tops_.back() + share * nodeRows);
        ++count_;
    };
    add({}, 1.2 * labelled);
    for (const auto& [other, start, job] : waiting) {
        add(job, other ? otherShare : myShare);
    }
}

std::size_t Lanes::laneAt(double row) const {
    row = std::max(row, 0.0);
    if (tops_.empty()) {
        return std::min(static_cast<std::size_t>(row), count_);
    }
    return static_cast<std::size_t>(std::ranges::upper_bound(tops_, row) - tops_.begin()) - 1;
}

const NodeBars& Lanes::barsOf(const Snapshot& run) const {
    return bars_.at(static_cast<std::size_t>(std::ranges::find(runs_, &run) - runs_.begin()));
}

TaskId Lanes::taskOf(std::size_t lane) const {
    if (!tasks_) {
        return TaskId(lane);
    }
    return lane >= nodeCount_ ? (*tasks_)[lane - nodeCount_] : TaskId();
}

std::optional<std::size_t> Lanes::laneOf(TaskId task) const {
    if (!tasks_) {
        return task.index();
    }
    const auto found =
        laneKind_ == LaneKind::ByTask ? std::ranges::lower_bound(*tasks_, task) : std::ranges::find(*tasks_, task);
    return found != tasks_->end() && *found == task
               ? std::optional(nodeCount_ + static_cast<std::size_t>(found - tasks_->begin()))
               : std::nullopt;
}

std::vector<Strip> stripsOf(const Lanes& lanes, const Scale& y, double thinnest) {
    std::vector<Strip> strips;
    const double end = std::min(y.pixels().to, std::round(y.pixel(lanes.rows())));
    for (double at = y.pixels().from; at < end;) {
        // Edges are rounded to pixels, so the middle of the pixel says which lane begins here.
        const std::size_t lane = lanes.laneAt(y.value(at + 0.5));
        if (lane == lanes.count()) {
            break;
        }
        const double bottom = y.pixel(lanes.top(lane + 1));
        const bool sampled = bottom - y.pixel(lanes.top(lane)) < thinnest;
        const double next = sampled ? at + thinnest : std::max(std::round(bottom), at + 1);
        strips.push_back({lane, at, std::min(next, end), sampled});
        at = next;
    }
    return strips;
}

} // namespace signalbox::ui
