#include "tests/app/program.h"
#include "tests/support/small_log.h"
#include "tests/support/suite.h"

#include <QDateTime>

using namespace signalbox::test;

class UsageCommandTest : public QObject {
    Q_OBJECT

    Scratch folder_;

    /// By name.
    [[nodiscard]] QMap<QString, QJsonObject> rowsOf(const QString& options) const {
        QMap<QString, QJsonObject> rows;
        for (const auto& row : runLine(folder_, "usage --json " + options).json()["rows"].toArray()) {
            rows[row.toObject()["name"].toString()] = row.toObject();
        }
        return rows;
    }

    [[nodiscard]] QByteArray reportOf(const QString& session) const {
        runLine(folder_, "report " + session + " --output report.html");
        return QByteArray::fromStdString(readFile(folder_.path("report.html")));
    }

    struct Sum {
        int jobs = 0;
        int failed = 0;
        double cpuHours = 0;
        std::vector<double> waits;
    };

    /// Adds up a log in Open XDMoD's 26 columns by one of them, with nothing of Signalbox's.
    static std::map<QString, Sum> sumRows(const std::filesystem::path& log, int column) {
        const auto seconds = [](const QString& date) {
            return static_cast<double>(QDateTime::fromString(date + 'Z', Qt::ISODate).toSecsSinceEpoch());
        };
        std::map<QString, Sum> sums;
        for (const QString& line : QString::fromStdString(readFile(log)).split('\n', Qt::SkipEmptyParts)) {
            const QStringList cells = line.split('|');
            Sum& sum = sums[cells[column]];
            ++sum.jobs;
            sum.failed += cells[16] == "FAILED" ? 1 : 0;
            if (cells[24] != "None assigned") {
                sum.cpuHours += cells[18].toDouble() * (seconds(cells[13]) - seconds(cells[12])) / 3600;
                sum.waits.push_back(std::max(0.0, seconds(cells[12]) - seconds(cells[11])));
            }
        }
        return sums;
    }

private Q_SLOTS:
    void initTestCase() { folder_.write("log.txt", smallLog); }

    void aLogIsAddedUp() {
        const auto users = rowsOf("log.txt");
        QCOMPARE(users.keys(), QStringList({"<b>cy", "ann", "bob"}));
        const QJsonObject ann = users["ann"];
        QVERIFY(ann["jobs"] == 2 && ann["failed"] == 1 && ann["cpu_hours"] == 18.5 && ann["gpu_hours"] == 1);
        QVERIFY(ann["wait_s"]["mean"] == 1800 && ann["limit_used"] == 0.375);
        const QJsonObject bob = users["bob"];
        QVERIFY(bob["jobs"] == 3 && bob["failed"] == 0 && bob["cut_short"] == 1 && bob["never_started"] == 1);
        QVERIFY(bob["cpu_hours"] == 3.5 && bob["wait_s"]["max"] == 7200 && bob["limit_used"] == 1);
        QVERIFY(users["<b>cy"]["limit_used"].isNull());
        QCOMPARE(rowsOf("log.txt --by account")["physics"]["jobs"], 3);
        QCOMPARE(rowsOf("log.txt --by qos")["high"]["cpu_hours"], 2.5);
        QCOMPARE(rowsOf("log.txt --by size")["5-8 CPUs"]["jobs"], 2);
    }

    void hoursAreClippedToThePeriod() {
        QCOMPARE(rowsOf("log.txt --to 2026-03-01")["ann"]["cpu_hours"], 10.5);
        const auto next = rowsOf("log.txt --from 2026-03-02 --to 2026-03-02T02:30");
        QVERIFY(next["ann"]["cpu_hours"] == 8 && next["ann"]["failed"] == 0 && next["bob"]["cpu_hours"] == 1);
        const Finished empty = runLine(folder_, "usage log.txt --to 2020-01-01");
        QVERIFY2(empty.status == 0 && empty.err.contains("The run covers 1 Mar 2026"), empty.err);
    }

    void aRecordedRunSaysHowJobsEnded() {
        const Finished run = runLine(folder_, "run --trace log.txt --as-recorded --json --tasks-csv jobs.csv "
                                              "--session log.signalbox");
        QVERIFY(run.json()["mode"] == "recorded" && run.json().value("tasks")["completed"] == 3);
        const QJsonObject states{{"COMPLETED", 1}, {"FAILED", 1},  {"TIMEOUT", 1},
                                 {"CANCELLED", 1}, {"RUNNING", 1}, {"PENDING", 1}};
        QCOMPARE(run.json()["recorded_states"].toObject(), states);
        QVERIFY2(!run.err.contains("No endpoints"), run.err);
        QVERIFY(readFile(folder_.path("jobs.csv"))
                    .contains(",FAILED,physics,high,2026-03-01T22:00:00,2026-03-01T23:00:00,2026-03-01T23:30:00,"));
        const QByteArray summary = runLine(folder_, "run --trace log.txt --as-recorded").out;
        QVERIFY2(summary.contains("6: 1 completed, 1 failed, 1 timed out") && summary.contains("is a guess"), summary);
        QCOMPARE(runLine(folder_, "usage log.signalbox").out, runLine(folder_, "usage log.txt").out);
        const QByteArray html = reportOf("log.signalbox");
        QVERIFY(html.contains("1 job failed") && html.contains("What is guessed") && html.contains("--as-recorded"));
        QVERIFY(html.contains("&lt;b&gt;cy") && !html.contains("<b>cy"));
    }

