#include "core/forecast/queue/standing.h"

#include <numeric>
#include <queue>

namespace signalbox::queue_model {
namespace {

/// The waiting jobs that are no larger than each size, in width and limit alike.
class SmallerJobs {
public:
    struct Cell {
        double count = 0;
        double longestWait = 0;
    };

    explicit SmallerJobs(const OrderedQueue& queue) {
        for (const ObservedJob* job : queue.jobs) {
            Cell& cell = cells_.at(job->size.width).at(job->size.limit);
            cell = sum(cell, {1, toSeconds(queue.now - job->task().arrival)});
        }
        for (auto& row : cells_) {
            std::partial_sum(row.begin(), row.end(), row.begin(), sum);
        }
        for (std::size_t width = 1; width < cells_.size(); ++width) {
            std::ranges::transform(cells_.at(width), cells_.at(width - 1), cells_.at(width).begin(), sum);
        }
    }

    [[nodiscard]] const Cell& operator[](const JobSize& size) const { return cells_.at(size.width).at(size.limit); }

private:
    static Cell sum(const Cell& a, const Cell& b) {
        return {a.count + b.count, std::max(a.longestWait, b.longestWait)};
    }

    std::array<std::array<Cell, JobSize::classes>, JobSize::classes> cells_{};
};

/// When a job would start on the room that running jobs are expected to free.
class AloneStarts {
public:
    explicit AloneStarts(const OrderedQueue& queue) : queue_(queue), byEnd_(queue.running) {
        std::ranges::stable_sort(byEnd_, {}, &QueueMoment::Running::expected);
    }

    double of(const QueueMoment::Waiting& job) {
        const auto [known, added] = known_.try_emplace(job.demand, neverStarts);
        if (added) {
            known->second = find({.demand = job.demand});
        }
        return known->second;
    }

private:
    [[nodiscard]] double find(const QueueMoment::Waiting& job) const {
        IdVector<PoolId, Amounts> room = queue_.free;
        double at = 0;
        for (auto ending = byEnd_.begin(); !queue_.fits(job, room, at);) {
            if (ending == byEnd_.end()) {
                return neverStarts;
            }
            // Far into a long list, a few per cent more make no difference.
            constexpr std::ptrdiff_t coarseness = 16;
            const auto last = ending + std::min((ending - byEnd_.begin()) / coarseness + 1, byEnd_.end() - ending);
            for (; ending != last; ++ending) {
                at = ending->expected;
                for (const auto& [pool, amounts] : *ending->holding) {
                    room[pool] += amounts;
                }
            }
        }
        return at;
    }

    const OrderedQueue& queue_;
    std::vector<QueueMoment::Running> byEnd_;
    absl::flat_hash_map<const Demand*, double> known_;
};

/// Runs each user's jobs ahead by themselves, as many at a time as the user has lately had running. That stands for a
/// limit on the user which the cluster's description lacks.
class OwnStarts {
public:
    explicit OwnStarts(const OrderedQueue& queue) : queue_(queue) {}

    /// Call it for the user's waiting jobs in order.
    double next(const ObservedJob& job) {
        const Peers& own = job.peers.of(Likeness::User);
        const auto [entry, added] = ends_.try_emplace(&own);
        Ends& ends = entry->second;
        if (added) {
            const auto [first, last] =
                std::ranges::equal_range(queue_.ownEnds, job.task().user, {}, &OrderedQueue::OwnEnd::first);
            std::ranges::for_each(first, last, [&](const auto& running) { ends.push(running.second); });
            const double slots = std::max(1.0, std::round(own.at(toSeconds(queue_.now)).mostRunning));
            while (static_cast<double>(ends.size()) < slots) {
                ends.push(0);
            }
        }
        const double start = ends.top();
        ends.pop();
        ends.push(start + job.expected());
        return start;
    }

private:
    using Ends = std::priority_queue<double, std::vector<double>, std::greater<>>;

    const OrderedQueue& queue_;
    absl::flat_hash_map<const Peers*, Ends> ends_;
};

/// What waits ahead in each pool. A job counts in each of its pools by that pool's share of their CPUs.
class LoadAhead {
public:
    explicit LoadAhead(const OrderedQueue& queue) : queue_(queue), loads_(queue.free.size()) {
        for (const QueueMoment::Running& job : queue.running) {
            for (const auto& [pool, amounts] : *job.holding) {
                loads_[pool].runningWork += amounts.cpus * job.expected;
            }
        }
    }

    void add(const QueueMoment::Waiting& job) {
        const double capacity = capacityOf(job);
        const bool allowed = exceededBy(job, queue_.counters) == nullptr;
        for (const PoolId pool : job.demand->pools) {
            const double share = (*queue_.pools)[pool].capacity.cpus / capacity;
            loads_[pool].jobs += allowed ? share : 0;
            loads_[pool].cpus += allowed ? share * job.cpus : 0;
            loads_[pool].work += share * job.cpus * job.expected;
        }
    }

