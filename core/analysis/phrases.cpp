#include "core/analysis/phrases.h"

#include "core/analysis/recorded_states.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "core/model/word_for.h"

#include <fmt/format.h>

namespace signalbox::phrase {

std::string count(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string task(const RunInputs& inputs, TaskId id) {
    const std::string_view noun = vocabularyOf(inputs.scenario()).task.one;
    return id.index() < inputs.taskCount() ? fmt::format("{} {}", noun, inputs.taskName(id))
                                           : fmt::format("another {}", noun);
}

std::string endpoint(const RunInputs& inputs, EndpointId id) {
    return id.index() < inputs.catalog().endpoints().size() ? inputs.catalog()[id].name : "its endpoint";
}

std::string_view resource(Resource resource) {
    static constexpr std::array<std::string_view, 4> words{"CPUs", "memory", "bandwidth", "GPUs"};
    return words.at(static_cast<std::size_t>(resource));
}

std::string amount(const Resources& resources, Resource resource) {
    const double count = resources[resource];
    switch (resource) {
    case Resource::Memory:
        return formatBytes(resources.memory) + " of memory";
    case Resource::Bandwidth:
        return formatBitRate(resources.bandwidth) + " of bandwidth";
    default:
        return fmt::format("{} {}{}", count, resource == Resource::Cpu ? "CPU" : "GPU", count == 1 ? "" : "s");
    }
}

std::string exit(Exit exit, std::optional<int> code) {
    switch (exit) {
    case Exit::Succeeded:
        return "succeeded";
    case Exit::Failed:
        return code ? fmt::format("failed with exit status {}", *code) : "failed";
    case Exit::TimedOut:
        return "was stopped at its time limit";
    case Exit::MissingProgram:
        return "could not find its program";
    case Exit::MissingModule:
        return "could not import a module";
    case Exit::OutOfMemory:
        return "ran out of memory";
    case Exit::MissingOutput:
        return "did not produce a declared output";
    case Exit::TransferFailed:
        return "could not have its files copied";
    case Exit::LaunchFailed:
        return "could not be started";
    case Exit::Lost:
        return "was lost";
    case Exit::Cancelled:
        return "was cancelled";
    case Exit::Preempted:
        return "was preempted";
    case Exit::Superseded:
        return "was stopped because another attempt succeeded";
    case Exit::Withdrawn:
        return "was taken back before it started";
    case Exit::Evicted:
        return "was stopped by the end of its pilot";
    case Exit::Measured:
        return "measured its speed";
    }
    return "ended";
}

std::string_view pilotEnd(PilotEnd end) {
    return wordFor(end, {"was released", "reached its time limit", "was interrupted", "failed"});
}

std::string rule(const RunInputs& inputs, const Choice& choice) {
    switch (choice.rule) {
    case Rule::NextInTurn:
        return "it was that endpoint's turn";
    case Rule::Exploring:
        return "its function had not been timed on that kind of hardware yet";
    case Rule::FastestGroup:
        return "its function had run fastest on that kind of hardware";
    case Rule::SmallestEta:
        return "it was predicted to finish soonest there";
    case Rule::IdleWhileExploring:
        return "that endpoint was idle and already timed, while others were still being tried";
    case Rule::HeadOfQueue:
        return "it was first in the queue and there was room";
    case Rule::Backfilled:
        return fmt::format("it fitted a gap without delaying {}, which was ahead of it", task(inputs, choice.other));
    case Rule::FirstThatFits:
        return "that was the first place with room";
    case Rule::EarliestDeadline:
        return "it had the earliest deadline and there was room";
    case Rule::HighestPriority:
        return "it had the highest priority and there was room";
    case Rule::LeastRank:
        return "the rule ranked it first and there was room";
    case Rule::LocalFit:
        return "all its memory fitted there locally";
    case Rule::FarFit:
        return "it fitted there once some memory moved to far memory";
    case Rule::MarginalGain:
        return "those resources shortened it more than they would any other job";
    case Rule::FairShare:
        return "it held the smallest share of the cluster";
    case Rule::BestPacking:
        return "it matched the free resources there best";
    case Rule::Interleaved:
        return fmt::format("its stages interleave well with those of {}", task(inputs, choice.other));
    case Rule::StragglerReplaced:
        return "one of its workers was slow and was replaced";
    case Rule::Backup:
        return "an earlier attempt was late or stranded, and this was the best other place";
    case Rule::FellIdle:
        return "that endpoint became idle while it was still queued elsewhere";
    case Rule::SimulatedAhead:
        return "that choice did best when the run was simulated ahead";
    case Rule::Recorded:
        return "the log says so, and gives no reason";
    case Rule::Preempted:
        return "it could preempt the jobs that ran there";
    case Rule::Probing:
        return "its function's speed at that size was not known yet";
    }
    return "the strategy chose it";
}

WaitExplanation wait(const RunInputs& inputs, TaskId id, const WaitReason& reason, std::string_view until) {
    const std::string other = task(inputs, reason.other);
    const Noun& tasks = vocabularyOf(inputs.scenario()).task;
    const std::string place = endpoint(inputs, reason.endpoint);
    const std::string when = reason.until == never || until.empty() ? "" : fmt::format(", expected at {}", until);
    switch (reason.cause) {
    case WaitCause::Dependency:
        return {fmt::format("It comes after {}, which has not completed.", other),
                fmt::format("It can start once {} completes.", other)};
    case WaitCause::Resources:
        return {
            fmt::format("It needs {}, and not that much is free.", amount(inputs.task(id).request, reason.resource)),
            fmt::format("It can start once running {} free enough {}{}.", tasks.many, resource(reason.resource), when)};
    case WaitCause::Behind:
        return {reason.other ? fmt::format("It is behind {} in the queue.", other)
                             : fmt::format("{} ahead of it in the queue go first.", tasks.manyTitle),
                fmt::format("It moves up as those ahead start{}.", when)};
    case WaitCause::Reservation:
        return {fmt::format("It fits now, but would delay {}, which is ahead of it.", other),
                fmt::format("It can start after {} does{}; a shorter time limit might let it go first.", other, when)};
    case WaitCause::EndpointQueue:
        return {fmt::format("It is queued at {}.", place), fmt::format("It starts once {} has room{}.", place, when)};
    case WaitCause::Files:
        return {fmt::format("Its input files are on their way to {}.", place),
                fmt::format("It can start once they arrive{}.", when)};
    case WaitCause::Exploring:
        return {"The first run times of its function are being measured.",
                "It is placed once one of those trials finishes."};
    case WaitCause::NoEndpoint:
        return {"Every endpoint that could run it is dead, drained or blocked for its function.",
                "Bring one back, unblock one, or add another."};
    case WaitCause::Outranked:
        return {fmt::format("{} of higher priority hold the resources.", tasks.manyTitle),
                fmt::format("It can start once they finish or it overtakes them{}.", when)};
    case WaitCause::FarMemory:
        return {"It would squeeze running tasks below their least local memory, or overflow far memory.",
                fmt::format("It can start once a running task frees memory{}.", when)};
    case WaitCause::FateUnknown:
        return {fmt::format("It was running on {}, which stopped answering, and it is not safe to run twice.", place),
                fmt::format("It carries on if {} answers again; retry it if running it twice is safe.", place)};
    case WaitCause::BatchQueue:
        return {fmt::format("It is pending on {}.", place), fmt::format("It starts when Slurm gives it room{}.", when)};
    case WaitCause::SoonerElsewhere:
        return {fmt::format("It fits now, but is predicted to finish sooner by waiting for {}.", place),
                fmt::format("It starts once {} has room, or elsewhere if waiting stops being worth it.", place)};
    case WaitCause::QosLimit:
        return {"Starting it would pass a limit of its QOS.", "It can start once a job under the same limit ends."};
    case WaitCause::AccountLimit:
        return {"Starting it would pass a limit of its account or user.",
                "It can start once a job under the same limit ends."};
    case WaitCause::NodesClosed:
        return {"Nodes that it needs are reserved or down.", fmt::format("It can start once they are back{}.", when)};
    case WaitCause::NextPass:
        return {"The scheduler has not looked at it yet.", fmt::format("It is considered in the next pass{}.", when)};
    case WaitCause::Pilot:
        return {fmt::format("No pilot of {} is running that would last until it ends.", place),
                fmt::format("It can start once Slurm starts one{}.", when)};
    }
    return {};
}

std::string recordedEnd(const Recording& recording) {
    const Ending ending = endingOf(recording);
    if (ending == Ending::Completed || ending == Ending::Unstated) {
        return {};
    }
    if (ending == Ending::Untimed) {
        return "The log does not say when it ran.";
    }
    const std::string_view state = nameOf(recording.state);
    return fmt::format("The log says that it {}{}{}.", predicateOf(ending, 1),
                       recording.exitCode > 0 ? fmt::format(", with exit status {}", *recording.exitCode) : "",
                       ending == Ending::NeverStarted && !state.empty() ? fmt::format(" ({})", state) : "");
}

std::string pending(BatchJobId job, std::string_view reason) {
    const std::string state = job ? fmt::format("Slurm job {} is pending", job.index()) : "Slurm has yet to accept it";
    return reason.empty() ? state + '.' : fmt::format("{}: {}.", state, reason);
}

} // namespace signalbox::phrase
