#include "core/formats/load.h"
#include "core/live/live.h"
#include "tests/app/program.h"
#include "tests/remote/cluster.h"
#include "tests/support/processes.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <set>

using namespace signalbox;
using namespace signalbox::test;

namespace {

RunHandlePtr launchIn(const Scratch& folder, const std::string& scenario) {
    return launchLive(loadScenario({.scenario = folder.write("s.yaml", scenario), .mode = Mode::Live}).scenario,
                      {.record = {.session = folder.path("s.signalbox")}, .startFolder = folder.path()});
}

std::size_t attemptsWhere(const Snapshot& run, const std::function<bool(const AttemptRecord&)>& wanted) {
    std::size_t count = 0;
    for (const AttemptRecord& attempt : run.attempts) {
        count += wanted(attempt) ? 1 : 0;
    }
    return count;
}

/// The messages of the tasks that did not complete.
std::string shortfallOf(const RunHandlePtr& run) {
    if (!eventually([&] { return run->waitUntilOver({}); }, std::chrono::minutes(4))) {
        return "the run did not end";
    }
    const SnapshotPtr end = run->snapshot();
    std::string messages;
    for (std::size_t index = 0; index < end->tasks.size(); ++index) {
        if (const TaskRecord& task = end->tasks[index]; task.phase != TaskPhase::Completed) {
            messages +=
                fmt::format("{}: {}\n", index + 1, task.lastAttempt ? end->messageOf((*end)[task.lastAttempt]) : "");
        }
    }
    return messages;
}

std::string trainingScenario(const char* strategy, const char* tasks) {
    return fmt::format(R"(
strategy: {}
settings: {{probe_time: 400ms}}
endpoints: [{{name: here, cpus: 4}}]
functions:
  - name: fit
    command: python3 -B '{}' --read-delay 0.05 --output {{id}}.json
    training: {{mode: sync, steps_per_epoch: 10, ps: {{cpus: 1}}, worker: {{cpus: 1}}}}
tasks: {}
)",
                       strategy, sourcePath("resources/trainer/train.py").string(), tasks);
}

} // namespace

