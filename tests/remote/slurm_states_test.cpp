#include "core/backends/slurm/job_end.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/slurm/sbatch.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::slurm;

/// The states and refusals that a small cluster without cgroups cannot produce.
class SlurmStatesTest : public QObject {
    Q_OBJECT

    static Endpoint endpointWith(std::string_view field, std::vector<std::string> words) {
        Endpoint endpoint;
        endpoint.access.setFieldWords(field, std::move(words));
        return endpoint;
    }

private Q_SLOTS:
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
                               {"PREEMPTED", Withdrawn, Lost, Lost}}) {
            QCOMPARE(groupOfState(row.state), StateGroup::Over);
            QCOMPARE(exitOf({row.state}, "").exit, row.unstarted);
            QCOMPARE(exitOf({row.state, true}, "").exit, row.withoutRecord);
            QCOMPARE(exitOf({row.state, true, false, ExitRecord{143, {}, true}}, "").exit, row.afterSignal);
        }
        for (const char* state : {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STAGE_OUT", "SOMETHING_NEW"}) {
            QCOMPARE(groupOfState(state), StateGroup::Active);
        }
    }

    void warnsOfReasonsThatDoNotPass() {
        for (const char* reason : {"QOSMinGRES", "QOSMaxCpuPerNode", "AssocMaxMemPerNode", "MaxMemPerLimit",
                                   "JobHoldMaxRequeue", "ReqNodeNotAvail, UnavailableNodes:n1", "JobHeldAdmin"}) {
            QVERIFY2(needsAttention(reason), reason);
        }
        for (const char* reason : {"Priority", "Resources", "QOSMaxJobsPerUserLimit", "AssocGrpCpuLimit"}) {
            QVERIFY2(!needsAttention(reason), reason);
        }
    }

    void readsTheAccountsOfAJobKilledForMemory() {
        auto replies = repliesByJob("accounts j FAILED|0:9||20M;CANCELLED by 0|0:9|96M|;\nstatus j 9\npast j \n");
        JobFacts facts{.state = "FAILED", .started = true, .accounting = accountingIn(replies["j"])};
        QCOMPARE(exitOf(facts, "").exit, Exit::OutOfMemory);
        QCOMPARE(exitOf(facts, "").message.c_str(),
                 "killed for want of memory; it used at least 96 MiB, and asked for 20 MiB");
        facts.accounting.requested = mebibytes(200);
        QCOMPARE(exitOf(facts, "").exit, Exit::Failed);
        QVERIFY(exitOf(facts, "").message.contains("SIGKILL"));
    }

    void saysWhatSbatchArgsTakeFromATask() {
        const Request request{.each = {Cpus::of(4), mebibytes(2048), Gpus::of(2)},
                              .timeLimit = std::chrono::hours(2),
                              .gpuType = "a100",
                              .constraint = "ib"};
        const auto unmet = [&](std::vector<std::string> arguments) {
            return unmetRequests({}, {}, request, endpointWith("sbatch_args", std::move(arguments))).size();
        };
        for (const char* option : {"--gres=gpu:a100:1", "--gres=tmp:1G,gpu:2", "-Ga100:1", "--gpus-per-node=t4:2",
                                   "-c2", "--mem=1G", "--mem-per-gpu=512", "--time=1:30:00", "-t90", "-Cfast"}) {
            QVERIFY2(unmet({option}) == 1, option);
        }
        QCOMPARE(unmet({"--gres", "gpu:a100:4", "--mem=0", "--time=1-0", "-c", "8", "--exclusive"}), 0U);
        const std::string options = sbatchOptions(request, endpointWith("sbatch_args", {"--gres=tmp:1G"}));
        QVERIFY2(options.find("--gres=gpu:a100:2,tmp:1G") > options.find("--gres=tmp:1G"), options.c_str());
        QVERIFY(options.contains("--gres=gpu:a100:2,tmp:1G"));
    }

    void aColumnThatFillsTheCommandIsNotAConstraint() {
        const Task task{.detail = std::make_shared<TaskDetail>(TaskDetail{.columns = {{"constraint", "a|b"}}})};
        const Endpoint endpoint = endpointWith("constraint", {"ib"});
        QCOMPARE(requestOf(task, {.command = "solve"}, endpoint).constraint, "ib&(a|b)");
        const Function solver{.command = "solve {constraint}"};
        QCOMPARE(requestOf(task, solver, endpoint).constraint, "ib");
        QCOMPARE(unmetRequests(task, solver, {}, endpoint).size(), 1U);
    }

    void weighsStatusZeroAgainstTheState() {
        JobFacts facts{.state = "OUT_OF_MEMORY", .started = true, .record = ExitRecord{}};
        QCOMPARE(exitOf(facts, "").exit, Exit::OutOfMemory);
        facts.state = "CANCELLED";
        facts.stopAs = Exit::Cancelled;
        QCOMPARE(exitOf(facts, "").exit, Exit::Succeeded); // It ended just before the stop.
        facts = {.state = "PREEMPTED", .started = true, .record = ExitRecord{.signalled = true}, .repeatable = true};
        QCOMPARE(exitOf(facts, "").exit, Exit::Preempted);
    }

    void tellsALimitOnNumberFromOneOnSize() {
        const std::string policy = "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy "
                                   "(job submit limit, user's size and/or time limits)";
        QCOMPARE(refusalOf(1, policy), Refusal::Limit);
        QCOMPARE(refusalOf(1, "sbatch: error: AssocMaxSubmitJobLimit " + policy), Refusal::Limit);
        QCOMPARE(refusalOf(1, "sbatch: error: QOSMaxWallDurationPerJobLimit " + policy), Refusal::Final);
        QCOMPARE(refusalOf(1, "sbatch: error: MaxCpuPerAccount " + policy), Refusal::Final);
        QCOMPARE(refusalOf(1, "sbatch: error: MaxSubmitJobsPerAccount " + policy), Refusal::Limit);
        QCOMPARE(refusalOf(124, ""), Refusal::Uncertain);
        QCOMPARE(refusalOf(127, "sbatch: not found"), Refusal::Final);
    }

    void roundsRequestsUp() {
        const std::string options = sbatchOptions({.each = {Cpus(100), Bytes(1), Gpus(500)}, .partition = "a,b"},
                                                  endpointWith("qos", {"high"}));
        for (const char* option : {"--cpus-per-task=1", "--mem=1M", "--gres=gpu:1", "--partition=a,b", "--qos=high"}) {
            QVERIFY2(options.contains(option), options.c_str());
        }
    }
};

SIGNALBOX_SUITE(SlurmStatesTest)
#include "slurm_states_test.moc"
