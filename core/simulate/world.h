#pragma once

#include "core/model/catalog.h"
#include "core/model/executor.h"

namespace signalbox {

/// What an attempt has to do.
struct Work {
    /// The whole task's time on these endpoints with all its memory, one server and one worker, and no team.
    Duration alone{};
    std::uint8_t exitCode = 0;
    bool ignoresLimit = false;
    float stragglerSpeed = 1; ///< Of a training job's slowest worker, relative to the others. `alone` allows for it.
};

/// How things go in a simulation: the truth, or a sample of what the scheduler believes.
class World {
public:
    World() = default;
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    virtual ~World() = default;

    [[nodiscard]] virtual const Catalog& catalog() const = 0;
    [[nodiscard]] virtual Work work(const Launch& launch) const = 0;

    /// A training job's pace at one size, as seconds for each step of the job.
    [[nodiscard]] virtual double stepSeconds(FunctionId function, int servers, int workers) const = 0;
    /// The same, where its servers and workers are placed like this.
    [[nodiscard]] virtual double placedStepSeconds(FunctionId function, const Allocation& allocation) const {
        return stepSeconds(function, allocation.servers(), allocation.workers());
    }
    /// What a probe measures, in seconds for each step.
    [[nodiscard]] virtual double probedSeconds(const Launch& probe) const {
        return placedStepSeconds(probe.task.function, probe.allocation);
    }
    /// The steps or iterations in the whole task; 0 if it reports no progress.
    [[nodiscard]] virtual double steps(const Task& task) const = 0;
    /// A training job's loss after an epoch, counted from 1; nothing if it reports none.
    [[nodiscard]] virtual std::optional<double> loss(const Task& task, int epoch) const = 0;

    [[nodiscard]] virtual Duration latency(EndpointId endpoint) const = 0;
    /// Of one task that is sent at this time, where that matters.
    [[nodiscard]] virtual Duration latencyOf(const Task& /*task*/, EndpointId endpoint, Time /*sent*/) const {
        return latency(endpoint);
    }
    [[nodiscard]] virtual Duration launchTime(EndpointId endpoint) const = 0;
    /// Nothing if the package is missing there.
    [[nodiscard]] virtual std::optional<Duration> importTime(EndpointId endpoint, const std::string& package) const = 0;
    [[nodiscard]] virtual Duration transferTime(const StageFiles& stage) const = 0;
};

/// How many times longer than Work::alone a task takes in this allocation. Endpoint speed is already in Work::alone.
/// `teamIteration` is the seconds in which each running member of its team makes an iteration; 0 if it runs alone.
double stretchOf(const World& world, const Task& task, const Allocation& allocation, double teamIteration = 0);

} // namespace signalbox
