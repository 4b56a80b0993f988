// Shortest remaining time and service first; Tiresias (Gu et al., 2019); and Muri's teams (Zhao et al., 2022).

#include "tests/oracles/oracle.h"

#include <map>

using namespace signalbox::test;

namespace {

constexpr double nodeGpus = 8;

/// Goes through the jobs in order, and runs each one for which GPUs are left.
std::vector<std::size_t> jobsThatFit(const std::vector<Job>& jobs, const std::vector<std::size_t>& order) {
    std::vector<std::size_t> running;
    double free = nodeGpus;
    for (const std::size_t job : order) {
        if (jobs[job].gpus <= free) {
            free -= jobs[job].gpus;
            running.push_back(job);
        }
    }
    return running;
}

/// At each arrival and completion the jobs are ranked by the time that they have left, or by that times their GPUs.
std::vector<double> shortestFirstFinishes(const std::vector<Job>& jobs, bool timesGpus) {
    std::vector<double> finishes(jobs.size());
    std::vector<double> left;
    std::vector<std::size_t> present;
    for (double now = 0; left.size() < jobs.size() || !present.empty();) {
        std::ranges::sort(present, {}, [&](std::size_t job) { return left[job] * (timesGpus ? jobs[job].gpus : 1); });
        const std::vector<std::size_t> running = jobsThatFit(jobs, present);
        const double untilArrival = left.size() < jobs.size() ? jobs[left.size()].arrival - now : qInf();
        double step = untilArrival;
        for (const std::size_t job : running) {
            step = std::min(step, left[job]);
        }
        now += step;
        for (const std::size_t job : running) {
            left[job] -= step;
            if (left[job] == 0) {
                finishes[job] = now;
                std::erase(present, job);
            }
        }
        if (step == untilArrival) {
            present.push_back(left.size());
            left.push_back(jobs[left.size()].duration);
        }
    }
    return finishes;
}

/// Second by second. A job moves to the back of the next queue once it has had its queue's limit of GPU time. Within
/// a queue, running jobs stay ahead of waiting ones.
std::vector<double> tiresiasFinishes(const std::vector<Job>& jobs, const std::array<double, 2>& limits) {
    std::vector<double> finishes(jobs.size());
    std::vector<double> ran(jobs.size());
    std::array<std::vector<std::size_t>, 3> queues;
    std::size_t arrived = 0;
    for (int now = 0; std::ranges::count(finishes, 0) > 0; ++now) {
        for (; arrived < jobs.size() && jobs[arrived].arrival == now; ++arrived) {
            queues[0].push_back(arrived);
        }
        std::vector<std::size_t> order;
        for (std::size_t queue = 0; queue < queues.size(); ++queue) {
            for (const std::size_t job : std::exchange(queues[queue], {})) {
                const bool demoted = queue < limits.size() && ran[job] * jobs[job].gpus >= limits[queue];
                if (finishes[job] == 0) {
                    queues[queue + (demoted ? 1 : 0)].push_back(job);
                }
            }
            order.insert(order.end(), queues[queue].begin(), queues[queue].end());
        }
        const std::vector<std::size_t> running = jobsThatFit(jobs, order);
        for (std::vector<std::size_t>& queue : queues) {
            std::ranges::stable_partition(queue, [&](std::size_t job) { return std::ranges::count(running, job) > 0; });
        }
        for (const std::size_t job : running) {
            finishes[job] = ++ran[job] == jobs[job].duration ? now + 1 : 0;
        }
    }
    return finishes;
}

/// Seconds of storage, CPU, GPU and network in one iteration.
using Stages = std::array<double, 4>;

/// Members start their iterations at different stages, and all move on when the slowest has finished its stage. This
/// tries every way of giving out the starting stages.
double shortestCycle(const std::vector<Stages>& team) {
    double shortest = qInf();
    std::array<std::size_t, 4> firstStage{0, 1, 2, 3};
    do {
        double cycle = 0;
        for (std::size_t slot = 0; slot < 4; ++slot) {
            double slowest = 0;
            for (std::size_t member = 0; member < team.size(); ++member) {
                slowest = std::max(slowest, team[member][(firstStage[member] + slot) % 4]);
            }
            cycle += slowest;
        }
        shortest = std::min(shortest, cycle);
    } while (std::ranges::next_permutation(firstStage).found);
    return shortest;
}

/// One less the mean share of a cycle for which a resource is idle.
double pairEfficiency(const Stages& a, const Stages& b) {
    const double cycle = shortestCycle({a, b});
    double idle = 0;
    for (std::size_t resource = 0; resource < 4; ++resource) {
        idle += (cycle - a[resource] - b[resource]) / cycle;
    }
    return 1 - idle / 4;
}

struct Pairing {
    double efficiency = 0;
    std::map<std::size_t, std::size_t> mates;
};

/// Tries every way of completing a pairing, and returns the one with the greatest total efficiency.
Pairing bestPairing(const std::vector<Stages>& jobs, const Pairing& begun = {}) {
    std::size_t first = 0;
    while (begun.mates.contains(first)) {
        ++first;
    }
    Pairing best = begun;
    for (std::size_t second = first + 1; second < jobs.size(); ++second) {
        if (!begun.mates.contains(second)) {
            Pairing tried = begun;
            tried.efficiency += pairEfficiency(jobs[first], jobs[second]);
            tried.mates.insert({{first, second}, {second, first}});
            tried = bestPairing(jobs, tried);
            best = tried.efficiency > best.efficiency ? tried : best;
        }
    }
    return best;
}

/// One node, on which starting a job takes no time.
ScenarioBuilder gpuNode(const QString& strategy, double gpus, signalbox::Settings settings = {}) {
    settings.insert({{"eta", "off"}, {"restart_cost", "0"}});
    ScenarioBuilder builder(strategy.toStdString(), std::move(settings));
    builder.endpoint("node", 64).declared.perNode.gpus = signalbox::Gpus::of(gpus);
    return builder;
}

/// Adds jobs of one GPU and 1000 iterations, and returns their stages.
std::vector<Stages> addInterleavingJobs(ScenarioBuilder& builder, Dice dice, std::size_t count) {
    std::vector<Stages> jobs(count);
    for (Stages& stages : jobs) {
        signalbox::StageProfile profile;
        for (double& seconds : stages) {
            seconds = (1 + dice.upTo(dice.among({50U, 400U}))) / 1000;
            profile.iteration += profile.stages.emplace_back(signalbox::fromSeconds(seconds));
        }
        builder.add(
            {.duration = 1000 * signalbox::toSeconds(profile.iteration), .gpus = 1, .detail = {.stages = profile}});
    }
    return jobs;
}

} // namespace

class GpuOracleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyJobFinishesWhenTheOracleSays_data() { addSeededRows({"srtf", "srsf", "tiresias"}, 4); }

    void everyJobFinishesWhenTheOracleSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        const bool tiresias = strategy == "tiresias";
        ScenarioBuilder builder =
            gpuNode(strategy, nodeGpus, {{"first_queue_limit", "100"}, {"second_queue_limit", "300"}});
        Dice dice(seed);
        std::vector<Job> jobs;
        for (double now = 0; jobs.size() < 60; now += dice.upTo(50)) {
            // The definition of shortest first does not say how to break ties.
            const double fraction = tiresias ? 0 : dice.upTo(999'999) / 1e6;
            jobs.push_back({.arrival = now,
                            .duration = 5 + dice.upTo(200) + fraction,
                            .gpus = dice.among({1.0, 1.0, 2.0, 3.0, 4.0, 8.0})});
            builder.add(jobs.back());
        }
        compareTimes(Trial(builder).finish(), &Fate::finish,
                     tiresias ? tiresiasFinishes(jobs, {100, 300}) : shortestFirstFinishes(jobs, strategy == "srsf"));
    }

    void aTeamRunsInItsBestOrder_data() { addSeededRows({"muri-s"}, 12); }

    void aTeamRunsInItsBestOrder() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        // How much sharing slows a team of each size, as Muri's authors measured it; a job alone has 1.015.
        const std::map<std::size_t, double> slowdown{{2, 1.33}, {3, 1.5}, {4, 1.37}};
        const std::size_t size = 2 + seed % 3;
        ScenarioBuilder builder = gpuNode(strategy, 1, {{"autopack", "false"}});
        const double cycle = shortestCycle(addInterleavingJobs(builder, Dice(seed), size));
        compareTimes(Trial(builder).finish(), &Fate::finish,
                     std::vector(size, 1000 * cycle * slowdown.at(size) / 1.015));
    }

    void jobsArePairedForTheGreatestEfficiency_data() { addSeededRows({"muri-s", "muri-l"}, 8); }

    void jobsArePairedForTheGreatestEfficiency() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        ScenarioBuilder builder = gpuNode(strategy, 4, {{"autopack", "false"}, {"team_size", "2"}});
        const Pairing best = bestPairing(addInterleavingJobs(builder, Dice(seed), 8));
        Trial trial(builder);
        const auto teamOf = [&](std::size_t job) { return trial.runUntil(0)[job].tries.at(0).allocation.team; };
        for (std::size_t job = 0; job < 8; ++job) {
            for (std::size_t other = 0; other < job; ++other) {
                QCOMPARE(teamOf(job) == teamOf(other), best.mates.at(job) == other);
            }
        }
    }
};

SIGNALBOX_SUITE(GpuOracleTest)
#include "gpu_test.moc"
