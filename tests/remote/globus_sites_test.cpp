#include "core/backends/globus/client.h"
#include "core/engine/scheduler.h"
#include "core/formats/load.h"
#include "core/formats/scenario_writer.h"
#include "core/live/live.h"
#include "core/model/errors.h"
#include "core/strategy/strategies.h"
#include "tests/backends/rig.h"
#include "tests/remote/globus_service.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

/// What real Globus sites ask for: owners, templates, consents and limits.
class GlobusSitesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<GlobusService> far_;

    static Scenario scenarioOf(const std::string& fields, const std::string& rest) {
        return loadScenario(
                   {.scenarioText = fmt::format("endpoints: [{{name: cloud, backend: globus, id: {}, {}}}]\n{}",
                                                GlobusService::endpoint().access.field("id"), fields, rest),
                    .mode = Mode::Live})
            .scenario;
    }

    static SnapshotPtr runIn(const Scratch& folder, const Scenario& scenario) {
        const RunHandlePtr run =
            launchLive(scenario, {.record = {.session = folder.path("s.signalbox")}, .startFolder = folder.path()});
        eventually([&] { return run->waitUntilOver({}); });
        return run->snapshot();
    }

    static std::string warningsOf(const EndpointCheck& check) {
        return fmt::format("{}", fmt::join(check.warnings, " "));
    }

