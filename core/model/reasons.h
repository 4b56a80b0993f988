#pragma once

// Why the scheduler did what it did, as data; sentences are made on demand.
// Sessions store these enumerations by value: add to the end of each, and never reorder.

#include "core/model/ids.h"
#include "core/model/resources.h"

#include <array>
#include <span>

namespace signalbox {

/// The rule that placed an attempt.
enum class Rule : std::uint8_t {
    NextInTurn,
    Exploring, ///< The function has no measurement in this group yet.
    FastestGroup,
    SmallestEta,
    IdleWhileExploring, ///< An idle, measured endpoint, while other groups are still being measured.
    HeadOfQueue,
    Backfilled, ///< It does not delay the reservation for `Choice::other`.
    FirstThatFits,
    EarliestDeadline,
    HighestPriority,
    LocalFit,
    FarFit,
    MarginalGain,
    FairShare,
    BestPacking,
    Interleaved, ///< With `Choice::other`, among others.
    StragglerReplaced,
    Backup,
    FellIdle, ///< Moved to an endpoint that had nothing to do.
    SimulatedAhead,
    Recorded,  ///< A log says that it started then, and does not say why.
    Preempted, ///< It took its nodes from jobs of lower priority.
    LeastRank, ///< By the rule that the user typed.
    Probing,   ///< Its function's speed at that size is not known.
};

/// The predicted parts of a task's time on one endpoint. Waiting for the queue and for files overlap.
struct Candidate {
    using Seconds = std::chrono::duration<float>;

    EndpointId endpoint;
    Seconds coldStart{}; ///< Launch, imports and latency.
    Seconds queue{};
    Seconds transfer{};
    Seconds run{-1}; ///< Negative if not known.

    [[nodiscard]] Seconds total() const { return coldStart + std::max(queue, transfer) + std::max(run, Seconds{}); }
};

struct Choice {
    static constexpr std::size_t mostCandidates = 4;

    Rule rule = Rule::FirstThatFits;
    std::uint8_t count = 0;
    TaskId other;
    std::array<Candidate, mostCandidates> ranked{}; ///< The winner, then the runners-up.

    [[nodiscard]] std::span<const Candidate> candidates() const { return {ranked.data(), count}; }
};

enum class WaitCause : std::uint8_t {
    Dependency,      ///< `other` has not completed.
    Resources,       ///< Not enough of `resource` is free; it may be at `until`.
    Behind,          ///< Tasks ahead of it in the queue go first.
    Reservation,     ///< It fits now, but would delay `other`, which is due to start at `until`.
    EndpointQueue,   ///< Queued at `endpoint`, to start at about `until`.
    Files,           ///< Its inputs are on their way to `endpoint`.
    Exploring,       ///< The first run times of its function are being measured.
    NoEndpoint,      ///< Every endpoint that could run it is dead, drained or blocked.
    Outranked,       ///< Tasks of higher priority hold the resources.
    FarMemory,       ///< It would squeeze tasks below their minimum, or overflow far memory.
    FateUnknown,     ///< It was running on `endpoint`, which fell silent, and it may not run twice.
    BatchQueue,      ///< It is pending in the batch system of `endpoint`, which expects to start it at `until`.
    SoonerElsewhere, ///< It fits now, but is predicted to finish sooner by waiting for `endpoint`.
    QosLimit,        ///< Starting it would pass a limit of its QOS.
    AccountLimit,    ///< Starting it would pass a limit of its account or user.
    NodesClosed,     ///< Nodes that it needs are reserved or down, until `until`.
    NextPass,        ///< The scheduler has not looked at it yet, and will at `until`.
    Pilot,           ///< No pilot of `endpoint` is running that would last until it ends.
};

struct WaitReason {
    WaitCause cause = WaitCause::Behind;
    Resource resource = Resource::Cpu;
    TaskId other;
    EndpointId endpoint;
    Time until = never;

    bool operator==(const WaitReason&) const = default;
};

/// Why a task did not complete.
enum class EndCause : std::uint8_t {
    None,
    AttemptFailed, ///< See its last attempt.
    TooLarge,      ///< It needs more of `resource` than any partition it may use has.
    NoSuchPartition,
    FilesUnreachable, ///< No endpoint that fits it can receive files.
    DependencyFailed, ///< `other` did not complete.
    Operator,
    RunStopped,
    NoEndpoint, ///< Nothing that could run it was left.
    FateUnknown,
    Withdrawn,      ///< It never started in its log, and its time in the queue is up, or it has just started.
    Preempted,      ///< It was cancelled to make room for `other`.
    NoFeatures,     ///< No node that it may use has the features that it asks for.
    OverLimit,      ///< It alone is more than a limit of its QOS or account allows.
    NodesClosed,    ///< Nodes that it needs are down or reserved for good.
    Halted,         ///< It had not started when `halt_after` tasks had failed.
    OutlastsPilots, ///< It ran for nearly all of a pilot's time, and was not done.
    Evicted,        ///< Its pilot ended under it, and it may not run again, or has too often.
};

struct EndReason {
    EndCause cause = EndCause::None;
    Resource resource = Resource::Cpu;
    TaskId other;

    bool operator==(const EndReason&) const = default;
};

} // namespace signalbox
