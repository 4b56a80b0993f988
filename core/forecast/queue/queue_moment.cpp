#include "core/forecast/queue/queue_moment.h"

namespace signalbox::queue_model {
namespace {

bool fitsIn(const QueueMoment& queue, const QueueMoment::Waiting& job, double start, const auto& roomOf) {
    double parts = 0;
    return std::ranges::any_of(job.demand->pools, [&](PoolId pool) {
        parts += queue.isOpen(pool, job, start) ? partsThatFit(*job.demand, roomOf(pool), (*queue.pools)[pool]) : 0;
        return parts >= job.demand->parts;
    });
}

} // namespace

bool QueueMoment::isOpen(PoolId pool, const Waiting& job, double start) const {
    return std::ranges::all_of((*pools)[pool].closures, [&](const Pool::Closure& closure) {
        const double from = toSeconds(closure.from - now);
        const double to = closure.to == never ? neverStarts : toSeconds(closure.to - now);
        const bool own = !closure.reservation.empty() && closure.reservation == job.demand->reservation;
        // A drain lets the jobs that are running finish.
        const bool before = closure.kind == NodeClosure::Kind::Down ? start < from : start + job.limit <= from;
        return own ? start >= from : before || start >= to;
    });
}

bool QueueMoment::fits(const Waiting& job, const IdVector<PoolId, Amounts>& room, double start) const {
    return fitsIn(*this, job, start, [&](PoolId pool) { return room[pool]; });
}

bool QueueMoment::fitsVacant(const Waiting& job, double start) const {
    return fitsIn(*this, job, start, [&](PoolId pool) { return (*pools)[pool].capacity; });
}

double QueueMoment::firstOpening(const Waiting& job) const {
    if (fitsVacant(job, 0)) {
        return 0;
    }
    const auto found = std::ranges::find_if(openings, [&](double time) { return fitsVacant(job, time); });
    return found == openings.end() ? neverStarts : *found;
}

bool QueueMoment::anyClosure(const Demand& demand) const {
    return std::ranges::any_of(demand.pools, [&](PoolId pool) { return !(*pools)[pool].closures.empty(); });
}

std::vector<double> openingsOf(const IdVector<PoolId, Pool>& pools, Time now) {
    std::vector<double> times;
    for (const Pool& pool : pools) {
        for (const Pool::Closure& closure : pool.closures) {
            for (const Time time : {closure.from, closure.to}) {
                if (time > now && time != never) {
                    times.push_back(toSeconds(time - now));
                }
            }
        }
    }
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    return times;
}

} // namespace signalbox::queue_model
