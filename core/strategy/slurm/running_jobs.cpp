#include "core/strategy/slurm/running_jobs.h"

namespace signalbox::slurm_model {

void RunningJobs::extend(const State& state) {
    releases_.resize(state.catalog->nodeCount());
    notFull_.resize(releases_.size(), true);
}

void RunningJobs::add(const State& state, const AttemptState& attempt, const JobKind& kind, Time end) {
    Entry& entry = byEnd_[{end, attempt.id}] = {.attempt = attempt.id, .kind = kind};
    ends_[attempt.id] = end;
    for (const Share& share : attempt.allocation.shares) {
        entry.nodes.push_back(share.node);
        std::vector<Release>& releases = releases_[share.node];
        releases.insert(std::ranges::upper_bound(releases, end, {}, &Release::at), {end, attempt.id, share.held});
        notFull_[share.node.index()] = state.room.free(share.node).cpus > Cpus{};
    }
}

std::optional<JobKind> RunningJobs::remove(AttemptId attempt) {
    const auto end = ends_.extract(attempt);
    if (!end) {
        return std::nullopt;
    }
    Entry entry = std::move(byEnd_.extract({end.mapped(), attempt}).mapped());
    for (const NodeId node : entry.nodes) {
        std::erase_if(releases_[node], [&](const Release& release) { return release.attempt == attempt; });
        notFull_.set(node.index());
    }
    return std::move(entry.kind);
}

} // namespace signalbox::slurm_model
