#pragma once

#include "core/engine/scheduler.h"
#include "core/live/background.h"
#include "core/model/run_inputs.h"

#include <atomic>

namespace signalbox {

/// Follows the cluster behind each Slurm endpoint of a live run, and keeps its scheduler supplied with forecasts of
/// their queues. Endpoints that reach Slurm in the same way share one watch. Polls run on other threads, and only
/// while some task could use their answer.
class QueueWatches {
public:
    /// `changed` is called after the scheduler has been given something new, and `note` with a line for the log. Both
    /// are called on the run's thread.
    QueueWatches(Scheduler& scheduler, std::shared_ptr<Mailbox> mailbox, std::function<void()> changed,
                 std::function<void(std::string)> note);
    /// Stops the polls that are under way, and waits for them.
    ~QueueWatches();

    /// Takes the waits that Slurm gave as the endpoint was tested, which serve until its cluster has been read.
    void beginWith(EndpointId endpoint, std::span<const std::pair<TaskId, Duration>> waits, const RunInputs& inputs);
    /// Reads the events of a step.
    void observe(std::span<const Event> events);
    /// Starts the polls that are due. While it is not `wanted`, the scheduler has no forecasts.
    void update(Time now, bool wanted);

private:
    struct Cluster;

    void addNewEndpoints();
    void poll(Cluster& cluster, Time now);
    void withdraw(const Cluster& cluster, Time madeBefore);
    void fail(Cluster& cluster, Time now, std::string_view problem);

    Scheduler& scheduler_;
    std::function<void()> changed_;
    std::function<void(std::string)> note_;
    std::vector<std::unique_ptr<Cluster>> clusters_;
    std::size_t endpointsSeen_ = 0;                   ///< Of State::batchEndpoints.
    absl::flat_hash_map<AttemptId, BatchJobId> jobs_; ///< Those that are pending.
    std::atomic<bool> closing_ = false;
    Background background_;
};

} // namespace signalbox
