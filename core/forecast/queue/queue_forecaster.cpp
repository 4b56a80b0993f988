#include "core/forecast/queue/queue_forecaster.h"

namespace signalbox::queue_model {
namespace {

Estimate estimateAfter(Time now, double expected, double low, double high) {
    return {after(now, fromSeconds(expected)), after(now, fromSeconds(low)), after(now, fromSeconds(high))};
}

/// The wait and the run time are taken to be independent.
JobForecast timesOfWaiting(const ObservedJob& job, const WaitDeciles& wait, Time now) {
    JobForecast times{.start = estimateAfter(now, wait.median(), wait.low(), wait.high())};
    if (job.runTime) {
        constexpr std::array runLevels{0.04, 0.15, 0.27, 0.39, 0.5, 0.61, 0.73, 0.85, 0.96};
        std::vector<double> sums;
        for (const double level : runLevels) {
            const double run = job.runTime->quantile(level);
            std::ranges::transform(wait, std::back_inserter(sums), [&](double waited) { return waited + run; });
        }
        std::ranges::sort(sums);
        // Deciles leave out the tails of the wait, so the bounds lie further out than a tenth of the sums.
        const std::size_t outer = sums.size() / 16;
        times.finish = estimateAfter(now, sums[sums.size() / 2], sums[outer], sums[sums.size() - 1 - outer]);
    }
    return times;
}

JobForecast timesOfRunning(const ObservedJob& job, Time now) {
    const auto length = [&](double level) { return job.runTime->quantileGiven(level, toSeconds(now - job.start)); };
    return {.finish = job.runTime ? estimateAfter(job.start, length(0.5), length(0.1), length(0.9)) : Estimate()};
}

Resource scarcestFor(const QueueMoment& queue, const Demand& demand) {
    const auto partsBy = [&](const Amounts& part) {
        double parts = 0;
        for (const PoolId pool : demand.pools) {
            parts += queue.free[pool].times(part);
        }
        return parts;
    };
    if (partsBy({.gpus = demand.part.gpus}) < demand.parts) {
        return Resource::Gpu;
    }
    const bool hasCpus = partsBy({.cpus = demand.part.cpus}) >= demand.parts;
    return hasCpus && partsBy({.memory = demand.part.memory}) < demand.parts ? Resource::Memory : Resource::Cpu;
}

std::optional<WaitCause> causeOf(const QueueMoment& queue, const QueueMoment::Waiting& job, const Standing& standing) {
    for (const auto& [counter, amount] : *job.charges) {
        if (amount > queue.counters[counter].room) {
            return queue.counters[counter].cause;
        }
    }
    if (standing.start(Assumption::Expected) == 0) {
        return std::nullopt;
    }
    if (standing.fitsNow) {
        return WaitCause::Behind;
    }
    return queue.fitsVacant(job, 0) ? WaitCause::Resources : WaitCause::NodesClosed;
}

} // namespace

void QueueForecaster::setCalendar(absl::Time origin, absl::TimeZone zone) {
    origin_ = origin;
    zone_ = zone;
}

WaitEvidence QueueForecaster::evidence(const ObservedJob& job, const Standing& standing) const {
    const Time now = queue_.now();
    const absl::CivilSecond local = absl::ToCivilSecond(origin_ + absl::FromChrono(now.time_since_epoch()), zone_);
    const absl::CivilSecond monday(absl::PrevWeekday(absl::CivilDay(local) + 1, absl::Weekday::monday));
    return evidenceOf(job, standing, now, std::chrono::seconds(local - monday), static_cast<bool>(job.task().id));
}

Standing QueueForecaster::carriedOver(const KnownStanding& known, const ObservedJob& job) const {
    Standing standing = known.standing;
    const double work = workArrived_ - known.workArrived;
    const double elapsed = toSeconds(queue_.now() - known.at);
    const double delay = work / standing.capacity;
    const auto later = [&](double& start, double more) { start = std::max(0.0, start + more - elapsed); };
    later(standing.starts[0], delay * job.limit() / job.expected());
    later(standing.starts[1], delay);
    later(standing.starts[2], delay);
    later(standing.amongOwn,
          work / std::max({job.peers.of(Likeness::User).mostCpus, job.task().request.cpus.value(), 1.0}));
    standing.workAhead += work;
    return standing;
}

Standing QueueForecaster::standingOnArrival(const ObservedJob& job) {
    const double budgetOfArrival = 20'000;
    constexpr double mostBudget = 2e8;
    const std::size_t surveysPerOlderJob = 4;
    budget_ = std::min((latest_ ? budget_ : mostBudget) + budgetOfArrival, mostBudget);
    // A job that follows one of the same user gains least from a look of its own, so it is the first to go without.
    const auto ofUser = latestOfUser_.find(job.task().user);
    const bool follows = ofUser != latestOfUser_.end() && queue_.now() - ofUser->second.at < std::chrono::minutes(1);
    if (budget_ < (follows ? mostBudget / 2 : 0)) {
        return carriedOver(follows ? ofUser->second : *latest_, job);
    }
    const OrderedQueue queue = queue_.ordered();
    queue_.noteFitting(queue);
    std::vector wanted{queue.positionOf(job)};
    // Now and then an older job is predicted too, so that the model learns how long those have left.
    constexpr std::size_t scatter = 2654435761;
    if (const std::size_t other = ++surveys_ * scatter % queue.jobs.size();
        surveys_ % surveysPerOlderJob == 0 && other != wanted.front()) {
        wanted.push_back(other);
    }
    double effort = 0;
    const std::vector<Standing> standings = standingsIn(queue, wanted, effort);
    budget_ -= effort;
    if (wanted.size() > 1) {
        const ObservedJob& older = *queue.jobs[wanted.back()];
        if (auto& cases = cases_[older.task().id]; cases.size() < 4) {
            cases.push_back(waits_.open(evidence(older, standings.back()), queue_.now(), false));
        }
    }
    latest_ = latestOfUser_[job.task().user] = {standings.front(), queue_.now(), workArrived_};
    return standings.front();
}

std::pair<JobKey, ArrivalForecast> QueueForecaster::arrive(const JobRequest& request, std::string_view name, Time at) {
    ObservedJob& job = queue_.arrive(request, name, at);
    const Time now = queue_.now();
    workArrived_ += job.work;
    // News that comes late, as when accounting has been down, would be forecast with hindsight.
    if (constexpr std::chrono::seconds lengthOfPoll(5); now - at > lengthOfPoll) {
        return {job.task().id, {}};
    }
    waits_.refitIfDue(now);
    const Standing standing = standingOnArrival(job);
    WaitEvidence known = evidence(job, standing);
    job.runAhead = known.runAhead;
    ArrivalForecast forecast{timesOfWaiting(job, waits_.predict(known), now)};
    if (job.ruled.limit != forever) {
        forecast.startByLimits = after(now, fromSeconds(standing.start(Assumption::Limits)));
        forecast.finishByLimits = after(forecast.startByLimits, job.ruled.limit);
    }
    cases_[job.task().id].push_back(waits_.open(std::move(known), now, true));
    return {job.task().id, forecast};
}

void QueueForecaster::start(JobKey key, Time at, Allocation allocation) {
    if (const auto settled = cases_.extract(key)) {
        for (const WaitModel::CaseId id : settled.mapped()) {
            waits_.started(id, at);
        }
    }
    queue_.start(key, at, std::move(allocation));
}

void QueueForecaster::end(JobKey key, Time at) {
    if (const auto unsettled = cases_.extract(key)) {
        std::ranges::for_each(unsettled.mapped(), std::bind_front(&WaitModel::withdrawn, &waits_));
    }
    queue_.end(key, at);
}

QueueForecast QueueForecaster::forecastOf(const OrderedQueue& queue, std::size_t position, const Standing& standing,
                                          WaitDeciles wait) const {
    const ObservedJob& job = *queue.jobs[position];
    QueueForecast forecast{.cause = causeOf(queue, queue.waiting[position], standing),
                           .resource = scarcestFor(queue, *job.demand),
                           .jobsAhead = static_cast<std::uint32_t>(std::lround(standing.jobsAhead)),
                           .cpusAhead = Cpus::of(std::round(standing.cpusAhead))};
    const double opens = queue.firstOpening(queue.waiting[position]);
    if (opens == neverStarts || queue_.rules().forbids(job.task())) {
        forecast.cause =
            opens == neverStarts && queue.anyClosure(*job.demand) ? WaitCause::NodesClosed : WaitCause::NoEndpoint;
        return forecast;
    }
    // Whatever the trees have learned, no job starts on nodes that are reserved.
    std::ranges::transform(wait, wait.begin(), [&](double seconds) { return std::max(seconds, opens); });
    forecast.times = timesOfWaiting(job, wait, queue.now);
    return forecast;
}

QueueForecast QueueForecaster::forecastOne(const JobRequest& request) {
    const ObservedJob job = queue_.imagine(request);
    const OrderedQueue queue = queue_.ordered({&job, 1});
    const std::size_t position = queue.positionOf(job);
    double effort = 0;
    const Standing standing = standingsIn(queue, {&position, 1}, effort).front();
    return forecastOf(queue, position, standing, waits_.predict(evidence(job, standing)));
}

/// The trees have never seen the change, and would answer it erratically. So a job's forecast without the change moves
/// by as much as running ahead does. The jobs of the change go by running ahead alone.
QueueForecaster::Forecasts QueueForecaster::forecast(const QueueChange& change) {
    Forecasts forecasts;
    double effort = 0;
    OrderedQueue queue = queue_.ordered();
    std::vector<Standing> standings = standingsIn(queue, {}, effort);
    absl::flat_hash_map<const ObservedJob*, std::pair<WaitDeciles, double>> unchanged;
    for (std::size_t position = 0; position < queue.jobs.size(); ++position) {
        const ObservedJob& job = *queue.jobs[position];
        unchanged[&job] = {waits_.predict(evidence(job, standings[position])),
                           standings[position].start(Assumption::Expected)};
    }
    std::vector<ObservedJob> added;
    if (!change.closures.empty()) {
        queue_.imagineClosures(change.closures);
    }
    if (!change.closures.empty() || !change.jobs.empty()) {
        std::ranges::transform(change.jobs, std::back_inserter(added),
                               std::bind_front(&ObservedQueue::imagine, &queue_));
        queue = queue_.ordered(added);
        standings = standingsIn(queue, {}, effort);
    }
    forecasts.added.resize(added.size());
    for (std::size_t position = 0; position < queue.jobs.size(); ++position) {
        const ObservedJob& job = *queue.jobs[position];
        const Standing& standing = standings[position];
        const double runAhead = standing.start(Assumption::Expected);
        if (const auto known = unchanged.find(&job); known != unchanged.end()) {
            auto [wait, before] = known->second;
            const double delay = before == neverStarts || runAhead == neverStarts ? 0 : runAhead - before;
            std::ranges::transform(wait, wait.begin(), [&](double seconds) { return std::max(seconds + delay, 0.0); });
            forecasts.unfinished[job.task().id] = forecastOf(queue, position, standing, wait);
        } else {
            forecasts.added[static_cast<std::size_t>(&job - added.data())] =
                forecastOf(queue, position, standing, waits_.around(runAhead == neverStarts ? 0 : runAhead));
        }
    }
    if (!change.closures.empty()) {
        queue_.imagineClosures({});
    }
    for (const auto& [key, job] : queue_.jobs()) {
        if (job.start != never) {
            forecasts.unfinished[key].times = timesOfRunning(job, queue_.now());
        }
    }
    return forecasts;
}

} // namespace signalbox::queue_model
