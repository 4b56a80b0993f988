#include "core/analysis/cut.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/cluster_tracker.h"
#include "core/analysis/curve_tracker.h"
#include "core/analysis/start_scores.h"

namespace signalbox {
namespace {

struct CutStep {
    /// Their order within an instant. An attempt that took no time is released after it is allocated.
    enum class Kind : std::uint8_t { Release, Arrive, Allocate, ReleaseAtOnce, End };

    Time at;
    Kind kind;
    TaskId task;
    AttemptIndex attempt;

    auto operator<=>(const CutStep&) const = default;
};

/// Plays a range again from the records. A long run's own curves are merged, and too coarse for one day of it.
class RangeReplay {
public:
    /// `latest` is the last moment of the whole run.
    RangeReplay(Snapshot& cut, Time latest) : cut_(cut), end_(cut.now), latest_(latest) {
        cluster_.nodes.growTo(cut.inputs.catalog());
        cluster_.usage.setCapacity(cut.inputs.catalog(), cut.endpoints);
        for (EndpointRecord& endpoint : cut.endpoints) {
            endpoint = {.present = endpoint.present,
                        .health = endpoint.health,
                        .warmth = endpoint.warmth,
                        .service = endpoint.service,
                        .pilotsPending = endpoint.pilotsPending,
                        .pilotsRunning = endpoint.pilotsRunning,
                        .lastChange = cut.begin,
                        .blocked = endpoint.blocked};
        }
    }

    void play() {
        cut_.now = cut_.begin;
        for (const CutStep& step : steps()) {
            advanceTo(step.at);
            take(step);
        }
        advanceTo(end_);
        cut_.inUse = cluster_.usage.now();
        keepCurves();
        for (std::size_t index = 0; index < cut_.nodes.size(); ++index) {
            const NodeRecord& played = cluster_.nodes.records()[index];
            NodeRecord& node = cut_.nodes.edit(index);
            node.held = played.held;
            node.farMemory = played.farMemory;
            node.lastChange = played.lastChange;
            node.heldSeconds = played.heldSeconds;
            node.tracks = played.tracks;
        }
    }

private:
    [[nodiscard]] std::vector<CutStep> steps() const {
        using enum CutStep::Kind;
        std::vector<CutStep> all;
        const auto add = [&](Time at, CutStep::Kind kind, TaskId task, AttemptIndex attempt = {}) {
            if (at < cut_.range->to) {
                all.push_back({std::max(at, cut_.begin), kind, task, attempt});
            }
        };
        for (std::size_t index = 0; index < cut_.tasks.size(); ++index) {
            add(cut_.tasks[index].arrival, Arrive, TaskId(index));
            add(cut_.tasks[index].finish, End, TaskId(index));
        }
        for (std::size_t index = 0; index < cut_.attempts.size(); ++index) {
            const AttemptRecord& attempt = cut_.attempts[index];
            if (const Time from = allocatedAt(attempt); cut_.range->meets(from, std::min(attempt.ended, latest_))) {
                add(from, Allocate, attempt.id.task, AttemptIndex(index));
                add(attempt.ended, attempt.ended > from ? Release : ReleaseAtOnce, attempt.id.task,
                    AttemptIndex(index));
            }
        }
        std::sort(all.begin(), all.end());
        return all;
    }

    void advanceTo(Time time) {
        if (time > cut_.now) {
            const std::size_t running = std::min(holding_.size(), present_);
            curves_.advance(cut_.now, time, cluster_.usage.now(),
                            {.completed = completed_, .waiting = present_ - running, .running = running});
            cut_.now = time;
        }
    }

    void take(const CutStep& step) {
        if (step.kind == CutStep::Kind::Arrive) {
            ++present_;
        } else if (step.kind == CutStep::Kind::End) {
            --present_;
            completed_ += cut_[step.task].phase == TaskPhase::Completed ? 1 : 0;
        } else if (step.kind == CutStep::Kind::Allocate) {
            const AttemptRecord& attempt = cut_[step.attempt];
            cluster_.charge(cut_, attempt, 1);
            cluster_.nodes.openSpans(cut_.now, step.attempt, attempt.allocation);
            ++cut_.endpoints[attempt.endpoint].running;
            if (!attempt.id.isProbe()) {
                ++holding_[step.task];
            }
        } else {
            release(step.attempt);
        }
    }

