#pragma once

#include "core/strategy/placement.h"
#include "core/strategy/plan.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

/// A scheduling policy. It is told what changes, so that it can keep queues and indexes of its own, and is asked for a
/// plan once for each instant at which something did. It is copied with the scheduler, so it holds ids, never pointers
/// into the State.
class Strategy {
public:
    virtual ~Strategy() = default;
    [[nodiscard]] virtual std::unique_ptr<Strategy> clone() const = 0;

    /// The task now waits for a decision: it is new, or its attempt failed or lost its endpoint.
    virtual void admit(const State& state, const TaskState& task) = 0;
    /// A waiting task is no longer the strategy's to place.
    virtual void withdraw(const State& state, const TaskState& task) = 0;
    /// An attempt that this strategy did not plan: the run was resumed, the strategy changed, or it is a backup.
    virtual void adopt(const State& /*state*/, const TaskState& /*task*/, const AttemptState& /*attempt*/) {}
    /// An attempt is over and its room is back. Not called for those that a plan preempted or recalled.
    virtual void released(const State& /*state*/, const TaskState& /*task*/, const AttemptState& /*attempt*/,
                          Exit /*exit*/) {}
    virtual void progressed(const State& /*state*/, const TaskState& /*task*/, const Progress& /*progress*/) {}

    virtual void plan(const State& state, Plan& plan) = 0;
    /// When to plan again even if nothing happens. It must be later than the last pass.
    [[nodiscard]] virtual Time nextWake() const { return never; }

    /// For a strategy that delegates to others: the needs of the one that it is using. Null means those of its own row.
    [[nodiscard]] virtual const Needs* presentNeeds() const { return nullptr; }

    /// Plans a second attempt of a late task on another endpoint, if there is one for it.
    virtual void backUp(const State& state, const TaskState& task, Plan& plan);

    /// True if the task could run on an empty cluster. The engine rejects or parks those that could not.
    [[nodiscard]] virtual bool couldRun(const State& state, const TaskState& task, const Limits& limits) const {
        return place(state, *state.vacant, task, limits).has_value();
    }
    /// True if the task alone is more than a limit of the cluster allows, and the strategy obeys those. It is rejected.
    [[nodiscard]] virtual bool passesLimit(const State& /*state*/, const Task& /*task*/) const { return false; }

protected:
    Strategy() = default;
    Strategy(const Strategy&) = default;
    Strategy& operator=(const Strategy&) = default;
};

/// Copies by cloning.
class StrategyPtr : public std::unique_ptr<Strategy> {
public:
    using std::unique_ptr<Strategy>::operator=;
    StrategyPtr() = default;
    StrategyPtr(const StrategyPtr& other) : std::unique_ptr<Strategy>(other ? other->clone() : nullptr) {}
    StrategyPtr(StrategyPtr&&) = default;
    StrategyPtr& operator=(const StrategyPtr& other) { return *this = StrategyPtr(other); }
    StrategyPtr& operator=(StrategyPtr&&) = default;
    ~StrategyPtr() = default;
};

/// Supplies clone() for the class that derives from it.
template <typename Self, typename Base = Strategy>
class Cloned : public Base {
public:
    using Base::Base;

    [[nodiscard]] std::unique_ptr<Strategy> clone() const override {
        return std::make_unique<Self>(static_cast<const Self&>(*this));
    }

private:
    Cloned(const Cloned&) = default;
    Cloned() = default;
    friend Self;
};

} // namespace signalbox
