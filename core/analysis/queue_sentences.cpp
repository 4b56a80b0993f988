#include "core/analysis/queue_sentences.h"

#include "core/analysis/phrases.h"
#include "core/analysis/queue_reasons.h"
#include "core/model/quantities.h"
#include "core/model/usage_limit.h"
#include "core/model/watch_log.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string countedText(UsageLimit::Counted counted, double amount) {
    static constexpr std::array<std::string_view, 4> nouns{"running job", "CPU", "node", "GPU"};
    return counted == UsageLimit::Counted::Memory
               ? fmt::format("{} of memory", formatBytes(Bytes::of(amount)))
               : phrase::count(static_cast<std::size_t>(amount), nouns.at(static_cast<std::size_t>(counted)));
}

class QueuedJob {
public:
    QueuedJob(const Snapshot& snapshot, const QueueEntry& entry)
        : snapshot_(snapshot), entry_(entry), job_(snapshot.inputs.task(entry.job)),
          slurmId_(snapshot.inputs.taskName(entry.job)) {
        const QueueForecast* forecast = snapshot.cluster->forecastOf(entry.job);
        forecast_ = forecast != nullptr ? *forecast : QueueForecast();
    }

    [[nodiscard]] WaitExplanation explain() const {
        const std::string& reason = entry_.reason;
        if (entry_.limit) {
            return whyLimited(*entry_.limit);
        }
        switch (entry_.hold) {
        case QueueEntry::Hold::Held:
            return whyHeld();
        case QueueEntry::Hold::Dependency:
            return whyDependent();
        case QueueEntry::Hold::BeginTime:
            return whyDeferred();
        case QueueEntry::Hold::None:
            break;
        }
        const bool inLine = reason == "Priority" || reason == "Resources";
        if (reason.contains("Reserved for maintenance") || (inLine && forecast_.cause == WaitCause::NodesClosed)) {
            if (const NodeClosure* closure = reservationInTheWay(snapshot_.inputs.catalog(), job_, snapshot_.now)) {
                return whyReserved(*closure);
            }
        }
        if (inLine) {
            return reason == "Priority" ? whyBehind() : whyNoRoom();
        }
        WaitExplanation explanation =
            meaningOfReason(reason, slurmId_)
                .value_or(WaitExplanation{fmt::format("Slurm's reason is \"{}\".", reason),
                                          fmt::format("For more: scontrol show job {}", slurmId_)});
        constexpr std::string_view nodeList = "UnavailableNodes:";
        if (const std::size_t at = reason.find(nodeList); at != std::string::npos && !reason.ends_with(nodeList)) {
            explanation.why += fmt::format(" Slurm lists {}.", reason.substr(at + nodeList.size()));
        }
        return explanation;
    }

private:
    [[nodiscard]] WaitExplanation whyHeld() const {
        const std::string& reason = entry_.reason;
        // A hold does not always change the reason that a job had before it.
        if (reason.empty() || reason == "None" || reason == "Dependency" || reason == "BeginTime") {
            return {"It is on hold.", fmt::format("It waits until it is released: scontrol release {}", slurmId_)};
        }
        return meaningOfReason(reason, slurmId_)
            .value_or(WaitExplanation{fmt::format("It cannot start until someone acts: \"{}\".", reason),
                                      fmt::format("If it is on hold, release it: scontrol release {}", slurmId_)});
    }

    [[nodiscard]] WaitExplanation whyDependent() const {
        const std::vector<TaskId>& after = entry_.after;
        if (entry_.dependency.empty()) {
            return *meaningOfReason(entry_.reason == "Dependency" ? "Dependency" : "JobArrayTaskLimit", slurmId_);
        }
        if (after.size() == 1) {
            return {fmt::format("It depends on job {}, which has not ended.", snapshot_.inputs.taskName(after.front())),
                    "It joins the queue once that job has run."};
        }
        return {after.empty()
                    ? fmt::format("It depends on other jobs: {}.", entry_.dependency)
                    : fmt::format("It depends on job {} and {}, which have not ended.",
                                  snapshot_.inputs.taskName(after.front()), phrase::count(after.size() - 1, "other")),
                "It joins the queue once they have run."};
    }

    [[nodiscard]] WaitExplanation whyDeferred() const {
        WaitExplanation explanation = *meaningOfReason("BeginTime", slurmId_);
        if (entry_.notBefore != never) {
            explanation.why = fmt::format("It may not start before {}.", dateOrClock(snapshot_, entry_.notBefore));
        }
        return explanation;
    }

    [[nodiscard]] WaitExplanation whyLimited(const LimitInUse& use) const {
        const double need = countedAmount(use.limit.counted, job_.request, job_.nodes);
        const double left = use.limit.most - use.used;
        std::string help = "It can start once jobs under the same limit end.";
        if (need > use.limit.most) {
            help = "It cannot start as it is. Ask for less, or use another QOS.";
        } else if (left >= need && !snapshot_.cluster->othersHidden) {
            help = "By these figures it is within the limit, so Slurm may not have looked at it again yet.";
        } else if (left >= 1 && left < need) {
            help += fmt::format(" With {} it would be within the limit now.", countedText(use.limit.counted, left));
        }
        return {limitText(use, job_, snapshot_.cluster->othersHidden), std::move(help)};
    }

