#include "core/run/log_forecaster.h"

#include "core/analysis/recorded_states.h"
#include "core/forecast/queue/ineligible_jobs.h"
#include "core/model/calendar.h"
#include "core/run/log_player.h"
#include "core/run/recorded_nodes.h"

#include <absl/container/node_hash_map.h>

namespace signalbox {
namespace {

using queue_model::JobKey;

queue_model::ClusterDescription descriptionOf(const Scenario& scenario) {
    queue_model::ClusterDescription cluster{.rules = *scenario.rules, .settings = scenario.settings};
    std::ranges::transform(scenario.endpoints, std::back_inserter(cluster.endpoints), &EndpointEntry::declared);
    return cluster;
}

JobRequest requestOf(const RunInputs& inputs, const Task& task) {
    const Catalog& catalog = inputs.catalog();
    return {.user = task.user ? catalog.users()[task.user] : "",
            .partition = task.partition ? catalog.partitions()[task.partition] : "",
            .options = static_cast<const JobOptions&>(catalog[task.jobClass]),
            .resources = task.request,
            .nodes = task.nodes,
            .timeLimit = task.timeLimit};
}

/// What Slurm counts as allocated on each node, beyond the jobs that can be seen.
Allocation hiddenLoadOf(const ClusterStatus& status, const Catalog& catalog, const queue_model::ObservedQueue& queue) {
    IdVector<NodeId, Resources> seen(catalog.nodeCount());
    for (const queue_model::ObservedJob& job : std::views::values(queue.jobs())) {
        for (const Share& share : job.allocation.shares) {
            seen[share.node] += share.held;
        }
    }
    Allocation load;
    const auto named = catalog.nodesByName();
    for (const NodeStatus& node : status.nodes) {
        if (const auto found = named.find(node.name);
            found != named.end() && node.allocated.cpus > seen[found->second].cpus) {
            load.shares.push_back({.node = found->second, .held = eachMax(node.allocated - seen[found->second], {})});
        }
    }
    return load;
}

/// In a watch, a job that vanished unseen has no state, and its finish is only when it was last seen.
Time seenEndOf(const Recording& recording, const LogEvent& end, const ClusterStatus& status) {
    const bool vanished = status.polledAt != never && recording.state == RecordedState::Unknown;
    return vanished || recording.finish == never ? never : end.at;
}

} // namespace

class LogForecaster::Feed {
public:
    explicit Feed(std::string_view saved) : forecaster(saved) {}

    void catchUp(WatchLog& log, const std::function<bool()>& stopped) {
        const RunInputs inputs(log.scenario, Mode::Watched);
        const Workload& jobs = *log.scenario.workload;
        forecaster.queue().describe(descriptionOf(log.scenario));
        if (jobs.origin) {
            const Calendar calendar(*jobs.origin, jobs.origin->zone.empty() ? "UTC" : jobs.origin->zone);
            forecaster.setCalendar(calendar.absolute(Time()), calendar.zone());
        }
        log.forecasts.resize(jobs.size());
        ineligible_.clear();
        batchEstimates_.clear();
        RecordedPlacer placer(inputs.catalog());
        const std::vector<LogEvent> events = newEvents(log, inputs, placer);
        constexpr std::size_t eventsPerLook = 256;
        for (std::size_t index = 0; index < events.size(); ++index) {
            if (index % eventsPerLook == 0 && stopped && stopped()) {
                return;
            }
            play(events[index], log, inputs, placer);
        }
        if (log.status.polledAt != never) {
            takeStatus(log.status, inputs);
        }
    }

    std::vector<QueueForecast> forecast(const QueueChange& change) {
        auto [unfinished, added] = forecaster.forecast(change);
        std::map<TaskId, QueueForecast> byJob;
        for (const Known& job : std::views::values(known_)) {
            if (job.key) {
                (byJob[job.id] = unfinished.at(job.key)).job = job.id;
            }
        }
        for (const auto& [job, estimate] : batchEstimates_) {
            if (const auto found = byJob.find(job); found != byJob.end()) {
                deferToSlurm(found->second.times, estimate);
            }
        }
        queue_model::forecastIneligible(ineligible_, forecaster, byJob);
        std::vector<QueueForecast> all;
        std::ranges::copy(std::views::values(byJob), std::back_inserter(all));
        all.insert(all.end(), added.begin(), added.end());
        return all;
    }

