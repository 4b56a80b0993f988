#include "core/formats/changes/changes.h"
#include "core/formats/overrides.h"
#include "core/model/calendar.h"
#include "core/model/job_options.h"
#include "tests/formats/loading.h"

#include <numeric>

using namespace signalbox;

namespace {

using LimitScope = UsageLimit::Scope;
using LimitCounted = UsageLimit::Counted;

/// 1,000 jobs of many sizes, one every ten minutes from Monday 2026-03-02, on n08, n09 and n11.
Scenario weekOnThreeNodes() {
    const auto jobs = std::make_shared<Workload>();
    jobs->origin = {.since1970 = std::chrono::seconds(1'772'409'600), .zone = "UTC"};
    for (int job = 0; job < 1000; ++job) {
        jobs->add({.function = jobs->functions.intern("job"),
                   .arrival = timeAt(600.0 * job),
                   .cpus = Cpus::of(1 + job % 4),
                   .truth = {.duration = fromSeconds(1e6 / (job * 37 % 1000 + 10)), .recorded = true},
                   .detail = detailWith({.reservation = job % 10 == 0 ? "course" : ""})});
    }
    const Resources node{.cpus = Cpus::of(4), .memory = mebibytes(1024)};
    const UsageLimit fourJobs{LimitScope::PerUser, LimitCounted::Jobs, 4};
    const ClusterRules rules{
        .qos = {{.name = "normal", .limits = {fourJobs}}},
        .associations = {
            {.account = "physics", .limits = {fourJobs}},
            {.account = "physics", .user = "ann", .limits = {fourJobs}},
            {.account = "physics", .user = "bob", .limits = {{LimitScope::PerUser, LimitCounted::Jobs, 2}}}}};
    Scenario scenario{.endpoints = {{{.name = "small", .nodes = 2, .perNode = node, .features = {"ib"}, .weight = 5}},
                                    {{.name = "n11", .perNode = node}}},
                      .workload = jobs,
                      .rules = std::make_shared<ClusterRules>(rules)};
    for (const auto& [index, hosts] : {std::pair{0U, "n[08-09]"}, {1U, "n11"}}) {
        setField(scenario.endpoints[index], "backend", "slurm");
        setField(scenario.endpoints[index], "hosts", hosts);
    }
    return scenario;
}

Scenario weekWith(std::initializer_list<std::string_view> overrides) {
    Scenario scenario = weekOnThreeNodes();
    for (const std::string_view text : overrides) {
        const auto [key, value] = splitOverride(text);
        applyOverride(scenario, key, value);
    }
    return scenario;
}

double cpuTimeIn(const Scenario& scenario) {
    const IdVector<TaskId, double> times = formats::cpuTimesOf(scenario);
    return std::reduce(times.begin(), times.end());
}

using NodeNames = std::vector<std::string>;

} // namespace

class ChangesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSignMakesAValueRelative() {
        const auto small = [](std::string_view text) { return weekWith({text}).endpoints[0].declared; };
        QCOMPARE(small("endpoints.small.cpus=+8").perNode.cpus, Cpus::of(12));
        QCOMPARE(small("endpoints.small.cpus=8").perNode.cpus, Cpus::of(8));
        QCOMPARE(small("endpoints.*.cpus=-25%").perNode.cpus, Cpus::of(3));
        QCOMPARE(small("endpoints.small.memory=+1G").perNode.memory, mebibytes(2048));
        QCOMPARE(small("endpoints.small.launch_time=+2m").launchTime, fromSeconds(120));
        VERIFY_REFUSED(small("endpoints.small.cpus=-5"), "is 4, so '-5' would make it negative");
        VERIFY_REFUSED(small("endpoints.small.idle_timeout=+5m"), "unlimited or not set");
        VERIFY_REFUSED(small("endpoints.small.nodes=+2x"), "is not a change");
    }

    void newNodesAreLikeTheOldAndHaveFreeNames() {
        const Endpoint grown = weekWith({"endpoints.small.nodes=+3"}).endpoints[0].declared;
        QCOMPARE(grown.access.hosts, (NodeNames{"n08", "n09", "n10", "n12", "n13"}));
        QCOMPARE(std::tuple(grown.nodes, grown.features, grown.weight), std::tuple(5U, NodeNames{"ib"}, 5U));
        QCOMPARE(weekWith({"endpoints.small.nodes=-1"}).endpoints[0].declared.access.hosts, NodeNames{"n08"});
        QCOMPARE(weekWith({"endpoints.small.nodes=-2"}).endpoints.size(), 1U);
        VERIFY_REFUSED(weekWith({"endpoints.*.nodes=-100%"}), "leaves no node");
    }

    void anSshHostIsNeverMadeUp() {
        const Scenario lab = weekWith({"endpoints.small.backend=ssh", "endpoints.small.nodes=+1"});
        QCOMPARE(lab.endpoints[0].declared.access.hosts, (NodeNames{"n08", "n09"}));
    }

    void limitsChangeForThoseWhoInheritThem() {
        const Scenario raised = weekWith({"qos.normal.jobs_per_user=+4", "accounts.physics.jobs_per_user=6"});
        QCOMPARE(raised.rules->qos[0].limits[0].most, 8);
        QCOMPARE(raised.rules->associations[1].limits[0].most, 6);
        QCOMPARE(raised.rules->associations[2].limits[0].most, 2);
        QCOMPARE(formats::limitsOf(*raised.rules).size(), 3U);
        QVERIFY(weekWith({"qos.normal.jobs_per_user=none"}).rules->qos[0].limits.empty());
        QCOMPARE(weekWith({"users.bob.memory=2G"}).rules->associations[2].limits[1].most, mebibytes(2048).value());
        VERIFY_REFUSED(weekWith({"qos.nromal.cpus=1"}), "'normal'");
        VERIFY_REFUSED(weekWith({"qos.normal.job_per_user=1"}), "jobs_per_user");
        VERIFY_REFUSED(weekWith({"qos.normal.cpus=+1"}), "unlimited or not set");
    }

    void aMaintenanceIsAReservationOfNamedNodes() {
        const auto closure = [](std::string_view text) { return weekWith({text}).rules->closures.at(0); };
        const auto hours = [&](std::string_view text) {
            return std::pair(toSeconds(closure(text).from) / 3600, toSeconds(closure(text).to) / 3600);
        };
        QCOMPARE(closure("maintenance.n[08,11]=2026-03-03").nodes, (NodeNames{"n08", "n11"}));
        QCOMPARE(closure("maintenance.small=2026-03-03").nodes, (NodeNames{"n08", "n09"}));
        QCOMPARE(hours("maintenance.n08=2026-03-03"), std::pair(24.0, 48.0));
        QCOMPARE(hours("maintenance.n08=2026-03-03/2026-03-04"), std::pair(24.0, 72.0));
        QCOMPARE(hours("maintenance.n08=2026-03-03T08:00/4h"), std::pair(32.0, 36.0));
        QCOMPARE(hours("maintenance.n08=2h/30m"), std::pair(2.0, 2.5));
        VERIFY_REFUSED(closure("maintenance.n10=2026-03-03"), "no node named 'n10'");
        VERIFY_REFUSED(closure("maintenance.n08=tuesday"), "is not a period");
        VERIFY_REFUSED(closure("maintenance.n08=2026-03-17"), "its last Tuesday is 2026-03-03");
        QCOMPARE(weekWith({"maintenance.*=2026-03-03", "endpoints.n11.nodes=+1"}).rules->closures[0].nodes.back(),
                 "n12");
    }

    void moreWorkKeepsThePeriodAndTodaysJobs() {
        const Scenario today = weekOnThreeNodes();
        const Scenario more = weekWith({"work=+20%"});
        const Workload& jobs = *more.workload;
        COMPARE_NEAR(cpuTimeIn(more) / cpuTimeIn(today), 1.2, 0.002);
        COMPARE_NEAR(static_cast<double>(jobs.size()), 1200, 80);
        for (const TaskId id : jobs.rows().ids()) {
            const TaskRow& row = jobs.rows()[id];
            const TaskRow& original = today.workload->rows()[TaskId(std::stoul(jobs.name(id)) - 1)];
            QCOMPARE(row.truth, original.truth);
            QVERIFY(row.arrival <= timeAt(600 * 999));
            QVERIFY(row.arrival == original.arrival || (id.index() >= 1000 && !row.detail));
        }
        QCOMPARE(jobs.origin, today.workload->origin);
        QCOMPARE(test::tableOf({weekWith({"work=1.2"})}), test::tableOf({more}));
        QVERIFY(test::tableOf({weekWith({"seed=2", "work=1.2"})}) != test::tableOf({more}));
        COMPARE_NEAR(cpuTimeIn(weekWith({"work=2.5"})) / cpuTimeIn(today), 2.5, 0.002);
        COMPARE_NEAR(cpuTimeIn(weekWith({"work=-30%"})) / cpuTimeIn(today), 0.7, 0.002);
    }

    void commandsAreNeverRepeated() {
        VERIFY_REFUSED(test::loadText("tasks: [{command: 'true', duration: 1s}]", {"work=2"}, "a.yaml"),
                       "have commands");
    }

    void extraWorkDoesNotGrowAGuessedMachine() {
        constexpr std::string_view table = "arrival,duration\n0,1000\n1,1000\n2,1000\n";
        const Scenario more = test::loadText(table, {"work=10"}, "a.csv").scenario;
        QCOMPARE(more.workload->size(), 30U);
        QCOMPARE(more.endpoints, test::loadText(table, {}, "a.csv").scenario.endpoints);
    }
};

SIGNALBOX_SUITE(ChangesTest)
#include "changes_test.moc"
