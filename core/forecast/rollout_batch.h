#pragma once

#include "core/forecast/calibration.h"
#include "core/forecast/rollout.h"

namespace signalbox {

/// A task whose ETA is wanted, with all that is known of it before a rollout.
struct EtaRequest {
    TaskId task;
    bool onArrival = false;
    double share = 0;
    std::optional<Quantiles> run; ///< Its whole time alone.
    Evidence evidence;            ///< For `run`.
    double doubtAhead = 0;
    Duration limit = forever;
    Time start = never; ///< If that is settled without a rollout.
    Time roughStart;    ///< By Delta's formula, for when there is no rollout to go by.
};

/// The rollouts that answer one batch of requests. It holds copies of all it needs, so it may run on any thread.
class RolloutBatch {
public:
    /// Throws ForecastAbandoned if it is cancelled.
    void run() {
        std::vector<TaskId> arrivals;
        for (const EtaRequest& request : requests) {
            if (request.onArrival) {
                arrivals.push_back(request.task);
            }
        }
        if (learned) {
            whole ? learned->runToEnd(cancelled) : learned->run(arrivals, cancelled);
        }
        if (byLimits) {
            whole && !learned ? byLimits->runToEnd(cancelled) : byLimits->run(arrivals, cancelled);
        }
        for (Rollout& sample : sampled) {
            sample.run(arrivals, cancelled);
        }
    }

    ForecastCancelled cancelled;
    Time at;
    bool whole = false; ///< Every unfinished task is asked about, not only the new ones.
    std::vector<EtaRequest> requests;
    std::optional<Rollout> learned;  ///< Every task takes its median time.
    std::vector<Rollout> sampled;    ///< Every task takes a time drawn from its distribution.
    std::optional<Rollout> byLimits; ///< Every task takes its limit.
};

} // namespace signalbox
