#pragma once

#include "core/watch/cluster_watch.h"

namespace signalbox::test {

/// A cluster whose jobs and nodes a test sets by hand. The partition `main` has n1 to n4, with 8 CPUs and 16 GiB each;
/// `gpu` has g1, with 2 GPUs too, and allows a job 4 hours. The watcher is "me".
class StagedCluster {
public:
    struct Job {
        std::string id;
        std::string user = "ann";
        double cpus = 8;
        std::uint32_t nodes = 1;
        Duration limit = std::chrono::hours(1);
        std::string partition = "main";
        JobOptions options;
    };

    StagedCluster();
    StagedCluster(const StagedCluster&) = delete;
    StagedCluster& operator=(const StagedCluster&) = delete;
    ~StagedCluster() = default;

    /// The entry is good until the next change of the queue.
    QueueEntry& submit(const Job& job, std::string reason = "Priority");
    /// Submits and starts it.
    void run(const Job& job, std::string hosts);
    void start(std::string_view id, std::string hosts);
    void end(std::string_view id, RecordedState state = RecordedState::Completed, std::uint8_t exitCode = 0);
    /// The latest life of the job.
    [[nodiscard]] TaskId operator[](std::string_view id) const;

    /// Lets time pass, and polls. Returns the texts of the new notices.
    std::vector<std::string> poll(Duration delay = std::chrono::seconds(30));
    /// Replaces the watch by one that carries on from its log.
    void restartWatch();
    [[nodiscard]] const ClusterWatch& watch() const { return *watch_; }

    Time now{std::chrono::hours(10)};
    ClusterRules rules;
    ClusterStatus status;

private:
    class Source;

    Workload jobs_;
    std::vector<EndpointEntry> endpoints_;
    std::optional<ClusterWatch> watch_;
};

} // namespace signalbox::test
