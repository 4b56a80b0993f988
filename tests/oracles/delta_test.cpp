// Delta's strategies (Kumar et al., 2021), once every function's time on every endpoint is known.

#include "tests/oracles/oracle.h"

using namespace signalbox::test;

namespace {

struct DeltaCase {
    std::vector<std::size_t> workers;                  ///< Of each endpoint.
    std::vector<std::vector<double>> seconds;          ///< By function, then endpoint.
    std::vector<std::pair<double, std::size_t>> tasks; ///< The arrival and the function of each.
};

/// Each task joins an endpoint's queue as it arrives, and gets the first of its workers to be free.
std::vector<double> deltaFinishes(const QString& algorithm, const DeltaCase& given) {
    std::vector<std::vector<double>> freeAt;
    freeAt.reserve(given.workers.size());
    for (const std::size_t workers : given.workers) {
        freeAt.emplace_back(workers);
    }
    std::vector<double> finishes;
    for (const auto& [arrival, function] : given.tasks) {
        std::vector<double> etas = given.seconds[function];
        for (std::size_t endpoint = 0; endpoint < etas.size(); ++endpoint) {
            etas[endpoint] += std::max(arrival, std::ranges::min(freeAt[endpoint]));
        }
        const std::vector<double>& scores = algorithm == "smallest-eta" ? etas : given.seconds[function];
        const std::size_t chosen = algorithm == "round-robin"
                                       ? finishes.size() % etas.size()
                                       : static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
        *std::ranges::min_element(freeAt[chosen]) = etas[chosen];
        finishes.push_back(etas[chosen]);
    }
    return finishes;
}

} // namespace

class DeltaOracleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyTaskFinishesWhenTheOracleSays_data() {
        addSeededRows({"round-robin", "fastest-endpoint", "smallest-eta"}, 4);
    }

    void everyTaskFinishesWhenTheOracleSays() {
        QFETCH(QString, strategy);
        QFETCH(unsigned, seed);
        constexpr std::size_t endpoints = 5;
        constexpr std::size_t functions = 3;
        constexpr double atSpeedOne = 10;
        Dice dice(seed);
        DeltaCase given;
        ScenarioBuilder builder(strategy.toStdString(), {{"eta", "off"}});
        for (std::size_t endpoint = 0; endpoint < endpoints; ++endpoint) {
            given.workers.push_back(1 + dice.below(3));
            builder.endpoint("e" + std::to_string(endpoint), static_cast<double>(given.workers.back()));
        }
        // One task of each function for each endpoint, far apart, lets a strategy measure every time.
        double now = 0;
        for (std::size_t function = 0; function < functions; ++function) {
            const std::string name = "f" + std::to_string(function);
            auto& speeds = builder.function(name).truth.speedInGroup;
            std::vector<double>& seconds = given.seconds.emplace_back();
            for (std::size_t endpoint = 0; endpoint < endpoints; ++endpoint, now += 100) {
                seconds.push_back(std::round(dice.between(2, 40) * 1000) / 1000);
                speeds["e" + std::to_string(endpoint)] = atSpeedOne / seconds.back();
                builder.add({.arrival = now, .duration = atSpeedOne, .function = name});
            }
        }
        // Bursts, which build queues, and lulls, which drain them.
        while (given.tasks.size() < 300) {
            now += dice.oneIn(50) ? 100 : std::round(dice.between(0, 1.5) * 1000) / 1000;
            const std::size_t function = dice.below(functions);
            given.tasks.emplace_back(now, function);
            builder.add({.arrival = now, .duration = atSpeedOne, .function = "f" + std::to_string(function)});
        }
        compareTimes(Trial(builder).finish(), &Fate::finish, deltaFinishes(strategy, given), functions * endpoints);
    }
};

SIGNALBOX_SUITE(DeltaOracleTest)
#include "delta_test.moc"
