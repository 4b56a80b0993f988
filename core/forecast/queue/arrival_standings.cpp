#include "core/forecast/queue/arrival_standings.h"

namespace signalbox::queue_model {

void ArrivalStandings::refill() {
    budget_ = std::min(budget_ + mostBudget / 4, mostBudget);
}

ArrivalStandings::Found ArrivalStandings::find(ObservedQueue& queue, const ObservedJob& job) {
    constexpr double budgetOfArrival = 12'000;
    constexpr std::size_t looksPerOlderJob = 4;
    workArrived_ += job.work;
    budget_ = std::min(budget_ + budgetOfArrival, mostBudget);
    // A job that follows one of the same user gains least from a look of its own, so it is the first to go without.
    const auto ofUser = latestOfUser_.find(job.task().user);
    const bool follows = ofUser != latestOfUser_.end() && queue.now() - ofUser->second.at < std::chrono::minutes(1);
    if (budget_ < (follows ? mostBudget / 2 : 0)) {
        return {carriedOver(follows ? ofUser->second : latest_, job, queue.now())};
    }
    const OrderedQueue ordered = queue.ordered();
    queue.noteFitting(ordered);
    std::vector wanted{ordered.positionOf(job)};
    constexpr std::size_t scatter = 2654435761; // Knuth's multiplicative hash.
    if (const std::size_t other = ++looks_ * scatter % ordered.jobs.size();
        looks_ % looksPerOlderJob == 0 && other != wanted.front()) {
        wanted.push_back(other);
    }
    double effort = 0;
    const std::vector<Standing> standings = standingsIn(ordered, wanted, effort);
    budget_ -= effort;
    latest_ = latestOfUser_[job.task().user] = {standings.front(), queue.now(), workArrived_};
    return {standings.front(), wanted.size() > 1 ? ordered.jobs[wanted.back()] : nullptr, standings.back()};
}

Standing ArrivalStandings::carriedOver(const Earlier& earlier, const ObservedJob& job, Time now) const {
    Standing standing = earlier.standing;
    const double work = workArrived_ - earlier.workArrived;
    const double delay = work / standing.capacity;
    const double ownCpus = std::max({job.peers.of(Likeness::User).mostCpus, job.task().request.cpus.value(), 1.0});
    const auto postpone = [&](double& start, double by) {
        start = std::max(0.0, start + by - toSeconds(now - earlier.at));
    };
    postpone(standing.byLimits, delay * job.limit() / job.expected());
    postpone(standing.expected, delay);
    postpone(standing.unhindered, delay);
    postpone(standing.amongOwn, work / ownCpus);
    standing.opens = 0;
    standing.workAhead += work;
    return standing;
}

} // namespace signalbox::queue_model
