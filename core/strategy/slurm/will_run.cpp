#include "core/strategy/slurm/will_run.h"

namespace signalbox::slurm_model {

WillRun::Readiness& WillRun::readinessFor(const Demand& demand) {
    const auto known = std::ranges::find_if(known_, [&](const Readiness& readiness) {
        return readiness.least == demand.least && readiness.exclusive == demand.exclusive;
    });
    if (known != known_.end()) {
        return *known;
    }
    Readiness& added = known_.emplace_back(
        Readiness{demand.least, demand.exclusive, {}, NodeSet(state_.catalog->nodeCount()), running_.byEnd().begin()});
    const bool needsCpus = demand.least.cpus > Cpus{};
    forEachNode(needsCpus ? running_.notFull() : ~added.listed, [&](NodeId node) {
        ++state_.visits;
        if (running_.isReadyAt(state_, node, demand, Time::min())) {
            added.nodes.emplace_back(Time::min(), node);
            added.listed.set(node.index());
        }
    });
    return added;
}

bool WillRun::reach(Readiness& readiness, const Demand& demand, std::size_t index, Time time) {
    for (auto& next = readiness.nextEnd;
         index >= readiness.nodes.size() && next != running_.byEnd().end() && next->first.first <= time; ++next) {
        for (const NodeId node : next->second.nodes) {
            ++state_.visits;
            if (!readiness.listed[node.index()] && running_.isReadyAt(state_, node, demand, next->first.first)) {
                readiness.nodes.emplace_back(next->first.first, node);
                readiness.listed.set(node.index());
            }
        }
    }
    return index < readiness.nodes.size() && readiness.nodes[index].first <= time;
}

Time WillRun::earliestOnEnough(Readiness& readiness, const Demand& demand, const NodeSet& nodes, Time latest) {
    std::size_t found = 0;
    for (std::size_t index = 0; index < readiness.nodes.size() ? readiness.nodes[index].first <= latest
                                                               : reach(readiness, demand, index, latest);
         ++index) {
        if (found += nodes[readiness.nodes[index].second.index()] ? 1 : 0; found == demand.nodes) {
            state_.visits += index / 8;
            return readiness.nodes[index].first;
        }
    }
    state_.visits += readiness.nodes.size() / 8;
    return never;
}

bool WillRun::chooseAt(Readiness& readiness, const Demand& demand, const NodeSet& nodes, Time time) {
    reach(readiness, demand, std::numeric_limits<std::size_t>::max(), time);
    ready_ = readiness.listed;
    for (auto later = readiness.nodes.rbegin(); later != readiness.nodes.rend() && later->first > time; ++later) {
        ready_.reset(later->second.index());
    }
    choice_.begin(*state_.catalog, demand);
    forEachNode(ready_ &= nodes, [&](NodeId node) {
        state_.visits += 2;
        choice_.offer(node, running_.freeAt(state_, node, time));
    });
    return choice_.choose();
}

/// Slurm ends the running jobs in batches, and tests after each. A batch ends with a job on one of the nodes, once the
/// next job anywhere ends outside a window, which doubles from 30 s. So the time is often later than it need be, and
/// that leaves more room for backfilling.
Time WillRun::test(const Demand& demand, const NodeSet& nodes, Time latest) {
    if (nodes.count() < demand.nodes) {
        return never;
    }
    Readiness& readiness = readinessFor(demand);
    const Time ready = earliestOnEnough(readiness, demand, nodes, latest);
    if (ready == never || (ready == Time::min() && chooseAt(readiness, demand, nodes, ready))) {
        return ready;
    }
    const RunningJobs::ByEnd& jobs = running_.byEnd();
    const auto counts = [&](const auto& job) { return job.second.runsOnAny(nodes); };
    auto next = std::find_if(jobs.begin(), jobs.end(), counts);
    if (next == jobs.end()) {
        return never;
    }
    Duration window = std::chrono::seconds(30);
    const Time origin = flooredTo(*state_.catalog, next->first.first, window) + window;
    while (next != jobs.end()) {
        const auto lastInside =
            std::prev(jobs.upper_bound({std::max(origin + window, next->first.first), AttemptId()}));
        auto last = std::find_if(lastInside, jobs.end(), counts);
        if (next = last == jobs.end() ? last : std::next(last); last == jobs.end()) {
            last = std::prev(std::find_if(std::make_reverse_iterator(lastInside), jobs.rend(), counts).base());
        }
        const Time end = last->first.first;
        state_.visits += 4;
        if (end > latest) {
            break;
        }
        if (end >= ready && chooseAt(readiness, demand, nodes, end)) {
            return end;
        }
        do {
            window *= 2;
        } while (next != jobs.end() && next->first.first > origin + window);
    }
    return never;
}

} // namespace signalbox::slurm_model
