// An operator's morning with a cluster, whose Slurm commands are scripts.

#include "tests/ui/console.h"
#include "tests/watch/fake_queue.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QSettings>

using namespace signalbox;
using namespace signalbox::test;

class WatchingOperatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { QSettings().clear(); }

    void followsAJobFromTheQueueToItsStartAndSeesAFailedPoll() {
        FakeQueue slurm;
        const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
        qputenv("PATH", slurm.access().env.at("PATH").c_str());
        FakeJob running{
            .id = "11", .state = "RUNNING", .start = 10, .user = "bob", .nodes = 2, .cpus = 8, .hosts = "n[1-2]"};
        FakeJob mine{.id = "12", .submit = 20, .reason = "Resources", .cpus = 4};
        slurm.setNow(100);
        slurm.setQueue({running, mine});
        play([&] {
            const Console console;
            console.command(ui::Command::WatchCluster);
            console.type("Read it every", "1s");
            console.click("Watch");
            console.waitForText("WATCHED");

            console.openTab("Jobs");
            console.click("Mine");
            const auto myJobIs = [&](const char* state) {
                return console.rowCount("Jobs") == 1 && console.cell("Jobs", 0, "State") == state;
            };
            console.waitFor("my job to wait", [&] { return myJobIs("waiting"); });
            console.waitFor("its forecast", [&] { return console.cell("Jobs", 0, "Start").contains(u'≈'); });
            console.clickRow("Jobs", 0);
            QCOMPARE(console.text("inspected"), "Job 12");

            console.command(ui::Command::AskWhen);
            console.waitForText("main: ");
            console.click("Close");

            running.state = "COMPLETED";
            running.end = mine.start = 150;
            mine.state = "RUNNING";
            mine.reason = "None";
            slurm.setNow(160);
            slurm.setAccounted({running});
            slurm.setQueue({mine});
            console.waitFor("my job to start", [&] { return myJobIs("running"); });

            slurm.refuse("squeue", "*", "Unable to contact slurm controller");
            console.waitForText("Unable to contact slurm controller");
            console.waitForText("STALE");
            console.click("Stop Watching");
            console.waitForState(RunState::Stopped);
            QVERIFY(!slurm.takeCalls().contains(QRegularExpression("sbatch|scancel|scontrol update")));
        });
    }
};

SIGNALBOX_SUITE(WatchingOperatorTest)
#include "watching_operator_test.moc"
