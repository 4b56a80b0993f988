// When would this job start?

#include "core/analysis/phrases.h"
#include "core/analysis/queue_sentences.h"
#include "core/model/quantities.h"
#include "core/watch/cluster_watch.h"
#include "core/watch/job_proposals.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

using namespace std::chrono_literals;

constexpr Duration leastGain = 1min;

/// A smaller request. Those of one family come mildest first.
struct SmallerJob {
    enum class Family : std::uint8_t { Shorter, Narrower };

    std::size_t option = 0;
    Family family = Family::Shorter;
    std::string change;
    JobRequest request;
};

ExpectedWait waitFrom(Time now, const Estimate& start) {
    const auto until = [&](Time time) { return time == never ? forever : std::max(time - now, Duration{}); };
    return {until(start.expected), until(start.low), until(start.high)};
}

/// A forecast varies a little with any change of the job, so a small difference is no gain.
bool isRealGain(const ExpectedWait& before, const ExpectedWait& after) {
    return after.expected != forever && after.expected + leastGain <= before.expected &&
           after.expected <= before.expected * 2 / 3 && after.high <= before.high;
}

/// Down to an eighth of the job's, since a job can seldom do with less.
std::vector<Duration> shorterLimits(const Catalog& catalog, const JobProposal& job, Time now) {
    const Duration limit = job.request.timeLimit;
    std::vector<Duration> limits{1min, 2min, 5min, 15min, 30min, 1h, 2h, 4h, 8h, 12h, 24h, 48h, 96h};
    std::erase_if(limits, [&](Duration shorter) { return shorter < std::min<Duration>(limit, 96h) / 8; });
    if (const NodeClosure* closure = reservationInTheWay(catalog, job.task, now)) {
        limits.push_back(limitThatEndsBefore(*closure, now).value_or(forever));
    }
    for (const PartitionRules& partition : catalog.rules().partitions) {
        if (partition.name == job.request.partition) {
            limits.push_back(partition.maxTime);
        }
    }
    std::erase_if(limits, [&](Duration shorter) { return shorter >= limit; });
    std::ranges::sort(limits, std::greater());
    limits.erase(std::ranges::unique(limits).begin(), limits.end());
    return limits;
}

/// The job with a part of its nodes; on one node, of its GPUs or else its CPUs. None if that leaves nothing.
std::optional<SmallerJob> narrowed(JobRequest job, std::uint32_t divisor) {
    Resources& asked = job.resources;
    const bool byGpus = job.nodes == 1 && asked.gpus > Gpus::of(1);
    const double whole = job.nodes > 1 ? job.nodes : byGpus ? asked.gpus.value() : asked.cpus.value();
    const double part = std::floor(whole / divisor);
    if (part < 1) {
        return std::nullopt;
    }
    std::string change = phrase::count(static_cast<std::size_t>(part), job.nodes > 1 ? "node" : byGpus ? "GPU" : "CPU");
    const auto scaled = [&](double amount) { return std::ceil(amount * part / whole); };
    asked = {Cpus::of(scaled(asked.cpus.value())), Bytes::of(scaled(asked.memory.value())),
             Gpus::of(scaled(asked.gpus.value()))};
    job.nodes = static_cast<std::uint32_t>(scaled(job.nodes));
    return SmallerJob{.family = SmallerJob::Family::Narrower, .change = std::move(change), .request = std::move(job)};
}

class StartQuestion {
public:
    StartQuestion(const WatchLog& log, const LogForecaster& forecaster)
        : status_(log.status), forecaster_(forecaster), proposals_(log) {}

