// Muri: when jobs need more GPUs than there are, those that are heavy on different resources share them.

#include "core/strategy/gpu/team_matcher.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct MuriSettings {
    SettingSpec autopack =
        captioned({"Split slow teams"},
                  {"autopack", SettingKind::Flag, "true",
                   "Splits a team that is slower than its members in turn, and fills the cluster by priority."});
    SettingSpec teamSize = captioned(
        {"Largest team"},
        {"team_size", SettingKind::Integer, "4", "The most jobs that share an allocation.", {}, 1, cycleSlots});
};

/// Jobs that could share an allocation, in order of priority.
struct Bucket {
    std::vector<std::uint32_t> jobs;
    std::size_t marked = 0; ///< The first so many are candidates.
    std::vector<GpuTeam> teams;
};

class Muri : public Cloned<Muri, GpuStrategy> {
public:
    Muri(const MuriSettings& specs, const Settings& settings, bool knowsDurations)
        : knowsDurations_(knowsDurations), autopack_(specs.autopack.flag(settings)),
          matcher_(static_cast<std::size_t>(specs.teamSize.integer(settings))) {}

    static StrategyRow row(std::string name, std::string summary, bool knowsDurations) {
        const MuriSettings specs;
        StrategyRow row = rowOf(std::move(name), std::move(summary), knowsDurations, [=](const Settings& settings) {
            return std::make_unique<Muri>(specs, settings, knowsDurations);
        });
        row.settings.insert(row.settings.begin(), {specs.autopack, specs.teamSize});
        row.needs.stages = true;
        return row;
    }

private:
    /// Nothing is known of a live job's stages until it has run alone for a moment.
    static bool awaitsMeasuring(const GpuPass& pass, std::uint32_t job) {
        return pass.jobs[job].stages == nullptr && !pass.tasks[job]->measured && pass.state.live;
    }

    [[nodiscard]] bool leavesAlone(const GpuPass& pass, std::uint32_t job) const override {
        return awaitsMeasuring(pass, job) || GpuStrategy::leavesAlone(pass, job);
    }

    static bool couldShare(const GpuPass& pass, std::uint32_t a, std::uint32_t b) {
        if (pass.jobs[a].gpus != pass.jobs[b].gpus || pass.jobs[a].stages == nullptr ||
            pass.jobs[b].stages == nullptr) {
            return false;
        }
        const Task& first = pass.tasks[a]->task;
        const Task& second = pass.tasks[b]->task;
        // Three stages that were typed become four as each job is measured.
        return (pass.state.live || pass.jobs[a].stages->stages.size() == pass.jobs[b].stages->stages.size()) &&
               first.nodes == second.nodes && first.partition == second.partition &&
               first.details().files.empty() == second.details().files.empty() &&
               (pass.state.blocks.empty() || first.function == second.function ||
                std::ranges::all_of(pass.state.endpoints.ids(), [&](EndpointId endpoint) {
                    return pass.state.accepts(endpoint, first) == pass.state.accepts(endpoint, second);
                }));
    }

    /// Each job that fits the cluster becomes a candidate, with enough of the jobs after it in its bucket to fill a
    /// team.
    std::vector<Bucket> candidates(const GpuPass& pass, const std::vector<std::uint32_t>& ranked,
                                   TrialPlacement trial) {
        std::vector<Bucket> buckets;
        std::vector<std::pair<std::size_t, std::size_t>> places; // Each job's bucket, and its place there.
        places.reserve(ranked.size());
        for (const std::uint32_t job : ranked) {
            auto bucket =
                std::ranges::find_if(buckets, [&](const Bucket& b) { return couldShare(pass, b.jobs[0], job); });
            if (bucket == buckets.end()) {
                bucket = buckets.emplace(bucket);
            }
            places.emplace_back(bucket - buckets.begin(), bucket->jobs.size());
            bucket->jobs.push_back(job);
        }
        for (const auto& [index, place] : places) {
            Bucket& bucket = buckets[index];
            if (place < bucket.marked || !trial.take(bucket.jobs[place])) {
                continue;
            }
            bucket.marked = std::min(place + matcher_.largestTeam(), bucket.jobs.size());
            for (const std::uint32_t job : std::span(bucket.jobs).first(bucket.marked).subspan(place)) {
                bucket.teams.push_back({.jobs = {job}});
                if (GpuJob& entry = pass.jobs[job]; entry.stages != nullptr && (entry.kind == 0 || pass.state.live)) {
                    entry.kind = pass.state.live ? matcher_.kindNear(*entry.stages) : matcher_.kindOf(*entry.stages);
                }
            }
        }
        return buckets;
    }