    /// True if most jobs came too late to learn from, as when accounting gave the history only after some polls.
    [[nodiscard]] bool missedMost() const { return lateJobs_ > timelyJobs_; }

    queue_model::QueueForecaster forecaster;

private:
    /// A requeued job has one name for several lives. The last part counts those that were submitted in one second.
    using Identity = std::tuple<std::string, Duration::rep, std::uint32_t>;

    /// How much of a job has been played.
    struct Known {
        TaskId id;  ///< None until it has arrived.
        JobKey key; ///< None again once it has ended.
        bool started = false;

        [[nodiscard]] bool hasHad(const LogEvent& event) const {
            using enum LogEvent::Kind;
            return event.kind == LastSeen || (event.kind == Arrive && id) || (event.kind == Start && started);
        }
    };
    using KnownJobs = absl::node_hash_map<Identity, Known>;

    /// Finds each job of the log among those that are known, and lists what has happened to it since.
    std::vector<LogEvent> newEvents(const WatchLog& log, const RunInputs& inputs, RecordedPlacer& placer) {
        const Workload& jobs = *log.scenario.workload;
        KnownJobs earlier = std::exchange(known_, {});
        known_.reserve(jobs.size());
        byId_.assign(jobs.size(), nullptr);
        std::vector<LogEvent> events;
        for (const TaskId id : jobs.rows().ids()) {
            if (const QueueEntry* entry = log.status.entryOf(id);
                entry != nullptr && entry->hold != QueueEntry::Hold::None) {
                continue;
            }
            const Known& job = *(byId_[id] = &recognise(jobs, id, earlier));
            if (job.key) {
                const Task task = inputs.task(id);
                forecaster.queue().revise(job.key, requestOf(inputs, task),
                                          job.started ? placer.place(task, jobs.recordings[id]) : Allocation());
            }
            if (job.key || !job.id) {
                const auto first = std::ssize(events);
                addLogEvents(jobs, id, events);
                events.erase(
                    std::remove_if(events.begin() + first, events.end(), std::bind_front(&Known::hasHad, &job)),
                    events.end());
            }
        }
        dropAll(earlier);
        std::sort(events.begin(), events.end());
        return events;
    }

    /// Moves the job over from `earlier`. It is taken for a new one if the log has taken back its start or its end.
    Known& recognise(const Workload& jobs, TaskId id, KnownJobs& earlier) {
        const Recording& recording = jobs.recordings[id];
        Identity identity(jobs.name(id), (jobs.rows()[id].arrival - recording.held).time_since_epoch().count(), 0);
        while (known_.contains(identity)) {
            ++std::get<2>(identity);
        }
        const auto found = earlier.find(identity);
        if (found == earlier.end() || !found->second.id || (found->second.started && recording.start == never) ||
            (!found->second.key && isUnfinished(recording))) {
            return known_[identity];
        }
        found->second.id = id;
        return known_.insert(earlier.extract(found)).position->second;
    }

    /// For jobs that have been held since, or are gone from the log.
    void dropAll(const KnownJobs& jobs) {
        std::set<JobKey> keys;
        std::ranges::transform(std::views::values(jobs), std::inserter(keys, keys.end()), &Known::key);
        keys.erase(JobKey());
        for (const JobKey key : keys) {
            forecaster.end(key, never);
        }
    }

