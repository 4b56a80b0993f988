#include "ui/figures/timeline/node_bars.h"

#include "core/analysis/allocated_at.h"

#include <unordered_map>

namespace signalbox::ui {
namespace {

static_assert(CpuTag::stepsPerUnit == GpuTag::stepsPerUnit);

/// Judged by its first tasks, so that the answer does not change as the run goes on.
bool isGpuWork(const RunInputs& inputs) {
    const std::size_t sample = std::min<std::size_t>(inputs.taskCount(), 1000);
    for (std::size_t index = 0; index < sample; ++index) {
        if (inputs.task(TaskId(index)).request.gpus == Gpus()) {
            return false;
        }
    }
    return sample > 0 && inputs.catalog().totalResources().gpus > Gpus();
}

double largestShareOf(const Resources& held, const Resources& node) {
    double share = 0;
    for (const Resource resource : allResources) {
        share = node[resource] > 0 ? std::max(share, held[resource] / node[resource]) : share;
    }
    return share;
}

} // namespace

std::int64_t NodeBars::stepsOf(const Resources& resources) const {
    return measure_ == Resource::Gpu ? resources.gpus.steps() : resources.cpus.steps();
}

double NodeBars::height(NodeId node) const {
    constexpr double widestMargin = 0.1;
    const double held = unitsOf(lanes_[node].height);
    return capacity(node) > 0 ? std::min(held, capacity(node) * (1 + widestMargin)) : held;
}

void NodeBars::advance(const Snapshot& run) {
    if (run.attempts.size() < attemptsSeen_) {
        *this = {};
    }
    addLanes(run);
    closeEnded(run);
    for (; attemptsSeen_ < run.attempts.size(); ++attemptsSeen_) {
        unplaced_.emplace_back(attemptsSeen_);
    }
    std::vector<std::pair<Time, AttemptIndex>> allocated;
    std::unordered_map<TeamId, std::int64_t> teamSizes;
    std::erase_if(unplaced_, [&](AttemptIndex index) {
        const AttemptRecord& attempt = run[index];
        if (allocatedAt(attempt) == never) {
            return attempt.exit.has_value();
        }
        allocated.emplace_back(allocatedAt(attempt), index);
        if (attempt.allocation.team) {
            ++teamSizes[attempt.allocation.team];
        }
        return true;
    });
    std::sort(allocated.begin(), allocated.end());
    for (const auto& [time, index] : allocated) {
        releaseUntil(time);
        const TeamId team = run[index].allocation.team;
        place(run, index, team ? teamSizes[team] : 1);
    }
}

void NodeBars::addLanes(const Snapshot& run) {
    if (lanes_.empty()) {
        measure_ = isGpuWork(run.inputs) ? Resource::Gpu : Resource::Cpu;
    }
    const Catalog& catalog = run.inputs.catalog();
    while (lanes_.size() < run.nodes.size()) {
        const std::int64_t steps = stepsOf(catalog[catalog.endpointOf(NodeId(lanes_.size()))].perNode);
        Lane& lane = lanes_.emplace_back();
        if (steps > 0 && !Cpus(steps).isUnlimited()) {
            lane.capacity = lane.height = steps;
            lane.gaps.push_back({0, steps});
        }
    }
}

void NodeBars::closeEnded(const Snapshot& run) {
    for (Holder& holder : holders_) {
        const AttemptRecord& attempt = run[holder.attempt];
        // One that turned out to be pending in a batch system has held nothing yet.
        const bool mistaken = allocatedAt(attempt) != holder.from;
        if (holder.to != never || (!mistaken && attempt.ended == never)) {
            continue;
        }
        holder.to = mistaken ? holder.from : attempt.ended;
        for (const Place& place : holder.places) {
            Lane& lane = lanes_[place.node];
            lane.bars[place.bar].to = mistaken ? TimeRange().from : holder.to;
            const std::size_t block = place.bar / blockSize;
            lane.blocks[block].to =
                std::ranges::max(lane.bars | std::views::drop(block * blockSize) | std::views::take(blockSize), {},
                                 &NodeBar::to)
                    .to;
        }
        if (mistaken) {
            unplaced_.push_back(holder.attempt);
        }
    }
    std::ranges::make_heap(holders_, std::greater(), &Holder::to);
}

void NodeBars::place(const Snapshot& run, AttemptIndex index, std::int64_t teamSize) {
    const AttemptRecord& attempt = run[index];
    const Catalog& catalog = run.inputs.catalog();
    const bool holdsNone =
        std::ranges::all_of(attempt.allocation.shares, [&](const Share& share) { return stepsOf(share.held) == 0; });
    Holder holder{index, allocatedAt(attempt), attempt.ended};
    for (const Share& share : attempt.allocation.shares) {
        std::int64_t steps = stepsOf(share.held);
        if (holdsNone) {
            const double part = largestShareOf(share.held, catalog[catalog.endpointOf(share.node)].perNode);
            steps = std::max<std::int64_t>(Cpus::of(part * std::max(capacity(share.node), 1.0)).steps(), teamSize);
        }
        // A team's members all hold the same allocation, and divide its height.
        take(holder, share.node, steps / teamSize);
    }
    holders_.push_back(std::move(holder));
    std::ranges::push_heap(holders_, std::greater(), &Holder::to);
}

void NodeBars::take(Holder& holder, NodeId node, std::int64_t steps) {
    Lane& lane = lanes_[node];
    const auto addBar = [&](Stretch stretch) {
        if (lane.bars.size() % blockSize == 0) {
            lane.blocks.push_back({holder.from, holder.to});
        }
        TimeRange& block = lane.blocks.back();
        block = {std::min(block.from, holder.from), std::max(block.to, holder.to)};
        holder.places.push_back({node, static_cast<std::uint32_t>(lane.bars.size()), stretch});
        lane.bars.push_back({holder.from, holder.to, static_cast<float>(unitsOf(stretch.top)),
                             static_cast<float>(unitsOf(stretch.bottom)), holder.attempt});
    };
    auto first = std::ranges::find_if(
        lane.gaps, [&](const Stretch& gap) { return gap.top + steps <= std::min(gap.bottom, lane.capacity); });
    first = first == lane.gaps.end() ? lane.gaps.begin() : first;
    auto gap = first;
    while (steps > 0 && gap != lane.gaps.end()) {
        // The last gap may reach on beyond the lane.
        const std::int64_t taken = gap->bottom == lane.height ? steps : std::min(steps, gap->bottom - gap->top);
        addBar({gap->top, gap->top + taken});
        gap->top += taken;
        steps -= taken;
        lane.height = std::max(lane.height, gap->top);
        gap += gap->top >= gap->bottom ? 1 : 0;
    }
    lane.gaps.erase(first, gap);
    if (steps > 0) {
        addBar({lane.height, lane.height + steps});
        lane.height += steps;
    }
}

void NodeBars::releaseUntil(Time time) {
    while (!holders_.empty() && holders_.front().to <= time) {
        std::ranges::pop_heap(holders_, std::greater(), &Holder::to);
        for (const Place& place : holders_.back().places) {
            std::vector<Stretch>& gaps = lanes_[place.node].gaps;
            auto gap = std::ranges::lower_bound(gaps, place.stretch.top, {}, &Stretch::bottom);
            if (gap == gaps.end() || gap->top > place.stretch.bottom) {
                gaps.insert(gap, place.stretch);
                continue;
            }
            *gap = {std::min(gap->top, place.stretch.top), std::max(gap->bottom, place.stretch.bottom)};
            if (const auto next = gap + 1; next != gaps.end() && next->top == gap->bottom) {
                gap->bottom = next->bottom;
                gaps.erase(next);
            }
        }
        holders_.pop_back();
    }
}

} // namespace signalbox::ui
