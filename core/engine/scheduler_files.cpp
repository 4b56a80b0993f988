// Getting an attempt's input files to its site. Attempts that need the same file share one transfer.

#include "core/engine/scheduler.h"

namespace signalbox {

void Scheduler::stageFiles(const TaskState& task, AttemptState& attempt) {
    const SiteId site = (*state_.catalog)[attempt.endpoint].siteId;
    Replicas::Needs needs = state_.replicas->needs(*state_.catalog, task.task, site, state_.syncLevel);
    attempt.filesDue = std::max(state_.now, needs.underWayDue);
    for (auto& [source, files] : needs.toCopy) {
        const std::uint64_t ticket = ++tickets_;
        const Time due = after(state_.now, state_.models->transferTime(source, site, totalSize(files)));
        for (const FileRef& file : files) {
            state_.replicas.edit().expect(site, file, ticket, due);
        }
        const StageFiles command{ticket, attempt.endpoint, source, std::move(files), state_.syncLevel};
        transfers_.emplace(ticket, Transfer{command});
        commands_.emplace_back(command);
        needs.underWay.push_back(ticket);
        attempt.filesDue = std::max(attempt.filesDue, due);
    }
    for (const std::uint64_t ticket : needs.underWay) {
        transfers_.at(ticket).waiters.push_back(attempt.id);
        ++attempt.transfers;
    }
}

void Scheduler::handle(const FilesStaged& report) {
    const auto entry = transfers_.extract(report.ticket);
    if (!entry) {
        return;
    }
    const auto& [command, waiters] = entry.mapped();
    const SiteId site = (*state_.catalog)[command.endpoint].siteId;
    const bool arrived = report.error.empty();
    for (const FileRef& file : command.files) {
        state_.replicas.edit().settle(site, file, report.ticket, arrived);
    }
    if (state_.live) {
        state_.replicas.edit().limitSize();
    }
    if (arrived && report.measured && explained_) {
        state_.models.edit().learnTransfer(command.from, site, *report.measured);
    }
    for (const AttemptId id : waiters) {
        TaskState* task = state_.tasks.find(id.task);
        AttemptState* attempt = task == nullptr ? nullptr : task->attempt(id.number);
        if (attempt == nullptr) {
            continue;
        }
        const EndpointId endpoint = attempt->endpoint;
        if (!arrived) {
            const Exited failure{.attempt = id, .exit = Exit::TransferFailed, .message = report.error};
            release(*task, *attempt, failure.exit);
            dropAttempt(*task, failure);
            handleFailure(*task, endpoint, failure);
        } else if (--attempt->transfers == 0) {
            attempt->filesDue = state_.now;
            emitEvent(AttemptStaged{id});
            if (attempt->phase == AttemptPhase::Queued) {
                toDispatch_.push_back(endpoint);
                explainQueued(id);
            } else {
                reserved_.push_back(id);
            }
        }
    }
}

} // namespace signalbox
