#include "core/backends/agent/agent_program.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

/// Sites that do not simply take a key: second factors, refusals, jump hosts and home folders that run nothing.
class SshLoginsTest : public QObject {
    Q_OBJECT

    QByteArray path_ = qgetenv("PATH");

    static EndpointCheck check(const Endpoint& endpoint) { return checkEndpoint(endpoint, "/"); }

    static ProcessResult call(const Endpoint& endpoint) {
        return runProcess({.argv = Shell(endpoint.access.hosts[0], endpoint.access.sshConfig).command("true")});
    }

    static fs::path script(const Scratch& folder, std::string_view name, const std::string& text) {
        fs::path file = folder.write(name, "#!/bin/sh\n" + text);
        fs::permissions(file, fs::perms::owner_all);
        return file;
    }

    static bool noted(Rig& rig, std::string_view text) {
        return std::ranges::any_of(rig.seen<Note>(), [&](const Note& note) { return note.text.contains(text); });
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_SSHD(); }

    void cleanup() {
        qputenv("PATH", path_);
        qunsetenv("SSH_ASKPASS");
        qunsetenv("DISPLAY");
    }

    void usesTheUsersMasterConnection() {
        Sshd sshd;
        const Scratch scratch;
        Endpoint endpoint = sshd.endpoint("lab");
        endpoint.access.sshConfig =
            scratch.write("config", sshd.clientEntry("lab") + "ControlPath " + scratch.path("master-%n").string());
        sshd.acceptKey(false);
        const std::string problem = check(endpoint).problems.at(0);
        QVERIFY2(problem.contains("keyboard-interactive") && problem.contains("`ControlPath`"), problem.c_str());

        // Only the user can log in, and Signalbox need not wait out its refusal to use that connection.
        Rig rig(endpoint);
        QVERIFY(eventually([&] { return noted(rig, "second factor"); }));
        sshd.acceptKey(true);
        QProcess master;
        master.start("ssh", {"-F", endpoint.access.sshConfig.c_str(), "-MN", "lab"});
        const auto close = qScopeGuard([&] {
            master.terminate();
            master.waitForFinished();
        });
        QVERIFY(eventually([&] { return fs::exists(scratch.path("master-lab")); }));
        sshd.acceptKey(false);
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        QVERIFY(check(endpoint).problems.empty());
        const FileRef input{.path = rig.scratch.write("start/in", "inside")};
        QCOMPARE(rig.run(rig.prepare({.command = "cp in out", .files = {input}, .outputs = {"out"}})).message, "");
        QCOMPARE(readFile(rig.place.startFolder / "out"), "inside");
        QCOMPARE(sshd.connections(), 2);
        rig.executor().finish();
        QVERIFY(eventually([&] { return rig.executor().finished(); }));
        QCOMPARE(master.state(), QProcess::Running);
    }

    void sharesItsOwnConnectionWhileTheUserHasNone() {
        const Sshd sshd;
        const Scratch scratch;
        Endpoint endpoint = sshd.endpoint("lab");
        endpoint.access.sshConfig =
            scratch.write("config", sshd.clientEntry("lab") + "ControlPath " + scratch.write("stale", "").string());
        QVERIFY(call(endpoint).ok() && call(endpoint).ok());
        QCOMPARE(sshd.connections(), 1);
    }

    void waitsMinutesAfterARefusedLogin() {
        Sshd sshd("KbdInteractiveAuthentication no");
        const Endpoint endpoint = sshd.endpoint("lab");
        Rig rig(endpoint);
        rig.place.heartbeatTimeout = fromSeconds(2);
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        sshd.acceptKey(false);
        sshd.dropConnections();
        QVERIFY(eventually([&] { return noted(rig, "waits 2 minutes"); }));
        const FileRef input{.path = rig.scratch.write("start/in", "inside")};
        QVERIFY(rig.stage({input}, SyncLevel::Checksum).error.contains("Permission denied"));
        Endpoint cluster{
            .name = "cluster",
            .access = {.backend = backendNamed("slurm"), .sshConfig = endpoint.access.sshConfig, .login = "lab"}};
        Rig slurm(std::move(cluster));
        QVERIFY(eventually([&] { return noted(slurm, "waits 2 minutes"); }));
        slurm.crash();
        rig.crash();
        QCOMPARE(sshd.connections(), 2);

        const Scratch scratch;
        const auto skip = [&](int minutes) {
            script(scratch, "date", fmt::format("echo $(($(/bin/date +%s) + {} * 60))", minutes));
            qputenv("PATH", scratch.path().c_str() + (':' + path_));
        };
        skip(3);
        QVERIFY(call(endpoint).complaint().contains("waits 4 minutes"));
        sshd.acceptKey(true);
        QVERIFY(!call(endpoint).ok());
        QCOMPARE(sshd.connections(), 3);
        skip(8);
        QVERIFY(call(endpoint).ok());
    }