    void aReportCoversOneDay() {
        runLine(folder_, "run --trace log.txt --as-recorded --session day.signalbox");
        const QByteArray html = reportOf("day.signalbox --to 2026-03-01");
        QVERIFY(html.contains("2 jobs of 1 user. Of these, 1 completed and 1 failed.") && !html.contains("biology"));
    }

    void aLogWithoutStatesClaimsNoSuccesses() {
        folder_.write("times.csv", "recorded_start,recorded_finish\n0,10\n5,20\n");
        const QByteArray text = runLine(folder_, "usage times.csv --by size").out;
        QVERIFY2(text.contains("2 ran to an end") && !text.contains("Failed") && text.contains("hide failures"), text);
    }

    void onlyAReplaySplitsWaitsByCause() {
        folder_.write("full.swf", "; MaxProcs: 2\n1 0 0 100 2 -1 -1 2 100 -1 1 1 1 -1 1 -1 -1 -1\n"
                                  "2 5 95 100 2 -1 -1 2 100 -1 1 1 1 -1 1 -1 -1 -1\n"
                                  "3 10 190 100 2 -1 -1 2 100 -1 1 2 1 -1 1 -1 -1 -1\n");
        QCOMPARE(runLine(folder_, "run --trace full.swf --strategy fcfs --session replay.signalbox").status, 0);
        const QJsonObject causes{{"resources", 195}, {"priority", 90}};
        QCOMPARE(runLine(folder_, "usage replay.signalbox --json").json()["wait_causes_s"].toObject(), causes);
        QVERIFY(runLine(folder_, "usage full.swf --json").json()["wait_causes_s"].isNull());
        QVERIFY(reportOf("replay.signalbox").contains("Behind others in the queue"));
    }

    void mistakesAreNamed() {
        for (const auto& [line, words] : {std::pair{"usage", "nothing to add up"},
                                          {"usage log.txt --by group", "account"},
                                          {"usage log.txt --from yesterday", "yesterday"},
                                          {"usage demo:race", "does not say when"},
                                          {"usage log.signalbox --set load=2", "saved run"},
                                          {"run --trace log.txt --as-recorded --strategy easy", "contradict"}}) {
            const Finished finished = runLine(folder_, line);
            QVERIFY2(finished.status == 2 && finished.err.contains(words), line + finished.err);
        }
    }

    void pozidrivAgreesWithItsRows() {
        const char* name = "traces/sacct/xdmod-pozidriv.noheader.txt";
        REQUIRE_SHARED(name);
        const QString log = QString("\"%1\"").arg(sharedPath(name).c_str());
        for (const auto& [by, column] : {std::pair{"user", 8}, {"account", 5}, {"partition", 3}, {"qos", 4}}) {
            const auto rows = rowsOf(log + " --by " + by);
            const std::map<QString, Sum> sums = sumRows(sharedPath(name), column);
            QCOMPARE(rows.size(), std::ssize(sums));
            for (const auto& [group, sum] : sums) {
                const QJsonObject row = rows[group];
                QVERIFY2(row["jobs"] == sum.jobs && row["failed"] == sum.failed, qPrintable(group));
                COMPARE_NEAR(row["cpu_hours"].toDouble(), sum.cpuHours, 1e-6);
                COMPARE_NEAR(row["wait_s"]["mean"].toDouble() * static_cast<double>(sum.waits.size()),
                             std::accumulate(sum.waits.begin(), sum.waits.end(), 0.0), 1e-3);
            }
        }
        const QJsonObject run =
            runLine(folder_, "run --as-recorded --json --session real.signalbox --trace " + log).json();
        QVERIFY(run["tasks"]["completed"] == 11285 && run["recorded_states"]["FAILED"] == 1007);
        const QByteArray html = reportOf("real.signalbox");
        QVERIFY(html.contains("1,007 jobs failed") && html.contains("No job in the log ended before 2016-12-30"));
        QVERIFY(!html.contains("11,285 completed"));
    }
};

SIGNALBOX_SUITE(UsageCommandTest)
#include "usage_test.moc"
