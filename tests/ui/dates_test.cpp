#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "core/run/sessions.h"
#include "tests/ui/console.h"

#include <QAction>
#include <QLineEdit>

using namespace signalbox;
using namespace signalbox::test;

class DatesTest : public QObject {
    Q_OBJECT

    /// Job 11 ends on 1 March, 12 runs over that night and fails, 13 runs on the 2nd, and 14 on the 3rd.
    static constexpr std::string_view log =
        "JobID|JobName|User|Account|QOS|Partition|Submit|Start|End|State|ExitCode|NNodes|NCPUS|Timelimit|NodeList\n"
        "11|mesh|ada|math|normal|cpu|2026-03-01T08:00:00|2026-03-01T08:00:00|2026-03-01T09:00:00|COMPLETED|0:0|1|4|1-"
        "00:00:00|n1\n"
        "12|fold|bob|bio|long|cpu|2026-03-01T20:00:00|2026-03-01T22:00:00|2026-03-02T06:00:00|FAILED|7:0|1|4|1-00:00:"
        "00|n2\n"
        "13|mesh|ada|math|normal|cpu|2026-03-02T10:00:00|2026-03-02T14:00:00|2026-03-02T15:00:00|COMPLETED|0:0|1|4|1-"
        "00:00:00|n1\n"
        "14|mesh|ada|math|normal|cpu|2026-03-03T10:00:00|2026-03-03T10:00:00|2026-03-03T11:00:00|COMPLETED|0:0|1|4|1-"
        "00:00:00|n1\n";

    static void showLog(const Console& console, const Scratch& scratch, std::string_view text = log) {
        const auto session = scratch.path("log.signalbox");
        Scenario scenario = loadScenario({.trace = scratch.write("sacct.txt", text)}).scenario;
        runAsRecorded(std::move(scenario), {.session = session});
        console.context().run().watch(openSavedRun(session, 1));
        console.waitFor("the run", [&] { return console.snapshot().depth == Depth::Full; });
        console.openTab("Overview");
    }

    static void goTo(const Console& console, const QString& day) {
        console.click("Go to Date…");
        console.type("From", day);
        console.click("Show");
    }

private Q_SLOTS:
    void everyPageFollowsTheChosenDay() {
        play([] {
            const Scratch scratch;
            const Console console;
            showLog(console, scratch);
            console.waitForText("of 4; 1 failed");
            goTo(console, "2026-03-02");
            console.waitForText("of 2; 1 failed");
            console.waitForText("1 started, 2 ended");
            QCOMPARE(console.text("range"), "Mon 2 Mar 2026");
            QCOMPARE(console.text("headline3"), "3 h");

            console.openTab("Jobs");
            console.waitForText("2 of 4 jobs");
            QStringList row;
            for (const char* column : {"Job", "State", "Exit code", "Account", "QOS", "Nodes", "Finish"}) {
                row << console.cell("Tasks", 0, column);
            }
            QCOMPARE(row.join('|'), "12|failed|7|bio|long|n2|2026-03-02 06:00:00");
            console.click("Later");
            console.waitForText("1 of 4 jobs");
            console.click("Whole Run");
            console.waitFor("all jobs", [&] { return console.rowCount("Tasks") == 4; });
        });
    }

    void aDayOutsideTheRunIsRefused() {
        play([] {
            const Scratch scratch;
            const Console console;
            showLog(console, scratch);
            goTo(console, "2026-04-01");
            console.waitForText("The run has nothing in Wed 1 Apr 2026");
            QVERIFY(!console.context().range());
        });
    }

    void theFilterNarrowsTheList() {
        play([] {
            const Scratch scratch;
            const Console console;
            showLog(console, scratch);
            console.openTab("Jobs");
            console.click("Filter…");
            console.choose("Account", "math");
            console.click("Apply");
            console.waitForText("3 of 4 jobs");
            QCOMPARE(console.text("taskFilter"), "Only account math");
        });
    }

    void theZoneCanBeChosen() {
        play([] {
            const Scratch scratch;
            const Console console;
            showLog(console, scratch,
                    "JobID|User|Submit|Start|End|State|NNodes|NCPUS\n"
                    "1|ada|1772352000|1772352000|1772355600|COMPLETED|1|4\n");
            console.openTab("Jobs");
            const auto chooseZone = [&](const QString& zone) {
                console.context().rangeActions().at(4)->trigger();
                console.find<QLineEdit>("Zone").setText(zone);
                console.click("Use");
            };
            chooseZone("Asia/Tokyo");
            console.waitForDialogsToClose();
            QCOMPARE(console.cell("Tasks", 0, "Arrival"), "2026-03-01 17:00:00");
            chooseZone("Atlantis");
            console.waitForText("There is no time zone named 'Atlantis'");
        });
    }

    void anExportCoversTheRange() {
        play([] {
            const Scratch scratch;
            const Console console;
            showLog(console, scratch);
            goTo(console, "2026-03-03");
            console.waitForDialogsToClose();
            console.command(ui::Command::Export);
            console.type("File", QString::fromStdString(scratch.path("day.csv")));
            console.click("Export");
            console.waitForDialogsToClose();
            const QStringList lines = QString::fromStdString(readFile(scratch.path("day.csv"))).trimmed().split('\n');
            QCOMPARE(lines.size(), 2);
            QVERIFY(lines.back().startsWith("14,"));
        });
    }
};

SIGNALBOX_SUITE(DatesTest)
#include "dates_test.moc"
