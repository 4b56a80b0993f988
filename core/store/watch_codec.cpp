#include "core/store/watch_codec.h"

#include "core/store/archive.h"
#include "core/store/input_codec.h"

#include <absl/hash/hash.h>

namespace signalbox {
namespace archive {

void fields(auto& archive, Is<JobForecast> auto& it) {
    archive(it.start.expected, it.start.low, it.start.high, it.finish.expected, it.finish.low, it.finish.high);
}
void fields(auto& archive, Is<ArrivalForecast> auto& it) {
    archive(it.start.expected, it.start.low, it.start.high, it.finish.expected, it.finish.low, it.finish.high,
            it.startByLimits, it.finishByLimits);
}
void fields(auto& archive, Is<LimitInUse> auto& it) {
    archive(it.limit.scope, it.limit.counted, it.limit.most, it.ofQos, it.owner, it.used);
}
void fields(auto& archive, Is<QueueEntry> auto& it) {
    archive(it.job, it.reason, it.priority, it.hold, it.dependency, it.after, it.notBefore, it.batchEstimate, it.limit);
}
void fields(auto& archive, Is<QueueForecast> auto& it) {
    archive(it.job, it.times, it.cause, it.resource, it.jobsAhead, it.cpusAhead);
}
void fields(auto& archive, Is<NodeStatus> auto& it) {
    archive(it.name, it.state, it.slurmState, it.reason, it.allocated);
}
void fields(auto& archive, Is<PartitionStatus> auto& it) {
    archive(it.name, it.state, it.mostNodes, it.memoryPerCpu, it.memoryPerNode, it.allowedAccounts, it.deniedAccounts,
            it.allowedQos, it.deniedQos);
}
void fields(auto& archive, Is<WatchGap> auto& it) {
    archive(it.from, it.to);
}
void fields(auto& archive, Is<Notice> auto& it) {
    archive(it.serial, it.at, it.kind, it.text);
}
/// All but its nodes.
void fields(auto& archive, Is<ClusterStatus> auto& it) {
    archive(it.name, it.login, it.user, it.simulated, it.polledAt);
    archive.origin = it.polledAt == never ? Time() : it.polledAt;
    archive(it.blindSpots, it.othersHidden, it.gaps, it.partitions, it.queue, it.forecasts, it.notices);
}

} // namespace archive

namespace {

constexpr std::size_t firstPageOfJobs = 3;
constexpr std::size_t jobsInPage = 256;

/// Of the tables of names it has only the partitions, since the others grow with the jobs.
std::string descriptionOf(Scenario scenario) {
    const auto bare = std::make_shared<Workload>();
    bare->partitions = scenario.workload->partitions;
    bare->origin = scenario.workload->origin;
    bare->periodStart = scenario.workload->periodStart;
    scenario.workload = bare;
    return encodeInput(scenario).head;
}

std::string pageOfJobs(const WatchLog& log, std::size_t first) {
    const Workload& jobs = *log.scenario.workload;
    archive::Encoder page;
    page(first);
    for (std::size_t index = first; index < std::min(first + jobsInPage, jobs.size()); ++index) {
        encodeLoggedJob(page, jobs, TaskId(index));
        page(index < log.forecasts.size() ? std::optional(log.forecasts[TaskId(index)]) : std::nullopt);
    }
    return std::move(page.bytes);
}

void readPageOfJobs(std::string_view blob, Workload& jobs, IdVector<TaskId, ArrivalForecast>& forecasts) {
    archive::Decoder page(blob);
    std::size_t first = 0;
    if (page(first); first != jobs.size()) {
        archive::refuseDamaged();
    }
    while (!page.atEnd()) {
        decodeLoggedJob(page, jobs);
        std::optional<ArrivalForecast> forecast;
        if (page(forecast); forecast) {
            forecasts.add(*forecast);
        }
    }
}

template <typename... Values>
std::string encodedBytes(const Values&... values) {
    archive::Encoder encoder;
    encoder(values...);
    return std::move(encoder.bytes);
}

bool namesOnlyItsJobs(const ClusterStatus& status, std::size_t jobs) {
    const auto known = [jobs](TaskId job) { return job.index() < jobs; };
    return std::ranges::all_of(status.forecasts, known, &QueueForecast::job) &&
           std::ranges::all_of(status.queue, [&](const QueueEntry& entry) {
               return known(entry.job) && std::ranges::all_of(entry.after, known);
           });
}

} // namespace

std::vector<WatchPart> WatchLogEncoder::changedParts(const WatchLog& log) {
    const std::vector<std::size_t> before = std::exchange(digests_, {});
    std::vector<WatchPart> changed;
    const auto add = [&](const std::string& bytes) {
        const std::size_t position = digests_.size();
        digests_.push_back(absl::HashOf(bytes));
        if (position >= before.size() || before[position] != digests_.back()) {
            changed.push_back({position, archive::compress(bytes)});
        }
    };
    const std::size_t jobs = log.scenario.workload->size();
    add(encodedBytes(descriptionOf(log.scenario)));
    add(encodedBytes(log.status.nodes));
    add(encodedBytes(jobs, log.status));
    for (std::size_t first = 0; first < jobs; first += jobsInPage) {
        add(pageOfJobs(log, first));
    }
    return changed;
}

WatchLog decodeWatchLog(std::span<const std::string> parts) {
    if (parts.size() < firstPageOfJobs) {
        archive::refuseDamaged();
    }
    WatchLog log{.scenario = decodeWatchedCluster(parts[0])};
    std::size_t count = 0;
    archive::Decoder{parts[1]}(log.status.nodes);
    archive::Decoder{parts[2]}(count, log.status);
    const auto jobs = std::make_shared<Workload>(*log.scenario.workload);
    for (const std::string& page : parts.subspan(firstPageOfJobs)) {
        readPageOfJobs(page, *jobs, log.forecasts);
    }
    if (jobs->size() != count || !namesOnlyItsJobs(log.status, count)) {
        archive::refuseDamaged();
    }
    log.scenario.workload = jobs;
    return log;
}

Scenario decodeWatchedCluster(std::string_view part) {
    InputBlobs blobs{.kind = "scenario"};
    archive::Decoder{part}(blobs.head);
    return decodeScenario(blobs);
}

std::string encodeWatchModel(std::string_view model) {
    return archive::compress(encodedBytes(model));
}

std::string decodeWatchModel(std::string_view blob) {
    std::string model;
    archive::Decoder{blob}(model);
    return model;
}

} // namespace signalbox
