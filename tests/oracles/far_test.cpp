// CFM's ways of sharing a node's shortage of memory (Amaro et al., 2020).

#include "tests/oracles/oracle.h"

using namespace signalbox::test;

namespace {

struct FarJob {
    double arrival = 0;
    double memory = 0; ///< MiB.
    double minRatio = 0;
    double seconds = 0; ///< With all its memory local.
    double linear = 0;
    double quadratic = 0;

    [[nodiscard]] double secondsAt(double ratio) const {
        return seconds * (1 + linear * (1 - ratio) + quadratic * (1 - ratio) * (1 - ratio));
    }
};

FarJob randomFarJob(Dice& dice, double arrival) {
    return {
        arrival,           1500 + dice.upTo(500), dice.between(0.3, 0.6), dice.between(100, 400), dice.between(0, 0.5),
        dice.between(0, 5)};
}

constexpr std::size_t farNodeCpus = 5;
constexpr double uniformRatio = 0.7;

/// The fraction of its memory that each running job keeps local, or nothing if they cannot all run.
std::optional<std::vector<double>> localRatios(const std::vector<FarJob>& jobs, const std::vector<std::size_t>& running,
                                               double local, bool uniform) {
    double wanted = 0;
    double spare = 0;
    const auto leastRatio = [&](std::size_t job) { return uniform ? uniformRatio : jobs[job].minRatio; };
    for (const std::size_t job : running) {
        wanted += jobs[job].memory;
        spare += jobs[job].memory * (1 - leastRatio(job));
    }
    const double shortage = std::max(wanted - local, 0.0);
    if (running.size() > farNodeCpus || shortage > spare) {
        return std::nullopt;
    }
    std::vector<double> ratios(jobs.size());
    for (const std::size_t job : running) {
        ratios[job] = uniform ? std::min(1.0, local / wanted) : 1 - (1 - leastRatio(job)) * shortage / spare;
    }
    return ratios;
}

/// At each arrival and completion, every waiting job that fits starts, and memory is shared out again.
std::vector<double> farFinishes(const std::vector<FarJob>& jobs, double local, bool uniform) {
    std::vector<double> finishes(jobs.size());
    std::vector<double> left(jobs.size(), 1);
    std::vector<std::size_t> waiting;
    std::vector<std::size_t> running;
    std::size_t arrived = 0;
    for (double now = 0; arrived < jobs.size() || !running.empty() || !waiting.empty();) {
        for (const std::size_t job : std::exchange(waiting, {})) {
            running.push_back(job);
            if (!localRatios(jobs, running, local, uniform)) {
                running.pop_back();
                waiting.push_back(job);
            }
        }
        const std::vector<double> ratios = *localRatios(jobs, running, local, uniform);
        const double untilArrival = arrived < jobs.size() ? jobs[arrived].arrival - now : qInf();
        double step = untilArrival;
        for (const std::size_t job : running) {
            step = std::min(step, left[job] * jobs[job].secondsAt(ratios[job]));
        }
        now += step;
        for (const std::size_t job : running) {
            left[job] -= step / jobs[job].secondsAt(ratios[job]);
            finishes[job] = now;
        }
        std::erase_if(running, [&](std::size_t job) { return left[job] < 1e-12; });
        if (step == untilArrival) {
            waiting.push_back(arrived++);
        }
    }
    return finishes;
}

using ThreeRatios = std::array<double, 3>;

/// The local memory-time that is saved, for each unit of far memory-time that is spent. The jobs have run at full speed
/// since their arrivals.
double savingOf(const std::vector<FarJob>& jobs, const ThreeRatios& ratios, double now) {
    double saved = 0;
    double spent = 0;
    for (std::size_t i = 0; i < ratios.size(); ++i) {
        const FarJob& job = jobs[i];
        const double left = 1 - (now - job.arrival) / job.seconds;
        saved += left * job.memory * (job.seconds - ratios[i] * job.secondsAt(ratios[i]));
        spent += left * job.memory * (1 - ratios[i]) * job.secondsAt(ratios[i]);
    }
    return saved / spent;
}

/// Tries a fine grid of ratios for two jobs, and gives the third the local memory that they leave. Each job takes a
/// turn as the third, because the best ratios often lie on the others' bounds.
ThreeRatios bestRatios(const std::vector<FarJob>& jobs, double local, double now) {
    constexpr int steps = 200;
    ThreeRatios best{};
    double most = -qInf();
    for (const auto& [a, b, c] : {std::array{0U, 1U, 2U}, {1U, 2U, 0U}, {2U, 0U, 1U}}) {
        for (int i = 0; i <= steps; ++i) {
            for (int j = 0; j <= steps; ++j) {
                ThreeRatios tried{};
                tried[a] = 1 - (1 - jobs[a].minRatio) * i / steps;
                tried[b] = 1 - (1 - jobs[b].minRatio) * j / steps;
                tried[c] = (local - tried[a] * jobs[a].memory - tried[b] * jobs[b].memory) / jobs[c].memory;
                if (tried[c] >= jobs[c].minRatio && tried[c] <= 1 && savingOf(jobs, tried, now) > most) {
                    most = savingOf(jobs, tried, now);
                    best = tried;
                }
            }
        }
    }
    return best;
}

ScenarioBuilder farNode(const QString& strategy, const std::vector<FarJob>& jobs, double local) {
    ScenarioBuilder builder(strategy.toStdString(), {{"eta", "off"}, {"uniform_ratio", std::to_string(uniformRatio)}});
    signalbox::Endpoint& node = builder.endpoint("node", farNodeCpus).declared;
    node.perNode.memory = signalbox::mebibytes(local);
    node.farMemory = signalbox::mebibytes(1e6);
    for (const FarJob& job : jobs) {
        const std::string name = "f" + std::to_string(builder.scenario.functions.size());
        const double a = job.seconds * job.quadratic;
        const double b = job.seconds * job.linear;
        builder.function(name).declared.far = {job.minRatio, {a, -2 * a - b, a + b + job.seconds}};
        builder.add({.arrival = job.arrival, .duration = job.seconds, .function = name, .memory = job.memory});
    }
    return builder;
}

} // namespace

class FarOracleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyJobFinishesWhenTheOracleSays_data() { addSeededRows({"far-uniform", "far-variable"}, 4); }

    void everyJobFinishesWhenTheOracleSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        constexpr double local = 4096;
        Dice dice(seed);
        std::vector<FarJob> jobs;
        for (double now = 0; jobs.size() < 40; now += 1 + dice.upTo(180)) {
            jobs.push_back(randomFarJob(dice, now));
        }
        compareTimes(Trial(farNode(strategy, jobs, local)).finish(), &Fate::finish,
                     farFinishes(jobs, local, strategy == "far-uniform"));
    }

    void noOtherRatiosSaveMoreMemoryTime_data() { addSeededRows({"far-optimal"}, 16); }

    void noOtherRatiosSaveMoreMemoryTime() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        // Two jobs fit in local memory, and are part done when a third arrives.
        constexpr double now = 80;
        Dice dice(seed);
        const std::vector jobs{randomFarJob(dice, 0), randomFarJob(dice, 40), randomFarJob(dice, now)};
        const double local = jobs[0].memory + jobs[1].memory + dice.upTo(1000);
        Trial trial(farNode(strategy, jobs, local));
        const ThreeRatios best = bestRatios(jobs, local, now);
        ThreeRatios chosen{};
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            chosen[job] = trial.runUntil(now)[job].tries.at(0).allocation.localRatio();
            COMPARE_NEAR(chosen[job], best[job], 0.005);
        }
        QVERIFY(savingOf(jobs, chosen, now) > savingOf(jobs, best, now) - 1e-6);
    }
};

SIGNALBOX_SUITE(FarOracleTest)
#include "far_test.moc"