    /// Merges matched teams for as long as GPUs are short.
    void mergeRound(const GpuPass& pass, Bucket& bucket, double& shortage) {
        if (bucket.teams.size() < 2) {
            return;
        }
        const std::vector<std::size_t> mates = matcher_.match(pass, bucket.teams);
        std::vector<GpuTeam> merged;
        merged.reserve(mates.size());
        for (std::size_t team = 0; team < mates.size(); ++team) {
            const std::size_t mate = mates[team];
            if (mate < team && shortage > 0) {
                merged.push_back(matcher_.merge(pass, bucket.teams[mate], bucket.teams[team]));
                shortage -= pass.jobs[bucket.jobs[0]].gpus;
            } else if (mate <= team) {
                if (mate < team) {
                    merged.push_back(std::move(bucket.teams[mate]));
                }
                merged.push_back(std::move(bucket.teams[team]));
            }
        }
        bucket.teams = std::move(merged);
    }

    std::vector<GpuTeam> formTeams(const GpuPass& pass, const std::vector<std::uint32_t>& ranked,
                                   const TrialPlacement& empty) {
        std::vector<Bucket> buckets = candidates(pass, ranked, empty);
        double shortage = -empty.freeGpus();
        for (const Bucket& bucket : buckets) {
            shortage += pass.jobs[bucket.jobs[0]].gpus * static_cast<double>(bucket.teams.size());
        }
        for (std::size_t round = 0; round < matcher_.largestTeam() && shortage > 0; ++round) {
            for (Bucket& bucket : buckets) {
                mergeRound(pass, bucket, shortage);
            }
        }
        std::vector<GpuTeam> teams;
        for (Bucket& bucket : buckets) {
            for (GpuTeam& team : bucket.teams) {
                if (autopack_ && team.jobs.size() > 1 && team.timing.iteration > secondsInTurn(pass, team)) {
                    std::ranges::transform(team.jobs, std::back_inserter(teams),
                                           [](std::uint32_t job) { return GpuTeam{.jobs = {job}}; });
                } else {
                    teams.push_back(std::move(team));
                }
            }
        }
        return teams;
    }

    static double secondsInTurn(const GpuPass& pass, const GpuTeam& team) {
        Duration total{};
        for (const std::uint32_t job : team.jobs) {
            total += pass.jobs[job].stages->iteration;
        }
        return toSeconds(total);
    }

    Selection choose(const GpuPass& pass, const TrialPlacement& empty) override {
        std::vector<std::uint32_t> ranked = pass.rankedBy([&](std::uint32_t job) {
            return pass.jobs[job].gpus * (knowsDurations_ ? pass.secondsLeft(job) : pass.secondsRun(job));
        });
        if (pass.state.live) {
            std::ranges::stable_partition(ranked, [&](std::uint32_t job) { return awaitsMeasuring(pass, job); });
        }
        const std::vector<GpuTeam> teams = formTeams(pass, ranked, empty);
        std::vector<const GpuTeam*> teamOfJob(ranked.size());
        for (const GpuTeam& team : teams) {
            for (const std::uint32_t job : team.jobs) {
                teamOfJob[job] = &team;
            }
        }
        // Ties in the next pass go to the larger job.
        std::vector<std::uint32_t> largestFirst = ranked;
        std::ranges::stable_sort(largestFirst, std::greater(), [&](std::uint32_t job) { return pass.jobs[job].gpus; });

        TrialPlacement trial = empty;
        for (const std::uint32_t job : autopack_ ? ranked : largestFirst) {
            if (const GpuTeam* team = teamOfJob[job]) {
                const bool taken = trial.take(*team);
                for (const std::uint32_t member : team->jobs) {
                    teamOfJob[member] = nullptr;
                    // No node may suit all of a team's requests at once.
                    if (!taken && team->jobs.size() > 1) {
                        trial.take(member);
                    }
                }
            }
        }
        return {std::move(trial.chosen()), std::move(largestFirst)};
    }

    bool knowsDurations_;
    bool autopack_;
    TeamMatcher matcher_;
};

} // namespace

std::vector<StrategyRow> muriRows() {
    return {
        Muri::row("muri-s", "Interleaves jobs on shared GPUs; those with the least GPU time left go first.", true),
        Muri::row("muri-l", "Interleaves jobs on shared GPUs; those that have had the least GPU time go first.", false),
    };
}

} // namespace signalbox
