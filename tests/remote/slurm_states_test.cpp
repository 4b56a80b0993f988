#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/verdict.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::slurm;

/// The states and refusals that a small cluster without cgroups or accounting cannot produce.
class SlurmStatesTest : public QObject {
    Q_OBJECT

private slots:
    void endsOnEveryFinalState() {
        struct Row {
            const char* state;
            Exit unstarted;
            Exit withoutRecord;
            Exit afterSignal;
        };
        using enum Exit;
        for (const Row& row : {Row{"COMPLETED", LaunchFailed, Succeeded, Failed},
                               {"FAILED", LaunchFailed, Failed, Failed},
                               {"CANCELLED", Cancelled, Cancelled, Cancelled},
                               {"TIMEOUT", LaunchFailed, TimedOut, TimedOut},
                               {"DEADLINE", TimedOut, TimedOut, TimedOut},
                               {"NODE_FAIL", Withdrawn, Lost, Lost},
                               {"BOOT_FAIL", Withdrawn, Lost, Lost},
                               {"OUT_OF_MEMORY", LaunchFailed, OutOfMemory, OutOfMemory},
                               {"PREEMPTED", Withdrawn, Lost, Lost},
                               {"REVOKED", Withdrawn, Lost, Lost}}) {
            QCOMPARE(standingOf(row.state), Standing::Over);
            QCOMPARE(verdictOn({row.state}, "").exit, row.unstarted);
            QCOMPARE(verdictOn({row.state, true}, "").exit, row.withoutRecord);
            QCOMPARE(verdictOn({row.state, true, false, ExitRecord{143, {}, true}}, "").exit, row.afterSignal);
        }
        for (const char* state : {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STAGE_OUT", "SOMETHING_NEW"}) {
            QCOMPARE(standingOf(state), Standing::Active);
        }
    }

    void weighsStatusZeroAgainstTheState() {
        Evidence evidence{.state = "OUT_OF_MEMORY", .started = true, .record = ExitRecord{}};
        QCOMPARE(verdictOn(evidence, "").exit, Exit::OutOfMemory);
        evidence.state = "CANCELLED";
        evidence.stopAs = Exit::Cancelled;
        QCOMPARE(verdictOn(evidence, "").exit, Exit::Succeeded); // It ended just before the stop.
        evidence = {.state = "PREEMPTED", .started = true, .record = ExitRecord{.signalled = true}, .repeatable = true};
        QCOMPARE(verdictOn(evidence, "").exit, Exit::Preempted);
    }

    void tellsALimitOnNumberFromOneOnSize() {
        const std::string policy = "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy "
                                   "(job submit limit, user's size and/or time limits)";
        QCOMPARE(refusalOf(1, policy), Refusal::Limit);
        QCOMPARE(refusalOf(1, "sbatch: error: AssocMaxSubmitJobLimit " + policy), Refusal::Limit);
        QCOMPARE(refusalOf(1, "sbatch: error: QOSMaxWallDurationPerJobLimit " + policy), Refusal::Final);
        QCOMPARE(refusalOf(124, ""), Refusal::Uncertain);
        QCOMPARE(refusalOf(127, "sbatch: not found"), Refusal::Final);
    }

    void roundsRequestsUp() {
        const Job job{.allocation = Allocation::on(NodeId(0), {Cpus(100), Bytes(1), Gpus(500)})};
        const std::string options = sbatchOptions(job, {.access = {.qos = "high"}}, {"a", "b"});
        for (const char* option : {"--cpus-per-task=1", "--mem=1M", "--gres=gpu:1", "--partition=a,b", "--qos=high"}) {
            QVERIFY2(options.contains(option), options.c_str());
        }
    }
};

SIGNALBOX_SUITE(SlurmStatesTest)
#include "slurm_states_test.moc"
