#include "core/compare/start_captions.h"

#include "core/analysis/phrases.h"
#include "core/compare/captions.h"
#include "core/compare/change.h"
#include "core/model/interleave.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string serversAndWorkers(const Allocation& allocation) {
    return fmt::format("{} and {}", phrase::count(static_cast<std::size_t>(allocation.servers()), "server"),
                       phrase::count(static_cast<std::size_t>(allocation.workers()), "worker"));
}

std::string predictedTime(const Candidate& candidate) {
    return formatDuration(fromSeconds(candidate.total().count()));
}

/// The words for one new attempt.
class StartNarrator {
public:
    StartNarrator(const Snapshot& run, const AttemptRecord& attempt, CaptionBuilder& caption)
        : run_(run), attempt_(attempt), caption_(caption), id_(attempt.id.task),
          endpoint_(phrase::endpoint(run.inputs, attempt.endpoint)) {
        if (attempt.previous && run[attempt.previous].ended == run.now &&
            run[attempt.previous].exit == Exit::Preempted && !run[attempt.previous].id.isProbe()) {
            replaced_ = &run[attempt.previous].allocation;
        }
    }

    void tell() {
        if (attempt_.id.isProbe()) {
            caption_.say(id_, "is probed with " + serversAndWorkers(attempt_.allocation),
                         "are probed with " + serversAndWorkers(attempt_.allocation));
            caption_.conclude("A probe measures the speed at one size.");
        } else if (attempt_.allocation.team) {
            tellTeam();
        } else if (attempt_.allocation.workers() > 0 && attempt_.rule != Rule::StragglerReplaced &&
                   !sharingRule().empty()) {
            tellSize();
        } else if (replaced_ != nullptr && attempt_.rule == Rule::HighestPriority && attempt_.sent != never) {
            caption_.say(id_, (replaced_->team ? "goes on alone on " : "moves to ") + nodeOf(attempt_));
        } else {
            tellRule();
        }
    }

private:
    [[nodiscard]] std::string nodeOf(const AttemptRecord& attempt) const {
        return run_.inputs.catalog().nodeName(attempt.allocation.shares.front().node);
    }

    /// Each member is named with its longest stage.
    void tellTeam() {
        std::vector<std::string> members;
        for (const AttemptIndex index : run_.attemptsOn(attempt_.allocation.shares.front().node)) {
            if (run_[index].allocation.team != attempt_.allocation.team) {
                continue;
            }
            const Task task = run_.inputs.task(run_[index].id.task);
            members.push_back(caption_.nameOf(task.id));
            if (const StageProfile* stages = stagesOf(task, run_.inputs.catalog()[task.function])) {
                const std::array seconds = stageSeconds(*stages);
                const auto longest = std::ranges::max_element(seconds) - seconds.begin();
                members.back() += fmt::format(" ({})", stageNames.at(static_cast<std::size_t>(longest)));
            }
        }
        std::ranges::sort(members);
        caption_.add(fmt::format("{} team up on {}.", listInWords(members), nodeOf(attempt_)));
        caption_.conclude("Team mates take turns at each resource.");
    }

    [[nodiscard]] std::string_view sharingRule() const {
        switch (attempt_.rule) {
        case Rule::MarginalGain:
            return "Each server and worker goes to the job that it speeds up most.";
        case Rule::FairShare:
            return "Each job gets an equal share, whatever it makes of it.";
        case Rule::BestPacking:
            return "Servers and workers go where they fit the free room best.";
        default:
            return {};
        }
    }

    void tellSize() {
        const auto processes = [](const Allocation& allocation) { return allocation.servers() + allocation.workers(); };
        const int change = replaced_ != nullptr ? processes(attempt_.allocation) - processes(*replaced_) : 0;
        const auto [one, many] = replaced_ == nullptr ? std::pair("starts with", "start with")
                                 : change > 0         ? std::pair("grows to", "grow to")
                                 : change < 0         ? std::pair("shrinks to", "shrink to")
                                                      : std::pair("restarts with", "restart with");
        const std::string size = serversAndWorkers(attempt_.allocation);
        caption_.say(id_, fmt::format("{} {}", one, size), fmt::format("{} {}", many, size));
        caption_.conclude(std::string(sharingRule()));
    }

    void starts(std::string_view whyOne, std::string_view whyMany) {
        const bool resumes = attempt_.kind == AttemptKind::Restart;
        const std::string verb = attempt_.sent == never ? "queue" : resumes ? "resume" : "start";
        const std::string place = run_.inputs.catalog().endpoints().size() > 1 ? " on " + endpoint_ : std::string();
        caption_.say(id_, fmt::format("{}s{}: {}", verb, place, whyOne), fmt::format("{}{}: {}", verb, place, whyMany));
    }