    void play(const LogEvent& event, WatchLog& log, const RunInputs& inputs, RecordedPlacer& placer) {
        Known& job = *byId_[event.task];
        const Recording& recording = *inputs.recording(event.task);
        if (event.kind == LogEvent::Kind::Arrive) {
            // News that comes late, as when accounting has been down, would be forecast with hindsight. And of the time
            // before its period, a log has only the jobs that outlasted it.
            constexpr std::chrono::seconds lengthOfPoll(5);
            const bool late = forecaster.queue().now() - event.at > lengthOfPoll;
            const bool foreseen = !late && event.at >= log.scenario.workload->periodStart;
            ++(late ? lateJobs_ : timelyJobs_);
            const Task task = inputs.task(event.task);
            auto& arrived =
                forecaster.queue().arrive(requestOf(inputs, task), inputs.catalog()[task.function].name, event.at);
            job = {event.task, arrived.task().id};
            const ArrivalForecast forecast = foreseen ? forecaster.forecastArrival(arrived) : ArrivalForecast();
            if (log.forecasts[event.task].start.expected == never) {
                log.forecasts[event.task] = forecast;
            }
        } else if (event.kind == LogEvent::Kind::Start) {
            job.started = true;
            forecaster.start(job.key, event.at, placer.place(inputs.task(event.task), recording));
        } else {
            placer.release(forecaster.queue()[job.key].allocation);
            forecaster.end(std::exchange(job.key, {}), seenEndOf(recording, event, log.status));
        }
    }

    void takeStatus(const ClusterStatus& status, const RunInputs& inputs) {
        queue_model::ObservedQueue& queue = forecaster.queue();
        forecaster.polled(status.polledAt);
        queue.setHiddenLoad(status.othersHidden ? hiddenLoadOf(status, inputs.catalog(), queue) : Allocation());
        for (const QueueEntry& entry : status.queue) {
            if (const Known* job = byId_[entry.job]; job == nullptr) {
                ineligible_.push_back({entry, requestOf(inputs, inputs.task(entry.job))});
            } else if (job->key) {
                queue.setPriority(job->key, entry.priority);
                if (status.othersHidden) {
                    batchEstimates_.emplace_back(entry.job, entry.batchEstimate);
                }
            }
        }
    }

    /// Where other users' jobs are hidden, only Slurm knows what is ahead. So a forecast is moved to its estimate if
    /// that is later. With the nodes hidden too, and no estimate, there is nothing to go by until waits have been
    /// learned.
    void deferToSlurm(JobForecast& times, Time estimate) {
        const Time now = forecaster.queue().now();
        if (estimate == never && !forecaster.queue().knowsNodes() && !forecaster.waits().hasTrees()) {
            times = {};
        } else if (estimate != never && times.start.expected < estimate) {
            const Time later = now + (estimate - times.start.expected);
            times = queue_model::postponed(times, {later, now, later}, now);
        }
    }

    KnownJobs known_;
    std::size_t timelyJobs_ = 0;
    std::size_t lateJobs_ = 0;
    IdVector<TaskId, Known*> byId_; ///< Null for a job that is not eligible.
    std::vector<queue_model::IneligibleJob> ineligible_;
    /// Only where other users' jobs are hidden.
    std::vector<std::pair<TaskId, Time>> batchEstimates_;
};

LogForecaster::LogForecaster(std::string_view saved) : feed_(std::make_unique<Feed>(saved)) {}
LogForecaster::LogForecaster(LogForecaster&&) noexcept = default;
LogForecaster& LogForecaster::operator=(LogForecaster&&) noexcept = default;
LogForecaster::~LogForecaster() = default;

void LogForecaster::catchUp(WatchLog& log, const std::function<bool()>& stopped) {
    feed_->catchUp(log, stopped);
    if (feed_->missedMost()) {
        feed_ = std::make_unique<Feed>(save());
        feed_->catchUp(log, stopped);
    }
}

std::vector<QueueForecast> LogForecaster::forecast(const QueueChange& change) const {
    return feed_->forecast(change);
}

std::vector<QueueForecast> LogForecaster::forecastEach(std::span<const JobRequest> jobs) const {
    constexpr double budget = 3e8;
    return feed_->forecaster.forecastEach(jobs, budget);
}

std::size_t LogForecaster::waitsSeen() const {
    return feed_->forecaster.waits().waitsSeen();
}

std::string LogForecaster::save() const {
    return feed_->forecaster.waits().saved();
}

} // namespace signalbox
