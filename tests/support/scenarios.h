#pragma once

// Builds scenarios in code and runs them, for tests of the engine and its strategies.

#include "core/forecast/simulated_run.h"

namespace signalbox::test {

/// A task, in seconds and everyday units.
struct Job {
    double arrival = 0;
    double duration = 1;
    double cpus = 1;
    double limit = -1;
    std::string function = "work";
    std::string user;
    std::string partition;
    double memory = -1; ///< MiB.
    double gpus = -1;
    double slo = -1;
    std::uint32_t nodes = 0;
    std::uint8_t exitCode = 0;
    std::optional<bool> repeatable;
    TaskDetail detail;
};

class ScenarioBuilder {
public:
    explicit ScenarioBuilder(std::string strategy, Settings settings = {});

    /// The references are good until the next endpoint or function is added.
    EndpointEntry& endpoint(std::string name, double cpus = 1, double speed = 1);
    FunctionEntry& function(std::string name);
    TaskId add(const Job& job);

    [[nodiscard]] RunInputs inputs() const;

    Scenario scenario;

private:
    Workload workload_;
};

/// An attempt, gathered from its events. Times are seconds, and -1 if it never got there.
struct Try {
    AttemptBound bound;
    double boundAt = -1;
    double staged = -1;
    double sent = -1;
    double start = -1;
    double end = -1;
    Allocation allocation;
    Exit exit = Exit::Lost;
};

struct Fate {
    std::optional<Outcome> outcome;
    EndReason reason;
    double arrival = -1;
    double start = -1;
    double finish = -1;
    std::optional<Estimate> eta; ///< On arrival.
    std::vector<Try> tries;
    std::vector<WaitReason> waits;
    std::vector<Try> probes;
};

/// A simulation whose every event is kept, and checked as it comes: no node over capacity, each task ended once,
/// dependencies kept, time in order. A breach throws std::logic_error.
class Trial {
public:
    explicit Trial(const RunInputs& inputs);
    explicit Trial(const ScenarioBuilder& builder) : Trial(builder.inputs()) {}

    /// Handles every instant up to and including this one.
    Trial& runUntil(double seconds);
    /// To the end, at which every task must have ended.
    Trial& finish();

    [[nodiscard]] const Fate& operator[](TaskId task) const { return tasks[task]; }
    [[nodiscard]] const Fate& operator[](std::size_t index) const { return tasks[TaskId(index)]; }
    /// The name of the endpoint of a task's last attempt.
    [[nodiscard]] std::string endpointOf(std::size_t index) const;
    [[nodiscard]] std::size_t count(Outcome outcome) const;
    [[nodiscard]] double makespan() const;
    [[nodiscard]] double meanJct() const;
    [[nodiscard]] const State& state() { return run.simulation().driver().scheduler().state(); }
    [[nodiscard]] Scheduler& scheduler() { return run.simulation().driver().scheduler(); }

    /// Every event of one kind, with its time in seconds.
    template <typename What>
    [[nodiscard]] std::vector<std::pair<double, What>> all() const {
        std::vector<std::pair<double, What>> found;
        for (const Event& event : events) {
            if (const auto* what = std::get_if<What>(&event.what)) {
                found.emplace_back(toSeconds(event.at), *what);
            }
        }
        return found;
    }

    /// The run up to a time as text, for comparing two runs.
    [[nodiscard]] std::string transcript(double until = 1e18) const;

    SimulatedRun run;
    std::vector<Event> events;
    IdVector<TaskId, Fate> tasks;

private:
    void step();
    void note(const Event& event);
    void book(const Allocation& allocation, int sign);

    IdVector<NodeId, Resources> used_;
    IdVector<NodeId, Bytes> farUsed_;
    std::map<TeamId, int> teams_;
};

} // namespace signalbox::test
