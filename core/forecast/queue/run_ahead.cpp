#include "core/forecast/queue/run_ahead.h"

#include <queue>

namespace signalbox::queue_model {
namespace {

class RunAhead {
public:
    RunAhead(const QueueMoment& queue, Assumption assumption, double& effort)
        : queue_(queue), byLimits_(assumption == Assumption::Limits), effort_(effort), free_(queue.free),
          counters_(queue.counters), starts_(queue.waiting.size(), neverStarts), next_(queue.waiting.size() + 1),
          reservations_(free_.size()), refusals_(queue.demands) {
        const std::size_t count = queue.waiting.size();
        std::size_t last = count;
        for (std::size_t index = 0; index < count; ++index) {
            if (assumption != Assumption::ExpectedWithoutPassedOver || !queue.waiting[index].passedOver) {
                next_[std::exchange(last, index)] = index;
                ++left_;
                fewestCpus_ = std::min(fewestCpus_, queue.waiting[index].cpus);
            }
        }
        next_[last] = count;
        active_.reserve(queue.running.size() + count);
        for (const QueueMoment::Running& job : queue.running) {
            byLimitEnd_.emplace_back(job.limit, active_.size());
            ends_.emplace(byLimits_ ? job.limit : job.expected, active_.size());
            active_.push_back({*job.holding, job.charges, job.limit});
        }
        std::ranges::sort(byLimitEnd_, std::greater());
        for (const Amounts& room : free_) {
            freeCpus_ += std::max(room.cpus, 0.0);
        }
        effort_ += static_cast<double>(4 * queue.running.size() + count);
    }

    std::vector<double> run(std::span<const std::size_t> wanted) && {
        const std::vector<double>& openings = queue_.openings;
        auto opening = openings.begin();
        const auto started = [&](std::size_t index) { return starts_[index] != neverStarts; };
        pass(true);
        while (left_ > 0 && (wanted.empty() || !std::ranges::all_of(wanted, started))) {
            if (opening != openings.end() && (ends_.empty() || *opening <= ends_.top().first)) {
                now_ = *opening++;
                pass(true);
            } else if (!ends_.empty()) {
                for (now_ = ends_.top().first; !ends_.empty() && ends_.top().first == now_; ends_.pop()) {
                    end(ends_.top().second);
                }
                pass(ends_.empty() || credit_ >= left_);
            } else {
                break;
            }
        }
        return std::move(starts_);
    }

private:
    using TimedJob = std::pair<double, std::size_t>;

    struct Active {
        Holding holding;
        const Charges* charges;
        double limitEnd;
    };
    /// A pool is kept for at most one job, the first that lacks room in it.
    struct Reservation {
        double at = neverStarts;
        Amounts spare; ///< What that job will leave.
    };

    /// Room only shrinks during a pass, so a demand that got nothing gets nothing with a longer limit either.
    struct Refusal {
        std::size_t pass = 0;
        double limit = 0;
    };

    /// A pass that is not `whole` gives up after some jobs that cannot start, as Slurm's does. Each end earns a share
    /// of a whole one, so that the cost stays linear in the length of the queue.
    void pass(bool whole) {
        constexpr std::size_t usualDepth = 100;
        constexpr int mostReservations = 6;
        ++passes_;
        credit_ = whole ? 0 : credit_;
        std::ranges::fill(reservations_, Reservation());
        int reservationsLeft = static_cast<int>(std::min<std::size_t>(mostReservations, free_.size()));
        const std::size_t count = queue_.waiting.size();
        std::size_t refused = 0;
        for (std::size_t previous = count;
             next_[previous] != count && freeCpus_ >= fewestCpus_ && (whole || refused < usualDepth);) {
            const std::size_t index = next_[previous];
            const QueueMoment::Waiting& job = queue_.waiting[index];
            Refusal& refusal = refusals_[job.demand->id];
            const bool allowed = (job.cpus <= freeCpus_ || reservationsLeft > 0) &&
                                 (refusal.pass != passes_ || job.limit < refusal.limit) &&
                                 exceededBy(job, counters_) == nullptr;
            if (allowed && job.cpus <= freeCpus_ && start(index)) {
                next_[previous] = next_[index];
                continue;
            }
            if (allowed && reservationsLeft > 0 && reserve(job)) {
                --reservationsLeft;
            } else if (allowed) {
                refusal = {passes_, job.limit};
            }
            ++refused;
            previous = index;
        }
        effort_ += static_cast<double>(refused + free_.size());
    }

