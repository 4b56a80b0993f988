#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "tests/support/small_log.h"
#include "tests/ui/console.h"

using namespace signalbox;
using namespace signalbox::test;

class UsagePageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itFollowsTheRangeAndFiltersJobs() {
        play([] {
            const Scratch folder;
            const std::filesystem::path session = folder.path("log.signalbox");
            runAsRecorded(loadScenario({.trace = folder.write("sacct.txt", smallLog), .wholeLog = true}).scenario,
                          {.session = session});
            Console console;
            console.drop({session});
            console.waitForState(RunState::Finished);
            console.openTab("Usage");
            console.waitForText("The largest share went to user ann: 18.5 of 22.0 CPU hours");
            console.waitForText("The machine's size is a guess");
            QCOMPARE(console.cell("Usage by group", 0, "Failed"), "1");

            console.clickRow("Usage by group", 1);
            QCOMPARE(console.context().taskFilter(), TaskSelection{.user = "bob"});

            console.choose("Add up by", "By account");
            console.context().setRange(parseTimeRange("2026-03-02", "", console.snapshot().calendar.get()));
            console.waitForText("account physics: 8.0 of 11.5 CPU hours");
            QCOMPARE(console.context().taskFilter(), TaskSelection{.user = "bob"});
        });
    }
};

SIGNALBOX_SUITE(UsagePageTest)
#include "usage_page_test.moc"
