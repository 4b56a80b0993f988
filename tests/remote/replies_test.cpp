#include "core/backends/files/rsync_listing.h"
#include "core/backends/globus/calls.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/trainer/message_lines.h"
#include "tests/support/suite.h"

using namespace signalbox;

/// The readers of what Slurm, rsync, Globus and trainers say.
class RepliesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRoundIsSortedByJob() {
        auto replies = slurm::repliesByJob("listed\nqueued j 7;east PENDING a,b Nodes are down\nexit j 3 2500000 1\n");
        QVERIFY(replies["-"].lines.contains("listed"));
        const slurm::QueueRow row = replies["j"].queued.at(0);
        QCOMPARE(row.id + '/' + row.state + '/' + row.reason, "7/PENDING/Nodes are down");
        QVERIFY(!row.onePartition);
        const slurm::ExitRecord record = slurm::exitRecordIn(replies["j"].lines.at("exit"));
        QCOMPARE(record.status, 3);
        QCOMPARE(toSeconds(record.runTime), 2.5);
        QVERIFY(record.signalled);
    }

    void aQueueRowHasItsStartAndEnd() {
        auto replies = slurm::repliesByJob("queued a 7 RUNNING p None|100,160\nqueued b 8 PENDING p x|y, z|N/A,N/A\n");
        const slurm::QueueRow running = replies["a"].queued.at(0);
        QVERIFY(running.start == slurm::wallTimeIn("100") && running.end == slurm::wallTimeIn("160"));
        const slurm::QueueRow pending = replies["b"].queued.at(0);
        QVERIFY(pending.reason == "x|y, z" && !pending.start && !pending.end);
    }

    void aClockThatWasSetBackGivesNoNegativeRunTime() {
        QCOMPARE(slurm::exitRecordIn("0 -3599000000 0").runTime.count(), 0);
        const globus::TaskStatus status(
            QJsonObject{{"status", "success"}, {"result", "11\n{\"status\": 0, \"seconds\": -4}"}});
        QCOMPARE(status.toExited(forever).runTime.count(), 0);
    }

    void blocksAreTakenByTheirCounts() {
        std::string_view text = "3\na\nb0\n-1\n9\nshort";
        for (const std::string_view expected : {"a\nb", "", "", "short", ""}) {
            QCOMPARE(slurm::takeBlock(text), expected);
        }
    }

    void sizesAreReadAndNeverNegative() {
        const std::vector<slurm::NodeRow> rows =
            slurm::nodeRowsIn("noise\na|p*|8|1024|gpu:a100:2(S:0,1),gpu:v100,mps:100|idle|up|1:00:00\n"
                              "b|p|-8|1e300|gpu:-1|down*|down|infinite\n");
        QCOMPARE(rows.size(), 2);
        QVERIFY(rows[0].size == (Resources{Cpus::of(8), mebibytes(1024), Gpus::of(3)}));
        QVERIFY(rows[0].isDefault && rows[0].working && rows[0].open);
        QCOMPARE(toSeconds(rows[0].timeLimit), 3600);
        QVERIFY(rows[1].size.cpus == Cpus() && rows[1].size.gpus == Gpus() && rows[1].size.memory > Bytes());
        QVERIFY(!rows[1].working && !rows[1].open);
        QCOMPARE(bytesSent("<f+++++++++ 1024\ncd+++++++++ 4096\n>f.st...... 7\n<f -5\n<f").steps(), 1031);
    }

    void anOverlongLineIsLeftOutHoweverItArrives() {
        const std::string stream = std::string(MessageLines::longest, ' ') + "{\"type\": \"b\"}\n{\"type\": \"a\"}\n";
        for (const std::size_t step : {stream.size(), std::size_t{1000}}) {
            MessageLines lines;
            std::vector<QJsonObject> messages;
            bool overlong = false;
            for (std::size_t at = 0; at < stream.size(); at += step) {
                const MessageLines::Batch batch = lines.feed(std::string_view(stream).substr(at, step));
                messages.insert(messages.end(), batch.messages.begin(), batch.messages.end());
                overlong = overlong || batch.overlong;
            }
            QVERIFY(overlong);
            QCOMPARE(messages.size(), 1);
            QCOMPARE(messages.front()[u"type"].toString(), "a");
        }
    }
};

SIGNALBOX_SUITE(RepliesTest)
#include "replies_test.moc"