private Q_SLOTS:
    void init() { far_ = std::make_unique<GlobusService>(); }
    void cleanup() { QCOMPARE(std::exchange(far_, {})->violations(), ""); }

    void aPersonalEndpointTakesItsOwnersToken() {
        far_->write("owner", "user");
        const Endpoint endpoint = GlobusService::endpoint();
        QVERIFY(far_->check(endpoint).problems.at(0).contains("start it with the same GLOBUS_COMPUTE_CLIENT_ID"));
        qunsetenv("GLOBUS_COMPUTE_CLIENT_ID");
        qputenv("SIGNALBOX_GLOBUS_COMPUTE_TOKEN", "token-of-user-compute");
        QVERIFY(warningsOf(far_->check(endpoint)).contains("SIGNALBOX_GLOBUS_TRANSFER_TOKEN to your access token"));
        qputenv("SIGNALBOX_GLOBUS_TRANSFER_TOKEN", "token-of-user-transfer");
        const EndpointCheck check = far_->check(endpoint);
        QVERIFY(check.problems.empty() && !check.discovered.takesFiles);
        QVERIFY(warningsOf(check).contains("lacks the scope urn:globus:auth:scope:transfer.api.globus.org:all[*"));

        Rig rig(endpoint);
        QCOMPARE(rig.run(rig.command("true")).exit, Exit::Succeeded);
        QCOMPARE(far_->requests("/token").size(), 1U);
        far_->write("faults", "/submit expire");
        rig.start(rig.command("true"));
        QVERIFY(eventually([&] { return !rig.executor().halted().empty(); }));
        QVERIFY(rig.executor().halted().contains("SIGNALBOX_GLOBUS_COMPUTE_TOKEN has expired"));
        QCOMPARE(rig.seen<Exited>().size(), 1U);
    }

    void fillsTheTemplateAndDatesTheStart() {
        far_->write("template",
                    R"({"account": "007", "nodes": 2, "debug": true, "engine": {"modules": ["gcc", "1"]}})");
        const Scenario scenario = scenarioOf(
            R"(user_endpoint_config: {account: "007", nodes: 2, debug: true, engine: {modules: [gcc, "1"]}})",
            "tasks: [sleep 2]");
        QVERIFY(loadScenario({.scenarioText = scenarioYaml(scenario), .mode = Mode::Live}).scenario.endpoints ==
                scenario.endpoints);
        QVERIFY_THROWS_EXCEPTION(InputError, scenarioOf("user_endpoint_config: physics", "tasks: [ls]"));
        const Scratch folder;
        const SnapshotPtr end = runIn(folder, scenario);
        QCOMPARE(end->totals.tasks.completed, 1U);
        const AttemptRecord& attempt = end->attempts[0];
        QVERIFY(toSeconds(attempt.runTime) >= 2);
        QCOMPARE((attempt.ended - attempt.started).count(), attempt.runTime.count());
        QVERIFY(end->tasks[0].start == attempt.started && end->tasks[0].ran == attempt.runTime);

        Rig bare(GlobusService::endpoint());
        QVERIFY(bare.run(bare.command("true")).message.contains("user_endpoint_config"));
    }

    void theRunTimeIsNotLearnedAsLatency() {
        const RunInputs inputs(scenarioOf("cpus: 1", "tasks: [sleep 60]"), Mode::Live);
        Scheduler scheduler(std::make_shared<Catalog>(inputs.catalog()), findStrategy("fcfs"), {}, {}, 1, Time());
        scheduler.setLive(true);
        scheduler.report(Heard{EndpointId(0)});
        scheduler.submit(inputs.task(TaskId(0)));
        scheduler.pass();
        scheduler.advance(Time(fromSeconds(63)));
        scheduler.report(Exited{.attempt = {TaskId(0), 1}, .exitCode = 0, .runTime = fromSeconds(60)});
        QCOMPARE(toSeconds(scheduler.state().models->latency(EndpointId(0))), 3);
    }

    void aTaskThatTheServiceForgotIsLostAndNotRetried() {
        far_->write("forget", "");
        const Scratch folder;
        const SnapshotPtr end = runIn(folder, scenarioOf("cpus: 1", "settings: {retries: 2}\ntasks: [echo >>ran]"));
        QCOMPARE(end->totals.tasks.lost, 1U);
        QCOMPARE(end->attempts.size(), 1U);
        QVERIFY(end->messageOf(end->attempts[0]).contains("Unknown task id"));
        QVERIFY(eventually([&] { return far_->ran().size() == 1; }));
    }

    void asksForCpusWhereNoWorkersAreReported() {
        Endpoint endpoint = GlobusService::endpoint();
        const EndpointCheck check = far_->check(endpoint);
        QVERIFY(warningsOf(check).contains("reports no workers") && warningsOf(check).contains("Give `cpus`"));
        QCOMPARE(check.summary, "online, workers unknown");
        endpoint.cpusGiven = true;
        QCOMPARE(warningsOf(far_->check(endpoint)), "");
        Rig rig(endpoint);
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        QVERIFY(rig.seen<WarmthChanged>().empty());
    }

    void theCheckListsTheCollections() {
        Endpoint endpoint = GlobusService::endpoint();
        QVERIFY(far_->check(endpoint).discovered.takesFiles);
        QCOMPARE(far_->requests("/there/ls?limit=1&path=%2F~%2Fsignalbox-work 403").size(), 1U);
        QCOMPARE(far_->requests("/there/ls?limit=1&path=%2F~ 200").size(), 1U);
        QCOMPARE(far_->requests("/here/ls").size(), 1U);
        endpoint.access.setField("collection", "mistyped");
        QVERIFY(!far_->check(endpoint).discovered.takesFiles);
        endpoint.access.setField("collection", "guest");
        endpoint.access.workdir = far_->path("home/shared/work");
        QVERIFY(warningsOf(far_->check(endpoint)).contains("give that folder as `collection_root`"));
        endpoint.access.setField("collection_root", "/projects");
        QVERIFY(warningsOf(far_->check(endpoint)).contains("is not below `collection_root`"));
    }

    void movesFilesThroughACollectionWithARoot() {
        Endpoint endpoint = GlobusService::endpoint();
        endpoint.cpusGiven = true;
        endpoint.access.setField("collection", "guest");
        endpoint.access.setField("collection_root", far_->path("home/shared/"));
        endpoint.access.workdir = far_->path("home/shared/work");
        QCOMPARE(warningsOf(far_->check(endpoint)), "");
        Rig rig(endpoint);
        const FileRef input{.path = rig.scratch.write("start/in", "inside")};
        const fs::path outside = far_->path("home/outside");
        const AttemptId astray = rig.start(rig.prepare({.command = "touch {outputs}", .outputs = {outside}}));
        QCOMPARE(rig.run(rig.prepare({.command = "cp in out", .files = {input}, .outputs = {"out"}})).message, "");
        QCOMPARE(readFile(rig.place.startFolder / "out"), "inside");
        rig.scratch.write("start/in", "edited");
        QCOMPARE(rig.stage({input}, SyncLevel::Checksum).error, "");
        QCOMPARE(readFile(far_->path("home/shared/work/in")), "edited");
        QVERIFY(rig.await(astray).message.contains("is not below `collection_root`"));
    }

    void mergesTransfersAndFailsOnlyThoseOfAMissingFile() {
        Rig rig(GlobusService::endpoint());
        std::uint64_t tickets = 0;
        const FileRef shared{.path = rig.scratch.write("start/shared", "for all")};
        const auto stage = [&](const fs::path& path) {
            rig.executor().execute(
                {}, StageFiles{.ticket = tickets++, .endpoint = EndpointId(0), .files = {{.path = path}, shared}});
        };
        const auto allAnswered = [&] { return eventually([&] { return rig.seen<FilesStaged>().size() == tickets; }); };
        far_->write("crowded", "");
        for (int index = 0; index < 150; ++index) {
            stage(rig.scratch.write(fmt::format("start/{}", index), "some"));
        }
        QVERIFY(eventually([&] { return !rig.seen<Note>().empty(); }));
        fs::remove(far_->path("crowded"));
        QVERIFY(allAnswered());
        QCOMPARE(readFile(far_->path("transfers")), "151\n");
        QCOMPARE(readFile(far_->path("home/signalbox-work/149")), "some");
        QCOMPARE(std::ranges::count_if(rig.seen<FilesStaged>(),
                                       [](const FilesStaged& one) { return one.measured.has_value(); }),
                 1);

        stage(rig.place.startFolder / "absent");
        for (const char* name : {"start/b", "start/c", "start/d"}) {
            stage(rig.scratch.write(name, "more"));
        }
        QVERIFY(allAnswered());
        for (const FilesStaged& staged : rig.seen<FilesStaged>()) {
            QCOMPARE(staged.error, staged.ticket == 150 ? "Globus Transfer stopped: FILE_NOT_FOUND" : "");
        }
        QCOMPARE(readFile(far_->path("home/signalbox-work/b")), "more");
    }

    void keepsToTransfersRate() {
        globus::Client client;
        int answered = 0;
        const QDeadlineTimer secondWindow(std::chrono::seconds(2));
        for (int count = 0; count < 21; ++count) {
            client.send({globus::Api::Transfer, "/v0.10/submission_id"},
                        [&](const globus::Reply& reply) { answered += reply.ok(); });
        }
        QVERIFY(eventually([&] { return answered == 21; }));
        QVERIFY(secondWindow.hasExpired());
    }
};

SIGNALBOX_SUITE(GlobusSitesTest)
#include "globus_sites_test.moc"
