#include "core/analysis/analysis.h"

#include "core/analysis/cluster_tracker.h"
#include "core/analysis/curve_tracker.h"
#include "core/analysis/log_entry.h"
#include "core/analysis/percentile_pace.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/spill.h"
#include "core/analysis/start_tracker.h"
#include "core/model/trainer_measured.h"

namespace signalbox {
namespace {

constexpr std::size_t chunkSize = SharedVector<TaskRecord>::chunkSize;

} // namespace

/// Builds the next snapshot. All depths share this code; below Depth::Full, the records of what has ended are reused.
class Analysis::State {
public:
    State(RunInputs inputs, Depth depth) : run(std::move(inputs)) {
        run.depth = depth;
        run.strategy = run.inputs.scenario().strategy;
        grow();
    }

    void grow() {
        run.totals.tasks.total = run.inputs.taskCount();
        run.tasks.growTo(run.inputs.taskCount());
        run.endpoints.resize(run.inputs.catalog().endpoints().size());
        settledInChunk_.resize(run.tasks.size() / chunkSize + 1);
        if (keeps(Depth::Full)) {
            cluster_.nodes.growTo(run.inputs.catalog());
        }
    }

    void advanceTo(Time now) {
        starts_.endInstant(run);
        if (run.begin == never) {
            run.now = now;
        } else if (now > run.now) {
            cluster_.usage.advance(now - run.now);
            if (keeps(Depth::Curves)) {
                curves_.advance(run.now, now, cluster_.usage.now(), run.totals.tasks);
            }
            run.now = now;
        }
    }

    void forgetSettled() {
        std::erase_if(settledChunks_, [this](std::size_t chunk) {
            if (std::ranges::any_of(starts_.unscored(), [&](TaskId id) { return id.index() / chunkSize == chunk; })) {
                return false;
            }
            run.tasks.forgetChunk(chunk);
            return true;
        });
    }

    [[nodiscard]] bool hasEnded(TaskId id) const {
        return settledInChunk_[id.index() / chunkSize] == chunkSize || run[id].ended();
    }

    void add(const Event& event) {
        if (event.at != run.now) {
            advanceTo(event.at);
        }
        std::visit([this](const auto& what) { this->on(what); }, event.what);
        if (keeps(Depth::Full)) {
            if (std::optional<LogEntry> entry = logEntryFor(run, event)) {
                run.log.append(std::move(*entry));
            }
        }
    }

    SnapshotPtr snapshot(bool exact) {
        const std::size_t completed = completions_.jct.count();
        if (percentilesAreDue(completed, completedAtPercentiles_, exact)) {
            completions_.computePercentiles();
            completedAtPercentiles_ = completed;
        }
        auto result = std::make_shared<Snapshot>(run);
        completions_.fill(result->totals);
        result->totals.starts = starts_.scores(run, exact);
        result->totals.utilization = meanUse();
        result->totals.far = cluster_.far.until(run.now);
        result->inUse = cluster_.usage.now();
        result->now = std::max(run.now, horizon);
        if (keeps(Depth::Curves) && run.begin != never) {
            CurveTracker held = curves_;
            if (result->now > run.now) {
                held.advance(run.now, result->now, result->inUse, run.totals.tasks);
            }
            result->curves = held.until(result->now);
        }
        result->nodes = cluster_.nodes.records();
        if (!keeps(Depth::Tasks)) {
            result->tasks = {};
        }
        if (!keeps(Depth::Full)) {
            result->attempts = {};
        }
        return result;
    }

    void spill(Spill& spill) {
        const auto all = [&](auto chunk) { return spill.put(chunk); };
        run.inputs.spill(all);
        // The far end of a long queue has no ETAs, so its records do not change until their turn comes.
        spill.putSettled(run.tasks, [](const TaskRecord& task) {
            return task.ended() ||
                   (task.phase == TaskPhase::Waiting && task.attempts == 0 && task.latestEta.expected == never);
        });
        spill.putSettled(run.attempts, [](const AttemptRecord& attempt) { return attempt.exit.has_value(); });
        run.log.spill(all);
        run.policySamples.spill(all);
        run.choices.spill(all);
        run.messages.spill(all);
        cluster_.nodes.spill(spill);
    }

    Snapshot run;
    /// The time that snapshots show, if it is after the last event. It is kept out of the sums, so that results do not
    /// depend on when snapshots were taken.
    Time horizon{-forever};

private:
    [[nodiscard]] bool keeps(Depth depth) const { return run.depth >= depth; }