    void release(AttemptIndex index) {
        const AttemptRecord& attempt = cut_[index];
        cluster_.charge(cut_, attempt, -1);
        cluster_.nodes.closeSpans(cut_.now, index);
        EndpointRecord& endpoint = cut_.endpoints[attempt.endpoint];
        --endpoint.running;
        if (attempt.id.isProbe()) {
            return;
        }
        endpoint.succeeded += attempt.exit == Exit::Succeeded ? 1 : 0;
        endpoint.failed += attempt.exit && isFailure(*attempt.exit) ? 1 : 0;
        if (--holding_[attempt.id.task] == 0) {
            holding_.erase(attempt.id.task);
        }
    }

    /// The records hold only the last capacity and allocations. Where those changed, the run's own curves of use stay.
    [[nodiscard]] bool sharesAreExact() const {
        const auto hasPilots = [](const Endpoint& endpoint) { return endpoint.access.pilot.has_value(); };
        return cut_.inputs.catalog().totalFarMemory() == Bytes() &&
               std::ranges::none_of(cut_.inputs.catalog().endpoints(), hasPilots) &&
               cut_.endpoints.size() == cut_.inputs.scenario().endpoints.size() &&
               std::ranges::count(cut_.endpoints, Service::Removed, &EndpointRecord::service) == 0;
    }

    void keepCurves() {
        using enum Curve;
        const std::array<TimeSeries, curveCount> played = curves_.until(end_);
        const auto keep = [&](std::initializer_list<Curve> curves) {
            for (const Curve curve : curves) {
                cut_.curves[static_cast<std::size_t>(curve)] = played[static_cast<std::size_t>(curve)];
            }
        };
        keep({Queued, Running, Completed});
        if (sharesAreExact()) {
            keep({CpuUse, MemoryUse, GpuUse, BandwidthUse});
        }
    }

