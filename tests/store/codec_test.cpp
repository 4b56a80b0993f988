#include "core/analysis/sentences.h"
#include "core/model/errors.h"
#include "core/store/archive.h"
#include "core/store/event_codec.h"
#include "core/store/input_codec.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;

namespace {

std::vector<Event> oneOfEachKind() {
    const AttemptId attempt{TaskId(70'000), 2};
    const Estimate estimate{timeAt(9), timeAt(-1), never};
    const Candidate::Seconds second(1);
    const Allocation allocation{
        {{NodeId(3), 1, 2, {Cpus(1500), Bytes(7), Gpus(1), BitRate(9)}, Bytes(5)}, {NodeId(4)}}, TeamId(6), 1};
    return {
        {timeAt(-5), TaskArrived{TaskId(1)}},
        {timeAt(0), TaskWaiting{TaskId(0), {WaitCause::Files, Resource::Gpu, TaskId(9), EndpointId(1), timeAt(3)}}},
        {timeAt(1), TaskPredicted{TaskId(0), EtaSource::Formula, true, true, {timeAt(2)}, estimate}},
        {timeAt(1), TaskEnded{TaskId(2), Outcome::Lost, 3, {EndCause::FateUnknown, Resource::Memory, TaskId(4)}}},
        {timeAt(2),
         AttemptBound{attempt,
                      EndpointId(2),
                      AttemptKind::Backup,
                      true,
                      timeAt(8),
                      {Rule::Backup, 1, TaskId(5), {{{EndpointId(2), second, 2 * second, 3 * second, 4 * second}}}}}},
        {timeAt(2), AttemptStaged{attempt}},
        {timeAt(3), AttemptSent{attempt, allocation}},
        {timeAt(3), AttemptStarted{attempt, fromSeconds(30)}},
        {timeAt(4), AttemptResized{attempt, allocation}},
        {timeAt(5), AttemptEnded{attempt, Exit::OutOfMemory, -9, fromSeconds(1.5), std::string("a\0b", 3)}},
        {timeAt(6), EndpointChanged{EndpointId(1), Health::Dead, Warmth::Cold, Service::Draining}},
        {timeAt(6), BlockChanged{EndpointId(1), FunctionId(2), true}},
        {timeAt(7), NodeMeasured{NodeId(1), Cpus(2), Bytes(3), Bytes(4), Gpus(5), BitRate(6), BitRate::unlimited(),
                                 FarMeasured{Bytes(8192), 2, Bytes(7), Bytes(8)}}},
        {timeAt(7), RunPredicted{estimate}},
        {timeAt(8), StrategyChanged{"easy"}},
        {timeAt(8), PolicySample{"loss", TaskId(1), NodeId(2), {0.5, -2}}},
        {timeAt(1e9), Note{LogLevel::Error, TaskId(), EndpointId(0), "text"}},
        {timeAt(1e9), AttemptPending{attempt, BatchJobId(77), "Priority", timeAt(2e9)}},
        {timeAt(1e9), PilotChanged{EndpointId(1), BerthId(2), PilotPhase::Ended, BatchJobId(78), timeAt(1), timeAt(2),
                                   PilotEnd::Failed, "why"}},
    };
}

std::string blockOf(std::span<const Event> events) {
    EventBlockWriter writer;
    writer.add(events);
    return writer.take();
}

} // namespace

class CodecTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void refusesATimeThatWouldOverflow() {
        archive::Encoder encoder;
        encoder(Time(Duration::max() / 2));
        archive::Decoder decoder(encoder.blob());
        Time time;
        QVERIFY_THROWS_EXCEPTION(InputError, decoder(time));
    }

    void everyKindOfEventComesBack() {
        const std::vector<Event> events = oneOfEachKind();
        QCOMPARE(events.size(), std::variant_size_v<decltype(Event::what)>);
        const std::vector<Event> decoded = decodeEventBlock(blockOf(events));
        QCOMPARE(blockOf(decoded), blockOf(events));
        for (std::size_t index = 0; index < events.size(); ++index) {
            QCOMPARE(decoded[index].at, events[index].at);
            QCOMPARE(decoded[index].what.index(), events[index].what.index());
            QCOMPARE(subjectOf(decoded[index]).task, subjectOf(events[index]).task);
        }
        QCOMPARE(std::get<TaskWaiting>(decoded[1].what).reason, std::get<TaskWaiting>(events[1].what).reason);
        QCOMPARE(std::get<TaskPredicted>(decoded[2].what).finish, std::get<TaskPredicted>(events[2].what).finish);
        QCOMPARE(std::get<AttemptBound>(decoded[4].what).choice.ranked[0].total().count(), 8.0F);
        QCOMPARE(std::get<AttemptSent>(decoded[6].what).allocation, std::get<AttemptSent>(events[6].what).allocation);
        QCOMPARE(std::get<AttemptEnded>(decoded[9].what).exitCode, -9);
        QCOMPARE(std::get<AttemptEnded>(decoded[9].what).message.size(), 3U);
    }

    void aPredictedStartKeepsItsInterval() {
        const Estimate start{timeAt(2), timeAt(1), timeAt(4)};
        const std::vector<Event> events{{timeAt(1), TaskPredicted{.task = TaskId(0), .start = start}}};
        QCOMPARE(std::get<TaskPredicted>(decodeEventBlock(blockOf(events)).front().what).start, start);
    }

    void aBlockOfVersion1StillMeansTheSame() {
        constexpr std::size_t kindsInVersion1 = 17;
        std::vector<Event> events = oneOfEachKind();
        for (Event& event : events) {
            if (auto* measured = std::get_if<NodeMeasured>(&event.what)) {
                measured->far.reset(); // Version 1 had no such figures.
            }
        }
        const std::string now = blockOf(std::span<const Event>(events).first(kindsInVersion1));
        const std::string then =
            QByteArray::fromHex(test::readFile(test::sourcePath("tests/store/data/events-1.hex")).c_str())
                .toStdString();
        QVERIFY2(!then.empty() && blockOf(decodeEventBlock(then)) == now, QByteArray::fromStdString(now).toHex());
    }

    void damageIsRefusedNotMisread() {
        const std::string block = blockOf(oneOfEachKind());
        for (std::size_t length = 0; length < block.size(); ++length) {
            QVERIFY_THROWS_EXCEPTION(InputError, decodeEventBlock(block.substr(0, length)));
        }
        std::string flipped = block;
        flipped[block.size() / 2] ^= 1;
        QVERIFY_THROWS_EXCEPTION(InputError, decodeEventBlock(flipped));
        std::string newer = block;
        ++newer[0];
        QVERIFY_THROWS_EXCEPTION(InputError, decodeEventBlock(newer));
    }

    void muriModelsOfOldSessionsKeepTheirStartup() {
        const auto tasks = std::make_shared<Workload>();
        tasks->add({.function = tasks->functions.intern("a2c"),
                    .detail = std::make_shared<TaskDetail>(TaskDetail{.stages = StageProfile()})});
        InputBlobs blobs = encodeInput(Scenario{.workload = tasks});
        QVERIFY(decodeScenario(blobs).functions.empty());
        // The head of version 2 had twelve members, here all empty, and then the three tables of names.
        archive::Encoder old;
        old.bytes.assign(12, '\0');
        old(tasks->functions.all(), tasks->users.all(), tasks->partitions.all());
        blobs.head = old.blob();
        blobs.head.front() = 2;
        QCOMPARE(decodeScenario(blobs).functions.at(0).declared.startup.at(0), fromSeconds(38));
    }

    void aScenarioComesBackWhole() {
        const Duration second = fromSeconds(1);
        const Resources some{Cpus(1), Bytes(2), Gpus(3), BitRate(4)};
        const StageProfile stages{{second, 2 * second, 3 * second}, 5 * second};
        const Access access{backendNamed("slurm"),
                            {"a", "b"},
                            "config",
                            "login",
                            second,
                            7,
                            "~/w",
                            true,
                            {{"K", "v"}},
                            "setup",
                            "zsh",
                            PilotSpec{second, 2, Cpus(3), Cpus(4), 5, 6 * second},
                            {{"account", {"physics"}}, {"sbatch_args", {"--x", "y"}}}};
        const std::vector<UsageLimit> limits{{UsageLimit::Scope::PerUser, UsageLimit::Counted::Gpus, 4}};
        const ClusterRules rules{{{"p", 2, 3, true, true, PreemptMode::Cancel, "q", second, "CPU=2"}},
                                 {{"q", 5, 0.5, {"low"}, PreemptMode::Requeue, true, limits}},
                                 {{"a", "root", "u", "p", std::nullopt, "q", limits}},
                                 {{NodeClosure::Kind::Down, "disk", {"n1"}, timeAt(1), timeAt(2)}},
                                 {"licences"}};
        const Scenario given{"name",
                             "easy",
                             {{"eta", "off"}},
                             UINT64_MAX,
                             {{{"lab",
                                "group",
                                "site",
                                2,
                                some,
                                true,
                                true,
                                Bytes(5),
                                Bytes(6),
                                second,
                                2 * second,
                                false,
                                {"p"},
                                {"ib"},
                                7,
                                access},
                               {1.5, second, {{timeAt(1), second}}, {{"numpy", second}}, {"torch"}}}},
                             {{"a", "b", second, BitRate(9)}},
                             {{{"f",
                                some,
                                second,
                                2 * second,
                                true,
                                {"numpy"},
                                "cmd",
                                "a.py:f",
                                PickledFunction{"YQ==", "/bin/python", {"lib"}, "3.11", "Yg=="},
                                "bash",
                                {"out"},
                                {"in"},
                                "big",
                                "h100",
                                FarProfile{0.5, {1, 2}},
                                TrainingProfile{TrainingMode::Async, 3, 0.1, some, some * 2},
                                stages,
                                {second, 2 * second}},
                               {second, {{"gpu", 8}}, TrainingTruth{{1, 2, 3, 4, 5}, {{6, 7, 8}}}}}},
                             nullptr,
                             std::make_shared<ClusterRules>(rules),
                             {{{"a", "b", {{Bytes(1), second}}, {{1, 2, 3}}}}, {{"numpy", "g", second}}, "learned"}};
        const TaskDetail detail{"[1]",        {{"s", "p", Bytes(1), -2, "sum", true}}, {"o"}, {TaskId(0)}, 3, stages,
                                {{"k", "v"}}, {{"nodes", ""}, {"1", "\xff"}}};
        auto tasks = std::make_shared<Workload>();
        tasks->add({.function = tasks->functions.intern("g"), .arrival = timeAt(9)});
        tasks->add({tasks->functions.intern("f"),
                    tasks->users.intern("u"),
                    tasks->partitions.intern("p"),
                    2,
                    timeAt(3),
                    Cpus(1),
                    Bytes(2),
                    Gpus(3),
                    second,
                    forever,
                    4,
                    false,
                    {second, 5, true, true},
                    std::make_shared<TaskDetail>(detail),
                    makeCommand("cmd", true, true)},
                   "second");
        tasks->recordings = {{},
                             {timeAt(4), timeAt(5), "host", RecordedState::Timeout, 9, second, 2 * second, Bytes(3)}};
        tasks->origin = {second, "Europe/Berlin", true};
        tasks->periodStart = timeAt(2);
        Scenario whole = given;
        whole.workload = tasks;

        const Scenario back = decodeScenario(encodeInput(whole));
        QCOMPARE(std::tie(back.name, back.strategy, back.settings, back.seed),
                 std::tie(given.name, given.strategy, given.settings, given.seed));
        QCOMPARE(back.endpoints, given.endpoints);
        QCOMPARE(back.links, given.links);
        QCOMPARE(back.functions, given.functions);
        QCOMPARE(back.priors, given.priors);
        QCOMPARE(*back.rules, rules);
        QCOMPARE(back.workload->origin, tasks->origin);
        QCOMPARE(back.workload->periodStart, tasks->periodStart);
        for (const TaskId id : tasks->rows().ids()) {
            const auto members = [id](const Workload& of) {
                const TaskRow& row = of.rows()[id];
                return std::tuple(of.functions[row.function], row.user, row.partition, row.nodes, row.arrival, row.cpus,
                                  row.memory, row.gpus, row.timeLimit, row.slo, row.inputSize, row.repeatable,
                                  row.truth, of.givenName(id), of.recordings[id].start, of.recordings[id].finish,
                                  of.recordings[id].host, of.recordings[id].state, of.recordings[id].exitCode,
                                  of.recordings[id].held, of.recordings[id].cpuTime, of.recordings[id].memoryUsed);
            };
            QCOMPARE(members(*back.workload), members(*tasks));
        }
        QCOMPARE(*back.workload->rows()[TaskId(1)].detail, detail);
        QCOMPARE(*back.workload->rows()[TaskId(1)].command, (TaskCommand{"cmd", true, true}));
    }
};

SIGNALBOX_SUITE(CodecTest)
#include "codec_test.moc"
