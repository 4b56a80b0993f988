#include "core/compare/captions.h"
#include "core/compare/comparison.h"
#include "core/formats/demos.h"
#include "core/formats/load.h"
#include "core/run/preparation.h"
#include "core/run/simulation_job.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

#include <map>
#include <set>

using namespace signalbox;

class CaptionsTest : public QObject {
    Q_OBJECT

    /// By the second, for each moment at which a task arrived, or an attempt was made or ended.
    static std::map<double, QString> captionsOf(Scenario scenario, const std::string& strategy) {
        scenario.strategy = strategy;
        SimulationJob job(prepareRun(withoutEtas(scenario), Mode::Simulated), {});
        const SnapshotPtr run = job.runToEnd({}).snapshot;
        std::set<Time> moments;
        for (const AttemptRecord& attempt : run->attempts) {
            moments.insert({(*run)[attempt.id.task].arrival, attempt.bound, attempt.ended});
        }
        const History& history = *job.recorder().history();
        std::map<double, QString> captions;
        for (const Time moment : moments) {
            const SnapshotPtr before = history.at(moment - Duration(1));
            captions[toSeconds(moment)] = QString::fromStdString(captionOf(*before, *history.at(moment)));
        }
        return captions;
    }

    static QString storyOf(const char* demo, const std::string& strategy) {
        QString story;
        for (const auto& [time, caption] : captionsOf(findDemo(demo).scenario(), strategy)) {
            story += caption + '\n';
        }
        return story;
    }

    static Scenario parsed(const std::string& text) {
        return loadScenario({.scenario = "small.yaml", .scenarioText = text}).scenario;
    }

private Q_SLOTS:
    void aBackfillSaysWhyItIsSafe() {
        const Scenario scenario = parsed(R"(
endpoints: [{name: lab, cpus: 6}]
tasks:
  - {id: first, cpus: 3, duration: 100, time_limit: 100}
  - {id: wide, cpus: 5, duration: 50, time_limit: 50}
  - {id: short, cpus: 1, duration: 30, time_limit: 30}
  - {id: long, cpus: 1, duration: 500, time_limit: 500}
  - {id: 7, cpus: 1, duration: 900, time_limit: 600}
)");
        const std::map<double, QString> easy = captionsOf(scenario, "easy");
        QCOMPARE(easy.at(0),
                 "first starts: it is first in the queue. wide has 5 CPUs reserved from 00:01:40. "
                 "short backfills: it ends before wide can start. "
                 "long backfills: it takes room that wide will not need. #7 would fit, but might delay wide.");
        QCOMPARE(easy.at(100),
                 "first finishes. wide starts: it is first in the queue. #7 has 1 CPU reserved from 00:02:30.");
        QCOMPARE(easy.at(750), "#7 does not complete. Its last attempt was stopped at its time limit.");
        QCOMPARE(captionsOf(scenario, "fcfs").at(0),
                 "first starts: it is first in the queue. wide waits for CPUs. short, long and #7 wait behind wide.");
    }

    void eachPolicyIsToldInItsOwnTerms_data() {
        QTest::addColumn<QByteArray>("demo");
        QTest::addColumn<QString>("words");
        QTest::newRow("a prediction") << QByteArray("race-delta")
                                      << "F goes to laptop: it should finish there in 20 s, against 26 s on server.";
        QTest::newRow("far memory") << QByteArray("race-cfm") << "C starts: far memory makes room";
        QTest::newRow("memory returns") << QByteArray("race-cfm") << "D and F get all their memory back.";
        QTest::newRow("a probe") << QByteArray("race-optimus") << "A is probed with";
        QTest::newRow("a resize") << QByteArray("race-optimus") << "shrinks to";
        QTest::newRow("a team") << QByteArray("race-muri") << "B (CPU) and C (GPU) team up on node/2.";
    }

    void eachPolicyIsToldInItsOwnTerms() {
        QFETCH(QByteArray, demo);
        QFETCH(QString, words);
        const QString story = storyOf(demo.constData(), findDemo(demo.toStdString()).race.back());
        QVERIFY2(story.contains(words), qPrintable(story));
    }

    void everyStepHasACaptionUnderEveryStrategy() {
        for (const Demo& demo : allDemos()) {
            for (const StrategyRow& strategy : allStrategies()) {
                if (demo.race.empty() || whyUnsuited(strategy, RunInputs(demo.scenario(), Mode::Simulated))) {
                    continue;
                }
                for (const auto& [time, caption] : captionsOf(demo.scenario(), strategy.name)) {
                    QVERIFY2(caption.endsWith('.'),
                             fmt::format("{}, {}, {} s", demo.name, strategy.name, time).c_str());
                }
            }
        }
    }
};

SIGNALBOX_SUITE(CaptionsTest)
#include "captions_test.moc"
