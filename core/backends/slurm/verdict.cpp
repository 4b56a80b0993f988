#include "core/backends/slurm/verdict.h"

#include "core/backends/scripts/exits.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace signalbox::slurm {
namespace {

constexpr int statusOfSignals = 128;

Exited verdictOnUnstarted(const Evidence& evidence) {
    if (!evidence.obstacle.empty() && evidence.stopAs == Exit::Withdrawn) {
        return {.exit = Exit::LaunchFailed,
                .message = fmt::format("Slurm would never start it ({}); check its resources and time limit",
                                       evidence.obstacle)};
    }
    if (evidence.stopAs) {
        return {.exit = *evidence.stopAs};
    }
    if (evidence.state == "CANCELLED") {
        return {.exit = Exit::Cancelled, .message = "somebody cancelled the job in Slurm before it started"};
    }
    if (evidence.state == "DEADLINE") {
        return {.exit = Exit::TimedOut, .message = "Slurm could not start the job before its deadline"};
    }
    if (formats::isOneOf(evidence.state, "NODE_FAIL BOOT_FAIL PREEMPTED")) {
        return {.exit = Exit::Withdrawn, .message = fmt::format("the job ended as {} before it began", evidence.state)};
    }
    return {.exit = Exit::LaunchFailed,
            .message = evidence.state.empty()
                           ? "the job left Slurm's queue without running"
                           : fmt::format("the job ended as {} without running the task; can the nodes write to the "
                                         "working folder?",
                                         evidence.state)};
}

bool endedByItself(const Evidence& evidence) {
    return evidence.record && !evidence.record->signalled && evidence.record->status < statusOfSignals;
}

bool ranOutOfMemory(const Evidence& evidence) {
    if (evidence.state == "OUT_OF_MEMORY") {
        return true;
    }
    // Where memory is watched by polling, Slurm kills the whole job and calls it failed or cancelled.
    const Accounts& accounts = evidence.accounts;
    const bool overLimit = accounts.requested > Bytes() && accounts.used > accounts.requested;
    return formats::isOneOf(evidence.state, "FAILED CANCELLED") && !endedByItself(evidence) &&
           (accounts.told == "OUT_OF_MEMORY" ||
            (evidence.state == "FAILED" && accounts.signal == SIGKILL && overLimit));
}

std::string memoryUseOf(const Accounts& accounts) {
    if (accounts.requested == Bytes()) {
        return {};
    }
    // Use is sampled, so the peak may have been missed.
    return accounts.used == Bytes() ? fmt::format("; it asked for {}", formatBytes(accounts.requested))
                                    : fmt::format("; it used at least {}, and asked for {}", formatBytes(accounts.used),
                                                  formatBytes(accounts.requested));
}

/// For a job that did not end by itself, or left no record of it.
std::pair<Exit, std::string> interruptionOf(const Evidence& evidence) {
    const std::string& state = evidence.state;
    if (evidence.stopAs) {
        return {*evidence.stopAs, ""};
    }
    if (evidence.requeued || state == "PREEMPTED") {
        // The scheduler starts a preempted task again, which one that has begun must allow.
        return {evidence.repeatable ? Exit::Preempted : Exit::Lost,
                evidence.requeued ? "Slurm requeued the job while it ran" : "Slurm preempted the job"};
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
    if (const char* signal = ::sigabbrev_np(evidence.accounts.signal);
        state == "FAILED" && evidence.accounts.signal > 0 && signal != nullptr) {
        return {Exit::Failed, fmt::format("the job was ended by SIG{}{}", signal, memoryUseOf(evidence.accounts))};
    }
    if (state == "FAILED") {
        return {Exit::Failed, "the job failed, and left no exit record"};
    }
    return {Exit::Lost, "the job left Slurm's queue, and no exit record"};
}

} // namespace

Standing standingOf(std::string_view state) {
    if (formats::isOneOf(state, "PENDING REQUEUED REQUEUE_FED REQUEUE_HOLD RESV_DEL_HOLD SPECIAL_EXIT")) {
        return Standing::Waiting;
    }
    if (state == "REVOKED") {
        return Standing::Elsewhere;
    }
    return formats::isOneOf(state, "COMPLETED FAILED CANCELLED TIMEOUT DEADLINE NODE_FAIL "
                                   "BOOT_FAIL OUT_OF_MEMORY PREEMPTED LAUNCH_FAILED")
               ? Standing::Over
               : Standing::Active;
}

bool isHopeless(std::string_view reason) {
    return formats::isOneOf(reason, "PartitionConfig PartitionTimeLimit BadConstraints DependencyNeverSatisfied");
}

bool needsAttention(std::string_view reason) {
    const std::initializer_list<std::string_view> parts = {"Held",    "held",           "JobHold", "PerJob",
                                                           "PerNode", "MaxMemPerLimit", "QOSMin",  "ReqNodeNotAvail"};
    return formats::isOneOf(reason, "PartitionNodeLimit PartitionDown PartitionInactive InvalidAccount InvalidQOS "
                                    "AccountNotAllowed QOSNotAllowed ReservationDeleted") ||
           isHopeless(reason) ||
           std::ranges::any_of(parts, [&](std::string_view part) { return reason.contains(part); });
}

bool needsAccounts(const Evidence& evidence) {
    if (evidence.state.empty()) {
        return true;
    }
    return evidence.started && !evidence.stopAs &&
           (evidence.state == "OUT_OF_MEMORY" ||
            (formats::isOneOf(evidence.state, "FAILED CANCELLED") && !endedByItself(evidence)));
}

Exited verdictOn(const Evidence& evidence, std::string_view errorTail) {
    if (!evidence.started) {
        return verdictOnUnstarted(evidence);
    }
    const ExitRecord record = evidence.record.value_or(ExitRecord{.status = 1, .signalled = true});
    const std::optional<int> code = evidence.record ? std::optional(record.status) : std::nullopt;
    if (ranOutOfMemory(evidence) && !evidence.stopAs) {
        // Also with status 0: the kernel killed one process, and the script went on without it.
        return {.exit = Exit::OutOfMemory,
                .exitCode = code,
                .runTime = record.runTime,
                .message = "killed for want of memory" + memoryUseOf(evidence.accounts)};
    }
    if (record.status != 0 && record.runTime >= evidence.timeLimit) {
        return {.exit = Exit::TimedOut,
                .exitCode = code,
                .runTime = record.runTime,
                .message = "stopped at its time limit of " + formatDuration(evidence.timeLimit)};
    }
    // Slurm's signal may reach the task well before the script that writes the record.
    const bool ownEnd =
        !evidence.requeued && (evidence.state.empty() || formats::isOneOf(evidence.state, "COMPLETED FAILED"));
    if (evidence.record && (ownEnd ? !record.signalled || !evidence.state.empty() : endedByItself(evidence))) {
        return classifyExit({}, {record.status, record.runTime, errorTail});
    }
    auto [exit, message] = interruptionOf(evidence);
    return {.exit = exit, .exitCode = code, .runTime = record.runTime, .message = std::move(message)};
}

} // namespace signalbox::slurm
