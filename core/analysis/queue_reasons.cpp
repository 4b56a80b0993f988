#include "core/analysis/queue_reasons.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

struct ReasonMeaning {
    std::string_view reasons; ///< Separated by '|'.
    std::string_view why;
    std::string_view help; ///< {0} is the job's id.
};

constexpr std::string_view releaseIt = "Once the cause is mended, release it: scontrol release {0}";
constexpr std::string_view askTheSite = "The site's administrators have to mend that.";
constexpr std::string_view passesAlone = "That should pass by itself.";

/// From squeue's manual and source, in versions 22.05 and 24.11.
constexpr auto reasonMeanings = std::to_array<ReasonMeaning>({
    {"|None|WaitingForScheduling|SchedDefer", "Slurm has not considered it yet.", "It will in one of its next passes."},
    {"JobHeldUser", "Its owner has put it on hold.", "Its owner can release it: scontrol release {0}"},
    {"JobHeldAdmin", "An administrator has put it on hold.", "Only an administrator can release it."},
    {"JobHoldMaxRequeue", "It was requeued too often, and is now on hold.", releaseIt},
    {"JobLaunchFailure|launch failed requeued held", "It could not be launched on its nodes.", releaseIt},
    {"NonZeroExitCode|RaisedSignal", "Its last run failed.", releaseIt},
    {"OutOfMemory", "Its last run ran out of memory.", "Submit it again with more memory."},
    {"TimeLimit", "Its last run reached its time limit.", "Submit it again with a longer one."},
    {"InactiveLimit", "It was inactive for longer than the cluster allows.", "Submit it again."},
    {"DeadLine", "It can no longer finish by its deadline.", "Submit it again with a later one, or a shorter limit."},
    {"Dependency", "It depends on other jobs.", "It joins the queue once they have run."},
    {"DependencyNeverSatisfied", "It depends on a job that did not end as required, so it will never start.",
     "Cancel it, or drop the dependency: scontrol update JobId={0} Dependency="},
    {"BeginTime", "Its begin time has not come.", "To let it start sooner: scontrol update JobId={0} StartTime=now"},
    {"JobArrayTaskLimit", "Its array has as many jobs running as it allows itself.",
     "It can start as they end, or once the array's ArrayTaskThrottle is raised."},
    {"Cleaning", "It was requeued, and its last run is still being cleaned up.", passesAlone},
    {"Prolog", "The cluster's prolog is still running for it.", passesAlone},
    {"BurstBufferStageIn", "Its files are being staged into the burst buffer.", passesAlone},
    {"FedJobLock", "The clusters of a federation are settling which of them runs it.", passesAlone},
    {"BurstBufferResources", "The burst buffer has no room for it.", "It can start as other jobs give room back."},
    {"BurstBufferOperation", "An operation on its burst buffer failed.", releaseIt},
    {"Licenses", "A licence that it needs is in use.", "It can start once another job gives one back."},
    {"PowerNotAvail|PowerReserved|MaxPoweredNodes", "Starting it would pass the cluster's cap on power.",
     "It can start as other jobs end."},
    {"Reservation", "Its reservation has not begun, or has no room.", "It can start once the reservation has room."},
    {"ReservationDeleted|ReservationInvalid", "The reservation that it asks for is gone, or not open to it.",
     "Take it out, and then release it: scontrol update JobId={0} ReservationName="},
    {"ReqNodeNotAvail", "Nodes that it needs are down, drained or reserved.",
     "It can start once they are back. Fewer nodes, or a shorter time limit, may avoid them."},
    {"Nodes required for job are DOWN",
     "Nodes that it needs are down, drained or kept for a partition of higher priority.",
     "It can start once they are free. Fewer nodes may avoid them."},
    {"NodeDown", "A node that it needs is down.", "It can start once the node is back."},
    {"FrontEndDown", "No front-end node is up to run it.", askTheSite},
    {"SystemFailure", "Slurm, a file system or the network has failed.", askTheSite},
    {"BadConstraints|Constraints", "No nodes can meet its constraints at present.",
     "Ask for other features, or for less."},
    {"PartitionDown|PartitionInactive", "Its partition starts no jobs at present.",
     "Wait for it to open, or move the job: scontrol update JobId={0} Partition=NAME"},
    {"PartitionTimeLimit", "Its time limit is longer than its partition allows.",
     "It cannot start as it is. Shorten it: scontrol update JobId={0} TimeLimit=TIME"},
    {"PartitionNodeLimit", "Its partition does not allow its number of nodes, or has too few that are up.",
     "Ask for another number, or move it: scontrol update JobId={0} Partition=NAME"},
    {"PartitionConfig", "It asks for more than its partition has or allows.",
     "Ask for less, or move it: scontrol update JobId={0} Partition=NAME"},
    {"MaxMemPerLimit", "It asks for more memory for each CPU or node than is allowed.",
     "Ask for less, or for more CPUs."},
    {"InvalidAccount|AccountNotAllowed", "Its account is not valid, or may not use its partition.",
     "Give it another: scontrol update JobId={0} Account=NAME"},
    {"InvalidQOS|QOSNotAllowed", "Its QOS is not valid, or may not be used in its partition.",
     "Give it another: scontrol update JobId={0} QOS=NAME"},
    {"QOSUsageThreshold", "Its account has lately used more than its QOS's threshold allows.",
     "It can start as that usage fades, or under another QOS."},
    {"QOSJobLimit|QOSResourceLimit|QOSTimeLimit", "A limit of its QOS holds it.",
     "It can start as other jobs of the QOS end, unless it is over the limit by itself."},
    {"AssociationJobLimit|AssociationResourceLimit|AssociationTimeLimit|AccountingPolicy",
     "A limit of its account or user holds it.",
     "It can start as their other jobs end, unless it is over the limit by itself."},
});