    /// A watched cluster has no last finish, so its use is counted until now.
    [[nodiscard]] Utilization meanUse() const {
        if (run.inputs.mode() != Mode::Watched || run.begin == never) {
            return cluster_.usage.overMakespan();
        }
        UsageLedger untilNow = cluster_.usage;
        untilNow.advance(std::max(run.now, horizon) - run.now);
        untilNow.markFinish();
        return untilNow.overMakespan();
    }

    TaskRecord& edit(TaskId id) {
        checkKnown(id, run.tasks.size());
        return run.tasks.edit(id.index());
    }

    /// None if the attempt has ended, or was never bound.
    [[nodiscard]] AttemptIndex findActive(const TaskRecord& task, AttemptId id) const {
        AttemptIndex index = task.lastAttempt;
        while (index && run[index].id.number != id.number) {
            index = run[index].previous;
        }
        return index && !run[index].exit ? index : AttemptIndex();
    }

    void setPhase(TaskId id, TaskRecord& task, TaskPhase phase) {
        if (phase == task.phase) {
            return;
        }
        if (keeps(Depth::Curves) && (phase == TaskPhase::Waiting || task.phase == TaskPhase::Waiting)) {
            curves_.countWaiting(run.inputs, id, task, phase == TaskPhase::Waiting ? 1 : -1);
        }
        if (std::size_t* from = taskCounterOf(run.totals.tasks, task.phase)) {
            --*from;
        }
        ++*taskCounterOf(run.totals.tasks, phase);
        task.phase = phase;
        task.hasWaitReason = false;
    }

    /// Counts a task as waiting or running: a new one, or one that ended without completing and was retried or found.
    void activate(TaskId id, TaskRecord& task) {
        if (task.phase != TaskPhase::Future && (!task.ended() || task.phase == TaskPhase::Completed)) {
            return;
        }
        run.totals.deadlineMisses -= task.missed ? 1 : 0;
        task.missed = false;
        task.finish = never;
        task.endReason = {};
        const Task given = run.inputs.task(id);
        task.arrival = given.arrival;
        anyDeadline_ = anyDeadline_ || given.slo != forever;
        run.begin = std::min({run.begin, task.arrival, run.now});
        setPhase(id, task, task.holding > 0 ? TaskPhase::Running : TaskPhase::Waiting);
    }

    /// Below Depth::Full, frees what was kept for a task once it and all its attempts have ended.
    void recycle(TaskId id, TaskRecord& task) {
        if (keeps(Depth::Full) || !task.ended()) {
            return;
        }
        for (AttemptIndex index = task.lastAttempt; index; index = run[index].previous) {
            if (!run[index].exit) {
                return;
            }
        }
        for (; task.lastAttempt; task.lastAttempt = run[task.lastAttempt].previous) {
            spareAttempts_.push_back(task.lastAttempt);
        }
        if (!keeps(Depth::Tasks) && task.phase == TaskPhase::Completed &&
            ++settledInChunk_[id.index() / chunkSize] == chunkSize) {
            settledChunks_.push_back(id.index() / chunkSize);
        }
    }

    void on(const TaskArrived& event) {
        activate(event.task, edit(event.task));
        if (const Recording* recording = recordingOf(event.task)) {
            ++run.totals.recorded.states.at(static_cast<std::size_t>(recording->state));
        }
    }

    /// Null unless this run is the log's own.
    [[nodiscard]] const Recording* recordingOf(TaskId id) const {
        return recorded_ ? run.inputs.recording(id) : nullptr;
    }

    void on(const TaskWaiting& event) {
        if (keeps(Depth::Tasks)) {
            TaskRecord& task = edit(event.task);
            if (keeps(Depth::Full) && run.inputs.mode() == Mode::Simulated &&
                (!task.hasWaitReason || task.waiting.cause != event.reason.cause)) {
                run.waitChanges.append(WaitChange{run.now, event.task, event.reason.cause});
            }
            task.waiting = event.reason;
            task.hasWaitReason = true;
        }
    }

