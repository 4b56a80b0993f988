#include "core/watch/notices.h"

#include "core/analysis/recorded_states.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

constexpr std::size_t mostNotices = 50;
/// Accounting may tell of a job this late. An older one that turns up is history.
constexpr Duration accountingLag = std::chrono::minutes(5);

/// "a, b, c and 2 more".
std::string firstFewOf(std::span<const std::string> names) {
    constexpr std::size_t mostNamed = 3;
    if (names.size() == 1) {
        return names.front();
    }
    const std::size_t named = std::min(names.size() - 1, mostNamed);
    return fmt::format("{} and {}", fmt::join(names.first(named), ", "),
                       names.size() == named + 1 ? names.back() : fmt::format("{} more", names.size() - named));
}

/// What one sbatch made: a job with all its lives, an array, or a heterogeneous job.
struct Submitted {
    std::map<std::string_view, TaskId> parts; ///< The latest life of each, by Slurm's id.
    TaskId firstStarted;
    bool unfinished = false;
    Time latest = Time::min(); ///< Its latest start or end.
};

using SubmittedById = std::map<std::string_view, Submitted>;

SubmittedById submittedBy(const Workload& jobs, std::string_view name) {
    SubmittedById all;
    const UserId user = jobs.users.find(name);
    for (const TaskId job : jobs.recordings.ids()) {
        if (!user || jobs.rows()[job].user != user) {
            continue;
        }
        const std::string_view id = jobs.givenName(job);
        const Recording& recording = jobs.recordings[job];
        Submitted& submitted = all[id.substr(0, id.find_first_of("_+"))];
        submitted.parts[id] = job;
        submitted.unfinished = submitted.unfinished || isUnfinished(recording);
        if (!submitted.firstStarted && recording.start != never) {
            submitted.firstStarted = job;
        }
        if (const Time at = isUnfinished(recording) ? recording.start : recording.finish; at != never) {
            submitted.latest = std::max(submitted.latest, at);
        }
    }
    return all;
}

/// The watcher's submissions that all started, or all ended, in one poll.
class JobNews {
public:
    explicit JobNews(const Workload& jobs) : jobs_(jobs) {}

    void add(std::string_view id, const Submitted& submitted) {
        titles_.push_back(
            fmt::format("{} ({})", id, jobs_.functions[jobs_.rows()[submitted.parts.begin()->second].function]));
        std::ranges::copy(std::views::values(submitted.parts), std::back_inserter(parts_));
        firstStarted_ = submitted.firstStarted;
    }

    [[nodiscard]] bool empty() const { return titles_.empty(); }

    [[nodiscard]] std::string startedText() const {
        if (titles_.size() > 1) {
            return fmt::format("Your jobs {} started.", firstFewOf(titles_));
        }
        const Recording& first = jobs_.recordings[firstStarted_];
        const Duration waited = first.start - jobs_.rows()[firstStarted_].arrival;
        return fmt::format(
            "Your job {} started{}{}.", titles_.front(),
            parts_.size() > 1 || first.host.empty() ? "" : fmt::format(" on {}", first.host),
            waited < std::chrono::minutes(1) ? "" : fmt::format(", after waiting {}", formatDuration(waited)));
    }

    [[nodiscard]] std::string endedText() const {
        if (parts_.size() > 1) {
            return fmt::format("Your job{} {} ended: {}.", titles_.size() > 1 ? "s" : "", firstFewOf(titles_),
                               endings());
        }
        const Recording& job = jobs_.recordings[parts_.front()];
        if (job.state == RecordedState::Unknown) {
            return fmt::format("Your job {} has left the queue. How it ended is not known.", titles_.front());
        }
        if (job.start == never) {
            return fmt::format("Your job {} left the queue without starting.", titles_.front());
        }
        return fmt::format("Your job {} {} after {}{}.", titles_.front(), predicateOf(endingOf(job), 1),
                           formatDuration(job.finish - job.start),
                           job.exitCode > 0 ? fmt::format(", with exit status {}", *job.exitCode) : "");
    }

private:
    [[nodiscard]] std::string endings() const {
        Totals totals;
        for (const TaskId part : parts_) {
            ++totals.recorded.endings.at(static_cast<std::size_t>(endingOf(jobs_.recordings[part])));
        }
        return endingsText(totals);
    }

    const Workload& jobs_;
    std::vector<std::string> titles_;
    std::vector<TaskId> parts_;
    TaskId firstStarted_;
};

void noticeOwnJobs(const PreviousPoll& before, const Workload& jobs, ClusterStatus& status) {
    const SubmittedById earlier = submittedBy(*before.jobs, status.user);
    JobNews started(jobs);
    JobNews ended(jobs);
    for (const auto& [id, now] : submittedBy(jobs, status.user)) {
        const auto then = earlier.find(id);
        const bool known = then != earlier.end();
        if (known ? !then->second.unfinished : now.latest < before.at - accountingLag) {
            continue;
        }
        if (!now.unfinished) {
            ended.add(id, now);
        } else if (now.firstStarted && !(known && then->second.firstStarted)) {
            started.add(id, now);
        }
    }
    if (!ended.empty()) {
        addNotice(status, Notice::Kind::JobEnded, ended.endedText());
    }
    if (!started.empty()) {
        addNotice(status, Notice::Kind::JobStarted, started.startedText());
    }
}

void noticeLostNodes(const PreviousPoll& before, ClusterStatus& status) {
    using enum NodeStatus::State;
    const auto severityOf = [](NodeStatus::State state) {
        return state == Down ? 2 : state == Draining || state == Drained ? 1 : 0;
    };
    std::map<std::string_view, NodeStatus::State> earlier;
    for (const NodeStatus& node : before.nodes) {
        earlier[node.name] = node.state;
    }
    std::vector<std::string> names;
    std::vector<const NodeStatus*> lost;
    for (const NodeStatus& node : status.nodes) {
        if (const auto then = earlier.find(node.name);
            then != earlier.end() && severityOf(node.state) > severityOf(then->second)) {
            names.push_back(node.name);
            lost.push_back(&node);
        }
    }
    if (lost.empty()) {
        return;
    }
    const auto down = static_cast<std::size_t>(std::ranges::count(lost, Down, &NodeStatus::state));
    const std::string_view drained = lost.size() == 1 ? "was drained" : "were drained";
    const std::string& reason = lost.front()->reason;
    const bool oneReason =
        !reason.empty() && std::ranges::all_of(lost, [&](const NodeStatus* node) { return node->reason == reason; });
    addNotice(status, Notice::Kind::NodeDown,
              fmt::format("Node{} {} {}{}.", lost.size() == 1 ? "" : "s", firstFewOf(names),
                          down == lost.size() ? "went down"
                          : down == 0         ? drained
                                              : "went down or were drained",
                          oneReason ? fmt::format(": {}", reason) : ""));
}

} // namespace

void noticeChanges(const PreviousPoll& before, WatchLog& log) {
    if (before.at != never) {
        noticeOwnJobs(before, *log.scenario.workload, log.status);
        noticeLostNodes(before, log.status);
    }
}

void addNotice(ClusterStatus& status, Notice::Kind kind, std::string text) {
    std::vector<Notice>& notices = status.notices;
    notices.push_back({notices.empty() ? 1 : notices.back().serial + 1, status.polledAt, kind, std::move(text)});
    if (notices.size() > mostNotices) {
        notices.erase(notices.begin(), notices.end() - mostNotices);
    }
}

} // namespace signalbox
