// Optimus's allocation by marginal gain (Peng et al., 2018), and dominant resource fairness (Ghodsi et al., 2011).

#include "tests/oracles/oracle.h"

using namespace signalbox::test;

namespace {

struct Demand {
    double cpus = 0;
    double gpus = 0;
};

constexpr Demand wholeNode{160, 30};
constexpr int mostOfEach = 16;

double dominantShareOf(const Demand& demand) {
    return std::max(demand.cpus / wholeNode.cpus, demand.gpus / wholeNode.gpus);
}

struct TrainingJob {
    Demand server;
    Demand worker;
    std::array<double, 5> theta{};
    double steps = 0;
    int servers = 1;
    int workers = 1;

    [[nodiscard]] double secondsLeft() const {
        const double p = servers;
        const double w = workers;
        return steps * (theta[0] / w + theta[1] + theta[2] * w / p + theta[3] * w + theta[4] * p);
    }
    [[nodiscard]] Demand held() const { return {servers * server.cpus + workers * worker.cpus, workers * worker.gpus}; }
};

bool fitTheNode(const std::vector<TrainingJob>& jobs) {
    Demand used;
    for (const TrainingJob& job : jobs) {
        used = {used.cpus + job.held().cpus, used.gpus + job.held().gpus};
        if (std::max(job.servers, job.workers) > mostOfEach) {
            return false;
        }
    }
    return dominantShareOf(used) <= 1;
}

/// Every job begins with a server and a worker. Then the best step that fits is taken, until none is left. Optimus adds
/// the server or worker that saves the most time for its dominant share; DRF adds both to the job with the least share.
std::vector<TrainingJob> grown(std::vector<TrainingJob> jobs, bool optimus) {
    using Steps = std::vector<std::pair<int, int>>;
    const Steps steps = optimus ? Steps{{1, 0}, {0, 1}} : Steps{{1, 1}};
    while (true) {
        std::vector<TrainingJob> best;
        double bestScore = 0;
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (const auto& [servers, workers] : steps) {
                std::vector<TrainingJob> tried = jobs;
                tried[job].servers += servers;
                tried[job].workers += workers;
                const double saved = jobs[job].secondsLeft() - tried[job].secondsLeft();
                const double score = optimus
                                         ? saved / dominantShareOf(servers > 0 ? jobs[job].server : jobs[job].worker)
                                         : 1 / dominantShareOf(jobs[job].held());
                if (score > bestScore && fitTheNode(tried)) {
                    bestScore = score;
                    best = std::move(tried);
                }
            }
        }
        if (best.empty()) {
            return jobs;
        }
        jobs = std::move(best);
    }
}

signalbox::Resources resourcesOf(const Demand& demand) {
    return {.cpus = signalbox::Cpus::of(demand.cpus), .gpus = signalbox::Gpus::of(demand.gpus)};
}

} // namespace

class ElasticOracleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyJobGetsTheSizeThatTheOracleSays_data() { addSeededRows({"optimus", "drf"}, 12); }

    /// The strategy is not given the speed curves: it fits them to its probes.
    void everyJobGetsTheSizeThatTheOracleSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        ScenarioBuilder builder(strategy.toStdString(),
                                {{"eta", "off"}, {"probe_time", "0"}, {"restart_cost", "0"}, {"gain_per", "share"}});
        builder.endpoint("node", wholeNode.cpus).declared.perNode.gpus = signalbox::Gpus::of(wholeNode.gpus);
        Dice dice(seed);
        std::vector<TrainingJob> jobs(3 + dice.below(4));
        for (TrainingJob& job : jobs) {
            job = {.server = {1 + dice.upTo(5), 0},
                   .worker = {1 + dice.upTo(7), 1 + dice.upTo(1)},
                   .theta = {dice.between(2, 12), dice.between(0.1, 1), dice.between(0.1, 1), dice.between(0.01, 0.1),
                             dice.between(0.01, 0.1)},
                   .steps = 100 + dice.upTo(2000)};
            const std::string name = "f" + std::to_string(builder.scenario.functions.size());
            signalbox::FunctionEntry& function = builder.function(name);
            function.declared.training = {.server = resourcesOf(job.server), .worker = resourcesOf(job.worker)};
            function.truth.training = {.stepTime = job.theta};
            builder.add({.function = name, .detail = {.epochs = job.steps}});
        }
        Trial trial(builder);
        trial.runUntil(0);
        jobs = grown(jobs, strategy == "optimus");
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            QVERIFY(!trial[job].tries.empty());
            QCOMPARE(trial[job].tries.back().allocation.servers(), jobs[job].servers);
            QCOMPARE(trial[job].tries.back().allocation.workers(), jobs[job].workers);
        }
    }
};

SIGNALBOX_SUITE(ElasticOracleTest)
#include "elastic_test.moc"
