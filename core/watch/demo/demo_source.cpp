#include "core/watch/demo/demo_source.h"

#include "core/analysis/recorded_states.h"
#include "core/watch/demo/demo_site.h"
#include "core/watch/demo/simulated_cluster.h"

namespace signalbox {
namespace demo {
namespace {

/// Brings the jobs of a log up to date. The log may have forgotten old ones, so its ids are not the cluster's.
class JobUpdate {
public:
    JobUpdate(const SimulatedCluster& cluster, Workload& log) : cluster_(cluster), log_(log) {}

    void refreshUnfinished() {
        for (const TaskId id : log_.rows().ids()) {
            if (!isUnfinished(log_.recordings[id])) {
                continue;
            }
            const TaskId job = cluster_.jobNamed(log_.givenName(id));
            if (!job) {
                throw EnvironmentError("the saved watch is not of this version's demo");
            }
            std::tie(log_.row(id), log_.recordings[id]) = cluster_.accountingOf(job);
            adopt(job, id);
        }
    }

    /// Adds the jobs that were submitted after `time`, unless they ended before `oldest`.
    void addSubmittedAfter(Time time, Time oldest) {
        const TaskId end = cluster_.firstJobAfter(cluster_.now());
        for (TaskId job = cluster_.firstJobAfter(time); job < end; job = TaskId(job.index() + 1)) {
            auto [row, recording] = cluster_.accountingOf(job);
            if (recording.finish >= oldest) {
                log_.recordings.add(std::move(recording));
                adopt(job, log_.add(std::move(row), cluster_.inputs().givenName(job)));
            }
        }
    }

    [[nodiscard]] std::vector<QueueEntry> queue() const {
        std::vector<QueueEntry> entries = cluster_.queueOf(waiting_);
        for (QueueEntry& entry : entries) {
            entry.job = idInLog_.at(entry.job);
            std::ranges::transform(entry.after, entry.after.begin(), [&](TaskId job) { return idInLog_.at(job); });
        }
        return entries;
    }

private:
    /// Gives a row from the cluster the log's own ids.
    void adopt(TaskId job, TaskId id) {
        const Catalog& catalog = cluster_.inputs().catalog();
        TaskRow& row = log_.row(id);
        row.function = log_.functions.intern(catalog.functionNames()[row.function]);
        row.user = log_.users.intern(catalog.users()[row.user]);
        row.partition = log_.partitions.intern(catalog.partitions()[row.partition]);
        idInLog_[job] = id;
        if (log_.recordings[id].start == never) {
            waiting_.push_back(job);
        }
    }

    const SimulatedCluster& cluster_;
    Workload& log_;
    std::map<TaskId, TaskId> idInLog_;
    std::vector<TaskId> waiting_;
};

/// The log's calendar says when the demo first opened, and the simulation is the same each time. So a saved log carries
/// on where it would have been by now.
class DemoSource : public ClusterSource {
public:
    explicit DemoSource(std::function<std::chrono::system_clock::time_point()> clock) : clock_(std::move(clock)) {}

    void poll(WatchLog& log, Duration history, const std::function<bool()>& stopped) override {
        const Duration since1970 = std::chrono::floor<std::chrono::seconds>(clock_().time_since_epoch());
        const Time previous = log.status.polledAt == never ? Time::min() : log.status.polledAt;
        const auto jobs = std::make_shared<Workload>(*log.scenario.workload);
        jobs->origin = jobs->origin.value_or(CalendarOrigin{since1970 - opening.time_since_epoch()});
        // The wall clock may be put back.
        cluster_.advanceTo(std::max(previous, Time(since1970 - jobs->origin->since1970)), stopped);

        JobUpdate update(cluster_, *jobs);
        update.refreshUnfinished();
        update.addSubmittedAfter(previous, cluster_.now() - history);

        log.scenario = site_;
        log.scenario.strategy = asRecordedName;
        log.scenario.workload = jobs;
        log.scenario.rules = std::make_shared<ClusterRules>(cluster_.knownRules());
        log.status.name = site_.name;
        log.status.user = watcher;
        log.status.simulated = true;
        log.status.polledAt = cluster_.now();
        log.status.nodes = cluster_.nodes();
        log.status.partitions = partitions();
        log.status.queue = update.queue();
    }

private:
    std::function<std::chrono::system_clock::time_point()> clock_;
    Scenario site_ = site();
    SimulatedCluster cluster_;
};

} // namespace
} // namespace demo

std::unique_ptr<ClusterSource> demoSource(std::function<std::chrono::system_clock::time_point()> clock) {
    return std::make_unique<demo::DemoSource>(std::move(clock));
}

std::unique_ptr<ClusterSource> demoSource() {
    return demoSource([] { return std::chrono::system_clock::now(); });
}

} // namespace signalbox
