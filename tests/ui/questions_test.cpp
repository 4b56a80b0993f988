#include "tests/ui/console.h"
#include "ui/figures/charts/chart_view.h"

#include <fmt/format.h>

using namespace signalbox;

namespace {

/// Four jobs of ten minutes, which took turns on two nodes because their user may run only one at a time.
std::filesystem::path smallExport(const test::Scratch& scratch) {
    std::string log = "JobID|User|Account|QOS|Partition|Submit|Start|End|State|NCPUS|Timelimit|NodeList\n";
    for (int job = 0; job < 4; ++job) {
        log += fmt::format("1{0}|ann|physics|normal|main|2026-03-03T08:00:00|2026-03-03T08:{0}0:00|"
                           "2026-03-03T08:{1}0:00|COMPLETED|1|00:10:00|n1\n",
                           job, job + 1);
    }
    scratch.write("lab/sacct.txt", log);
    scratch.write("lab/slurm.conf", "AccountingStorageEnforce=limits,qos\nSelectType=select/cons_tres\n"
                                    "NodeName=n[1-2] CPUs=1\nPartitionName=main Nodes=n[1-2] Default=YES\n");
    scratch.write("lab/qos.txt", "Name|Priority|MaxJobsPU\nnormal|0|1\n");
    return scratch.path("lab");
}

} // namespace

class QuestionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDirectorFindsWhatHoldsJobsBack() {
        test::play([] {
            const test::Scratch scratch;
            test::Console console({.file = smallExport(scratch)});
            console.click("Try Other Hardware");
            console.click("Answer: More nodes");
            console.waitForText("8 more nodes would make no difference");

            console.click("Ask Another Question");
            console.click("Answer: Another limit");
            console.waitForText("Raising the limit on running jobs per user in the QOS normal from 1 to 2 would cut");
            QCOMPARE(console.cell("What was tried", 0, "What was tried"), "today's cluster");
            QCOMPARE(console.cell("Waits by user", 0, "Finding"), "better");
            const ui::Chart& curve = console.find<ui::ChartView>("Mean wait").chart();
            QCOMPARE(curve.series.back().points.size(), 3U);

            console.click("Ask Another Question");
            console.type("Nodes to take out", "n3");
            console.click("Answer: Maintenance");
            console.waitForText("no node named 'n3'");
        });
    }

    void openingALogOffersWhatHappened() {
        test::play([] {
            const test::Scratch scratch;
            test::Console console;
            console.drop({smallExport(scratch)});
            console.click("See What Happened");
            console.waitForState(RunState::Finished);
            QCOMPARE(console.text("mode"), "RECORDED");
            console.openTab("Welcome");
            console.click("Compare policies");
            console.waitForText("Simulate the set-up's 4 jobs");
        });
    }
};

SIGNALBOX_SUITE(QuestionsTest)
#include "questions_test.moc"
