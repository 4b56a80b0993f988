#include "core/agent/swap.h"
#include "core/predict/slowdown_fit.h"
#include "tests/backends/stand_in_system.h"
#include "tests/live/desk.h"
#include "tests/support/dice.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <csignal>
#include <fstream>

using namespace signalbox;
using namespace signalbox::test;

class FarMemoryTest : public QObject {
    Q_OBJECT

    /// Two tasks fit with 75 MiB local and 25 MiB far each, and then take 12.5 s by their profile.
    static constexpr const char* smallNode =
        "strategy: far-uniform\nendpoints: [{name: here, cpus: 2, memory: 150MiB, far_memory: 100MiB}]\n"
        "functions: [{name: f, memory: 100MiB, far: {min_ratio: 0.6, duration_polynomial: [-10, 20]}}]";

    /// Plays a program of 100 MiB, which swaps what is over its limit and dies with less than 65 MiB.
    static void writeSwapper(const Scratch& folder) {
        folder.write("swapper", fmt::format(R"({}limit=$(cat "$c/memory.high"); echo "$limit" >>limits
[ "$limit" != max ] || limit=104857600
echo "$limit" >"$c/memory.peak"
[ "$limit" -ge 68157440 ] || {{ echo 'no room' >&2; exit 7; }}
awk -v pages=$(((104857600 - limit) / {})) '{{ print $1, $2 + pages }}' "$SIGNALBOX_PROC/vmstat" >next
mv next "$SIGNALBOX_PROC/vmstat"
)",
                                            StandInSystem::ownCgroup, agent::pageSize()));
    }

