// The strategies that give each job GPUs of its own, against which Muri is measured.

#include "core/strategy/gpu/gpu_strategy.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class ShortestRemaining : public Cloned<ShortestRemaining, GpuStrategy> {
public:
    explicit ShortestRemaining(bool timesGpus) : timesGpus_(timesGpus) {}

    static StrategyRow row(std::string name, std::string summary, bool timesGpus) {
        return rowOf(std::move(name), std::move(summary), true,
                     [timesGpus](const Settings&) { return std::make_unique<ShortestRemaining>(timesGpus); });
    }

private:
    Selection choose(const GpuPass& pass, const TrialPlacement& empty) override {
        const auto left = [&](std::uint32_t job) {
            return pass.secondsLeft(job) * (timesGpus_ ? pass.jobs[job].gpus : 1);
        };
        return inOrder(pass.rankedBy(left), empty);
    }

    bool timesGpus_;
};

/// Discretised two-dimensional least attained service, after Gu et al. (NSDI 2019).
class Tiresias : public Cloned<Tiresias, GpuStrategy> {
public:
    explicit Tiresias(const Settings& settings)
        : limits_{toSeconds(specs()[0].time(settings)), toSeconds(specs()[1].time(settings))} {}

    static StrategyRow row() {
        StrategyRow row = rowOf("tiresias", "Three queues, down which a job moves as it uses GPU time.", false,
                                [](const Settings& settings) { return std::make_unique<Tiresias>(settings); });
        row.settings.insert(row.settings.begin(), specs().begin(), specs().end());
        return row;
    }

private:
    static const std::array<SettingSpec, 2>& specs() {
        static const std::array<SettingSpec, 2> all{{
            captioned({"GPU time in the first queue"}, {"first_queue_limit", SettingKind::Time, "3250s",
                                                        "The GPU time after which a job leaves the first queue."}),
            captioned({"GPU time in the first two queues"}, {"second_queue_limit", SettingKind::Time, "7200s",
                                                             "The GPU time after which it leaves the second."}),
        }};
        return all;
    }

    /// The running time until the job leaves its queue.
    [[nodiscard]] Duration timeInQueue(const GpuPass& pass, std::uint32_t job) const {
        const auto queue = static_cast<std::size_t>(pass.jobs[job].queue);
        return queue >= limits_.size() || pass.jobs[job].gpus <= 0
                   ? forever
                   : fromSeconds(std::ceil(limits_[queue] / pass.jobs[job].gpus)) -
                         pass.tasks[job]->attained(pass.state.now);
    }

    Selection choose(const GpuPass& pass, const TrialPlacement& empty) override {
        const std::vector<std::uint32_t> order = pass.rankedBy([&](std::uint32_t job) {
            const int before = pass.jobs[job].queue;
            while (timeInQueue(pass, job) <= Duration{}) {
                ++pass.jobs[job].queue;
            }
            return 2 * pass.jobs[job].queue + (pass.jobs[job].queue == before ? 0 : 1);
        });
        // Jobs are selected by their number of GPUs, then packed, largest first. Room that packing leaves is offered
        // to the rest.
        std::vector<std::uint32_t> selected;
        std::vector<std::uint32_t> rest;
        double free = empty.freeGpus();
        for (const std::uint32_t job : order) {
            const bool fits = pass.jobs[job].gpus <= free;
            (fits ? selected : rest).push_back(job);
            free -= fits ? pass.jobs[job].gpus : 0;
        }
        std::ranges::stable_sort(selected, std::greater(), [&](std::uint32_t job) { return pass.jobs[job].gpus; });
        selected.insert(selected.end(), rest.begin(), rest.end());
        Selection selection{inOrder(std::move(selected), empty).teams, order};

        std::vector<bool> runs(order.size());
        for (const GpuTeam& team : selection.teams) {
            const std::uint32_t job = team.jobs[0];
            runs[job] = true;
            // A job that has yet to start would otherwise be looked at ever more often.
            const Duration left = std::max<Duration>(timeInQueue(pass, job), std::chrono::seconds(1));
            selection.review = std::min(selection.review, after(pass.state.now, left));
        }
        std::ranges::stable_partition(selection.order, [&](std::uint32_t job) { return runs[job]; });
        return selection;
    }

    std::array<double, 2> limits_;
};

/// Finish-time fairness, after Mahajan et al. (NSDI 2020), without the auction. A job's rho is its time on the shared
/// cluster over its time on an equal share of it, and each job is allotted the share of time that makes the largest
/// rho least.
class Themis : public Cloned<Themis, GpuStrategy> {
public:
    explicit Themis(const Settings& settings) : unit_(unitSpec().choice<FairTimeUnit>(settings)) {}

