#pragma once

#include "core/simulate/world.h"
#include "core/strategy/state.h"

namespace signalbox {

/// What is expected of one unfinished task. Times are seconds of the task running alone.
struct Expectation {
    double seconds = 0; ///< The whole task, in `group`.
    GroupId group;      ///< None if the time holds for any.
    double worked = 0;  ///< As of `asOf`.
    Time asOf;
};

using Expectations = absl::flat_hash_map<TaskId, Expectation>;

/// A training step's time: measured, else from the best curve so far, however few points it rests on.
std::optional<double> believedStepSeconds(const Models& models, FunctionId function, int servers, int workers);

/// The world as a scheduler believes it to be: nothing fails, nothing breaks, and everything takes its predicted time.
class BeliefWorld : public World {
public:
    /// Both must outlive it.
    BeliefWorld(const State& state, const Expectations& expectations) : state_(state), expectations_(expectations) {}

    [[nodiscard]] const Catalog& catalog() const override { return *state_.catalog; }
    [[nodiscard]] Work work(const Launch& launch) const override;
    [[nodiscard]] double stepSeconds(FunctionId function, int servers, int workers) const override;
    [[nodiscard]] double steps(const Task& task) const override;
    [[nodiscard]] std::optional<double> loss(const Task& /*task*/, int /*epoch*/) const override {
        return std::nullopt;
    }
    [[nodiscard]] Duration latency(EndpointId endpoint) const override { return state_.models->latency(endpoint); }
    [[nodiscard]] Duration latencyOf(const Task& task, EndpointId endpoint, Time sent) const override;
    [[nodiscard]] Duration launchTime(EndpointId endpoint) const override {
        return state_.models->launchTime(endpoint);
    }
    [[nodiscard]] std::optional<Duration> importTime(EndpointId endpoint, const std::string& package) const override;
    [[nodiscard]] Duration transferTime(const StageFiles& stage) const override;

private:
    const State& state_;
    const Expectations& expectations_;
};

} // namespace signalbox
