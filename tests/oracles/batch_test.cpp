// First come, first served; first fit; EASY (Lifka, 1995); and EASY++ (Tsafrir, Etsion and Feitelson, 2007).
// Also EASY in the order of a formula.

#include "tests/oracles/oracle.h"

#include <map>

using namespace signalbox::test;

namespace {

/// One machine. At each instant jobs end, then jobs arrive, and then the queue is served once.
class BatchOracle {
public:
    static constexpr double machineCpus = 32;

    /// Of a job, at a time. The least goes first.
    using Rank = double (*)(const Job&, double);

    BatchOracle(
        std::string algorithm, const std::vector<Job>& jobs, Rank rank = [](const Job&, double) { return 0.0; })
        : algorithm_(std::move(algorithm)), rank_(rank), jobs_(jobs), starts_(jobs.size()), estimates_(jobs.size()) {}

    std::vector<double> starts() && {
        for (std::size_t next = 0; next < jobs_.size() || !running_.empty();) {
            now_ = next < jobs_.size() ? jobs_[next].arrival : qInf();
            for (const std::size_t job : running_) {
                now_ = std::min(now_, starts_[job] + jobs_[job].duration);
            }
            endJobs();
            for (; next < jobs_.size() && jobs_[next].arrival == now_; ++next) {
                estimates_[next] = estimate(jobs_[next]);
                queue_.push_back(next);
            }
            std::ranges::sort(queue_, {}, [&](std::size_t job) { return std::pair(rank_(jobs_[job], now_), job); });
            while (!queue_.empty() && jobs_[queue_.front()].cpus <= free_) {
                start(queue_.front());
            }
            if (!queue_.empty() && algorithm_ != "fcfs") {
                backfill();
            }
        }
        return std::move(starts_);
    }

private:
    void endJobs() {
        for (const std::size_t job : std::vector(running_)) {
            if (starts_[job] + jobs_[job].duration == now_) {
                std::erase(running_, job);
                free_ += jobs_[job].cpus;
                history_[jobs_[job].user].push_back(jobs_[job].duration);
            }
        }
    }

    void start(std::size_t job) {
        std::erase(queue_, job);
        running_.push_back(job);
        starts_[job] = now_;
        free_ -= jobs_[job].cpus;
    }

    /// EASY++ takes the mean of the user's last two run times.
    double estimate(const Job& job) {
        const std::vector<double>& past = history_[job.user];
        if (algorithm_ != "easy++" || past.size() < 2) {
            return job.limit;
        }
        return std::min(job.limit, std::floor((past.back() + past[past.size() - 2]) / 2));
    }

    /// An estimate that a job has outrun is extended by ever larger steps, up to the job's limit.
    [[nodiscard]] double expectedEnd(std::size_t job) const {
        for (const int minutes : {0, 1, 5, 15, 30, 60, 120, 300}) {
            if (const double end = starts_[job] + std::min(estimates_[job] + 60 * minutes, jobs_[job].limit);
                end > now_) {
                return end;
            }
        }
        return starts_[job] + jobs_[job].limit;
    }

    void backfill() {
        // The head can start at the shadow time, and will then leave `extra` CPUs over.
        std::map<double, double> freedAt;
        for (const std::size_t job : running_) {
            freedAt[expectedEnd(job)] += jobs_[job].cpus;
        }
        double shadow = now_;
        double extra = free_ - jobs_[queue_.front()].cpus;
        for (auto freed = freedAt.begin(); extra < 0; ++freed) {
            shadow = freed->first;
            extra += freed->second;
        }
        std::vector<std::size_t> others(queue_.begin() + 1, queue_.end());
        if (algorithm_ == "easy++") {
            std::ranges::stable_sort(others, {}, [&](std::size_t job) { return estimates_[job]; });
        }
        for (const std::size_t job : others) {
            const bool needsExtra = algorithm_ != "first-fit" && now_ + estimates_[job] > shadow;
            if (jobs_[job].cpus <= free_ && (!needsExtra || jobs_[job].cpus <= extra)) {
                extra -= needsExtra ? jobs_[job].cpus : 0;
                start(job);
            }
        }
    }

    std::string algorithm_;
    Rank rank_;
    const std::vector<Job>& jobs_;
    std::vector<double> starts_;
    std::vector<double> estimates_;
    std::vector<std::size_t> queue_;
    std::vector<std::size_t> running_;
    std::map<std::string, std::vector<double>> history_;
    double now_ = 0;
    double free_ = machineCpus;
};

/// More work than the machine can keep up with, on a coarse grid of times so that events often coincide.
std::vector<Job> batchJobs(Dice dice) {
    std::vector<Job> jobs;
    for (double now = 0; jobs.size() < 500; now += 10 * dice.upTo(14)) {
        const double duration = 10 + 10 * dice.upTo(dice.among({5U, 40U, 250U}));
        jobs.push_back({.arrival = now,
                        .duration = duration,
                        .cpus = 1 + dice.upTo(dice.among({1U, 7U, 31U})),
                        .limit = duration * dice.among({1, 2, 3, 10}),
                        .user = dice.name("user", 6)});
    }
    return jobs;
}

ScenarioBuilder onOneMachine(const std::vector<Job>& jobs, std::string strategy, signalbox::Settings settings) {
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    builder.endpoint("machine", BatchOracle::machineCpus);
    for (const Job& job : jobs) {
        builder.add(job);
    }
    return builder;
}

} // namespace

class BatchOracleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyJobStartsWhenTheOracleSays_data() { addSeededRows({"fcfs", "first-fit", "easy", "easy++"}, 4); }

    void everyJobStartsWhenTheOracleSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        const std::vector<Job> jobs = batchJobs(Dice(seed));
        const ScenarioBuilder builder = onOneMachine(jobs, strategy.toStdString(), {{"eta", "off"}});
        compareTimes(Trial(builder).finish(), &Fate::start, BatchOracle(strategy.toStdString(), jobs).starts());
    }

    void aRuleOrdersTheQueueAsItsFormulaSays_data() {
        addSeededRows({"arrival", "-wait", "shortest", "smallest-area", "wfp3", "f1"}, 2);
    }

    void aRuleOrdersTheQueueAsItsFormulaSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        const QMap<QString, BatchOracle::Rank> formulas{
            {"arrival", [](const Job&, double) { return 0.0; }},
            {"-wait", [](const Job&, double) { return 0.0; }},
            {"shortest", [](const Job& job, double) { return job.limit; }},
            {"smallest-area", [](const Job& job, double) { return job.limit * job.cpus; }},
            {"wfp3",
             [](const Job& job, double now) { return -std::pow((now - job.arrival) / job.limit, 3) * job.cpus; }},
            {"f1", [](const Job& job, double) {
                 return std::log10(job.limit) * job.cpus + 870 * std::log10(std::max(job.arrival, 1.0));
             }}};
        const std::vector<Job> jobs = batchJobs(Dice(seed));
        const ScenarioBuilder builder = onOneMachine(jobs, "rule", {{"eta", "off"}, {"rank", strategy.toStdString()}});
        compareTimes(Trial(builder).finish(), &Fate::start, BatchOracle("easy", jobs, formulas[strategy]).starts());
    }
};

SIGNALBOX_SUITE(BatchOracleTest)
#include "batch_test.moc"
