#include "core/strategy/gpu/team_matcher.h"

#include <numeric>

namespace signalbox {
namespace {

/// Looks a value up, else makes and stores it. A full table starts again.
template <typename Table, typename Make>
typename Table::mapped_type memoized(CopyOnWrite<Table>& table, const typename Table::key_type& key,
                                     std::size_t mostEntries, Make make) {
    if (const auto found = table->find(key); found != table->end()) {
        return found->second;
    }
    if (table->size() >= mostEntries) {
        table = {};
    }
    return table.edit().emplace(key, make()).first->second;
}

/// The id under which all the team's jobs are running together, if they are.
TeamId runningTeamOf(const GpuPass& pass, const GpuTeam& team) {
    const auto teamOfJob = [&](std::uint32_t job) {
        const AttemptState* attempt = pass.tasks[job]->current();
        return attempt == nullptr ? TeamId() : attempt->allocation.team;
    };
    const TeamId runningAs = teamOfJob(team.jobs[0]);
    return std::ranges::all_of(team.jobs, [&](std::uint32_t job) { return teamOfJob(job) == runningAs; }) ? runningAs
                                                                                                          : TeamId();
}

/// Decides which teams make up the pairs that a matching of kinds calls for.
class PairAssignment {
public:
    PairAssignment(std::vector<std::size_t> kindOf, std::size_t kinds, const std::vector<KindPairs>& pairs)
        : kindOf_(std::move(kindOf)), mates_(kindOf_.size()), wanted_(kinds) {
        std::iota(mates_.begin(), mates_.end(), 0);
        for (const auto& [first, second, count] : pairs) {
            wanted_[first].emplace_back(second, count);
            if (second != first) {
                wanted_[second].emplace_back(first, count);
            }
        }
    }

    /// Does nothing if either has a mate, or no more such pairs are wanted.
    void tryPair(std::size_t a, std::size_t b) {
        int* count = wantedOf(kindOf_[a], kindOf_[b]);
        if (mates_[a] == a && mates_[b] == b && count != nullptr && *count > 0) {
            *wantedOf(kindOf_[b], kindOf_[a]) = --*count;
            std::swap(mates_[a], mates_[b]);
        }
    }

    /// Each team in turn takes the first that it may.
    std::vector<std::size_t> finish() && {
        const std::size_t none = mates_.size();
        std::vector<std::size_t> firstOfKind(wanted_.size(), none);
        std::vector<std::size_t> nextOfKind(none);
        for (std::size_t team = none; team-- > 0;) {
            nextOfKind[team] = std::exchange(firstOfKind[kindOf_[team]], team);
        }
        for (std::size_t team = 0; team < none; ++team) {
            std::size_t best = none;
            for (const auto& [kind, count] : wanted_[kindOf_[team]]) {
                std::size_t& first = firstOfKind[kind];
                while (first < none && (first <= team || mates_[first] != first)) {
                    first = nextOfKind[first];
                }
                best = count > 0 ? std::min(best, first) : best;
            }
            if (best != none) {
                tryPair(team, best);
            }
        }
        return std::move(mates_);
    }

private:
    int* wantedOf(std::size_t a, std::size_t b) {
        const auto found = std::ranges::find(wanted_[a], b, &std::pair<std::size_t, int>::first);
        return found == wanted_[a].end() ? nullptr : &found->second;
    }

