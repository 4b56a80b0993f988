#include "core/analysis/waiting.h"

namespace signalbox {
namespace {

struct CauseWords {
    std::string_view name;
    std::string_view title;
};

CauseWords wordsOf(std::optional<WaitCause> cause) {
    if (!cause) {
        return {"unexplained", "No cause was given"};
    }
    switch (*cause) {
    case WaitCause::Dependency:
        return {"dependency", "Waiting for an earlier one to complete"};
    case WaitCause::Resources:
        return {"resources", "Not enough was free"};
    case WaitCause::Behind:
        return {"priority", "Behind others in the queue"};
    case WaitCause::Reservation:
        return {"backfill", "It fitted, but would have delayed one ahead of it"};
    case WaitCause::EndpointQueue:
        return {"endpoint_queue", "Queued at its endpoint"};
    case WaitCause::Files:
        return {"files", "Its files were on their way"};
    case WaitCause::Exploring:
        return {"exploring", "First run times were being measured"};
    case WaitCause::NoEndpoint:
        return {"no_endpoint", "No endpoint was in service for it"};
    case WaitCause::Outranked:
        return {"outranked", "Others of higher priority held the resources"};
    case WaitCause::FarMemory:
        return {"far_memory", "Not enough local or far memory"};
    case WaitCause::FateUnknown:
        return {"fate_unknown", "Its endpoint fell silent"};
    case WaitCause::BatchQueue:
        return {"batch_queue", "Pending in a batch system"};
    case WaitCause::SoonerElsewhere:
        return {"sooner_elsewhere", "Waiting for a faster endpoint"};
    case WaitCause::QosLimit:
        return {"qos_limit", "A limit of its QOS"};
    case WaitCause::AccountLimit:
        return {"account_limit", "A limit of its account or user"};
    case WaitCause::NodesClosed:
        return {"nodes_closed", "Nodes were reserved or down"};
    case WaitCause::NextPass:
        return {"next_pass", "Until the scheduler's next pass"};
    case WaitCause::Pilot:
        return {"pilot", "Waiting for a pilot job"};
    }
    return {"other", "Another cause"};
}

} // namespace

std::vector<WaitShare> waitsByCause(const Snapshot& run) {
    if (run.waitChanges.empty()) {
        return {};
    }
    struct Latest {
        Time since{-forever};
        std::optional<WaitCause> cause;
    };
    IdVector<TaskId, Latest> latest(run.tasks.size());
    std::map<std::optional<WaitCause>, double> seconds;
    const auto close = [&](TaskId id, Time at) {
        const TaskRecord& task = run[id];
        const Time from = std::max({latest[id].since, task.arrival, run.begin});
        if (const Time to = std::min({at, task.start, task.finish, run.now}); from < to) {
            seconds[latest[id].cause] += toSeconds(to - from);
        }
    };
    for (const WaitChange& change : run.waitChanges) {
        close(change.task, change.at);
        latest[change.task] = {change.at, change.cause};
    }
    for (const TaskId id : latest.ids()) {
        close(id, never);
    }
    std::vector<WaitShare> shares;
    shares.reserve(seconds.size());
    for (const auto& [cause, sum] : seconds) {
        shares.push_back({cause, sum});
    }
    std::ranges::stable_sort(shares, std::greater(), &WaitShare::seconds);
    return shares;
}

std::string_view titleOf(std::optional<WaitCause> cause) {
    return wordsOf(cause).title;
}

std::string_view nameOf(std::optional<WaitCause> cause) {
    return wordsOf(cause).name;
}

} // namespace signalbox