    void on(const TaskPredicted& event) {
        TaskRecord& task = edit(event.task);
        anyEta_ = true;
        // A task that is retried arrives anew, and what is then predicted is not its first start.
        const bool ofFirstStart = event.onArrival && (task.start == never || (task.attempts == 1 && task.holding > 0));
        if (event.baseline) {
            if (event.source == EtaSource::BatchSystem) {
                task.startByBatchSystem = event.start.expected;
            } else if (event.onArrival) {
                task.baselineEta.at(static_cast<std::size_t>(event.source)) = event.finish.expected;
            }
            if (ofFirstStart && event.source == EtaSource::Requested) {
                task.startByLimits = event.start.expected;
            }
            return;
        }
        run.totals.etaSource = event.source;
        task.latestEta = event.finish;
        task.latestStartEta = event.start;
        if (event.onArrival) {
            task.eta = event.finish;
        }
        if (ofFirstStart && task.start == never) {
            task.startEta = event.start;
        } else if (ofFirstStart && task.startEta.expected == never && event.start.expected != never) {
            task.startEta = event.start;
            starts_.note(event.task);
        }
    }

    void on(const TaskEnded& event) {
        TaskRecord& task = edit(event.task);
        if (task.phase == TaskPhase::Completed) {
            return;
        }
        const bool completed = event.outcome == Outcome::Completed;
        if (completed || task.arrival != never) {
            activate(event.task, task);
            const Time deadline = anyDeadline_ ? run.inputs.task(event.task).deadline() : never;
            task.missed = deadline != never && (!completed || run.now > deadline);
            run.totals.deadlineMisses += task.missed ? 1 : 0;
        }
        setPhase(event.task, task, phaseOf(event.outcome));
        task.finish = run.now;
        if (const Recording* recording = recordingOf(event.task)) {
            ++run.totals.recorded.endings.at(static_cast<std::size_t>(endingOf(*recording)));
        }
        if (!completed) {
            task.endReason = event.reason;
        }
        for (AttemptIndex index = task.lastAttempt; index; index = run[index].previous) {
            if (const AttemptRecord& deciding = run[index]; deciding.id.number == event.attempt) {
                task.endpoint = deciding.endpoint;
                task.exitCode = deciding.exitCode;
                run.totals.attempts.backupsWon += completed && deciding.kind == AttemptKind::Backup ? 1 : 0;
                break;
            }
        }
        if (completed || task.sent != never) {
            run.totals.makespan = toSeconds(run.now - run.begin);
            cluster_.usage.markFinish();
        }
        if (completed) {
            completions_.addTimes(task);
        }
        if (anyEta_ && finishIsScored(run.inputs, task)) {
            completions_.addEtas(task);
            if (keeps(Depth::Curves)) {
                curves_.completed(task);
            }
        }
        recycle(event.task, task);
    }

    void on(const AttemptBound& event) {
        TaskRecord& task = edit(event.attempt.task);
        checkKnown(event.endpoint, run.endpoints.size());
        ++run.endpoints[event.endpoint].queued;
        activate(event.attempt.task, task);
        // A resumed run binds anew, under its number, an attempt that was queued and never sent.
        const bool again = task.lastAttempt && run[task.lastAttempt].id == event.attempt &&
                           run[task.lastAttempt].sent == never && run[task.lastAttempt].exit;
        if (again) {
            spareAttempts_.push_back(std::exchange(task.lastAttempt, run[task.lastAttempt].previous));
        } else if (spareAttempts_.empty()) {
            spareAttempts_.emplace_back(run.attempts.size());
            run.attempts.append();
        }
        AttemptRecord& attempt = run.attempts.edit(spareAttempts_.back().index());
        attempt = unusedAttempt_;
        attempt.id = event.attempt;
        attempt.endpoint = event.endpoint;
        attempt.previous = task.lastAttempt;
        attempt.kind = event.kind;
        attempt.rule = event.choice.rule;
        attempt.reliable = event.reliable;
        attempt.bound = run.now;
        attempt.eta = event.eta;
        task.lastAttempt = spareAttempts_.back();
        spareAttempts_.pop_back();
        if (keeps(Depth::Full) && (event.choice.count > 0 || event.choice.other)) {
            attempt.choice = Id<Choice>(run.choices.size());
            run.choices.append(event.choice);
        }
        if (event.attempt.isProbe()) {
            return;
        }
        task.endpoint = event.endpoint;
        if (!again) {
            countAttempt(task, event.kind);
        }
    }

    void countAttempt(TaskRecord& task, AttemptKind kind) {
        ++task.attempts;
        AttemptCounts& counts = run.totals.attempts;
        ++counts.total;
        counts.retries += kind == AttemptKind::Retry ? 1 : 0;
        counts.backups += kind == AttemptKind::Backup ? 1 : 0;
        counts.moves += kind == AttemptKind::Moved ? 1 : 0;
    }

    /// An attempt may be reported on after it was given up for lost; only its first end counts.
    template <typename What>
        requires requires(What what) { what.attempt.task; }
    void on(const What& event) {
        TaskRecord& task = edit(event.attempt.task);
        if (const AttemptIndex index = findActive(task, event.attempt)) {
            update(event, task, run.attempts.edit(index.index()), index);
        }
    }