    std::vector<StartOption> answer(JobRequest job) {
        const std::vector<JobProposal> jobs = proposals_.propose(std::move(job));
        std::vector<JobRequest> taken;
        for (const JobProposal& proposal : jobs) {
            if (proposal.refusal.empty()) {
                taken.push_back(proposal.request);
            }
        }
        const std::vector<QueueForecast> forecasts = forecaster_.forecastEach(taken);
        auto forecast = forecasts.begin();
        for (const JobProposal& proposal : jobs) {
            StartOption& option = options_.emplace_back(StartOption{proposal.request.partition, {}, proposal.refusal});
            if (proposal.refusal.empty()) {
                option.wait = waitFrom(status_.polledAt, forecast->times.start);
                option.reason = reasonFor(proposal.task, *forecast++);
            }
            if (option.wait.expected >= leastGain) {
                addSmallerJobs(proposal);
            }
        }
        addGains();
        std::ranges::stable_sort(options_, {}, [](const StartOption& option) { return option.wait.expected; });
        return std::move(options_);
    }

private:
    std::string reasonFor(const Task& job, const QueueForecast& forecast) {
        const Time now = status_.polledAt;
        // A reservation that the job has to wait out matters more than what holds it at this moment.
        const NodeClosure* closure = reservationInTheWay(proposals_.catalog(), job, now);
        if (closure != nullptr && closure->from > now &&
            (forecast.cause == WaitCause::NodesClosed ||
             std::chrono::abs(forecast.times.start.low - closure->to) < 1min)) {
            return fmt::format("Its time limit reaches into the reservation \"{}\", which begins in {}.", closure->name,
                               formatDuration(closure->from - now));
        }
        if (const std::optional<LimitInUse> limit = proposals_.limitInTheWay(job)) {
            return limitText(*limit, job, status_.othersHidden);
        }
        if (forecast.cause == WaitCause::NodesClosed) {
            return "Nodes that it needs are down or reserved.";
        }
        if (forecast.times.start.expected == never) {
            return "The nodes that are in service cannot hold it.";
        }
        std::string text = jobsAheadText(forecast);
        if (!forecast.cause) {
            text = forecast.times.start.expected - now < leastGain
                       ? "There is room for it now."
                       : "There seems to be room for it now, but such jobs have had to wait here.";
        } else if (forecast.cause == WaitCause::Resources) {
            text = fmt::format("It needs {}, and no nodes have that much free.{}{}",
                               phrase::amount(job.request, forecast.resource), text.empty() ? "" : " ", text);
        } else if (text.empty()) {
            text = "Other jobs would go first.";
        }
        return status_.othersHidden ? fmt::format("{} Other users' waiting jobs cannot be seen.", text) : text;
    }

    /// For the latest option.
    void addSmallerJobs(const JobProposal& job) {
        const auto add = [&](SmallerJob smaller) {
            JobProposal proposal = std::move(proposals_.propose(smaller.request).front());
            if (proposal.refusal.empty() && proposal.request != job.request) {
                smaller.option = options_.size() - 1;
                smaller.request = std::move(proposal.request);
                smaller_.push_back(std::move(smaller));
            }
        };
        for (const Duration limit : shorterLimits(proposals_.catalog(), job, status_.polledAt)) {
            SmallerJob shorter{.change = fmt::format("a limit of {}", formatDuration(limit)), .request = job.request};
            shorter.request.timeLimit = limit;
            add(std::move(shorter));
        }
        for (const std::uint32_t divisor : {2U, 4U}) {
            if (std::optional<SmallerJob> narrower = narrowed(job.request, divisor)) {
                add(std::move(*narrower));
            }
        }
    }

    /// A greater sacrifice is offered only if it really gains on the milder one.
    void addGains() {
        std::vector<JobRequest> requests;
        std::ranges::transform(smaller_, std::back_inserter(requests), &SmallerJob::request);
        const std::vector<QueueForecast> forecasts = forecaster_.forecastEach(requests);
        std::map<std::pair<std::size_t, SmallerJob::Family>, ExpectedWait> best;
        for (auto forecast = forecasts.begin(); SmallerJob & job : smaller_) {
            StartOption& option = options_[job.option];
            ExpectedWait& toBeat = best.try_emplace({job.option, job.family}, option.wait).first->second;
            if (const ExpectedWait wait = waitFrom(status_.polledAt, forecast++->times.start);
                isRealGain(toBeat, wait)) {
                toBeat = wait;
                option.gains.push_back({std::move(job.change), wait.expected});
            }
        }
    }

    const ClusterStatus& status_;
    const LogForecaster& forecaster_;
    JobProposals proposals_;
    std::vector<StartOption> options_;
    std::vector<SmallerJob> smaller_;
};

} // namespace

std::vector<StartOption> ClusterWatch::when(JobRequest job) const {
    return StartQuestion(log_, forecaster_).answer(std::move(job));
}

} // namespace signalbox
