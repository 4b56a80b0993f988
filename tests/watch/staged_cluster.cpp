#include "tests/watch/staged_cluster.h"

#include "core/analysis/recorded_states.h"
#include "core/formats/clusters/machines.h"

namespace signalbox::test {

class StagedCluster::Source : public ClusterSource {
public:
    explicit Source(const StagedCluster& cluster) : cluster_(cluster) {}

    void poll(WatchLog& log, Duration /*history*/, const std::function<bool()>& /*stopped*/) override {
        log.scenario = {.strategy = std::string(asRecordedName),
                        .endpoints = cluster_.endpoints_,
                        .workload = std::make_shared<Workload>(cluster_.jobs_),
                        .rules = std::make_shared<ClusterRules>(cluster_.rules)};
        std::vector<Notice> notices = std::move(log.status.notices);
        log.status = cluster_.status;
        log.status.notices = std::move(notices);
        log.status.polledAt = cluster_.now;
    }

private:
    const StagedCluster& cluster_;
};

StagedCluster::StagedCluster() {
    std::vector<formats::Machine> machines;
    for (const std::string name : {"n1", "n2", "n3", "n4", "g1"}) {
        const bool gpu = name == "g1";
        formats::Machine& machine =
            machines.emplace_back(formats::Machine{.name = name, .partitions = {gpu ? "gpu" : "main"}});
        machine.resources = {Cpus::of(8), mebibytes(16 * 1024), Gpus::of(gpu ? 2 : 0), BitRate::unlimited()};
        status.nodes.push_back({.name = name, .state = NodeStatus::State::Idle});
    }
    endpoints_ = formats::endpointsOf(std::move(machines), backendNamed("slurm"));
    rules.partitions = {{.name = "main"}, {.name = "gpu", .maxTime = std::chrono::hours(4)}};
    status.partitions = {{.name = "main", .memoryPerCpu = mebibytes(1024)},
                         {.name = "gpu", .memoryPerCpu = mebibytes(1024)}};
    status.user = "me";
    jobs_.origin = CalendarOrigin{.zone = "UTC"};
    restartWatch();
}

QueueEntry& StagedCluster::submit(const Job& job, std::string reason) {
    jobs_.recordings.add({.state = RecordedState::Pending});
    const TaskId id = jobs_.add({.function = jobs_.functions.intern("work"),
                                 .user = jobs_.users.intern(job.user),
                                 .partition = jobs_.partitions.intern(job.partition),
                                 .nodes = job.nodes,
                                 .arrival = now,
                                 .cpus = Cpus::of(job.cpus),
                                 .timeLimit = job.limit,
                                 .truth = {.duration = {}, .recorded = true},
                                 .detail = detailWith(job.options)},
                                job.id);
    return status.queue.emplace_back(
        QueueEntry{.job = id, .reason = std::move(reason), .priority = 1000.0 - id.index()});
}

void StagedCluster::run(const Job& job, std::string hosts) {
    submit(job);
    start(job.id, std::move(hosts));
}

void StagedCluster::start(std::string_view id, std::string hosts) {
    const TaskId job = (*this)[id];
    jobs_.recordings[job] = {.start = now, .finish = now, .host = std::move(hosts), .state = RecordedState::Running};
    std::erase_if(status.queue, [&](const QueueEntry& entry) { return entry.job == job; });
}

void StagedCluster::end(std::string_view id, RecordedState state, std::uint8_t exitCode) {
    const TaskId job = (*this)[id];
    jobs_.recordings[job].finish = now;
    jobs_.recordings[job].state = state;
    jobs_.recordings[job].exitCode = exitCode;
    std::erase_if(status.queue, [&](const QueueEntry& entry) { return entry.job == job; });
}

TaskId StagedCluster::operator[](std::string_view id) const {
    const auto ids = jobs_.rows().ids() | std::views::reverse;
    return *std::ranges::find(ids, id, [&](TaskId job) { return jobs_.givenName(job); });
}

std::vector<std::string> StagedCluster::poll(Duration delay) {
    const std::vector<Notice>& notices = watch_->log().status.notices;
    const std::uint64_t seen = notices.empty() ? 0 : notices.back().serial;
    now += delay;
    watch_->poll({});
    std::vector<std::string> texts;
    for (const Notice& notice : notices) {
        if (notice.serial > seen) {
            texts.push_back(notice.text);
        }
    }
    return texts;
}

void StagedCluster::restartWatch() {
    WatchLog log = watch_ ? watch_->log() : WatchLog();
    watch_.emplace(std::make_unique<Source>(*this), std::chrono::days(14), std::move(log));
}

} // namespace signalbox::test