    [[nodiscard]] WaitExplanation whyReserved(const NodeClosure& closure) const {
        const std::string until =
            closure.to == never ? "" : fmt::format(" until {}", dateOrClock(snapshot_, closure.to));
        WaitExplanation explanation{.unblock = "It can start once the reservation is over."};
        if (closure.from <= snapshot_.now) {
            explanation.why = fmt::format("Nodes that it needs are reserved for \"{}\"{}.", closure.name, until);
            return explanation;
        }
        explanation.why = fmt::format("Its time limit reaches into the reservation \"{}\", from {}{}.", closure.name,
                                      dateOrClock(snapshot_, closure.from), until);
        if (const std::optional<Duration> limit = limitThatEndsBefore(closure, snapshot_.now)) {
            const auto minutes = std::chrono::duration_cast<std::chrono::minutes>(*limit).count();
            explanation.unblock =
                fmt::format("With a limit of {} it could run before that, if it starts soon: scontrol "
                            "update JobId={} TimeLimit={}:{:02}:00",
                            formatDuration(*limit), slurmId_, minutes / 60, minutes % 60);
        }
        return explanation;
    }

    [[nodiscard]] WaitExplanation whyBehind() const {
        std::string why =
            forecast_.jobsAhead > 0 ? jobsAheadText(forecast_) : "Jobs of higher priority are ahead of it.";
        why += snapshot_.cluster->othersHidden ? " Other users' jobs cannot be seen." : "";
        return {std::move(why),
                "It moves up as they start. With a shorter time limit, or a smaller request, it may fit a gap sooner."};
    }

    [[nodiscard]] WaitExplanation whyNoRoom() const {
        const std::string need = forecast_.cause == WaitCause::Resources
                                     ? phrase::amount(job_.request, forecast_.resource)
                                     : formatResources(job_.request);
        const std::string nodes = job_.nodes > 0 ? fmt::format(" on {}", phrase::count(job_.nodes, "node")) : "";
        return {fmt::format("It waits for {} to come free{}.", need, nodes),
                "It starts as running jobs end. A smaller request would fit sooner."};
    }

    const Snapshot& snapshot_;
    const QueueEntry& entry_;
    Task job_;
    std::string slurmId_;
    QueueForecast forecast_;
};

} // namespace

WaitExplanation whyQueued(const Snapshot& snapshot, TaskId job) {
    const QueueEntry* entry = snapshot.cluster->entryOf(job);
    return entry != nullptr ? QueuedJob(snapshot, *entry).explain()
                            : WaitExplanation{.why = "Slurm did not list it at the latest poll."};
}

std::string jobsAheadText(const QueueForecast& forecast) {
    if (forecast.jobsAhead == 0) {
        return {};
    }
    const bool one = forecast.jobsAhead == 1;
    return fmt::format("{} of higher priority, which {} for {}, {} ahead of it.",
                       phrase::count(forecast.jobsAhead, "job"), one ? "asks" : "ask",
                       countedText(UsageLimit::Counted::Cpus, forecast.cpusAhead.value()), one ? "is" : "are");
}

std::string limitText(const LimitInUse& use, const Task& job, bool othersHidden) {
    using enum UsageLimit::Scope;
    static constexpr std::array<std::string_view, 4> scopes{"in all", "for each user", "for each account",
                                                            "for one job"};
    const auto& [scope, counted, most] = use.limit;
    const std::string rule = fmt::format("The {} \"{}\" allows {} {}", use.ofQos ? "QOS" : "account", use.owner,
                                         countedText(counted, most), scopes.at(static_cast<std::size_t>(scope)));
    const auto figure = [&](double amount) {
        return use.limit.counted == UsageLimit::Counted::Memory
                   ? formatBytes(Bytes::of(amount))
                   : fmt::to_string(fmt::group_digits(static_cast<std::size_t>(amount)));
    };
    const double need = countedAmount(counted, job.request, job.nodes);
    if (scope == PerJob || need > most) {
        return fmt::format("{}, and it needs {}.", rule, figure(need));
    }
    const std::string_view atLeast = othersHidden && scope != PerUser ? "at least " : "";
    const std::string_view whose = scope == PerUser      ? "its user has"
                                   : scope == PerAccount ? "its account has"
                                                         : "jobs under it have";
    return counted == UsageLimit::Counted::Jobs
               ? fmt::format("{}, and there {} {}{}.", rule, use.used == 1 ? "is" : "are", atLeast, figure(use.used))
               : fmt::format("{}; {} {}{} in use, and it needs {}.", rule, whose, atLeast, figure(use.used),
                             figure(need));
}

const NodeClosure* reservationInTheWay(const Catalog& catalog, const Task& job, Time now) {
    const NodeClosure* widest = nullptr;
    std::ptrdiff_t mostNodes = 0;
    for (const auto& [closure, nodes] : catalog.closures()) {
        if (closure->kind != NodeClosure::Kind::Reservation || closure->to <= now ||
            closure->from >= after(now, job.timeLimit) || closure->name == catalog[job.jobClass].reservation) {
            continue;
        }
        std::ptrdiff_t taken = 0;
        for (const EndpointInfo& endpoint : catalog.endpoints()) {
            if (endpoint.inPartition(job.partition)) {
                taken += std::ranges::lower_bound(nodes, endpoint.endNode()) -
                         std::ranges::lower_bound(nodes, endpoint.firstNode);
            }
        }
        if (taken > mostNodes) {
            mostNodes = taken;
            widest = closure;
        }
    }
    return widest;
}

std::optional<Duration> limitThatEndsBefore(const NodeClosure& closure, Time now) {
    using namespace std::chrono_literals;
    constexpr Duration timeToStart = 5min;
    const Duration left = closure.from - now - timeToStart;
    const Duration step = left >= 4h ? Duration(1h) : Duration(5min);
    return left >= step ? std::optional(left / step * step) : std::nullopt;
}

} // namespace signalbox