    bool start(std::size_t index) {
        const QueueMoment::Waiting& job = queue_.waiting[index];
        const Demand& demand = *job.demand;
        const double limitEnd = now_ + job.limit;
        Holding holding;
        double parts = demand.parts;
        for (auto pool = demand.pools.begin(); pool != demand.pools.end() && parts > 0; ++pool) {
            double fitting = partsThatFit(demand, free_[*pool], (*queue_.pools)[*pool]);
            if (fitting > 0 && limitEnd > reservations_[*pool].at) {
                fitting = std::min(fitting, reservations_[*pool].spare.times(demand.part));
            }
            if (fitting > 0 && queue_.isOpen(*pool, job, now_)) {
                holding.emplace_back(*pool, demand.part * std::min(fitting, parts));
                parts -= fitting;
            }
        }
        effort_ += static_cast<double>(demand.pools.size());
        if (parts > 0) {
            return false;
        }
        for (const auto& [pool, amounts] : holding) {
            reservations_[pool].spare -= limitEnd > reservations_[pool].at ? amounts : Amounts();
        }
        const TimedJob entry(limitEnd, active_.size());
        byLimitEnd_.insert(std::ranges::lower_bound(byLimitEnd_, entry, std::greater()), entry);
        ends_.emplace(now_ + (byLimits_ ? job.limit : job.expected), active_.size());
        adjust(active_.emplace_back(std::move(holding), job.charges, limitEnd), -1);
        starts_[index] = now_;
        --left_;
        return true;
    }

    void end(std::size_t index) {
        constexpr std::size_t creditOfEnd = 32;
        adjust(active_[index], 1);
        byLimitEnd_.erase(
            std::ranges::lower_bound(byLimitEnd_, TimedJob(active_[index].limitEnd, index), std::greater()));
        credit_ += creditOfEnd;
    }

    void adjust(const Active& job, double sign) {
        constexpr double effortOfChange = 8;
        for (const auto& [pool, amounts] : job.holding) {
            freeCpus_ -= std::max(free_[pool].cpus, 0.0);
            free_[pool] += amounts * sign;
            freeCpus_ += std::max(free_[pool].cpus, 0.0);
        }
        freeCpus_ = std::round(freeCpus_ * CpuTag::stepsPerUnit) / CpuTag::stepsPerUnit;
        for (const auto& [counter, amount] : *job.charges) {
            counters_[counter].room += amount * sign;
        }
        effort_ += effortOfChange;
    }

    /// Keeps room for the job, in pools that are not kept yet, from when running jobs' limits free enough. False if it
    /// has no such pool, and so cost nothing to try.
    bool reserve(const QueueMoment::Waiting& job) {
        const Demand& demand = *job.demand;
        usable_.assign(free_.size(), false);
        later_ = free_;
        double parts = 0;
        bool any = false;
        const auto partsIn = [&](PoolId pool) {
            return usable_[pool] ? partsThatFit(demand, later_[pool], (*queue_.pools)[pool]) : 0;
        };
        for (const PoolId pool : demand.pools) {
            usable_[pool] = reservations_[pool].at == neverStarts && queue_.isOpen(pool, job, now_);
            any = any || usable_[pool];
            parts += partsIn(pool);
        }
        effort_ += static_cast<double>(demand.pools.size());
        double at = now_;
        for (auto ending = byLimitEnd_.rbegin(); any && parts < demand.parts && ending != byLimitEnd_.rend();
             ++ending) {
            at = ending->first;
            for (const auto& [pool, amounts] : active_[ending->second].holding) {
                parts -= partsIn(pool);
                later_[pool] += amounts;
                parts += partsIn(pool);
            }
            effort_ += 2;
        }
        double needed = parts >= demand.parts ? demand.parts : 0;
        for (auto pool = demand.pools.begin(); pool != demand.pools.end() && needed > 0; ++pool) {
            if (const double taken = std::min(partsIn(*pool), needed); taken > 0) {
                reservations_[*pool] = {at, later_[*pool] - demand.part * taken};
                needed -= taken;
            }
        }
        return any;
    }

    const QueueMoment& queue_;
    bool byLimits_;
    double& effort_;
    double now_ = 0;
    IdVector<PoolId, Amounts> free_;
    double freeCpus_ = 0;
    double fewestCpus_ = neverStarts; ///< That any waiting job needs.
    IdVector<LimitCounterId, QueueMoment::Counter> counters_;
    std::vector<double> starts_;
    /// The waiting jobs as a linked list, whose head and end are both at the position after the last.
    std::vector<std::size_t> next_;
    std::size_t left_ = 0;
    std::size_t credit_ = 0;
    std::vector<Active> active_;
    std::priority_queue<TimedJob, std::vector<TimedJob>, std::greater<>> ends_;
    std::vector<TimedJob> byLimitEnd_; ///< Latest first.
    IdVector<PoolId, Reservation> reservations_;
    std::size_t passes_ = 0;
    IdVector<DemandId, Refusal> refusals_;
    // Kept for their storage.
    IdVector<PoolId, bool> usable_;
    IdVector<PoolId, Amounts> later_;
};

} // namespace

std::vector<double> runAhead(const QueueMoment& queue, Assumption assumption, std::span<const std::size_t> wanted,
                             double& effort) {
    return RunAhead(queue, assumption, effort).run(wanted);
}

} // namespace signalbox::queue_model
