#include "core/run/log_forecaster.h"

#include "core/analysis/recorded_states.h"
#include "core/forecast/queue/queue_forecaster.h"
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

Time laterBy(Time time, Duration delay) {
    return time == never ? never : after(time, delay);
}

/// `times` are those of a job that is submitted `now`.
JobForecast postponed(JobForecast times, const Estimate& eligible, Time now) {
    for (Estimate* estimate : {&times.start, &times.finish}) {
        *estimate = {laterBy(estimate->expected, eligible.expected - now), laterBy(estimate->low, eligible.low - now),
                     laterBy(estimate->high, eligible.high - now)};
    }
    return times;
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
            if (const auto found = byJob.find(job);
                found != byJob.end() && found->second.times.start.expected < estimate) {
                const Time now = forecaster.queue().now();
                const Time later = now + (estimate - found->second.times.start.expected);
                found->second.times = postponed(found->second.times, {later, now, later}, now);
            }
        }
        forecastIneligible(byJob);
        std::vector<QueueForecast> all;
        std::ranges::copy(std::views::values(byJob), std::back_inserter(all));
        all.insert(all.end(), added.begin(), added.end());
        return all;
    }

    queue_model::QueueForecaster forecaster;

private:
    /// A requeued job has one name for several lives. The last part counts those that were submitted in one second.
    using Identity = std::tuple<std::string, Duration::rep, std::uint32_t>;

    /// A job of the log that has arrived.
    struct Known {
        TaskId id;
        JobKey key; ///< None once it has ended.
        bool started = false;
    };
    struct Ineligible {
        QueueEntry entry;
        JobRequest request;
    };

    /// Finds each job of the log among those that are known, and lists what has happened to it since.
    std::vector<LogEvent> newEvents(const WatchLog& log, const RunInputs& inputs, RecordedPlacer& placer) {
        const Workload& jobs = *log.scenario.workload;
        auto earlier = std::exchange(known_, {});
        known_.reserve(jobs.size());
        byId_.assign(jobs.size(), nullptr);
        std::vector<LogEvent> events;
        for (const TaskId id : jobs.rows().ids()) {
            if (const QueueEntry* entry = log.status.entryOf(id);
                entry != nullptr && entry->hold != QueueEntry::Hold::None) {
                continue;
            }
            const Recording& recording = jobs.recordings[id];
            Identity identity(jobs.name(id), (jobs.rows()[id].arrival - recording.held).time_since_epoch().count(), 0);
            while (known_.contains(identity)) {
                ++std::get<2>(identity);
            }
            auto before = earlier.extract(identity);
            if (before && !before.mapped().id) {
                before = {};
            }
            Known& job = before ? known_.insert(std::move(before)).position->second : known_[identity];
            byId_[id] = &job;
            const bool arrived = static_cast<bool>(job.id);
            job.id = arrived ? id : TaskId();
            if (arrived && !job.key) {
                continue;
            }
            const auto first = std::ssize(events);
            addLogEvents(jobs, id, events);
            const auto played = [&](const LogEvent& event) {
                using enum LogEvent::Kind;
                return event.kind == LastSeen || (event.kind == Arrive && arrived) ||
                       (event.kind == Start && job.started);
            };
            events.erase(std::remove_if(events.begin() + first, events.end(), played), events.end());
            if (arrived) {
                const Task task = inputs.task(id);
                forecaster.queue().revise(job.key, requestOf(inputs, task),
                                          job.started ? placer.place(task, recording) : Allocation());
            }
        }
        // These have been held since, or are gone from the log.
        std::vector<JobKey> gone;
        for (const Known& job : std::views::values(earlier)) {
            gone.push_back(job.key);
        }
        std::ranges::sort(gone);
        for (const JobKey key : gone) {
            if (key) {
                forecaster.end(key, never);
            }
        }
        std::sort(events.begin(), events.end());
        return events;
    }

    void play(const LogEvent& event, WatchLog& log, const RunInputs& inputs, RecordedPlacer& placer) {
        Known& job = *byId_[event.task];
        const Recording& recording = *inputs.recording(event.task);
        if (event.kind == LogEvent::Kind::Arrive) {
            const Task task = inputs.task(event.task);
            const auto [key, forecast] =
                forecaster.arrive(requestOf(inputs, task), inputs.catalog()[task.function].name, event.at);
            job = {event.task, key};
            if (log.forecasts[event.task].start.expected == never) {
                log.forecasts[event.task] = forecast;
            }
        } else if (event.kind == LogEvent::Kind::Start) {
            job.started = true;
            forecaster.start(job.key, event.at, placer.place(inputs.task(event.task), recording));
        } else {
            placer.release(forecaster.queue()[job.key].allocation);
            forecaster.end(std::exchange(job.key, {}), recording.finish == never ? never : event.at);
        }
    }

    void takeStatus(const ClusterStatus& status, const RunInputs& inputs) {
        queue_model::ObservedQueue& queue = forecaster.queue();
        queue.advanceTo(status.polledAt);
        queue.setHiddenLoad(status.othersHidden ? hiddenLoadOf(status, inputs.catalog(), queue) : Allocation());
        ineligible_.clear();
        batchEstimates_.clear();
        for (const QueueEntry& entry : status.queue) {
            if (const Known* job = byId_[entry.job]; job == nullptr) {
                ineligible_.push_back({entry, requestOf(inputs, inputs.task(entry.job))});
            } else if (job->key) {
                queue.setPriority(job->key, entry.priority);
                if (status.othersHidden && entry.batchEstimate != never) {
                    batchEstimates_.emplace_back(entry.job, entry.batchEstimate);
                }
            }
        }
    }

    /// Such a job is taken to find the queue as it is now, when it becomes eligible.
    void forecastIneligible(std::map<TaskId, QueueForecast>& byJob) {
        const Time now = forecaster.queue().now();
        // Each request that is tried costs a run of the whole queue; the others take the forecast of a similar one.
        constexpr std::size_t effort = 200'000;
        const std::size_t mostTried = effort / (byJob.size() + 1000) + 1;
        std::vector<std::pair<const JobRequest*, JobForecast>> tried;
        for (const auto& [entry, request] : ineligible_) {
            QueueForecast& forecast = byJob[entry.job];
            forecast.job = entry.job;
            forecast.cause =
                entry.hold == QueueEntry::Hold::Dependency ? std::optional(WaitCause::Dependency) : std::nullopt;
            const Time notBefore = entry.notBefore == never ? now : std::max(now, entry.notBefore);
            Estimate eligible{notBefore, notBefore, notBefore};
            for (const TaskId other : entry.after) {
                const auto found = byJob.find(other);
                const Estimate finish = found == byJob.end() ? Estimate() : found->second.times.finish;
                eligible = {std::max(eligible.expected, finish.expected), std::max(eligible.low, finish.low),
                            std::max(eligible.high, finish.high)};
            }
            const bool foreseeable = entry.hold == QueueEntry::Hold::BeginTime
                                         ? entry.notBefore != never
                                         : entry.hold == QueueEntry::Hold::Dependency && !entry.after.empty();
            if (!foreseeable || eligible.expected == never) {
                continue;
            }
            auto like = std::ranges::find_if(tried, [&](const auto& one) { return *one.first == request; });
            if (like == tried.end() && tried.size() < mostTried) {
                like = tried.emplace(tried.end(), &request, forecaster.forecastOne(request).times);
            }
            if (like != tried.end()) {
                forecast.times = postponed(like->second, eligible, now);
            }
        }
    }

    absl::node_hash_map<Identity, Known> known_;
    IdVector<TaskId, Known*> byId_; ///< Null for a job that is not eligible.
    std::vector<Ineligible> ineligible_;
    /// Only where other users' jobs are hidden, so that Slurm alone knows what is ahead.
    std::vector<std::pair<TaskId, Time>> batchEstimates_;
};

LogForecaster::LogForecaster(std::string_view saved) : feed_(std::make_unique<Feed>(saved)) {}
LogForecaster::LogForecaster(LogForecaster&&) noexcept = default;
LogForecaster& LogForecaster::operator=(LogForecaster&&) noexcept = default;
LogForecaster::~LogForecaster() = default;

void LogForecaster::catchUp(WatchLog& log, const std::function<bool()>& stopped) {
    feed_->catchUp(log, stopped);
}

std::vector<QueueForecast> LogForecaster::forecast(const QueueChange& change) const {
    return feed_->forecast(change);
}

std::vector<QueueForecast> LogForecaster::forecastEach(std::span<const JobRequest> jobs) const {
    std::vector<QueueForecast> forecasts;
    for (const JobRequest& job : jobs) {
        forecasts.push_back(feed_->forecaster.forecastOne(job));
    }
    return forecasts;
}

std::size_t LogForecaster::waitsSeen() const {
    return feed_->forecaster.waits().waitsSeen();
}

std::string LogForecaster::save() const {
    return feed_->forecaster.waits().saved();
}

} // namespace signalbox
