#include "core/strategy/auto/auto.h"
#include "core/strategy/delta/exploring.h"

namespace signalbox {
namespace {

class Rebalancing : public Cloned<Rebalancing, ExploringStrategy> {
public:
    void plan(const State& state, Plan& plan) override {
        ExploringStrategy::plan(state, plan);
        while (moveFromLongestQueue(state, plan)) {
        }
        const bool woken = std::exchange(nextCheck_, never) <= state.now;
        moveFromBehindStragglers(state, woken, plan);
        moveFromBatchSystems(state, plan);
    }

    [[nodiscard]] Time nextWake() const override { return nextCheck_; }

private:
    /// Moves the task if an idle endpoint would finish it clearly sooner than `left` from now.
    bool moveIfSooner(const State& state, const TaskState& task, Duration left, Plan& plan) {
        // The margin keeps tasks from going to and fro on the noise of predictions.
        constexpr double margin = 0.8;
        updateIndex(state);
        Shortlist idle;
        for (const GroupId group : state.catalog->groups().all().ids()) {
            const EndpointId endpoint = extremesOf(group).first;
            if (isIdleFor(state, task.task, endpoint) && eligible(state, task, endpoint)) {
                if (const FinishEstimate estimate = estimateFinish(state, task.task, endpoint); estimate.run) {
                    idle.offer(estimate);
                }
            }
        }
        if (idle.empty() || toSeconds(idle.best().total()) >= margin * toSeconds(left) || task.attempts.size() > 1 ||
            task.phase != SchedulingPhase::Placed) {
            return false;
        }
        released(state, task, *task.current(), Exit::Withdrawn);
        plan.recall(task.task.id);
        queueAt(task, idle.best(), idle.choice(Rule::FellIdle, idle.best()), plan);
        return true;
    }

    static const TaskState& lastQueued(const State& state, EndpointId endpoint) {
        const Fifo<AttemptId>& queue = state.endpoints[endpoint].queue;
        for (std::size_t i = queue.size() - 1;; --i) {
            const AttemptState* attempt = state.tasks.find(queue[i]);
            if (attempt != nullptr && attempt->phase == AttemptPhase::Queued) {
                return state.tasks[queue[i].task];
            }
        }
    }

    /// How long even the least late of the endpoint's tasks has outlived its prediction; not positive if one has not.
    static Duration overdueOn(const State& state, EndpointId endpoint) {
        Duration least = forever;
        for (const AttemptId id : state.endpoints[endpoint].active) {
            const Time since = std::min(state.tasks.find(id)->since, state.now);
            least = std::min(least, state.now - since - assumedRunTime(state, state.tasks[id.task].task, endpoint));
        }
        return least;
    }

    /// A queue behind overdue tasks looks short, and no event corrects that, so a task that is late by some time is
    /// expected to need that time again. This visits every endpoint, so a large cluster does it only on some passes.
    void moveFromBehindStragglers(const State& state, bool woken, Plan& plan) {
        constexpr std::size_t endpointsPerPass = 32;
        constexpr Duration shortestPeriod = std::chrono::milliseconds(100);
        if (woken || ++passesSinceCheck_ > state.endpoints.size() / endpointsPerPass) {
            passesSinceCheck_ = 0;
            checkPeriod_ = forever;
            for (const EndpointId endpoint : state.endpoints.ids()) {
                while (state.endpoints[endpoint].queued > 0 && !state.endpoints[endpoint].active.empty()) {
                    const TaskState& task = lastQueued(state, endpoint);
                    const Duration run = assumedRunTime(state, task.task, endpoint);
                    const Duration overdue = overdueOn(state, endpoint);
                    if (overdue <= Duration{} || !moveIfSooner(state, task, overdue + run, plan)) {
                        checkPeriod_ = std::min(checkPeriod_, std::max({shortestPeriod, run, overdue / 2}));
                        break;
                    }
                }
            }
        }
        nextCheck_ = after(state.now, checkPeriod_);
    }

    bool moveFromLongestQueue(const State& state, Plan& plan) {
        updateIndex(state);
        EndpointId longest;
        Time latest = state.now;
        for (const GroupId group : state.catalog->groups().all().ids()) {
            const EndpointId endpoint = extremesOf(group).second;
            if (state.endpoints[endpoint].queued > 0 && queueProjectionOf(state, endpoint).firstFree() > latest) {
                longest = endpoint;
                latest = queueProjectionOf(state, endpoint).firstFree();
            }
        }
        if (!longest) {
            return false;
        }
        const TaskState& task = lastQueued(state, longest);
        // An empty request would start at the same time as the queue's last task.
        const Duration wait = std::max(queueProjectionOf(state, longest).startOf({}), state.now) - state.now;
        return moveIfSooner(state, task, wait + assumedRunTime(state, task.task, longest), plan);
    }

    /// A job that is pending in a batch system beyond its usual wait is expected to wait as long again.
    void moveFromBatchSystems(const State& state, Plan& plan) {
        constexpr Duration shortestPeriod = std::chrono::seconds(5);
        for (const EndpointId endpoint : state.batchEndpoints) {
            for (const AttemptId id : auto(state.endpoints[endpoint].active)) {
                const TaskState& task = state.tasks[id.task];
                const AttemptState& attempt = *task.attempt(id.number);
                if (attempt.phase == AttemptPhase::Running) {
                    continue;
                }
                const Duration pending = state.now - std::min(attempt.since, state.now);
                const Duration wait = std::max(state.models->latency(endpoint) - pending, pending);
                if (attempt.phase != AttemptPhase::Sent ||
                    !moveIfSooner(state, task, wait + assumedRunTime(state, task.task, endpoint), plan)) {
                    nextCheck_ = std::min(nextCheck_, state.now + std::max(shortestPeriod, pending / 4));
                }
            }
        }
    }

    std::size_t passesSinceCheck_ = 0;
    Duration checkPeriod_ = forever;
    Time nextCheck_ = never;
};

} // namespace

std::unique_ptr<Strategy> makeRebalancing() {
    return std::make_unique<Rebalancing>();
}

} // namespace signalbox