    static StrategyRow row() {
        StrategyRow row = rowOf("themis", "Favours the jobs that sharing the cluster has slowed the most.", true,
                                [](const Settings& settings) { return std::make_unique<Themis>(settings); });
        row.settings.insert(row.settings.begin(), unitSpec());
        return row;
    }

private:
    enum class FairTimeUnit : std::uint8_t { Seconds, Iterations };

    static SettingSpec unitSpec() {
        return captioned(
            {"Count fair time in"},
            {"fair_time",
             SettingKind::Choice,
             "seconds",
             "What a job's time on an equal share is counted in. Muri's simulator counts iterations, which favours "
             "jobs whose iterations are slow.",
             {"seconds", "iterations"}});
    }

    struct Claim {
        double gpus = 0;
        double age = 0;
        double left = 0;
        double fairTotal = 0;

        [[nodiscard]] double shareFor(double rho) const { return left / std::max(rho * fairTotal - age, left); }
    };

    static double leastRho(const std::vector<Claim>& claims, double gpus) {
        constexpr int halvings = 24;
        constexpr double largestRho = 1e30;
        const auto fits = [&](double rho) {
            double need = 0;
            for (const Claim& claim : claims) {
                need += claim.gpus * claim.shareFor(rho);
            }
            return need <= gpus;
        };
        double low = 0;
        for (const Claim& claim : claims) {
            low = std::max(low, (claim.age + claim.left) / claim.fairTotal);
        }
        double high = low;
        while (!fits(high) && high < largestRho) {
            low = std::exchange(high, 2 * high);
        }
        for (int halving = 0; halving < halvings && low < high; ++halving) {
            const double middle = (low + high) / 2;
            (fits(middle) ? high : low) = middle;
        }
        return high;
    }

    Selection choose(const GpuPass& pass, const TrialPlacement& empty) override {
        constexpr double instant = 1e-6;
        const double gpus = std::max(empty.freeGpus(), 1.0);
        const double equalGpus = std::ceil(gpus / static_cast<double>(std::max<std::size_t>(pass.jobs.size(), 1)));
        std::vector<Claim> claims;
        for (std::uint32_t index = 0; index < pass.jobs.size(); ++index) {
            GpuJob& job = pass.jobs[index];
            const double left = std::max(pass.secondsLeft(index), instant);
            if (job.lastFairShare > 0) {
                job.fairTime += std::max(job.lastLeft - left, 0.0) / job.lastFairShare;
                job.allotted += job.lastShare * toSeconds(pass.state.now - lastPass_);
            }
            job.lastLeft = left;
            job.lastFairShare = equalGpus / std::max(job.gpus, equalGpus);
            const double unit = unit_ == FairTimeUnit::Iterations ? secondsPerStep(job.stages) : 1;
            claims.push_back({job.gpus, toSeconds(pass.state.now - pass.tasks[index]->task.arrival), left,
                              (job.fairTime + left / job.lastFairShare) / unit});
        }
        lastPass_ = pass.state.now;

        const double rho = leastRho(claims, gpus);
        std::vector<std::tuple<double, double, double>> urgency;
        for (std::uint32_t job = 0; job < pass.jobs.size(); ++job) {
            const double share = pass.jobs[job].lastShare = claims[job].shareFor(rho);
            const double ran = pass.secondsRun(job);
            urgency.emplace_back(share / std::max(ran, instant * instant), pass.jobs[job].allotted - ran, share);
        }
        std::vector<std::uint32_t> order = pass.rankedBy([](std::uint32_t) { return 0; });
        std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t job) -> const auto& { return urgency[job]; });
        Selection selection = inOrder(std::move(order), empty);

        // Jobs that have never run go first. Were they to take their turns only at completions, a batch of long ones
        // would hold the cluster for as long as the shortest of them takes.
        constexpr Duration lease = std::chrono::minutes(6);
        const auto untried = [&](std::uint32_t job) { return pass.secondsRun(job) == 0; };
        const auto starting =
            std::ranges::count_if(selection.teams, untried, [](const GpuTeam& team) { return team.jobs[0]; });
        const bool othersUntried = starting > 0 && std::ranges::count_if(selection.order, untried) > starting;
        selection.review = othersUntried ? after(pass.state.now, lease) : never;
        return selection;
    }

    FairTimeUnit unit_;
    Time lastPass_;
};

} // namespace

std::vector<StrategyRow> gpuBaselineRows() {
    return {
        ShortestRemaining::row("srtf", "The jobs with the least time left run, preempting others.", false),
        ShortestRemaining::row("srsf", "The jobs with the least GPU time left run, preempting others.", true),
        Tiresias::row(),
        Themis::row(),
    };
}

} // namespace signalbox