    void fill(const QueueMoment::Waiting& job, Standing& standing) const {
        standing.capacity = capacityOf(job);
        for (const PoolId pool : job.demand->pools) {
            standing.freeCpus += queue_.isOpen(pool, job, 0) ? queue_.free[pool].cpus : 0;
            standing.runningWork += loads_[pool].runningWork;
            standing.jobsAhead += loads_[pool].jobs;
            standing.cpusAhead += loads_[pool].cpus;
            standing.workAhead += loads_[pool].work;
        }
    }

private:
    struct Load {
        double runningWork = 0;
        double jobs = 0;
        double cpus = 0;
        double work = 0;
    };

    [[nodiscard]] double capacityOf(const QueueMoment::Waiting& job) const {
        double capacity = 0;
        for (const PoolId pool : job.demand->pools) {
            capacity += (*queue_.pools)[pool].capacity.cpus;
        }
        return std::max(capacity, 1.0);
    }

    const OrderedQueue& queue_;
    IdVector<PoolId, Load> loads_;
};

/// The longest wait so far among each set of peers that a wanted job has.
absl::flat_hash_map<const Peers*, double> longestWaitsOf(const OrderedQueue& queue,
                                                         const std::vector<std::size_t>& wanted) {
    absl::flat_hash_map<const Peers*, double> longest;
    for (const std::size_t position : wanted) {
        for (const Peers* peers : queue.jobs[position]->peers) {
            longest.try_emplace(peers, 0);
        }
    }
    for (const ObservedJob* job : queue.jobs) {
        for (const Peers* peers : job->peers) {
            if (const auto found = longest.find(peers); found != longest.end()) {
                found->second = std::max(found->second, toSeconds(queue.now - job->task().arrival));
            }
        }
    }
    return longest;
}

} // namespace

std::vector<Standing> standingsIn(const OrderedQueue& queue, std::span<const std::size_t> wanted, double& effort) {
    constexpr double effortOfJob = 30;
    std::vector<std::size_t> positions(wanted.begin(), wanted.end());
    if (wanted.empty()) {
        positions.resize(queue.jobs.size());
        std::iota(positions.begin(), positions.end(), 0);
    }
    const auto passedOver = std::ranges::count(queue.waiting, true, &QueueMoment::Waiting::passedOver);
    std::vector<std::size_t> notPassedOver;
    std::ranges::copy_if(wanted, std::back_inserter(notPassedOver),
                         [&](std::size_t position) { return !queue.waiting[position].passedOver; });
    const std::vector<double> byLimits = runAhead(queue, Assumption::Limits, wanted, effort);
    const std::vector<double> expected = runAhead(queue, Assumption::Expected, wanted, effort);
    const std::vector<double> unhindered =
        passedOver == 0 || (notPassedOver.empty() && !wanted.empty())
            ? expected
            : runAhead(queue, Assumption::ExpectedWithoutPassedOver, notPassedOver, effort);
    const SmallerJobs smaller(queue);
    const auto longestWaits = longestWaitsOf(queue, positions);
    AloneStarts alone(queue);
    OwnStarts own(queue);
    LoadAhead ahead(queue);

    std::vector<Standing> standings(positions.size());
    std::vector<Standing*> standingAt(queue.jobs.size());
    for (std::size_t index = 0; index < positions.size(); ++index) {
        standingAt[positions[index]] = &standings[index];
    }
    for (std::size_t position = 0; position < queue.jobs.size(); ++position) {
        const ObservedJob& job = *queue.jobs[position];
        const QueueMoment::Waiting& waiting = queue.waiting[position];
        const double amongOwn = longestWaits.contains(&job.peers.of(Likeness::User)) ? own.next(job) : 0;
        if (Standing* standing = standingAt[position]) {
            *standing = {.byLimits = byLimits[position],
                         .expected = expected[position],
                         .unhindered = waiting.passedOver ? expected[position] : unhindered[position],
                         .opens = queue.firstOpening(waiting),
                         .alone = alone.of(waiting),
                         .amongOwn = amongOwn,
                         .fitsNow = queue.fits(waiting, queue.free, 0),
                         .passedOver = static_cast<double>(passedOver),
                         .longestWaitOfSmaller = smaller[job.size].longestWait,
                         .smallerWaiting = smaller[job.size].count};
            std::ranges::transform(job.peers, standing->longestWait.begin(),
                                   [&](const Peers* peers) { return longestWaits.at(peers); });
            ahead.fill(waiting, *standing);
        }
        ahead.add(waiting);
    }
    effort += effortOfJob * static_cast<double>(queue.jobs.size() + queue.running.size());
    return standings;
}

} // namespace signalbox::queue_model
