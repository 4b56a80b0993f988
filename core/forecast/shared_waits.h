#pragma once

#include "core/forecast/rollout_batch.h"

namespace signalbox {

/// Carries the waits of recent rollouts over to arrivals that get no rollout of their own.
class SharedWaits {
public:
    /// Counts work joining the queue, in seconds of the whole cluster.
    void admit(double clusterSeconds) { admitted_ += clusterSeconds; }

    /// A rollout found that a task would wait so long, and be stretched so much.
    void record(Time now, const EtaRequest& task, double wait, double stretch);

    /// The wait of the most similar recent task, moved by the work that has come and the time that has gone since.
    [[nodiscard]] std::optional<double> wait(Time now, const EtaRequest& task) const;
    [[nodiscard]] double stretch(const EtaRequest& task) const;
    /// True if a task just like it has a rollout so fresh that another would add little, as in a burst of one user's.
    [[nodiscard]] bool hasTwin(Time now, const EtaRequest& task) const;

private:
    /// As logarithms.
    struct Size {
        explicit Size(const EtaRequest& task);

        float share;
        float limit;
        float run;
    };
    struct Found {
        Size size;
        Time at;
        double admitted = 0;
        double wait = 0;
        double stretch = 1;
    };

    /// Null if there is none.
    [[nodiscard]] const Found* nearest(const Size& size) const;

    std::vector<Found> recent_; ///< Oldest first.
    double admitted_ = 0;
};

} // namespace signalbox
