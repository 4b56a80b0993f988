#include "core/engine/staging.h"

namespace signalbox {

void Staging::start(State& state, Outbox& outbox, const Task& task, AttemptState& attempt) {
    const SiteId site = (*state.catalog)[attempt.endpoint].siteId;
    Replicas::Missing missing = state.replicas->missing(*state.catalog, task, site, state.syncLevel);
    attempt.filesDue = std::max(state.now, missing.underWayDue);
    for (auto& [source, files] : missing.toCopy) {
        const std::uint64_t ticket = ++lastTicket_;
        const Time due = after(state.now, state.models->transferTime(source, site, totalSize(files)));
        for (const FileRef& file : files) {
            state.replicas.edit().expect(site, file, ticket, due);
        }
        const StageFiles command{ticket, attempt.endpoint, source, std::move(files), state.syncLevel};
        transfers_.emplace(ticket, Transfer{command});
        outbox.commands.emplace_back(command);
        missing.underWay.push_back(ticket);
        attempt.filesDue = std::max(attempt.filesDue, due);
    }
    for (const std::uint64_t ticket : missing.underWay) {
        transfers_.at(ticket).waiters.push_back(attempt.id);
        ++attempt.transfers;
    }
}

std::vector<AttemptId> Staging::finish(State& state, const FilesStaged& report) {
    auto entry = transfers_.extract(report.ticket);
    if (!entry) {
        return {};
    }
    auto& [command, waiters] = entry.mapped();
    const SiteId site = (*state.catalog)[command.endpoint].siteId;
    const bool arrived = report.error.empty();
    for (const FileRef& file : command.files) {
        state.replicas.edit().settle(site, file, report.ticket, arrived);
    }
    if (state.live && !state.forecasting) {
        state.replicas.edit().limitSize();
    }
    if (arrived && report.measured && !state.forecasting) {
        state.models.edit().learnTransfer(command.from, site, *report.measured);
    }
    return std::move(waiters);
}

void Staging::resend(Outbox& outbox) const {
    for (const auto& [ticket, transfer] : transfers_) {
        outbox.commands.emplace_back(transfer.command);
    }
}

} // namespace signalbox
