#include "core/watch/answer_text.h"
#include "core/watch/job_proposals.h"
#include "tests/support/suite.h"
#include "tests/watch/staged_cluster.h"

using namespace signalbox;
using namespace std::chrono_literals;
using test::StagedCluster;

namespace {

JobRequest jobOf(double cpus, Duration limit, std::string partition = "main", std::uint32_t nodes = 0) {
    return {
        .partition = std::move(partition), .resources = {.cpus = Cpus::of(cpus)}, .nodes = nodes, .timeLimit = limit};
}

QString whyRefused(StagedCluster& cluster, const JobRequest& job) {
    cluster.poll(0s);
    const StartOption option = cluster.watch().when(job).front();
    return option.wait.expected == forever ? QString::fromStdString(option.reason) : "it would start";
}

QString errorOf(const std::function<void()>& ask) {
    try {
        ask();
    } catch (const InputError& error) {
        return QString::fromStdString(error.cause() + ". " + error.remedy());
    }
    return {};
}

} // namespace

class QuestionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void answersForEachPartitionSoonestFirst() {
        StagedCluster cluster;
        cluster.run({.id = "1", .cpus = 32, .nodes = 4, .limit = 10h}, "n[1-4]");
        cluster.poll(0s);
        const std::vector<StartOption> options = cluster.watch().when(jobOf(4, 1h, ""));
        QCOMPARE(options.size(), 2U);
        QCOMPARE(options[0].partition, "gpu");
        QCOMPARE(options[0].reason, "There is room for it now.");
        QVERIFY(options[0].wait.expected < 1min);
        QVERIFY(options[1].wait.expected > 30min && options[1].wait.expected <= 10h);
        QVERIFY(options[1].wait.low <= options[1].wait.expected && options[1].wait.expected <= options[1].wait.high);
        QCOMPARE(options[1].reason, "It needs 4 CPUs, and no nodes have that much free.");
        QVERIFY2(options[1].gains.empty(), "nothing smaller would fit a full partition");
    }

    void saysWhyAPartitionWouldNeverStartIt() {
        StagedCluster cluster;
        QCOMPARE(whyRefused(cluster, jobOf(1, 5h, "gpu")), "The partition allows a time limit of 4 h at most.");
        QCOMPARE(whyRefused(cluster, jobOf(40, 1h)),
                 "It needs 40 CPUs, and the partition has at most 32 CPUs on 4 nodes.");
        QCOMPARE(whyRefused(cluster, jobOf(9, 1h, "main", 1)),
                 "It needs 9 CPUs, and the partition has at most 8 CPUs on 1 node.");
        QCOMPARE(whyRefused(cluster, jobOf(1, 1h, "main", 5)),
                 "It needs 5 nodes, and the partition has 4 that it may use.");
        QCOMPARE(whyRefused(cluster, {.partition = "main", .resources = {.gpus = Gpus::of(1)}}),
                 "The partition has no GPUs.");

        cluster.rules.qos = {
            {.name = "normal", .limits = {{UsageLimit::Scope::PerUser, UsageLimit::Counted::Cpus, 16}}}};
        QCOMPARE(whyRefused(cluster, jobOf(24, 1h)),
                 "The QOS \"normal\" allows 16 CPUs for each user, and it needs 24.");
        PartitionStatus& main = cluster.status.partitions.front();
        main.mostNodes = 1;
        QCOMPARE(whyRefused(cluster, jobOf(16, 1h)), "It needs 2 nodes, and the partition allows a job 1.");
        main.allowedQos = {"high"};
        QCOMPARE(whyRefused(cluster, jobOf(1, 1h)), "The partition is not open to the QOS \"normal\".");
        main.state = "DOWN";
        QCOMPARE(whyRefused(cluster, jobOf(1, 1h)), "The partition starts no jobs at present: its state is DOWN.");
        QCOMPARE(cluster.watch().when(jobOf(1, 1h, "")).back().partition, "main");
    }

    void givesAJobSlurmsDefaults() {
        StagedCluster cluster;
        cluster.rules.qos = {{.name = "normal"}, {.name = "long"}};
        cluster.rules.associations = {{.account = "old", .user = "me"},
                                      {.account = "lab", .user = "me", .defaultQos = "long"}};
        cluster.run({.id = "1", .user = "me", .options = {.account = "lab"}}, "n1");
        cluster.status.partitions.back().memoryPerCpu = {};
        cluster.poll();
        JobProposals proposals(cluster.watch().log());
        const auto completed = [&](const JobRequest& job) { return proposals.propose(job).front().request; };
        QVERIFY(completed(jobOf(12, 1h)) == JobRequest("me", "main", {.account = "lab", .qos = "long"},
                                                       {Cpus::of(12), mebibytes(12 * 1024)}, 2, 1h));
        QCOMPARE(completed(jobOf(0, 1h, "main", 3)).resources.cpus.value(), 3);
        QCOMPARE(completed({.partition = "main", .options = {.exclusive = true}}).resources.cpus.value(), 8);
        const JobRequest bare = completed({.partition = "gpu"});
        QVERIFY(bare.timeLimit == 4h);
        QCOMPARE(toMebibytes(bare.resources.memory), 16 * 1024);
    }

    void aShorterLimitGainsBeforeAMaintenance() {
        StagedCluster cluster;
        cluster.rules.closures = {
            {.name = "upgrade", .nodes = {"n1", "n2", "n3", "n4"}, .from = cluster.now + 3h, .to = cluster.now + 9h}};
        cluster.poll(0s);
        const StartOption option = cluster.watch().when(jobOf(8, 6h)).front();
        QVERIFY(option.wait.expected >= 9h);
        QCOMPARE(option.reason, "Its time limit reaches into the reservation \"upgrade\", which begins in 3 h.");
        QCOMPARE(gainsText(option), "With a limit of 2 h 55 min it would start now.");

        // A limit that is in use holds it for less long.
        cluster.rules.qos = {
            {.name = "normal", .limits = {{UsageLimit::Scope::PerUser, UsageLimit::Counted::Jobs, 1}}}};
        cluster.run({.id = "1", .user = "me"}, "n1");
        cluster.poll(0s);
        QCOMPARE(cluster.watch().when(jobOf(8, 6h)).front().reason, option.reason);
        QVERIFY(
            cluster.watch().when(jobOf(8, 1h)).front().reason.starts_with("The QOS \"normal\" allows 1 running job"));
    }

    void fewerNodesGainWhereTheyAreFree() {
        StagedCluster cluster;
        cluster.run({.id = "1", .cpus = 16, .nodes = 2, .limit = 10h}, "n[1-2]");
        cluster.poll(0s);
        QCOMPARE(gainsText(cluster.watch().when(jobOf(32, 2h)).front()), "With 2 nodes it would start now.");
        QCOMPARE(gainsText(cluster.watch().when(jobOf(1, 6h, "gpu")).front()),
                 "With a limit of 4 h it would start now.");
    }

    void refusesQuestionsThatMakeNoSense() {
        StagedCluster cluster;
        const auto when = [&](const JobRequest& job) {
            return errorOf([&] { std::ignore = cluster.watch().when(job); });
        };
        const auto whatIf = [&](const QueueChange& change) {
            return errorOf([&] { std::ignore = cluster.watch().whatIf(change); });
        };
        QVERIFY(when(jobOf(1, 1h)).startsWith("the cluster has not been read yet"));
        cluster.rules.qos = {{.name = "normal"}};
        cluster.poll();
        QCOMPARE(when(jobOf(1, 1h, "mian")), "the cluster has no partition 'mian'. Did you mean 'main'?");
        QVERIFY(when({.options = {.qos = "urgent"}}).contains("no QOS 'urgent'"));
        QVERIFY(when(jobOf(1, 0h)).contains("no time"));
        QVERIFY(whatIf({}).startsWith("nothing is changed"));
        QVERIFY(whatIf({.closures = {{.nodes = {"n[3-5]"}}}}).contains("no node or partition 'n5'"));
        QVERIFY(whatIf({.closures = {{.nodes = {"n[3-"}}}}).contains("is not a list of hosts"));
        QVERIFY(whatIf({.closures = {{.to = cluster.now - 1h}}}).contains("would be back before"));
        QVERIFY(whatIf({.jobs = {jobOf(99, 1h, "")}}).contains("nor in any other. It needs 99 CPUs"));
    }

    void aDrainStrandsTheJobsThatNeedThoseNodes() {
        StagedCluster cluster;
        cluster.run({.id = "1", .cpus = 32, .nodes = 4}, "n[1-4]");
        cluster.submit({.id = "2", .user = "me", .cpus = 24, .nodes = 3}, "Resources");
        cluster.submit({.id = "3"});
        cluster.submit({.id = "4"}, "JobHeldUser").hold = QueueEntry::Hold::Held;
        cluster.poll(0s);
        const ClusterWhatIf answer =
            cluster.watch().whatIf({.closures = {{.kind = NodeClosure::Kind::Down, .nodes = {"n[1-2]"}}}});
        QCOMPARE(std::tuple(answer.current.waiting, answer.current.stuck), std::tuple(2U, 0U));
        QCOMPARE(std::tuple(answer.changed.waiting, answer.changed.stuck), std::tuple(1U, 1U));
        const std::vector<std::string> sentences = whatIfSentences(answer);
        QCOMPARE(sentences.front(), "1 waiting job could no longer start.");
        QCOMPARE(sentences.back(), "Your job 2 could not start.");
    }

    void aMaintenanceDelaysWhatWouldRunIntoIt() {
        StagedCluster cluster;
        cluster.run({.id = "1", .cpus = 32, .nodes = 4}, "n[1-4]");
        cluster.submit({.id = "2", .user = "me", .limit = 5h}, "Resources");
        cluster.poll(0s);
        const auto startWith = [&](const char* nodes) {
            return cluster.watch()
                .whatIf({.closures = {{.nodes = {nodes}, .from = cluster.now + 2h, .to = cluster.now + 8h}}})
                .mine.at(0);
        };
        QVERIFY(startWith("main").changed >= cluster.now + 8h);
        QVERIFY(startWith("g1").changed == startWith("g1").current);
    }

    void aBurstQueuesBehindItself() {
        StagedCluster cluster;
        cluster.poll();
        const ClusterWhatIf answer = cluster.watch().whatIf({.jobs = std::vector(12, jobOf(8, 1h))});
        QCOMPARE(answer.added.waiting, 12U);
        QVERIFY(answer.added.starts[3] < cluster.now + 1min);
        QVERIFY(answer.added.starts[4] > cluster.now + 1min);
        QVERIFY(answer.added.starts[8] > answer.added.starts[7]);
    }

    void wordsTheAnswers() {
        const std::vector<StartOption> options{
            {"gpu", {0s, 0s, 200s}, "Room."},
            {"batch", {1510s, 600s, 3h + 4min}, "Busy.", {{"a limit of 2 h", 0s}, {"4 nodes", 10min}}},
            {"big", {}, "Closed."}};
        QCOMPARE(whenText(options), "gpu    now (within 3 min)\n"
                                    "       Room.\n"
                                    "batch  in 25 min (10 min to 3 h)\n"
                                    "       Busy.\n"
                                    "       With a limit of 2 h it would start now; with 4 nodes, in 10 min.\n"
                                    "big    never\n"
                                    "       Closed.\n");
        const ClusterWhatIf answer{.current = {.waiting = 3, .meanWait = 1h, .lastFinish = Time(5h)},
                                   .changed = {.waiting = 3, .meanWait = 90min, .lastFinish = Time(7h)},
                                   .mine = {{"7", Time(1h), Time(2h)}, {"8", Time(1h), Time(1h)}}};
        QCOMPARE(whatIfSentences(answer),
                 (std::vector<std::string>{
                     "The 3 waiting jobs would start 30 min later on average: in 1 h 30 min instead of in 1 h.",
                     "Your job 7 would start 1 h later.", "The last of the present jobs would finish 2 h later."}));
    }
};

SIGNALBOX_SUITE(QuestionsTest)
#include "questions_test.moc"
