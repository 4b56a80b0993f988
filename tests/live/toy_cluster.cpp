#include "tests/live/toy_cluster.h"

#include "core/analysis/recorded_states.h"
#include "core/posix/posix.h"

#include <fmt/format.h>

#include <thread>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;

void addToyJob(Workload& jobs, const std::string& id, std::string_view user, Time arrival, Cpus cpus,
               Recording recording) {
    jobs.add(
        {.function = jobs.functions.intern(fmt::format("name of {}", id)),
         .user = jobs.users.intern(user),
         .partition = jobs.partitions.intern("main"),
         .arrival = arrival,
         .cpus = cpus,
         .timeLimit = 1h,
         .truth = {.duration = recording.start == never ? 1h : recording.finish - recording.start, .recorded = true}},
        id);
    jobs.recordings.add(std::move(recording));
}

WatchLog firstToyLog() {
    using enum RecordedState;
    const auto jobs = std::make_shared<Workload>();
    jobs->origin = {.since1970 = 1'700'000'000s, .zone = "UTC"};
    addToyJob(*jobs, "7", "me", timeAt(1), Cpus::of(1), {timeAt(2), timeAt(3), "n1", Requeued});
    addToyJob(*jobs, "7", "me", timeAt(3), Cpus::of(1), {.state = Pending});
    addToyJob(*jobs, "8", "me", timeAt(4), Cpus::of(1), {timeAt(5), timeAt(6), "n1", Failed, 3});
    addToyJob(*jobs, "9_1", "me", timeAt(7), Cpus::of(2), {.state = Pending});
    addToyJob(*jobs, "9_2", "me", timeAt(7), Cpus::of(2), {.state = Pending});
    WatchLog log{.scenario = {.strategy = std::string(asRecordedName), .workload = jobs},
                 .status = {.user = "me", .polledAt = timeAt(60), .blindSpots = {"It is a toy."}}};
    for (const char* node : {"n1", "n2", "n3", "n4"}) {
        Endpoint& endpoint = log.scenario.endpoints.emplace_back().declared;
        endpoint.name = node;
        endpoint.perNode.cpus = Cpus::of(1000);
        endpoint.cpusGiven = true;
        endpoint.partitions = {"main"};
        log.status.nodes.push_back({node, NodeStatus::State::Idle, "IDLE"});
    }
    return log;
}

class ToySource final : public ClusterSource {
public:
    explicit ToySource(ToyCluster& toy) : toy_(toy) {}

    void poll(WatchLog& log, Duration, const std::function<bool()>& stopped) override {
        while (toy_.hangs && !stopped()) {
            toy_.hanging = true;
            std::this_thread::sleep_for(2ms);
        }
        if (toy_.down || stopped()) {
            throw EnvironmentError("The controller does not answer.");
        }
        if (log.status.polledAt == never) {
            log = firstToyLog();
            log.status.name = toy_.name;
        } else if (log.status.name != toy_.name) {
            throw OtherCluster(log.status.name, toy_.name);
        }
        const Time before = std::exchange(log.status.polledAt, log.status.polledAt + 1min);
        const auto jobs = std::make_shared<Workload>(*log.scenario.workload);
        for (std::size_t index = 0; index < toy_.jobsPerPoll; ++index) {
            addToyJob(*jobs, fmt::format("{}{:03}", toSeconds(before), index), "other", before + 10s, Cpus::of(1),
                      {before + 20s, before + 50s, "n2", RecordedState::Completed});
        }
        log.status.queue.clear();
        for (const TaskId id : jobs->rows().ids()) {
            if (const bool held = jobs->name(id) == "7"; jobs->recordings[id].state == RecordedState::Pending) {
                log.status.queue.push_back({.job = id,
                                            .reason = held ? "JobHeldUser" : "Priority",
                                            .hold = held ? QueueEntry::Hold::Held : QueueEntry::Hold::None});
            }
        }
        log.scenario.workload = jobs;
    }

private:
    ToyCluster& toy_;
};

} // namespace

std::unique_ptr<ClusterSource> ToyCluster::source() {
    return std::make_unique<ToySource>(*this);
}

std::shared_ptr<PolledWatch> ToyCluster::watch(const std::function<bool()>& stopped) {
    WatchStart start{
        .record = {.session = session(),
                   .info = {.strategy = std::string(asRecordedName), .mode = Mode::Watched, .recorded = true},
                   .token = posix::randomToken(),
                   .every = every,
                   .keep = defaultKeep},
        .source = source()};
    if (std::filesystem::exists(session())) {
        start.record = WatchRecord::read(session());
        start.log = SessionReader(session()).watchLog(0);
        start.model = SessionReader(session()).watchModel(0);
    }
    start.saver = std::make_unique<WatchSaver>(session());
    return std::make_shared<PolledWatch>(std::move(start), stopped);
}

} // namespace signalbox::test