struct LimitedThing {
    std::string_view word; ///< As it stands in a reason.
    std::string_view noun;
    std::optional<UsageLimit::Counted> counted;
};

constexpr auto limitedThings = std::to_array<LimitedThing>({
    {"Cpu", "CPUs", UsageLimit::Counted::Cpus},
    {"CPU", "CPUs", UsageLimit::Counted::Cpus},
    {"Mem", "memory", UsageLimit::Counted::Memory},
    {"Node", "nodes", UsageLimit::Counted::Nodes},
    {"GRES", "GPUs or other generic resources", UsageLimit::Counted::Gpus},
    {"Jobs", "running jobs", UsageLimit::Counted::Jobs},
    {"Submit", "submitted jobs"},
    {"Wall", "run time"},
    {"License", "licences"},
    {"BB", "burst buffers"},
    {"Energy", "energy"},
    {"Billing", "billing units"},
    {"", "a resource"},
});

bool takePrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

/// `rest` follows Grp or Max, as "CPURunMinutesLimit" does.
WaitExplanation explainLimit(const LimitReason& limit, std::string_view noun, std::string_view rest) {
    using enum UsageLimit::Scope;
    const std::string_view owner = limit.ofQos ? "QOS" : "account";
    const std::string what = rest.contains("Minutes") ? fmt::format("{} multiplied by time", noun) : std::string(noun);
    if (limit.scope == PerJob) {
        return {fmt::format("It is over its {}'s limit on {} for one {}.", owner, what,
                            rest.contains("PerNode") ? "node" : "job"),
                "It cannot start as it is. Ask for less, or use another QOS."};
    }
    const std::string_view whose = limit.scope == Group     ? "all its jobs"
                                   : limit.scope == PerUser ? "each user"
                                                            : "each account";
    const std::string why = fmt::format("Starting it would pass its {}'s limit on {} for {}.", owner, what, whose);
    if (rest.contains("RunMinutes")) {
        return {why, "It can start as the running jobs use up their time. A shorter time limit needs less."};
    }
    if (rest.contains("Minutes") || rest.starts_with("Wall")) {
        return {why, "That is a budget: it can start once usage fades or is reset, or if it asks for less time."};
    }
    return {why, "It can start once jobs under the same limit end."};
}

} // namespace

std::optional<LimitReason> limitNamedBy(std::string_view reason) {
    using enum UsageLimit::Scope;
    LimitReason limit{.ofQos = !takePrefix(reason, "Assoc")};
    if (limit.ofQos && !takePrefix(reason, "QOS") && !reason.ends_with("PerAccount")) {
        return std::nullopt;
    }
    const bool group = takePrefix(reason, "Grp");
    const bool minimum = !group && takePrefix(reason, "Min");
    if (!group && !minimum && !takePrefix(reason, "Max")) {
        return std::nullopt;
    }
    const LimitedThing& thing =
        *std::ranges::find_if(limitedThings, [&](const LimitedThing& known) { return reason.starts_with(known.word); });
    if (minimum) {
        limit.scope = PerJob;
        limit.explanation = {fmt::format("It is below its QOS's minimum of {} for a job.", thing.noun),
                             "It cannot start as it is. Ask for more, or use another QOS."};
        return limit;
    }
    const bool perJob = reason.contains("PerJob") || reason.contains("PerNode");
    limit.scope = group ? Group : perJob ? PerJob : reason.contains("PerAccount") ? PerAccount : PerUser;
    limit.counted = reason.contains("Minutes") || reason.contains("PerNode") ? std::nullopt : thing.counted;
    limit.explanation = explainLimit(limit, thing.noun, reason);
    return limit;
}

std::optional<WaitExplanation> meaningOfReason(std::string_view reason, std::string_view job) {
    if (std::optional<LimitReason> limit = limitNamedBy(reason)) {
        return std::move(limit->explanation);
    }
    const std::string_view code = reason.substr(0, reason.find(','));
    for (const ReasonMeaning& meaning : reasonMeanings) {
        for (const auto known : std::views::split(meaning.reasons, '|')) {
            if (std::ranges::equal(known, code)) {
                return WaitExplanation{std::string(meaning.why), fmt::format(fmt::runtime(meaning.help), job)};
            }
        }
    }
    return std::nullopt;
}

} // namespace signalbox
