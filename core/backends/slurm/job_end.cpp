#include "core/backends/slurm/job_end.h"

#include "core/backends/scripts/exits.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace signalbox::slurm {
namespace {

constexpr int statusOfSignals = 128;

Exited exitOfUnstarted(const JobFacts& facts) {
    if (!facts.fatalReason.empty() && facts.stopAs == Exit::Withdrawn) {
        return {.exit = Exit::LaunchFailed,
                .message = fmt::format("Slurm would never start it ({}); check its resources and time limit",
                                       facts.fatalReason)};
    }
    if (facts.stopAs) {
        return {.exit = *facts.stopAs};
    }
    if (facts.state == "CANCELLED") {
        return {.exit = Exit::Cancelled, .message = "somebody cancelled the job in Slurm before it started"};
    }
    if (facts.state == "DEADLINE") {
        return {.exit = Exit::TimedOut, .message = "Slurm could not start the job before its deadline"};
    }
    if (formats::isOneOf(facts.state, "NODE_FAIL BOOT_FAIL PREEMPTED")) {
        return {.exit = Exit::Withdrawn, .message = fmt::format("the job ended as {} before it began", facts.state)};
    }
    return {.exit = Exit::LaunchFailed,
            .message = facts.state.empty()
                           ? "the job left Slurm's queue without running"
                           : fmt::format("the job ended as {} without running the task; can the nodes write to the "
                                         "working folder?",
                                         facts.state)};
}

bool endedByItself(const JobFacts& facts) {
    return facts.record && !facts.record->signalled && facts.record->status < statusOfSignals;
}

bool ranOutOfMemory(const JobFacts& facts) {
    if (facts.state == "OUT_OF_MEMORY") {
        return true;
    }
    // Where memory is watched by polling, Slurm kills the whole job and calls it failed or cancelled.
    const Accounting& accounting = facts.accounting;
    const bool overLimit = accounting.requested > Bytes() && accounting.used > accounting.requested;
    return formats::isOneOf(facts.state, "FAILED CANCELLED") && !endedByItself(facts) &&
           (accounting.loggedState == "OUT_OF_MEMORY" ||
            (facts.state == "FAILED" && accounting.signal == SIGKILL && overLimit));
}

std::string memoryUseOf(const Accounting& accounting) {
    if (accounting.requested == Bytes()) {
        return {};
    }
    // Use is sampled, so the peak may have been missed.
    return accounting.used == Bytes() ? fmt::format("; it asked for {}", formatBytes(accounting.requested))
                                      : fmt::format("; it used at least {}, and asked for {}",
                                                    formatBytes(accounting.used), formatBytes(accounting.requested));
}

/// For a job that did not end by itself, or left no record of it.
std::pair<Exit, std::string> interruptionOf(const JobFacts& facts) {
    const std::string& state = facts.state;
    if (facts.stopAs) {
        return {*facts.stopAs, ""};
    }
    if (facts.requeued || state == "PREEMPTED") {
        // The scheduler starts a preempted task again, which one that has begun must allow.
        return {facts.repeatable ? Exit::Preempted : Exit::Lost,
                facts.requeued ? "Slurm requeued the job while it ran" : "Slurm preempted the job"};
    }
    if (state == "TIMEOUT" || state == "DEADLINE") {
        return {Exit::TimedOut, state == "TIMEOUT" ? "Slurm stopped it at its time limit" : "it reached its deadline"};
    }
    if (state == "CANCELLED") {
        return {Exit::Cancelled, "somebody cancelled the job in Slurm"};
    }
    if (state == "NODE_FAIL" || state == "BOOT_FAIL") {
        return {Exit::Lost, "its node failed"};
    }
    if (state == "COMPLETED") {
        return {Exit::Succeeded, ""};
    }
    if (const char* signal = ::sigabbrev_np(facts.accounting.signal);
        state == "FAILED" && facts.accounting.signal > 0 && signal != nullptr) {
        return {Exit::Failed, fmt::format("the job was ended by SIG{}{}", signal, memoryUseOf(facts.accounting))};
    }
    if (state == "FAILED") {
        return {Exit::Failed, "the job failed, and left no exit record"};
    }
    return {Exit::Lost, "the job left Slurm's queue, and no exit record"};
}

} // namespace

StateGroup groupOfState(std::string_view state) {
    if (formats::isOneOf(state, "PENDING REQUEUED REQUEUE_FED REQUEUE_HOLD RESV_DEL_HOLD SPECIAL_EXIT")) {
        return StateGroup::Waiting;
    }
    if (state == "REVOKED") {
        return StateGroup::Elsewhere;
    }
    return formats::isOneOf(state, "COMPLETED FAILED CANCELLED TIMEOUT DEADLINE NODE_FAIL "
                                   "BOOT_FAIL OUT_OF_MEMORY PREEMPTED LAUNCH_FAILED")
               ? StateGroup::Over
               : StateGroup::Active;
}

bool canNeverStart(std::string_view reason) {
    return formats::isOneOf(reason, "PartitionConfig PartitionTimeLimit BadConstraints DependencyNeverSatisfied");
}

bool needsAttention(std::string_view reason) {
    const std::initializer_list<std::string_view> parts = {"Held",    "held",           "JobHold", "PerJob",
                                                           "PerNode", "MaxMemPerLimit", "QOSMin",  "ReqNodeNotAvail"};
    return formats::isOneOf(reason, "PartitionNodeLimit PartitionDown PartitionInactive InvalidAccount InvalidQOS "
                                    "AccountNotAllowed QOSNotAllowed ReservationDeleted") ||
           canNeverStart(reason) ||
           std::ranges::any_of(parts, [&](std::string_view part) { return reason.contains(part); });
}

bool needsAccounting(const JobFacts& facts) {
    if (facts.state.empty()) {
        return true;
    }
    return facts.started && !facts.stopAs &&
           (facts.state == "OUT_OF_MEMORY" ||
            (formats::isOneOf(facts.state, "FAILED CANCELLED") && !endedByItself(facts)));
}

Exited exitOf(const JobFacts& facts, std::string_view errorTail) {
    if (!facts.started) {
        return exitOfUnstarted(facts);
    }
    const ExitRecord record = facts.record.value_or(ExitRecord{.status = 1, .signalled = true});
    const std::optional<int> code = facts.record ? std::optional(record.status) : std::nullopt;
    if (ranOutOfMemory(facts) && !facts.stopAs) {
        // Also with status 0: the kernel killed one process, and the script went on without it.
        return {.exit = Exit::OutOfMemory,
                .exitCode = code,
                .runTime = record.runTime,
                .message = "killed for want of memory" + memoryUseOf(facts.accounting)};
    }
    if (record.status != 0 && record.runTime >= facts.timeLimit) {
        return {.exit = Exit::TimedOut,
                .exitCode = code,
                .runTime = record.runTime,
                .message = "stopped at its time limit of " + formatDuration(facts.timeLimit)};
    }
    // Slurm's signal may reach the task well before the script that writes the record.
    const bool ownEnd = !facts.requeued && (facts.state.empty() || formats::isOneOf(facts.state, "COMPLETED FAILED"));
    if (facts.record && (ownEnd ? !record.signalled || !facts.state.empty() : endedByItself(facts))) {
        return classifyExit({}, {record.status, record.runTime, errorTail});
    }
    auto [exit, message] = interruptionOf(facts);
    return {.exit = exit, .exitCode = code, .runTime = record.runTime, .message = std::move(message)};
}

} // namespace signalbox::slurm