    void goes(std::string_view why) {
        caption_.say(id_, fmt::format("goes to {}: {}", endpoint_, why), fmt::format("go to {}: {}", endpoint_, why));
    }

    void tellRule() {
        switch (attempt_.rule) {
        case Rule::HeadOfQueue:
            return starts("it is first in the queue", "they are first in the queue");
        case Rule::HighestPriority:
            return starts("it has the highest priority", "they have the highest priority");
        case Rule::EarliestDeadline:
            return starts("it has the earliest deadline", "they have the earliest deadlines");
        case Rule::FirstThatFits:
            return starts("there is room for it", "there is room for them");
        case Rule::LocalFit:
        case Rule::FarFit:
            return tellMemory();
        case Rule::Backfilled:
            return tellBackfill();
        case Rule::NextInTurn:
            return goes("that one is next in turn");
        case Rule::Exploring:
            return goes("the function has not been timed there yet");
        case Rule::FastestGroup:
            return goes("the function runs fastest there, whatever the queue");
        case Rule::SmallestEta:
            return tellSmallestEta();
        case Rule::Backup:
            return caption_.say(id_, "is late, and gets a backup on " + endpoint_,
                                "are late, and get backups on " + endpoint_);
        default:
            caption_.add(fmt::format("{} went to {} because {}.", caption_.nameOf(id_), endpoint_,
                                     phrase::rule(run_.inputs, run_.choiceOf(attempt_))));
        }
    }

    void tellMemory() {
        if (const int local = localPercent(attempt_.allocation); local < 100) {
            const std::string why = fmt::format("far memory makes room, with {}% local", local);
            starts(why, why);
        } else if (attempt_.rule == Rule::FarFit) {
            starts("far memory makes room for it", "far memory makes room for them");
        } else {
            starts("it fits in local memory", "they fit in local memory");
        }
    }

    void tellSmallestEta() {
        const Choice choice = run_.choiceOf(attempt_);
        const std::span<const Candidate> ranked = choice.candidates();
        if (ranked.size() < 2 || ranked[0].run.count() < 0 || ranked[1].run.count() < 0) {
            goes("the predicted finish is soonest there");
        } else {
            caption_.say(id_, fmt::format("goes to {}: it should finish there in {}, against {} on {}", endpoint_,
                                          predictedTime(ranked[0]), predictedTime(ranked[1]),
                                          phrase::endpoint(run_.inputs, ranked[1].endpoint)));
        }
    }

    /// Whether the cluster has room at that time for the head beside all that may still be running.
    [[nodiscard]] bool leavesRoomFor(TaskId head, Time from) const {
        Resources needed = run_.inputs.task(head).request;
        for (const AttemptRecord& other : run_.attempts) {
            if (!other.exit && after(other.sent, run_.inputs.task(other.id.task).timeLimit) > from) {
                needed += other.allocation.held();
            }
        }
        return run_.inputs.catalog().totalResources().covers(needed);
    }

    void tellBackfill() {
        const TaskId head = run_.choiceOf(attempt_).other;
        const std::string name = caption_.nameOf(head);
        const auto backfills = [&](std::string_view one, std::string_view many, std::string_view rest) {
            caption_.say(id_, fmt::format("backfills: {} {} {}", one, name, rest),
                         fmt::format("backfill: {} {} {}", many, name, rest));
        };
        const Time from = head ? reservedFrom(run_, head) : never;
        if (from == never) {
            backfills("it fits where", "they fit where", "does not");
        } else if (after(run_.now, run_.inputs.task(id_).timeLimit) <= from) {
            backfills("it ends before", "they end before", "can start");
        } else if (leavesRoomFor(head, from)) {
            backfills("it takes room that", "they take room that", "will not need");
        } else {
            backfills("it is expected to end before", "they are expected to end before", "can start");
        }
    }

    const Snapshot& run_;
    const AttemptRecord& attempt_;
    CaptionBuilder& caption_;
    TaskId id_;
    std::string endpoint_;
    const Allocation* replaced_ = nullptr; ///< What the task was running on until this instant.
};

} // namespace

void tellStart(const Snapshot& run, const AttemptRecord& attempt, CaptionBuilder& caption) {
    StartNarrator(run, attempt, caption).tell();
}

int localPercent(const Allocation& allocation) {
    constexpr double roundingError = 1e-6;
    return static_cast<int>(100 * allocation.localRatio() + roundingError);
}

} // namespace signalbox
