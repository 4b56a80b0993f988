#pragma once

// Asks a watched cluster when a live run's jobs would start there. Any thread may do that.

#include "core/strategy/batch_forecast.h"
#include "core/watch/cluster_watch.h"

namespace signalbox {

/// What a run wants to know of one Slurm endpoint's queue.
struct EndpointQuestion {
    EndpointId endpoint;
    std::shared_ptr<const Catalog> catalog;
    Time at;
    std::vector<Task> unstarted;              ///< One of each JobShape.
    std::map<std::string, AttemptId> pending; ///< By Slurm's job id.
    bool anyRunning = false;                  ///< The run has jobs that are running there.

    [[nodiscard]] bool empty() const { return unstarted.empty() && pending.empty(); }
};

/// `jobs` has Slurm's id for each attempt that it has accepted. It takes a pass over the unfinished tasks.
EndpointQuestion questionAbout(const State& state, EndpointId endpoint,
                               const absl::flat_hash_map<AttemptId, BatchJobId>& jobs, Time now);

/// The watch must just have polled. Throws InputError if the endpoint names an account or QOS that the cluster lacks.
BatchForecast forecastFor(const EndpointQuestion& question, const ClusterWatch& watch);

} // namespace signalbox
