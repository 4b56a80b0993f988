#include "core/analysis/sentences.h"
#include "core/store/spill_file.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

constexpr std::size_t spilledTaskCount = 700;

/// Tasks that were submitted to an empty run, one a second. Every other one fails, with a message and a warning.
struct SubmittedRun {
    SubmittedRun() {
        script.endpoint({.name = "lab"});
        for (std::size_t index = 0; index < spilledTaskCount; ++index) {
            const auto time = static_cast<double>(index);
            const TaskId id = script.arrive(time, {.command = makeCommand(fmt::format("run {}", index))},
                                            index % 3 == 0 ? "f" : "g", fmt::format("task-{}", index));
            script.at(time, AttemptBound{.attempt = {id, 1}, .endpoint = EndpointId(0), .choice = {.other = id}});
            script.at(time, AttemptSent{{id, 1}, Allocation::on(NodeId(0), {Cpus(static_cast<std::int64_t>(index))})});
            script.at(time, AttemptStarted{{id, 1}});
            script.at(time, PolicySample{"loss", id, {}, {time}});
            script.at(time, Note{LogLevel::Warning, id, {}, fmt::format("note {}", index)});
            script.at(time + 0.5, AttemptEnded{{id, 1}, Exit::Failed, 3, {}, fmt::format("message {}", index)});
            script.at(time + 0.5, TaskEnded{id, index % 2 == 0 ? Outcome::Failed : Outcome::Completed, 1});
        }
    }

    [[nodiscard]] Analysis analysis() const {
        RunInputs inputs({.endpoints = script.scenario.endpoints}, Mode::Live);
        inputs.addTasks(script.scenario.workload);
        Analysis result(inputs);
        result.add(script.events());
        return result;
    }

    Script script;
};

std::string everyRecordOf(const Snapshot& run) {
    std::string text = everythingOf(run);
    for (const AttemptRecord& attempt : run.attempts) {
        text += fmt::format("{} {} {} {}\n", run.inputs.task(attempt.id.task).command->text, run.messageOf(attempt),
                            run.choiceOf(attempt).other.index(), attempt.allocation.held().cpus.steps());
    }
    for (const LogEntry& entry : run.log) {
        text += fmt::format("{} {}\n", entry.task.index(), describe(run.inputs, entry.event));
    }
    for (const auto& [at, sample] : run.policySamples) {
        text += fmt::format("{} {}\n", toSeconds(at), sample.values.at(0));
    }
    for (const LaneSpan& span : run.nodes[0].tracks.at(0)) {
        text += fmt::format("{} {} {}\n", toSeconds(span.from), toSeconds(span.to), span.attempt.index());
    }
    return text;
}

} // namespace

class SpillTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aChunkIsLoadedOnlyWhileItIsInUse() {
        SharedVector<int> values;
        for (int value = 0; value < 300; ++value) {
            values.append(value);
        }
        int stores = 0;
        int loads = 0;
        const auto spill = [&] {
            values.spill([&](std::span<const int> chunk) -> ChunkLoader<int> {
                ++stores;
                return [&loads, kept = std::vector(chunk.begin(), chunk.end())] { return ++loads, kept; };
            });
        };
        spill();
        QCOMPARE(values[299] + loads, 299);
        QCOMPARE(values[7], 7);
        spill();
        QCOMPARE(values[8], 8);
        QCOMPARE(loads, 1);

        const SharedVector<int> copy = values;
        const int& held = copy[9];
        spill();
        spill();
        QVERIFY(held == 9 && !values.mayDiffer(copy, 9));
        values.edit(9) = -1;
        spill();
        QCOMPARE(std::tuple(values[9], copy[9], stores), std::tuple(-1, 9, 2));
        QCOMPARE(loads, 3);
    }

    void spilledRecordsReadAsBefore() {
        const SubmittedRun run;
        Analysis kept = run.analysis();
        Analysis spilled = run.analysis();
        const Scratch folder;
        const SnapshotPtr before = spilled.snapshot();
        spilled.spill(*spillToFileIn(folder.path()));
        QVERIFY(spilled.snapshot()->tasks.mayDiffer(before->tasks, 0));
        QVERIFY(std::filesystem::is_empty(folder.path()));
        QCOMPARE(everyRecordOf(*spilled.snapshot()), everyRecordOf(*kept.snapshot()));

        const std::array retry{Event{timeAt(900), TaskArrived{TaskId(0)}}};
        kept.add(retry);
        spilled.add(retry);
        QCOMPARE(spilled.task(TaskId(0)).phase, TaskPhase::Waiting);
        QCOMPARE(everyRecordOf(*spilled.snapshot()), everyRecordOf(*kept.snapshot()));
    }

    void recordsThatCannotBeWrittenStayInMemory() {
        const SubmittedRun run;
        Analysis analysis = run.analysis();
        analysis.spill(*spillToFileIn(Scratch().path("missing")));
        QCOMPARE(everyRecordOf(*analysis.snapshot()), everyRecordOf(*run.analysis().snapshot()));
    }
};

SIGNALBOX_SUITE(SpillTest)
#include "spill_test.moc"
