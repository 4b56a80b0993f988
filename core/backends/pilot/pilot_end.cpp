#include "core/backends/pilot/pilot_end.h"

#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string withEvidence(std::string sentence, const PilotFacts& facts) {
    if (!facts.began) {
        sentence += " Can its nodes write to the working folder, at the same path as the login host?";
    }
    if (!facts.lastWords.empty()) {
        sentence += fmt::format(" The job's standard error ends with \"{}\".", facts.lastWords);
    }
    // A link also breaks when its job ends, which explains nothing.
    if (!facts.linkError.empty() && (facts.state.empty() || facts.state == "COMPLETED" || facts.lastWords.empty())) {
        sentence += ' ' + facts.linkError;
    }
    return sentence;
}

} // namespace

PilotEnding endingOf(const PilotFacts& facts) {
    const std::string& state = facts.state;
    if (state == "TIMEOUT" || (state == "DEADLINE" && facts.began)) {
        return {PilotEnd::TimeLimit, {}};
    }
    if (state == "PREEMPTED") {
        return {PilotEnd::Interrupted, "Slurm preempted it."};
    }
    if (state == "CANCELLED") {
        return {PilotEnd::Interrupted, "Somebody cancelled it in Slurm."};
    }
    if (formats::isOneOf(state, "NODE_FAIL BOOT_FAIL")) {
        return {PilotEnd::Interrupted, "Its node failed."};
    }
    if (state == "DEADLINE") {
        return {PilotEnd::Failed, "Slurm could not start it before its deadline."};
    }
    // An agent that has no use ends its job without a fault.
    if ((state.empty() || state == "COMPLETED") && facts.inherited && facts.linkError.empty()) {
        return {PilotEnd::Released, {}};
    }
    if (state == "COMPLETED" && facts.answered) {
        return {PilotEnd::Released, {}};
    }
    if (state.empty() && !facts.began) {
        return {PilotEnd::Failed, "It left Slurm's queue without running."};
    }
    const std::string how = state.empty() ? "It left Slurm's queue" : fmt::format("It ended as {}", state);
    return facts.answered ? PilotEnding{PilotEnd::Interrupted, withEvidence(how + '.', facts)}
                          : PilotEnding{PilotEnd::Failed, withEvidence(how + " before its agent answered.", facts)};
}

PilotEnding endingOfUnreachable(const PilotFacts& facts) {
    return facts.answered ? PilotEnding{PilotEnd::Interrupted, withEvidence("Its agent stopped answering.", facts)}
                          : PilotEnding{PilotEnd::Failed, withEvidence("Its agent never answered.", facts)};
}

} // namespace signalbox