    void aTestByTheUserDoesNotWait() {
        Sshd sshd("KbdInteractiveAuthentication no");
        sshd.acceptKey(false);
        QVERIFY(check(sshd.endpoint("lab")).problems.at(0).contains("add your key"));
        sshd.acceptKey(true);
        QVERIFY(check(sshd.endpoint("lab")).problems.empty());
    }

    void goesThroughAJumpHostAndAnswersNoPrompt_data() {
        QTest::addColumn<QString>("route");
        QTest::newRow("by name") << "ProxyJump gate";
        QTest::newRow("two, with a port") << "ProxyJump gate,gate:PORT";
        QTest::newRow("command") << "ProxyCommand ssh -F \"CONFIG\" -oBatchMode=yes -W %h:%p gate";
    }

    void goesThroughAJumpHostAndAnswersNoPrompt() {
        QFETCH(QString, route);
        Sshd gate("PasswordAuthentication yes");
        Sshd inner;
        const Scratch scratch;
        // ssh itself cannot pass on a name with a blank.
        const std::string name = route.contains(',') ? "config" : "the config";
        const fs::path config = scratch.path(name);
        route.replace("PORT", QString::number(gate.port())).replace("CONFIG", config.c_str());
        scratch.write(name, inner.clientEntry("lab") + route.toStdString() + '\n' + gate.clientEntry("gate"));
        Endpoint endpoint = inner.endpoint("lab");
        endpoint.access.sshConfig = config;
        qputenv("DISPLAY", "none");
        qputenv("SSH_ASKPASS", script(scratch, "ask", R"(touch "$0.asked")").c_str());

        gate.acceptKey(false);
        const std::string problem = check(endpoint).problems.at(0);
        QVERIFY2(problem.contains("Permission denied") && problem.contains("waits 2 minutes"), problem.c_str());
        QVERIFY(!call(endpoint).ok());
        QCOMPARE(gate.connections(), 1);
        QVERIFY(!fs::exists(scratch.path("ask.asked")));

        gate.acceptKey(true);
        QVERIFY(check(endpoint).problems.empty());
        QVERIFY(gate.logins() > 0 && inner.logins() == 1);
    }

    void takesTheAgentFromThePathWhereItsCopyCannotRun() {
        const Sshd sshd;
        // As under noexec, nothing that is copied here becomes executable.
        const Scratch tools;
        script(tools, "chmod", "");
        const Scratch scratch;
        fs::copy_file(scratch.write("rc", fmt::format("PATH={}:/usr/bin:/bin\n", tools.path().string())),
                      sshd.home() / ".bashrc", fs::copy_options::overwrite_existing);
        const std::string problem = check(sshd.endpoint("lab")).problems.at(0);
        QVERIFY2(problem.contains("noexec") && problem.contains("on its PATH"), problem.c_str());

        fs::create_symlink(programPath("signalbox-agent"), tools.path("signalbox-agent"));
        QVERIFY(check(sshd.endpoint("lab")).problems.empty());
        Rig rig(sshd.endpoint("lab"));
        QCOMPARE(rig.run(rig.command("true")).exit, Exit::Succeeded);

        // Nor is a copy needed where none can be made.
        fs::remove_all(sshd.home() / ".cache");
        fs::copy_file(scratch.path("rc"), sshd.home() / ".cache");
        QVERIFY(check(sshd.endpoint("lab")).problems.empty());
    }
};

SIGNALBOX_SUITE(SshLoginsTest)
#include "ssh_logins_test.moc"