    std::vector<std::size_t> kindOf_;
    std::vector<std::size_t> mates_;
    std::vector<absl::InlinedVector<std::pair<std::size_t, int>, 4>> wanted_;
};

} // namespace

std::uint32_t TeamMatcher::kindOf(const StageProfile& profile) {
    const std::pair key(profile.iteration, profile.stages);
    if (!kinds_->numbers.contains(key)) {
        Kinds& kinds = kinds_.edit();
        kinds.profiles.push_back(profile);
        kinds.numbers.emplace(key, kinds.profiles.size());
    }
    return kinds_->numbers.at(key);
}

std::uint32_t TeamMatcher::kindNear(const StageProfile& profile) {
    const auto isNear = [&](const StageProfile& known) {
        if (known.stages.size() != profile.stages.size()) {
            return false;
        }
        const Duration apart =
            std::inner_product(known.stages.begin(), known.stages.end(), profile.stages.begin(), Duration{},
                               std::plus(), [](Duration a, Duration b) { return std::chrono::abs(a - b); });
        return apart <= profile.iteration / 10;
    };
    const auto found = std::ranges::find_if(kinds_->profiles, isNear);
    return found == kinds_->profiles.end() ? kindOf(profile)
                                           : static_cast<std::uint32_t>(found - kinds_->profiles.begin()) + 1;
}

TeamMatcher::Mix TeamMatcher::mixOf(const GpuPass& pass, const GpuTeam& team) {
    Mix mix{};
    std::ranges::transform(team.jobs, mix.begin(), [&](std::uint32_t job) { return pass.jobs[job].kind; });
    return mix;
}

Interleaving TeamMatcher::timingOf(const Mix& mix) {
    constexpr std::size_t mostTimings = 1U << 16U;
    return memoized(timings_, mix, mostTimings, [&] {
        absl::InlinedVector<const StageProfile*, cycleSlots> members;
        for (const std::uint32_t kind : mix) {
            if (kind != 0) {
                members.push_back(&kinds_->profiles[kind - 1]);
            }
        }
        return interleave(members);
    });
}

double TeamMatcher::efficiencyOf(const Mix& first, const Mix& second) {
    std::array<std::uint32_t, 2 * cycleSlots> both{};
    std::ranges::merge(first, second, both.begin(), std::greater());
    if (both[largestTeam_] != 0) {
        return 0;
    }
    Mix mix{};
    std::copy_n(both.begin(), mix.size(), mix.begin());
    return timingOf(mix).efficiency;
}

std::vector<KindPairs> TeamMatcher::pairsFor(const MixCounts& mixCounts) {
    constexpr std::size_t mostMatchings = 1024;
    return memoized(matchings_, mixCounts, mostMatchings, [&] {
        const std::size_t kinds = mixCounts.size();
        std::vector<int> counts;
        std::vector<double> weights(kinds * kinds);
        for (std::size_t a = 0; a < kinds; ++a) {
            counts.push_back(mixCounts[a].second);
            for (std::size_t b = 0; b <= a; ++b) {
                weights[a * kinds + b] = weights[b * kinds + a] = efficiencyOf(mixCounts[a].first, mixCounts[b].first);
            }
        }
        return pairKinds(counts, weights);
    });
}

std::vector<std::size_t> TeamMatcher::match(const GpuPass& pass, const std::vector<GpuTeam>& teams) {
    MixCounts mixCounts;
    const auto find = [&](const Mix& mix) {
        return std::ranges::lower_bound(mixCounts, mix, {}, &MixCounts::value_type::first);
    };
    std::vector<Mix> mixes;
    for (const GpuTeam& team : teams) {
        const Mix& mix = mixes.emplace_back(mixOf(pass, team));
        if (const auto entry = find(mix); entry != mixCounts.end() && entry->first == mix) {
            ++entry->second;
        } else {
            mixCounts.emplace(entry, mix, 1);
        }
    }
    std::vector<std::size_t> kindOfTeam;
    std::vector<std::pair<TeamId, std::size_t>> running;
    for (std::size_t team = 0; team < teams.size(); ++team) {
        kindOfTeam.push_back(static_cast<std::size_t>(find(mixes[team]) - mixCounts.begin()));
        if (const TeamId runningAs = runningTeamOf(pass, teams[team])) {
            running.emplace_back(runningAs, team);
        }
    }
    PairAssignment assignment(std::move(kindOfTeam), mixCounts.size(), pairsFor(mixCounts));
    std::ranges::sort(running);
    for (std::size_t a = 0; a < running.size(); ++a) {
        for (std::size_t b = a + 1; b < running.size() && running[b].first == running[a].first; ++b) {
            assignment.tryPair(running[a].second, running[b].second);
        }
    }
    return std::move(assignment).finish();
}

GpuTeam TeamMatcher::merge(const GpuPass& pass, const GpuTeam& first, const GpuTeam& second) {
    GpuTeam team;
    // In the order of its Mix, to which the timing's positions refer.
    std::ranges::merge(first.jobs, second.jobs, std::back_inserter(team.jobs),
                       [&](std::uint32_t a, std::uint32_t b) { return pass.jobs[a].kind > pass.jobs[b].kind; });
    team.timing = timingOf(mixOf(pass, team));
    return team;
}

} // namespace signalbox
