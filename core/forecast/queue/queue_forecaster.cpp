#include "core/forecast/queue/queue_forecaster.h"

namespace signalbox::queue_model {
namespace {

/// Whatever the trees have learned, no job starts on nodes that are reserved.
WaitDeciles afterClosures(WaitDeciles wait, const Standing& standing) {
    const double opens = standing.opens == neverStarts ? 0 : standing.opens;
    std::ranges::transform(wait, wait.begin(), [&](double seconds) { return std::max(seconds, opens); });
    return wait;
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
    if (const QueueMoment::Counter* counter = exceededBy(job, queue.counters)) {
        return counter->cause;
    }
    if (standing.expected == 0) {
        return std::nullopt;
    }
    if (standing.fitsNow) {
        return WaitCause::Behind;
    }
    return standing.opens == 0 ? WaitCause::Resources : WaitCause::NodesClosed;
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
    return evidenceOf(job, standing, now, std::chrono::seconds(local - monday));
}

void QueueForecaster::polled(Time at) {
    queue_.advanceTo(at);
    waits_.advanceTo(since1970(queue_.now()));
    arrivals_.refill();
}

ArrivalForecast QueueForecaster::forecastArrival(ObservedJob& job) {
    constexpr std::size_t mostCasesOfJob = 4;
    const Time now = queue_.now();
    waits_.advanceTo(since1970(now));
    const auto [standing, older, ofOlder] = arrivals_.find(queue_, job);
    if (older != nullptr && cases_[older->task().id].size() < mostCasesOfJob) {
        WaitEvidence later = evidence(*older, ofOlder);
        later.onArrival = false;
        cases_[older->task().id].push_back(waits_.open(std::move(later), since1970(now)).first);
    }
    WaitEvidence known = evidence(job, standing);
    job.runAhead = known.runAhead;
    const auto [id, wait] = waits_.open(std::move(known), since1970(now));
    cases_[job.task().id].push_back(id);
    ArrivalForecast forecast{times_.onArrival(job, afterClosures(wait, standing), now)};
    if (job.ruled.limit != forever) {
        forecast.startByLimits = after(now, fromSeconds(standing.byLimits));
        forecast.finishByLimits = after(forecast.startByLimits, job.ruled.limit);
    }
    return forecast;
}

void QueueForecaster::start(JobKey key, Time at, Allocation allocation) {
    if (const auto settled = cases_.extract(key)) {
        for (const WaitModel::CaseId id : settled.mapped()) {
            waits_.started(id, since1970(at));
        }
    }
    queue_.start(key, at, std::move(allocation));
}

void QueueForecaster::end(JobKey key, Time at) {
    if (const auto unsettled = cases_.extract(key)) {
        std::ranges::for_each(unsettled.mapped(), std::bind_front(&WaitModel::withdrawn, &waits_));
    }
    times_.ended(key, queue_[key].start == never ? never : at);
    queue_.end(key, at);
}

QueueForecast QueueForecaster::forecastOf(const OrderedQueue& queue, std::size_t position, const Standing& standing,
                                          const WaitDeciles& wait) const {
    const ObservedJob& job = *queue.jobs[position];
    QueueForecast forecast{.cause = causeOf(queue, queue.waiting[position], standing),
                           .resource = scarcestFor(queue, *job.demand),
                           .jobsAhead = static_cast<std::uint32_t>(std::lround(standing.jobsAhead)),
                           .cpusAhead = Cpus::of(std::round(standing.cpusAhead))};
    if (standing.opens == neverStarts || queue_.rules().forbids(job.task())) {
        const bool closed = standing.opens == neverStarts && queue.anyClosure(*job.demand);
        forecast.cause = closed ? WaitCause::NodesClosed : WaitCause::NoEndpoint;
    } else {
        forecast.times = times_.ofWaiting(job, afterClosures(wait, standing), queue.now);
    }
    return forecast;
}

std::vector<QueueForecast> QueueForecaster::forecastEach(std::span<const JobRequest> requests, double budget) {
    std::vector<QueueForecast> forecasts;
    double effort = 0;
    Standing standing;
    for (const JobRequest& request : requests) {
        const ObservedJob job = queue_.imagine(request);
        if (effort > budget) {
            forecasts.push_back(
                {.times = times_.ofWaiting(job, waits_.predict(evidence(job, standing)), queue_.now())});
            continue;
        }
        const OrderedQueue queue = queue_.ordered({&job, 1});
        const std::size_t position = queue.positionOf(job);
        standing = standingsIn(queue, {&position, 1}, effort).front();
        forecasts.push_back(forecastOf(queue, position, standing, waits_.predict(evidence(job, standing))));
        queue_.stopImagining();
    }
    queue_.stopImagining();
    return forecasts;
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
        unchanged[&job] = {waits_.predict(evidence(job, standings[position])), standings[position].expected};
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
        const double runAhead = standing.expected;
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
    queue_.stopImagining();
    for (const auto& [key, job] : queue_.jobs()) {
        if (job.start != never) {
            forecasts.unfinished[key].times = JobTimes::ofRunning(job, queue_.now());
        }
    }
    return forecasts;
}

} // namespace signalbox::queue_model
