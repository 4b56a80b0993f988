// Scripts rely on these names and figures, so a change that fails here breaks somebody. Additions pass.

#include "tests/app/program.h"
#include "tests/support/suite.h"

using namespace signalbox::test;

namespace {

/// The path of the first value of `wanted` that `actual` lacks or has otherwise; empty if there is none.
QString firstDifference(const QJsonValue& actual, const QJsonValue& wanted, const QString& path = "$") {
    if (!wanted.isObject()) {
        return actual == wanted ? QString() : path;
    }
    for (const QString& key : wanted.toObject().keys()) {
        if (QString found = firstDifference(actual[key], wanted[key], path + "." + key); !found.isEmpty()) {
            return found;
        }
    }
    return {};
}

QJsonObject parsed(const char* text) {
    return QJsonDocument::fromJson(text).object();
}

const char* const pinnedRun = R"({"schema": 1, "strategy": "easy", "mode": "simulated", "seed": 7,
 "tasks": {"total": 3, "completed": 2, "failed": 0, "rejected": 1, "cancelled": 0, "lost": 0},
 "makespan_s": 40, "deadline_misses": 1,
 "wait_s": {"mean": 7.5, "p50": 0, "p95": 15, "p99": 15, "max": 15},
 "jct_s": {"mean": 27.5, "p50": 20, "p95": 35, "p99": 35, "max": 35},
 "bounded_slowdown": {"mean": 1.375},
 "utilization": {"cpu": 0.75, "memory": 0.125, "gpu": null, "far_memory": null},
 "eta": {"count": 2, "mean_abs_error_s": 15, "median_abs_error_s": 10, "interval_coverage": null, "interval_score_s": null}})";

const QString pinnedInputs =
    "--endpoints e.yaml --trace t.csv --functions f.yaml --format tasks --seed 7 --set eta=requested";

} // namespace

class InterfaceTest : public QObject {
    Q_OBJECT

    Scratch folder_;

private Q_SLOTS:
    void initTestCase() {
        folder_.write("e.yaml", "endpoints: [{name: lab, cpus: 2, memory: 4GiB}]");
        folder_.write("f.yaml", "functions: [{name: f, duration: 20s, time_limit: 30s}]");
        folder_.write("t.csv", "id,function,arrival,cpus,memory,slo\na,f,0,2,1024,\n=b,f,5,1,,30\nc,f,6,3,,\n");
    }

    void commandsKeepTheirOptions() {
        const QString inputs = " --endpoints --trace --functions --format --seed --set";
        const QString outputs = " --json --tasks-csv --attempts-csv --log-level";
        const std::pair<QString, QString> commands[] = {
            {"run", "SCENARIO --strategy --live --session" + inputs + outputs},
            {"compare", "SCENARIO --strategies --vary --seeds --session --json" + inputs},
            {"inspect", "FILE --json"},
            {"resume", "SESSION" + outputs},
            {"rerun", "SESSION --run --only" + inputs + outputs},
            {"report", "SESSION --run --output"},
            {"submit", "--session"},
            {"status", "--session"},
            {"result", "--session"},
            {"cancel", "--session"},
            {"block", "--session"},
            {"unblock", "--session"},
            {"strategies", "--json"},
            {"demo", "NAME"},
        };
        const Finished overall = runLine(folder_, "--help");
        for (const auto& [command, options] : commands) {
            QVERIFY(overall.out.contains(("\n  " + command + " ").toUtf8()));
            const Finished help = runLine(folder_, command + " --help");
            QCOMPARE(help.status, 0);
            for (const QString& option : options.split(' ')) {
                QVERIFY2(help.out.contains(("  " + option + " ").toUtf8()), qPrintable(command + " " + option));
            }
        }
    }

    void runKeepsItsJsonAndCsv() {
        const Finished run = runLine(
            folder_, "run --strategy easy --json --tasks-csv tasks.csv --attempts-csv attempts.csv " + pinnedInputs);
        QCOMPARE(run.status, 1);
        QVERIFY(!parsed(pinnedRun).isEmpty());
        QVERIFY2(firstDifference(run.json(), parsed(pinnedRun)).isEmpty(),
                 qPrintable(firstDifference(run.json(), parsed(pinnedRun)) + run.out));
        QVERIFY(run.err.contains("Task c was rejected. It needs 3 CPUs"));
        const QStringList tasks = QString::fromStdString(readFile(folder_.path("tasks.csv"))).split('\n');
        QVERIFY(tasks[0].startsWith("id,function,state,endpoint,cpus,memory_mib,gpus,arrival_s,sent_s,start_s,finish_s,"
                                    "deadline_s,missed,eta_s,eta_low_s,eta_high_s,attempts,exit_code,reason"));
        QVERIFY2(tasks[1].startsWith("a,f,completed,lab,2,1024,0,0,0,0,20,,0,30,,,1,0,"), qPrintable(tasks[1]));
        QVERIFY2(tasks[2].startsWith("'=b,f,completed,lab,1,0,0,5,20,20,40,35,1,60,,,1,0,"), qPrintable(tasks[2]));
        QVERIFY2(tasks[3].startsWith("c,f,rejected,,3,0,0,6,,,6,,0,,,,0,,\"It needs 3 CPUs"), qPrintable(tasks[3]));
        QCOMPARE(std::ranges::count(readFile(folder_.path("attempts.csv")), '\n'), 3);
    }

    void compareGivesTheSameObjects() {
        const QJsonArray runs = runLine(folder_, "compare --strategies fcfs,easy --seeds 2 --json " + pinnedInputs)
                                    .json()
                                    .value("runs")
                                    .toArray();
        QCOMPARE(runs.size(), 4);
        QCOMPARE(firstDifference(runs[2], parsed(pinnedRun)), "");
        QCOMPARE(runs[3]["seed"], 8);
    }

    void inspectKeepsItsJson() {
        const QJsonObject trace = runLine(folder_, "inspect t.csv --json").json();
        QCOMPARE(firstDifference(
                     trace, parsed(R"({"format": "tasks", "tasks": 3, "skipped": 0, "nodes": null, "problems": []})")),
                 "");
        QCOMPARE(firstDifference(runLine(folder_, "inspect e.yaml --json").json(),
                                 parsed(R"({"nodes": 1, "cpus": 2, "gpus": 0})")),
                 "");
        folder_.write("log.swf", "; MaxProcs: 4\n1 0 0 10 1 -1 -1 1 20 -1 1 1 1 1 1 1 -1 -1\n2 5 0 -1 -1 -1 -1 -1 20 "
                                 "-1 5 1 1 1 1 1 -1 -1\n");
        const QJsonObject log = runLine(folder_, "inspect log.swf --json").json();
        QCOMPARE(log["skipped"], 1);
        QCOMPARE(log["problems"][0]["line"], 3);
        QVERIFY(!log["problems"][0]["message"].toString().isEmpty());
    }

    void strategiesAndSettingsKeepTheirNames() {
        const QByteArray listed = runLine(folder_, "strategies --json").out;
        QVERIFY(QJsonDocument::fromJson(listed).isObject());
        const QByteArray names =
            "round-robin fastest-endpoint smallest-eta fcfs easy easy++ first-fit edf multifactor auto predictor "
            "last_n "
            "train_every max_backups backup_delay heartbeat_timeout sync_level transfer_model import_model retries eta "
            "workloads";
        for (const QByteArray& name : names.split(' ')) {
            QVERIFY2(listed.contains("\"name\":\"" + name + "\""), name);
        }
    }
};

SIGNALBOX_SUITE(InterfaceTest)
#include "interface_test.moc"
