#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

/// Folders that are moved or deleted under a run.
class FoldersTest : public QObject {
    Q_OBJECT

    static void hereAndOnAHost() {
        QTest::addColumn<bool>("remote");
        QTest::newRow("local") << false;
        QTest::newRow("ssh") << true;
    }

private Q_SLOTS:
    void haltsWithoutItsWorkingFolder_data() { hereAndOnAHost(); }

    void haltsWithoutItsWorkingFolder() {
        QFETCH(bool, remote);
        std::optional<Sshd> sshd;
        if (remote) {
            REQUIRE_SSHD();
            sshd.emplace();
        }
        Rig rig(remote ? sshd->endpoint("lab") : Endpoint{.name = "here"});
        const fs::path work = remote ? sshd->home() / "signalbox-work" : rig.place.startFolder;
        const fs::path moved = work.string() + "-moved";
        QCOMPARE(rig.run(rig.command("touch data")).exit, Exit::Succeeded);

        fs::rename(work, moved);
        const Launch refused = rig.command("true");
        for (const Launch& launch : {refused, rig.command("true")}) {
            QCOMPARE(rig.run(launch).exit, Exit::Withdrawn);
            QVERIFY2(rig.executor().halted().contains(work.string()), rig.executor().halted().c_str());
            QVERIFY(!fs::exists(work));
            rig.crash();
        }

        fs::rename(moved, work);
        rig.executor().reattach(refused);
        QCOMPARE(rig.await(refused.attempt).exit, Exit::Withdrawn);
        QCOMPARE(rig.run(rig.command("ls data")).exit, Exit::Succeeded);
        QCOMPARE(rig.executor().halted(), "");

        fs::remove_all(work);
        fs::create_directory(work);
        QCOMPARE(rig.run(rig.command("true")).exit, Exit::Withdrawn);
        QVERIFY(rig.executor().halted().contains("another folder has taken the place"));
    }

    void keepsOutputOrSaysSo_data() { hereAndOnAHost(); }

    void keepsOutputOrSaysSo() {
        QFETCH(bool, remote);
        std::optional<Sshd> sshd;
        if (remote) {
            REQUIRE_SSHD();
            sshd.emplace();
        }
        Rig rig(remote ? sshd->endpoint("lab") : Endpoint{.name = "here"});
        rig.run(rig.command("true"));
        fs::rename(rig.place.folder, rig.scratch.path("moved"));
        const Exited kept = rig.run(rig.command("echo kept"));
        QCOMPARE(readFile(rig.scratch.path("moved/output/2.1.out")), "kept\n");
        QCOMPARE(rig.warnings(kept.attempt), "");

        const Exited deleted = rig.run(rig.command(
            fmt::format("echo lost; until test -e {0}/output/3.1.out || {1}; do sleep 0.01; done; rm -r {0}",
                        rig.scratch.path("moved").string(), remote)));
        QVERIFY(rig.warnings(deleted.attempt).contains("has been deleted"));
        const Exited lost = rig.run(rig.command("echo lost"));
        QCOMPARE(rig.warnings(lost.attempt), "Output of the task was not kept: its folder has been deleted.\n");
        QVERIFY(!fs::exists(rig.place.folder));
    }
};

SIGNALBOX_SUITE(FoldersTest)
#include "folders_test.moc"