    void update(const AttemptStaged&, TaskRecord&, AttemptRecord& attempt, AttemptIndex) { attempt.staged = run.now; }

    void update(const AttemptSent& event, TaskRecord& task, AttemptRecord& attempt, AttemptIndex index) {
        if (attempt.sent != never) {
            return;
        }
        attempt.allocation = event.allocation;
        attempt.mayTrain = event.mayTrain;
        attempt.sent = run.now;
        task.sent = attempt.id.isProbe() ? task.sent : std::min(task.sent, run.now);
        hold(task, attempt, index);
    }

    void hold(TaskRecord& task, const AttemptRecord& attempt, AttemptIndex index) {
        cluster_.charge(run, attempt, 1);
        --run.endpoints[attempt.endpoint].queued;
        ++run.endpoints[attempt.endpoint].running;
        if (!attempt.id.isProbe()) {
            ++task.holding;
            if (!task.ended()) {
                setPhase(attempt.id.task, task, TaskPhase::Running);
            }
        }
        if (keeps(Depth::Full)) {
            cluster_.nodes.openSpans(run.now, index, attempt.allocation);
        }
    }

    void update(const AttemptPending& event, TaskRecord& task, AttemptRecord& attempt, AttemptIndex index) {
        attempt.job = event.job ? event.job : attempt.job;
        if (attempt.sent == never || attempt.started != never) {
            return;
        }
        if (!std::exchange(attempt.pending, true)) {
            release(task, attempt, index);
            ++run.endpoints[attempt.endpoint].queued;
        }
        attempt.message = keepMessage(event.reason);
        task.waiting = {.cause = WaitCause::BatchQueue, .endpoint = attempt.endpoint, .until = event.start};
        task.hasWaitReason = true;
    }

    Id<std::string> keepMessage(const std::string& text) {
        if (!keeps(Depth::Full) || text.empty()) {
            return {};
        }
        if (run.messages.empty() || run.messages.back() != text) {
            run.messages.append(text);
        }
        return Id<std::string>(run.messages.size() - 1);
    }

    void update(const AttemptStarted& event, TaskRecord& task, AttemptRecord& attempt, AttemptIndex index) {
        if (std::exchange(attempt.pending, false)) {
            attempt.message = {};
            hold(task, attempt, index);
        }
        attempt.started = std::min(attempt.started, run.now);
        attempt.startup = std::max(attempt.startup, event.startup);
        if (event.attempt.isProbe()) {
            return;
        }
        if (anyEta_ && task.start == never && task.startEta.expected != never) {
            starts_.note(event.attempt.task);
        }
        if (task.start == never) {
            task.start = run.now;
            run.startedWaits.add(waitOf(task));
        }
    }

    /// A console that has taken over does not know what its predecessor measured.
    void update(const TrainerMeasured& measured, TaskRecord&, AttemptRecord& attempt, AttemptIndex) {
        attempt.startup = std::max(attempt.startup, measured.resumed ? measured.startup : Duration{});
        attempt.checkpoint = measured.checkpoint;
    }

    void update(const AttemptResized& event, TaskRecord&, AttemptRecord& attempt, AttemptIndex) {
        if (attempt.pending) {
            attempt.allocation = event.allocation;
        } else if (attempt.sent != never) {
            cluster_.charge(run, attempt, -1);
            attempt.allocation = event.allocation;
            cluster_.charge(run, attempt, 1);
        }
    }

    void update(const AttemptEnded& event, TaskRecord& task, AttemptRecord& attempt, AttemptIndex index) {
        attempt.ended = run.now;
        attempt.exit = event.exit;
        attempt.exitCode = event.exitCode;
        attempt.runTime = event.runTime;
        if (attempt.started == run.now && attempt.sent < run.now && !event.attempt.isProbe()) {
            // Its start was learned only with its end.
            attempt.started = std::max(attempt.sent, run.now - event.runTime);
            task.start = std::min(task.start, attempt.started);
        }
        run.totals.attempts.preemptions += event.exit == Exit::Preempted ? 1 : 0;
        attempt.message = keepMessage(event.message);
        EndpointRecord& endpoint = run.endpoints[attempt.endpoint];
        endpoint.succeeded += event.exit == Exit::Succeeded ? 1 : 0;
        if (isFailure(event.exit) && !event.attempt.isProbe()) {
            ++endpoint.failed;
            task.lastFailure = event.exit;
        }
        if (attempt.sent == never || attempt.pending) {
            --endpoint.queued;
            task.hasWaitReason = task.hasWaitReason && !attempt.pending;
        } else {
            release(task, attempt, index);
        }
        recycle(event.attempt.task, task);
    }

