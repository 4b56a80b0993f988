#include "core/backends/shell.h"
#include "core/model/errors.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class SshTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { REQUIRE_SSHD(); }

    void carriesAwkwardNamesBothWays() {
        Sshd sshd;
        Endpoint endpoint = sshd.endpoint("lab");
        endpoint.access.workdir = "~/" + awkward;
        endpoint.access.env["VALUE"] = awkward;
        Rig rig(endpoint);
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        const fs::path input = rig.scratch.write("start/in/" + awkward, "inside ");
        const fs::path outside = rig.scratch.write("-outside", "outside");
        const Exited exited = rig.run(rig.prepare(
            {
                .command = R"(printf '%s|' {word} "$VALUE" "$SIGNALBOX_TASK"; mkdir out; cat {files} >out/{word}; )"
                           R"(touch 1.log 2.log ./-rf; head -c 700000 /dev/zero >&2)",
                .files = {{.path = input}, {.path = outside}},
                .outputs = {"out/{word}", "*.log", "-rf"},
                .columns = {{"word", awkward}},
            },
            "task", awkward));
        QCOMPARE(exited.message.c_str(), "");
        QCOMPARE(rig.output(exited.attempt), fmt::format("{0}|{0}|{0}|", awkward));
        QVERIFY2(rig.output(exited.attempt, Stream::Err) == std::string(700'000, 0),
                 rig.output(exited.attempt, Stream::Err).c_str());
        QCOMPARE(readFile(rig.place.startFolder / "out" / awkward), "inside outside");
        QVERIFY(fs::exists(rig.place.startFolder / "2.log") && fs::exists(rig.place.startFolder / "-rf"));
        QVERIFY(fs::exists(sshd.home() / awkward / "1.log"));
        QVERIFY(!fs::exists(sshd.home() / awkward / "hacked") && !fs::exists(sshd.home() / "hacked"));
        QCOMPARE(rig.run(rig.prepare({.command = "true", .outputs = {"1.log", "absent"}})).message,
                 "it did not write absent");
        QCOMPARE(sshd.logins(), 1);

        rig.executor().finish();
        QVERIFY(eventually([&] { return fs::is_empty(sshd.home() / ".local/state/signalbox"); }));
    }

    void stagesAtEachSyncLevel() {
        Sshd sshd;
        Rig rig(sshd.endpoint("lab"));
        const fs::path here = rig.place.startFolder / "data";
        const fs::path there = sshd.home() / "signalbox-work/data";
        std::int64_t version = 0;
        const auto copies = [&](const std::string& content, SyncLevel level, bool newer) {
            rig.scratch.write("start/data", content);
            if (fs::exists(there)) {
                fs::last_write_time(here, fs::last_write_time(there) + std::chrono::seconds(newer ? 10 : 0));
            }
            const FilesStaged staged =
                rig.stage({{.path = here, .size = Bytes(std::ssize(content)), .modified = ++version}}, level);
            const bool copied = readFile(there) == content;
            if (!staged.error.empty() || staged.measured.has_value() != copied) {
                throw std::runtime_error("wrongly measured: " + staged.error);
            }
            return copied;
        };
        QVERIFY(copies("one", SyncLevel::Exists, true));
        QVERIFY(!copies("three", SyncLevel::Exists, true));
        QVERIFY(copies("three", SyncLevel::Size, true));
        QVERIFY(!copies("seven", SyncLevel::Size, true));
        QVERIFY(copies("seven", SyncLevel::Mtime, true));
        QVERIFY(!copies("eight", SyncLevel::Mtime, false));
        QVERIFY(copies("eight", SyncLevel::Checksum, false));
        QVERIFY(
            rig.stage({{.path = rig.place.startFolder / "absent"}}, SyncLevel::Exists).error.contains("No such file"));
    }

    void reattachesAfterTheLinkDrops() {
        Sshd sshd;
        Rig rig(sshd.endpoint("lab"));
        const fs::path work = sshd.home() / "signalbox-work";
        const AttemptId slow = rig.start(rig.command("echo before; echo slow >>count; " + awaitGo + "; echo after"));
        QVERIFY(eventually([&] {
            rig.executor().refreshOutput(slow);
            return rig.output(slow) == "before\n";
        }));
        std::vector<AttemptId> quick;
        for (int drop = 0; drop < 4; ++drop) {
            quick.push_back(rig.start(rig.command("echo quick >>count")));
            QCoreApplication::processEvents();
            sshd.dropConnections();
            QCOMPARE(rig.await(quick.back()).exit, Exit::Succeeded);
        }
        sshd.stop();
        QVERIFY(eventually([&] { return rig.seen<Silent>().size() == rig.seen<Heard>().size(); }));
        fs::create_directory(work / "go");
        sshd.start();
        QCOMPARE(rig.await(slow).exit, Exit::Succeeded);
        QCOMPARE(rig.output(slow), "before\nafter\n");
        QCOMPARE(linesOf(work / "count").size(), 5U);
        QCOMPARE(rig.seen<Started>().size(), 5U);
    }

    void worksAroundOneDeadHost() {
        Sshd first;
        Sshd second;
        const Scratch scratch;
        Endpoint endpoint = first.endpoint("lab");
        endpoint.nodes = 2;
        endpoint.access.hosts = {"lab1", "lab2"};
        endpoint.access.sshConfig = scratch.write("config", first.clientEntry("lab1") + second.clientEntry("lab2"));
        Rig rig(endpoint);
        rig.place.heartbeatTimeout = fromSeconds(2);
        Launch stranded = rig.command("echo $$ >pid; exec sleep 600");
        stranded.task.repeatable = true;
        rig.start(stranded);
        QVERIFY(eventually([&] { return !linesOf(first.home() / "signalbox-work/pid").empty(); }));
        first.stop();
        QCOMPARE(rig.await(stranded.attempt).exit, Exit::Lost);

        const Exited moved = rig.run(rig.prepare({.command = "echo $HOME >where", .outputs = {"where"}}));
        QCOMPARE(moved.exit, Exit::Succeeded);
        QCOMPARE(linesOf(rig.place.startFolder / "where").at(0), second.home().string());
        const EndpointCheck check = checkEndpoint(endpoint, rig.place.startFolder);
        QVERIFY(check.problems.empty() && check.warnings.at(0).contains("Cannot reach lab1"));

        first.start();
        const pid_t task = processesIn(first.home() / "signalbox-work/pid").at(0);
        QVERIFY(eventually([&] { return !isRunning(task); }));
    }

    void checkSaysWhatIsWrong() {
        Sshd sshd;
        const auto check = [&](const std::string& host) { return checkEndpoint(sshd.endpoint(host), "/"); };
        QVERIFY(check("good").problems.empty());
        QVERIFY(!fs::is_empty(sshd.home() / ".cache/signalbox"));
        fs::remove(sshd.knownHosts());
        QVERIFY(check("stranger").problems.at(0).contains("host key is unknown"));
        sshd.stop();
        QVERIFY(check("off").problems.at(0).contains("Check that the host is on"));
        for (const char* host : {"-oProxyCommand=true", "a b", "me@-x", "$(true)"}) {
            QVERIFY_THROWS_EXCEPTION(InputError, Shell(host, ""));
        }
    }
};

SIGNALBOX_SUITE(SshTest)
#include "ssh_test.moc"
