#pragma once

#include "core/predict/step_speed.h"
#include "core/strategy/plan.h"

namespace signalbox {

/// Tries the first job of each function at a few sizes, one after another, for all jobs of that function.
class Prober {
public:
    enum class Aim : std::uint8_t { Nothing, SmallestSize, WholeCurve };

    Prober(Aim aim, Duration length, JobSize most) : aim_(aim), length_(length), most_(most) {}

    /// Sends the function's next probe if one is due. Returns true while its jobs must wait for the results.
    bool probing(const State& state, const Task& task, Plan& plan);
    void answered(const Probed& result);
    /// When to give up on a probe that has had no answer.
    [[nodiscard]] Time nextWake() const;
    /// Reports the probes that have ended, and gives up on those that are overdue.
    void review(const State& state, Plan& plan);

private:
    struct ProbeSeries {
        std::vector<JobSize> toTry; ///< The last is next, or under way.
        TaskId task;
        Time sent = never;
        std::optional<double> speed; ///< The answer to the one under way.
    };

    [[nodiscard]] std::vector<JobSize> sizesFor(const State& state, const Task& task) const;
    [[nodiscard]] Time deadlineOf(const ProbeSeries& series) const;

    Aim aim_;
    Duration length_;
    JobSize most_;
    std::map<FunctionId, ProbeSeries> series_;
};

} // namespace signalbox
