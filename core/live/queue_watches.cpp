#include "core/live/queue_watches.h"

#include "core/backends/slurm/sbatch_args.h"
#include "core/live/endpoint_forecast.h"
#include "core/live/watch/poll_schedule.h"

#include <QtGlobal>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// How much of a cluster's past its forecasts learn from.
constexpr Duration queueHistory = std::chrono::days(1);
/// How long a forecast is kept while no task needs a newer one.
constexpr Duration queueForecastLife = std::chrono::minutes(5);
/// The run does well enough without a forecast, so a cluster that could not be read is left alone for this long.
constexpr Duration pauseAfterFailure = std::chrono::minutes(5);

/// A watch would then read the queue of the wrong cluster.
bool submitsToAnotherCluster(const Access& access) {
    const auto isSet = [&](const char* name) {
        return access.env.contains(name) || (access.login.empty() && qEnvironmentVariableIsSet(name));
    };
    return slurm::optionIn(access.fieldWords("sbatch_args"), "clusters", 'M') || isSet("SBATCH_CLUSTERS") ||
           isSet("SLURM_CLUSTERS");
}

struct PolledQueues {
    std::vector<std::pair<EndpointId, BatchForecast>> forecasts;
    Duration took{};
};

} // namespace

struct QueueWatches::Cluster {
    SlurmAccess access;
    bool elsewhere = false; ///< See submitsToAnotherCluster().
    std::vector<EndpointId> endpoints;
    std::optional<ClusterWatch> watch; ///< Only a poll's thread uses it.
    Time due;                          ///< `never` during a poll.
    PollSchedule schedule{std::chrono::seconds(30)};
    bool failedBefore = false;
};

QueueWatches::QueueWatches(Scheduler& scheduler, std::shared_ptr<Mailbox> mailbox, std::function<void()> changed,
                           std::function<void(std::string)> note)
    : scheduler_(scheduler), changed_(std::move(changed)), note_(std::move(note)), background_(std::move(mailbox)) {}

QueueWatches::~QueueWatches() {
    closing_ = true;
}

void QueueWatches::beginWith(EndpointId endpoint, std::span<const std::pair<TaskId, Duration>> waits,
                             const RunInputs& inputs) {
    if (waits.empty()) {
        return;
    }
    auto forecast = std::make_shared<BatchForecast>(scheduler_.state().now);
    for (const auto& [task, wait] : waits) {
        forecast->setWait(inputs.task(task), wait);
    }
    scheduler_.setBatchForecast(endpoint, std::move(forecast));
}

void QueueWatches::observe(std::span<const Event> events) {
    if (scheduler_.state().batchEndpoints.empty()) {
        return;
    }
    for (const Event& event : events) {
        if (const auto* pending = std::get_if<AttemptPending>(&event.what); pending != nullptr && pending->job) {
            jobs_[pending->attempt] = pending->job;
        } else if (const auto* started = std::get_if<AttemptStarted>(&event.what)) {
            jobs_.erase(started->attempt);
        } else if (const auto* ended = std::get_if<AttemptEnded>(&event.what)) {
            jobs_.erase(ended->attempt);
        }
    }
}

void QueueWatches::update(Time now, bool wanted) {
    addNewEndpoints();
    for (const std::unique_ptr<Cluster>& cluster : clusters_) {
        if (!wanted) {
            withdraw(*cluster, never);
        } else if (now >= cluster->due) {
            poll(*cluster, now);
        }
    }
}

void QueueWatches::addNewEndpoints() {
    const State& state = scheduler_.state();
    for (; endpointsSeen_ < state.batchEndpoints.size(); ++endpointsSeen_) {
        const EndpointId endpoint = state.batchEndpoints[endpointsSeen_];
        const Access& access = (*state.catalog)[endpoint].access;
        const bool elsewhere = submitsToAnotherCluster(access);
        auto cluster = std::ranges::find_if(clusters_, [&](const std::unique_ptr<Cluster>& known) {
            return known->access.login == access.login && known->access.sshConfig == access.sshConfig &&
                   known->access.env == access.env && known->elsewhere == elsewhere;
        });
        if (cluster == clusters_.end()) {
            cluster = clusters_.insert(cluster, std::make_unique<Cluster>());
            (*cluster)->access = {.login = access.login, .sshConfig = access.sshConfig, .env = access.env};
            (*cluster)->elsewhere = elsewhere;
        }
        (*cluster)->endpoints.push_back(endpoint);
    }
}

void QueueWatches::poll(Cluster& cluster, Time now) {
    std::vector<EndpointQuestion> questions;
    questions.reserve(cluster.endpoints.size());
    for (const EndpointId endpoint : cluster.endpoints) {
        questions.push_back(questionAbout(scheduler_.state(), endpoint, jobs_, now));
    }
    if (std::ranges::all_of(questions, &EndpointQuestion::empty)) {
        // Looking takes a pass over the tasks, so a long queue is looked at less often.
        cluster.due = now + std::chrono::seconds(1 + scheduler_.state().tasks.size() / 10'000);
        withdraw(cluster, now - queueForecastLife);
        return;
    }
    if (cluster.elsewhere) {
        fail(cluster, now, "Its jobs go to another cluster than that of the login host.");
        return;
    }
    cluster.due = never;
    const auto work = [this, &cluster, questions = std::move(questions)] {
        const auto began = std::chrono::steady_clock::now();
        if (!cluster.watch) {
            cluster.watch.emplace(slurmSource(cluster.access), queueHistory);
        }
        cluster.watch->poll([this] { return closing_.load(); });
        PolledQueues polled;
        for (const EndpointQuestion& question : questions) {
            if (!closing_) {
                polled.forecasts.emplace_back(question.endpoint, forecastFor(question, *cluster.watch));
            }
        }
        polled.took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
        return polled;
    };
    background_.run(work, [this, &cluster, now](const std::shared_future<PolledQueues>& result) {
        try {
            const PolledQueues& polled = result.get();
            cluster.schedule.answered(polled.took);
            cluster.due = now + polled.took + cluster.schedule.period();
            for (const auto& [endpoint, forecast] : polled.forecasts) {
                scheduler_.setBatchForecast(endpoint, std::make_shared<BatchForecast>(forecast));
            }
            changed_();
        } catch (const std::exception& error) {
            fail(cluster, now, error.what());
        }
    });
}

void QueueWatches::withdraw(const Cluster& cluster, Time madeBefore) {
    for (const EndpointId endpoint : cluster.endpoints) {
        if (const BatchForecast* last = batchForecastOf(scheduler_.state(), endpoint);
            last != nullptr && last->at() < madeBefore) {
            scheduler_.setBatchForecast(endpoint, nullptr);
            changed_();
        }
    }
}

void QueueWatches::fail(Cluster& cluster, Time now, std::string_view problem) {
    cluster.due = now + pauseAfterFailure;
    withdraw(cluster, never);
    if (!std::exchange(cluster.failedBefore, true)) {
        note_(fmt::format("The queue of {} is not forecast, so the run goes by the waits of its past jobs. {}",
                          (*scheduler_.state().catalog)[cluster.endpoints.front()].name, problem));
    }
}

} // namespace signalbox