private Q_SLOTS:
    void aLiveRunReportsOnlyWhatWasMeasured() {
        const StandInSystem system;
        const Desk desk(smallNode, numbered(2, "sh task", ", function: f"));
        desk.write("task", R"(echo >>started; until [ $(wc -l <started) = 2 ]; do sleep 0.02; done
printf 'pswpin 1010\npswpout 2300\n' >next$$; mv next$$ "$SIGNALBOX_PROC/vmstat")");
        const Finished run = runLine(desk, "run s.yaml --live --session s.signalbox --series-json series.json");
        QVERIFY2(run.status == 0 && run.out.contains("Far memory (measured)"), run.err + run.out);
        QVERIFY(readFile(desk.path("series.json")).contains("measured_far_pages"));

        QCOMPARE(runLine(desk, "report s.signalbox --output r.json").status, 0);
        const QJsonObject far =
            QJsonDocument::fromJson(readFile(desk.path("r.json")).c_str()).object()["far_memory"].toObject();
        QCOMPARE(far["source"].toString(), "measured");
        QCOMPARE(far["bytes_in"].toInteger(), 10 * agent::pageSize());
        QCOMPARE(far["bytes_out"].toInteger(), 300 * agent::pageSize());
        // 50 MiB were allocated far, and the tasks put nothing there.
        QCOMPARE(far["peak_pages"].toInteger(-1), 0);

        QCOMPARE(runLine(desk, "report s.signalbox --output r.html").status, 0);
        const std::string report = readFile(desk.path("r.html"));
        QVERIFY(report.contains("Most far pages, measured") && !report.contains("odelled"));
    }

    void aSimulationSaysThatItsFiguresAreModelled() {
        const Desk desk(smallNode, {"function: f", "function: f"});
        const QJsonObject far = runLine(desk, "run s.yaml --json").json()["far_memory"].toObject();
        QCOMPARE(far["source"].toString(), "modelled");
        QVERIFY(std::abs(far["bytes_in"].toDouble() - mebibytes(50).value()) < 10);
        QCOMPARE(far["bytes_out"], far["bytes_in"]);
        QCOMPARE(far["peak_pages"].toInt(), 50 * 256);
        QVERIFY(runLine(desk, "run s.yaml").out.contains("Far memory (modelled)"));
    }

    void withoutSwapNothingStarts() {
        const StandInSystem system;
        system.setSwap(0);
        const Desk desk(smallNode, numbered(1, "touch ran", ", function: f"));
        for (const char* line : {"run s.yaml --live", "slowdown touch ran"}) {
            const Finished refused = runLine(desk, line);
            QVERIFY2(refused.status == 3 && refused.err.contains("sudo swapon"), refused.err);
            QVERIFY(!std::filesystem::exists(desk.path("ran")));
        }
    }

    void otherRunsLeaveSystemdAlone() {
        const StandInSystem system;
        const Desk desk("name: plain", {"command: 'true'"});
        const Finished run = runLine(desk, "run s.yaml --live --json");
        QVERIFY(run.status == 0 && !run.json().contains("far_memory") && system.scopes().empty());
    }

    void warnsOfAUniformRatioBelowAMinimum() {
        const Desk desk(smallNode, {"function: f"});
        const QByteArray warned = runLine(desk, "run s.yaml --set uniform_ratio=0.5").err;
        QVERIFY2(warned.contains("uniform_ratio 0.5 is below") && warned.contains("f (0.6)"), warned);
        QCOMPARE(runLine(desk, "run s.yaml --set uniform_ratio=0.6").err, "");
        QCOMPARE(runLine(desk, "compare s.yaml --strategies far-uniform,far-variable --vary uniform_ratio=0.5,0.7")
                     .err.count("is below"),
                 1);
        QVERIFY(!runLine(desk, "run s.yaml --set uniform_ratio=0.5 --strategy far-variable").err.contains("below"));
    }

    void measuresACurveDownToWhereTheCommandDies() {
        const StandInSystem system;
        const Desk desk("");
        writeSwapper(desk);
        const Finished run = runLine(desk, "slowdown --json --ratios 0.5,0.75,0.25,0.875 sh swapper");
        QVERIFY2(run.status == 0, run.err);
        QCOMPARE(desk.lines("limits"), (std::vector<std::string>{"max", "max", "91750400", "78643200", "52428800"}));
        QCOMPARE(run.json()["memory_bytes"].toInteger(), mebibytes(100).steps());
        const QJsonArray steps = run.json()["measurements"].toArray();
        QCOMPARE(steps[2].toObject()["bytes_out"].toInteger(), mebibytes(25).steps());
        QCOMPARE(run.json()["far"].toObject()["min_ratio"].toDouble(), 0.75);
        QVERIFY2(run.err.contains("At a ratio of 0.5 (50 MiB local), the command failed with status 7 (no room)"),
                 run.err);
    }

    void theProfileIsReadyToPaste() {
        const StandInSystem system;
        const Desk desk("");
        const Finished run = runLine(desk, "slowdown --memory 80M --ratios 0.5 --repeat 2 \"echo >>runs\"");
        QVERIFY2(run.status == 0 && run.err.contains("Nothing went to swap"), run.err);
        QCOMPARE(desk.lines("runs").size(), 5U);
        QByteArray profile = run.out.mid(run.out.indexOf("\n#"));
        desk.write("s.yaml", fmt::format("tasks: [{{function: f}}]\nfunctions:\n  - name: f\n    command: x{}",
                                         profile.replace("\n", "\n    ").constData()));
        const Function function = desk.scenario().functions.at(0).declared;
        QCOMPARE(function.request.memory, mebibytes(80));
        QCOMPARE(function.far->minRatio, 0.5);
    }

    void measuresOnAHost() {
        REQUIRE_SSHD();
        const StandInSystem system;
        const Sshd sshd;
        std::ofstream(sshd.home() / ".bashrc", std::ios::app) << system.loginScript();
        const Finished run =
            runSignalbox(Desk(""), {"slowdown", "--ssh", "lab", "--ssh-config", sshd.clientConfig().c_str(), "--memory",
                                    "8M", "--ratios", "0.5", "echo >>runs"});
        QVERIFY2(run.status == 0, run.err);
        QCOMPARE(linesOf(sshd.home() / "runs").size(), 3U);
        QVERIFY(std::filesystem::is_empty(sshd.home() / ".local/state/signalbox"));
    }

    void givesNoProfileWithoutMeasurements() {
        const StandInSystem system;
        const Desk desk("");
        const Finished failed = runLine(desk, "slowdown no-such-program");
        QVERIFY2(failed.status == 1 && failed.out.isEmpty() && failed.err.contains("not found"), failed.err);
        QVERIFY(runLine(desk, "slowdown --time 0.1s sleep 600").err.contains("timed out"));
        QVERIFY(runLine(desk, "slowdown true").err.contains("size must be given"));
        for (const char* bad : {"", "--ratios 1.5 true", "--ratios 1 true", "--memory x true", "--repeat 0 true"}) {
            QCOMPARE(runLine(desk, QString("slowdown ") + bad).status, 2);
        }
    }

    void anInterruptionEndsTheCommand() {
        const StandInSystem system;
        const Desk desk("");
        QProcess console;
        startSignalbox(console, desk, {"slowdown", "echo $$ >pids; exec sleep 600"});
        QVERIFY(desk.awaitLines("pids", 1));
        signalProgram(static_cast<pid_t>(console.processId()), SIGINT);
        QCOMPARE(finishOf(console).status, 1);
        QVERIFY(!isRunning(processesIn(desk.path("pids")).at(0)));
    }

    void theFitFindsASmoothCurveAgain() {
        for (std::uint64_t seed = 0; seed < 200; ++seed) {
            Dice dice(seed);
            const double whole = dice.between(0.1, 5000);
            const double linear = dice.between(0, 2);
            const double cubic = dice.between(0, 40);
            const auto truth = [&](double r) { return whole * (1 + linear * (1 - r) + cubic * std::pow(1 - r, 3)); };
            std::vector<SlowdownPoint> points;
            for (const double ratio : {1.0, 0.9, 0.8, 0.7, 0.6, 0.5}) {
                points.push_back({ratio, truth(ratio) * dice.between(0.995, 1.005)});
            }
            const SlowdownFit fit = fitSlowdown(points);
            QVERIFY(!fit.poor());
            const double between = dice.between(0.5, 1);
            QVERIFY(std::abs(fit.profile.secondsAt(between) / truth(between) - 1) < 0.05);
        }
    }

    void theFitOfACliffIsPoorButNeverNegative() {
        const std::vector<SlowdownPoint> cliff{{1, 10}, {0.9, 10}, {0.8, 10}, {0.7, 400}, {0.6, 410}, {0.5, 420}};
        const SlowdownFit fit = fitSlowdown(cliff);
        QVERIFY(fit.poor());
        for (int step = 0; step <= 1000; ++step) {
            QVERIFY(fit.profile.secondsAt(0.5 + step / 2000.0) > 0);
        }
    }
};

SIGNALBOX_SUITE(FarMemoryTest)
#include "far_memory_test.moc"