    Snapshot& cut_;
    Time end_;
    Time latest_;
    ClusterTracker cluster_;
    CurveTracker curves_;
    std::size_t present_ = 0; ///< Tasks that wait or run.
    std::size_t completed_ = 0;
    std::unordered_map<TaskId, std::uint32_t> holding_;
};

void cutTasks(const Snapshot& run, Snapshot& cut) {
    cut.tasks = {};
    cut.tasks.growTo(run.tasks.size());
    CompletionTally completions;
    StartTally starts;
    const bool recorded = isRecorded(run.inputs);
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskRecord& task = run.tasks[index];
        if (!wasActiveIn(*cut.range, run, task)) {
            continue;
        }
        cut.tasks.edit(index) = task;
        ++cut.totals.tasks.total;
        ++*taskCounterOf(cut.totals.tasks, task.phase);
        cut.totals.deadlineMisses += task.missed ? 1 : 0;
        if (const Recording* recording = recorded ? run.inputs.recording(TaskId(index)) : nullptr) {
            ++cut.totals.recorded.states.at(static_cast<std::size_t>(recording->state));
            cut.totals.recorded.endings.at(static_cast<std::size_t>(endingOf(*recording))) += task.ended() ? 1 : 0;
        }
        if (task.phase == TaskPhase::Completed) {
            completions.addTimes(task);
        }
        if (finishIsScored(run.inputs, task)) {
            completions.addEtas(task);
        }
        starts.add(run.inputs, task);
    }
    starts.computePercentiles();
    cut.totals.starts = starts.scores();
    completions.computePercentiles();
    completions.fill(cut.totals);
}

AttemptCounts attemptsOfIncluded(const Snapshot& cut) {
    AttemptCounts counts;
    for (const AttemptRecord& attempt : cut.attempts) {
        if (!cut.includes(attempt.id.task) || attempt.id.isProbe()) {
            continue;
        }
        const bool backup = attempt.kind == AttemptKind::Backup;
        ++counts.total;
        counts.retries += attempt.kind == AttemptKind::Retry ? 1 : 0;
        counts.moves += attempt.kind == AttemptKind::Moved ? 1 : 0;
        counts.backups += backup ? 1 : 0;
        counts.backupsWon += backup && attempt.exit == Exit::Succeeded ? 1 : 0;
        counts.preemptions += attempt.exit == Exit::Preempted ? 1 : 0;
        if (attempt.exit && attempt.started != never) {
            counts.startupSeconds += toSeconds(attempt.restartCost());
        }
    }
    for (const TimedSample& timed : cut.policySamples) {
        counts.probeSeconds += cut.range->contains(timed.at) ? probeSecondsOf(timed.sample) : 0;
    }
    return counts;
}

template <typename Record, typename Predicate>
SharedVector<Record> recordsWhere(const SharedVector<Record>& records, Predicate keeps) {
    SharedVector<Record> kept;
    for (const Record& record : records) {
        if (keeps(record)) {
            kept.append(record);
        }
    }
    return kept;
}

/// The pilot before an end that lies beyond the range, with the attempts that it had been sent by then.
PilotRecord pilotAtEndOf(const Snapshot& cut, PilotRecord pilot) {
    const Time end = cut.range->to;
    if (pilot.started != never && pilot.started >= end) {
        return {.endpoint = pilot.endpoint, .berth = pilot.berth, .job = pilot.job, .asked = pilot.asked};
    }
    if (pilot.ended != never && pilot.ended >= end) {
        pilot.phase = pilot.started == never ? PilotPhase::Pending : PilotPhase::Running;
        pilot.ended = never;
        pilot.message.clear();
    }
    if (pilot.phase == PilotPhase::Running) {
        const EndpointInfo& endpoint = cut.inputs.catalog()[pilot.endpoint];
        pilot.attempts = static_cast<std::uint32_t>(std::ranges::count_if(cut.attempts, [&](const AttemptRecord& it) {
            return it.endpoint == pilot.endpoint && it.sent >= pilot.started && it.sent < end &&
                   !it.allocation.shares.empty() && endpoint.berthOf(it.allocation.shares.front().node) == pilot.berth;
        }));
    }
    return pilot;
}

void cutPilots(const Snapshot& run, Snapshot& cut) {
    cut.pilots = {};
    for (EndpointRecord& endpoint : cut.endpoints) {
        endpoint.pilotsPending = 0;
        endpoint.pilotsRunning = 0;
    }
    for (const PilotRecord& whole : run.pilots) {
        if (cut.range->meets(whole.asked, whole.ended)) {
            const PilotRecord& pilot = cut.pilots.append(pilotAtEndOf(cut, whole));
            cut.endpoints[pilot.endpoint].pilotsPending += pilot.phase == PilotPhase::Pending ? 1 : 0;
            cut.endpoints[pilot.endpoint].pilotsRunning += pilot.phase == PilotPhase::Running ? 1 : 0;
        }
    }
}

Utilization meanUseOf(const RunSummary& run) {
    const auto mean = [&](Curve curve) {
        return run.curve(curve).empty() ? std::nullopt : std::optional(run.curve(curve).overall().mean);
    };
    return {mean(Curve::CpuUse), mean(Curve::MemoryUse), mean(Curve::GpuUse), mean(Curve::FarMemoryUse),
            mean(Curve::BandwidthUse)};
}

} // namespace

SnapshotPtr cutTo(const Snapshot& run, const TimeRange& range) {
    const auto cut = std::make_shared<Snapshot>(run);
    cut->range = range;
    cut->now = std::min(run.now, range.to);
    cut->begin = std::min(std::max(run.begin, range.from), cut->now);
    cut->totals = {.etaSource = run.totals.etaSource};
    cutTasks(run, *cut);
    for (TimeSeries& curve : cut->curves) {
        curve = curve.between(range.from, range.to);
    }
    if (run.depth == Depth::Full) {
        cut->outages = recordsWhere(run.outages, [&](const OutageRecord& it) { return range.meets(it.from, it.to); });
        cut->log = recordsWhere(run.log, [&](const LogEntry& it) { return range.contains(it.event.at); });
        // Earlier samples stay: what a policy learned before the range still holds in it.
        cut->policySamples = recordsWhere(run.policySamples, [&](const TimedSample& it) { return it.at < range.to; });
        cut->totals.attempts = attemptsOfIncluded(*cut);
        cutPilots(run, *cut);
        RangeReplay(*cut, run.now).play();
    }
    cut->totals.utilization = meanUseOf(*cut);
    return cut;
}

} // namespace signalbox