/// Scenarios from their text to their files, with the real scheduler.
class WholeRunsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sweepsOverLocalSshAndSlurmWhileANodeDies() {
        REQUIRE_SLURM();
        REQUIRE_SSHD();
        Cluster cluster;
        const Sshd sshd;
        const Scratch start;
        const Scratch gate;
        constexpr int tasks = 24;
        start.write("input", "shared ");
        std::string table = "id,function,files\n";
        for (int id = 1; id <= tasks; ++id) {
            table += fmt::format("{},sweep,input\n", id);
        }
        start.write("tasks.csv", table);
        const RunHandlePtr run =
            launchIn(start, fmt::format(R"(
strategy: first-fit
settings: {{heartbeat_timeout: 15s}}
endpoints:
  - {{name: here, cpus: 2}}
  - {{name: lab, backend: ssh, hosts: [lab], cpus: 2, ssh_config: '{0}'}}
  - {{name: cluster, backend: slurm, login: head, workdir: ~/cluster, ssh_config: '{0}', env: {{SLURM_CONF: '{1}'}}}}
functions:
  - name: sweep
    repeatable: true
    outputs: ['out/{{id}}.txt']
    command: >-
      echo "$SLURMD_NODENAME" >>{2}/began; while test ! -e {2}/go; do sleep 0.1; done;
      mkdir -p out; (cat {{files}}; echo {{id}}) >out/{{id}}.txt
trace: tasks.csv
)",
                                        sshd.clientConfig().string(), cluster.endpoint().access.env["SLURM_CONF"],
                                        gate.path().string()));
        // Two here, two over SSH, and four on each node that sinfo told of.
        QVERIFY(eventually([&] { return linesOf(gate.path("began")).size() == 12; }));
        QCOMPARE(std::ranges::count(linesOf(gate.path("began")), "n2"), 4);
        cluster.killNode(1);
        gate.write("go", "");
        QCOMPARE(shortfallOf(run).c_str(), "");
        for (int id = 1; id <= tasks; ++id) {
            QCOMPARE(readFile(start.path(fmt::format("out/{}.txt", id))), fmt::format("shared {}\n", id));
        }
        const SnapshotPtr end = run->snapshot();
        QCOMPARE(attemptsWhere(*end, [](const AttemptRecord& each) { return each.exit == Exit::Lost; }), 4U);
        for (const EndpointId endpoint : end->inputs.catalog().endpoints().ids()) {
            QVERIFY(attemptsWhere(*end, [&](const AttemptRecord& each) {
                        return each.endpoint == endpoint && each.exit == Exit::Succeeded;
                    }) >= 2);
        }
        QCOMPARE(linesOf(gate.path("began")).size(), tasks + 4U);
    }

    void aPipelineOverThreeSitesIsMendedAndRunAgain() {
        REQUIRE_SLURM();
        REQUIRE_SSHD();
        const Cluster cluster;
        const Sshd lab;
        const Sshd head;
        const Scratch start;
        start.write("s.yaml", fmt::format(R"(
endpoints:
  - {{name: here}}
  - {{name: lab, backend: ssh, hosts: [lab], ssh_config: '{0}'}}
  - {{name: cluster, backend: slurm, login: head, ssh_config: '{1}', env: {{SLURM_CONF: '{2}'}}}}
functions:
  - {{name: split, files: input, outputs: 'part-*', command: 'echo split >>{3}; split -l 1 input part-'}}
  - name: shout
    files: [shout.sh, 'part-{{part}}']
    outputs: ['loud/{{part}}']
    command: echo shout >>{3}; mkdir -p loud; sh shout.sh <part-{{part}} >loud/{{part}}
  - {{name: join, files: join.sh, outputs: result, command: 'echo join >>{3}; sh join.sh {{files}} >result'}}
tasks:
  - {{function: split, partition: here}}
  - {{function: shout, partition: lab, part: aa}}
  - {{function: shout, partition: lab, part: ab}}
  - {{function: join, partition: cluster, files: 'loud/*'}}
)",
                                          lab.clientConfig().string(), head.clientConfig().string(),
                                          cluster.endpoint().access.env["SLURM_CONF"], start.path("ran").string()));
        // Each edit keeps the size and the time.
        const auto edit = [&](const char* name, const char* content) {
            const auto time = std::filesystem::last_write_time(start.path("s.yaml"));
            std::filesystem::last_write_time(start.write(name, content), time);
        };
        const auto outcomeOf = [&](const QString& line) {
            start.write("ran", "");
            const Finished finished = runLine(start, line);
            return fmt::format("{}: {}{}", finished.status, fmt::join(linesOf(start.path("ran")), " "),
                               finished.status > 1 ? finished.err.constData() : "");
        };
        edit("input", "one\ntwo\n");
        edit("shout.sh", "exit 9    ");
        edit("join.sh", "exit 9; ");
        const QString run = "run s.yaml --live --session s.signalbox";
        QCOMPARE(outcomeOf(run), "1: split shout shout");
        edit("shout.sh", "tr a-z A-Z");
        QCOMPARE(outcomeOf("rerun s.signalbox"), "1: shout shout join");
        edit("join.sh", "cat \"$@\"");
        QCOMPARE(outcomeOf("rerun s.signalbox"), "0: join");
        QCOMPARE(readFile(start.path("result")), "ONE\nTWO\n");
        edit("input", "six\nten\n");
        QCOMPARE(outcomeOf(run), "0: split shout shout join");
        QCOMPARE(readFile(start.path("result")), "SIX\nTEN\n");
    }

    void runsEachSlurmTaskOnceThoughTheConsoleIsKilled() {
        REQUIRE_SLURM();
        const Cluster cluster;
        const Scratch start;
        constexpr std::size_t tasks = 32;
        std::string scenario =
            fmt::format("strategy: fcfs\nsettings: {{heartbeat_timeout: 15s}}\n"
                        "endpoints: [{{name: main, backend: slurm, env: {{SLURM_CONF: '{}'}}}}]\ntasks:\n",
                        cluster.endpoint().access.env["SLURM_CONF"]);
        for (std::size_t id = 1; id < tasks; ++id) {
            scenario += "  - command: echo $SIGNALBOX_TASK >>count\n";
        }
        // The last holds the run open, so that every kill finds a console.
        start.write("s.yaml", scenario + "  - command: echo last >>count; while test ! -e go; do sleep 0.1; done\n");
        std::mt19937 random(1);
        for (int kill = 0; kill < 12; ++kill) {
            QProcess console;
            startSignalbox(console, start,
                           kill == 0 ? QStringList{"run", "s.yaml", "--live", "--session", "s.signalbox"}
                                     : QStringList{"resume", "s.signalbox"});
            QVERIFY(eventually([&] { return !linesOf(start.path("count")).empty(); }));
            QTest::qWait(static_cast<int>(random() % 900));
            console.kill();
            QCOMPARE(finishOf(console).status, -1);
        }
        start.write("go", "");
        const Finished last = runLine(start, "resume s.signalbox");
        QVERIFY2(last.status == 0, (last.err + last.out).constData());
        const std::vector<std::string> ran = linesOf(start.path("count"));
        QCOMPARE(ran.size(), tasks);
        QCOMPARE(std::set<std::string>(ran.begin(), ran.end()).size(), tasks);
    }

    void optimusProbesARealTrainer() {
        const Scratch start;
        const RunHandlePtr run = launchIn(start, trainingScenario("optimus", "[{id: a, function: fit, epochs: 2}]"));
        QCOMPARE(shortfallOf(run).c_str(), "");
        QVERIFY(readFile(start.path("a.json")).contains("\"step\": 20,"));
        const SnapshotPtr end = run->snapshot();
        int measured = 0;
        for (const TimedSample& timed : end->policySamples) {
            const PolicySample& sample = timed.sample;
            measured += sample.name == "probe" && sample.values.back() > 0 ? 1 : 0;
        }
        QVERIFY(measured > 0);
    }

    void drfShrinksATrainerForANewcomer() {
        const Scratch start;
        const RunHandlePtr run =
            launchIn(start, trainingScenario("drf", "[{id: a, function: fit, epochs: 8}, "
                                                    "{id: b, function: fit, epochs: 2, arrival: 2s}]"));
        QCOMPARE(shortfallOf(run).c_str(), "");
        QVERIFY(readFile(start.path("a.json")).contains("\"step\": 80,"));
        const SnapshotPtr end = run->snapshot();
        const std::vector<AttemptIndex> attempts = end->attemptsOf(TaskId(0));
        QVERIFY((*end)[attempts.at(0)].exit == Exit::Preempted);
        QCOMPARE((*end)[attempts.at(0)].allocation.workers(), 2);
        QCOMPARE((*end)[attempts.at(1)].allocation.workers(), 1);
    }
};

SIGNALBOX_SUITE(WholeRunsTest)
#include "whole_runs_test.moc"