    void release(TaskRecord& task, const AttemptRecord& attempt, AttemptIndex index) {
        cluster_.charge(run, attempt, -1);
        --run.endpoints[attempt.endpoint].running;
        if (keeps(Depth::Full)) {
            cluster_.nodes.closeSpans(run.now, index);
        }
        if (attempt.id.isProbe()) {
            return;
        }
        if (attempt.started != never) {
            const Duration ran = run.now - attempt.started;
            run.totals.attempts.startupSeconds += toSeconds(attempt.restartCost());
            if (attempt.exit != Exit::Superseded && task.phase != TaskPhase::Completed) {
                task.ran += ran;
            }
        }
        if (--task.holding == 0 && !task.ended()) {
            setPhase(attempt.id.task, task, TaskPhase::Waiting);
        }
    }

    void on(const EndpointChanged& event) { cluster_.change(run, event); }
    void on(const PilotChanged& event) { cluster_.change(run, event); }
    void on(const BlockChanged& event) { ClusterTracker::change(run, event); }

    void on(const NodeMeasured& event) {
        const Catalog& catalog = run.inputs.catalog();
        checkKnown(event.node, catalog.nodeCount());
        if (event.far) {
            cluster_.far.measure(event.node, *event.far);
        }
        if (keeps(Depth::Curves)) {
            cluster_.nodes.growTo(catalog);
            curves_.measured(run.now, catalog[catalog.endpointOf(event.node)].perNode,
                             cluster_.nodes.records()[event.node.index()].measured, event);
            cluster_.nodes.measure(run.now, event);
        }
    }

    void on(const RunPredicted& event) {
        run.predictedEnd = event.finish;
        if (keeps(Depth::Curves)) {
            curves_.predicted(run.now, event.finish);
        }
    }

    void on(const StrategyChanged& event) { run.strategy = event.strategy; }

    void on(const PolicySample& event) {
        if (const std::optional<TrainerMeasured> measured = measuredIn(event)) {
            on(*measured);
        }
        run.totals.attempts.probeSeconds += probeSecondsOf(event);
        if (keeps(Depth::Full)) {
            run.policySamples.append(TimedSample{run.now, event});
        }
    }

    void on(const Note&) {}

    static inline const AttemptRecord unusedAttempt_;

    bool recorded_ = isRecorded(run.inputs);
    ClusterTracker cluster_;
    CompletionTally completions_;
    std::size_t completedAtPercentiles_ = 0; ///< As of the last time that they were computed.
    StartTracker starts_;
    // Until these are set, a task's end skips reading its row and its ETAs, which would be cache misses.
    bool anyDeadline_ = false;
    bool anyEta_ = false;
    CurveTracker curves_;
    std::vector<AttemptIndex> spareAttempts_;
    std::vector<std::uint16_t> settledInChunk_;
    std::vector<std::size_t> settledChunks_; ///< Those not yet forgotten.
};

Analysis::Analysis(RunInputs inputs, Depth depth) : state_(std::make_unique<State>(std::move(inputs), depth)) {}

Analysis::Analysis(const Analysis& other) : state_(std::make_unique<State>(*other.state_)) {}

Analysis::~Analysis() = default;

void Analysis::setInputs(RunInputs inputs) {
    state_->run.inputs = std::move(inputs);
    state_->grow();
}

const RunInputs& Analysis::inputs() const {
    return state_->run.inputs;
}

void Analysis::add(std::span<const Event> events) {
    state_->forgetSettled();
    for (const Event& event : events) {
        state_->add(event);
    }
}

const TaskRecord& Analysis::task(TaskId id) const {
    return state_->run[id];
}

bool Analysis::hasEnded(TaskId id) const {
    return state_->hasEnded(id);
}

const TaskCounts& Analysis::counts() const {
    return state_->run.totals.tasks;
}

Time Analysis::now() const {
    return std::max(state_->run.now, state_->horizon);
}

void Analysis::advanceTo(Time now) {
    state_->horizon = now;
}

void Analysis::spill(Spill& spill) {
    state_->spill(spill);
}

SnapshotPtr Analysis::snapshot() {
    return state_->snapshot(true);
}

SnapshotPtr Analysis::frame() {
    return state_->snapshot(false);
}

} // namespace signalbox
