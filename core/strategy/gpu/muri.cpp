// Muri: when jobs need more GPUs than there are, those whose stages dovetail share them.

#include "core/strategy/gpu/matchmaker.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct MuriSettings {
    SettingSpec autopack{"autopack", SettingKind::Flag, "true",
                         "Splits a team that is slower than its members in turn, and fills the cluster by priority."};
    SettingSpec teamSize{"team_size", SettingKind::Integer, "4", "The most jobs that share an allocation.", {}, 1,
                         cycleSlots};
};

const MuriSettings& muriSettings() {
    static const MuriSettings all;
    return all;
}

/// Jobs that could share an allocation, in order of priority.
struct Bucket {
    std::vector<std::uint32_t> jobs;
    std::size_t marked = 0; ///< The first so many are candidates.
    std::vector<GpuCrew> crews;
};

class Muri : public Cloned<Muri, GpuStrategy> {
public:
    Muri(const Settings& settings, bool knowsDurations)
        : knowsDurations_(knowsDurations), autopack_(muriSettings().autopack.flag(settings)),
          matchmaker_(static_cast<std::size_t>(muriSettings().teamSize.integer(settings))) {}

    static StrategyRow row(std::string name, std::string summary, bool knowsDurations) {
        StrategyRow row = rowOf(std::move(name), std::move(summary), knowsDurations, [=](const Settings& settings) {
            return std::make_unique<Muri>(settings, knowsDurations);
        });
        row.settings = {muriSettings().autopack, muriSettings().teamSize};
        row.needs.stages = true;
        return row;
    }

private:
    static bool couldShare(const GpuPass& pass, std::uint32_t a, std::uint32_t b) {
        if (pass.jobs[a].gpus != pass.jobs[b].gpus || pass.jobs[a].stages == nullptr ||
            pass.jobs[b].stages == nullptr) {
            return false;
        }
        const Task& first = pass.tasks[a]->task;
        const Task& second = pass.tasks[b]->task;
        return pass.jobs[a].stages->stages.size() == pass.jobs[b].stages->stages.size() &&
               first.nodes == second.nodes && first.partition == second.partition &&
               first.details().files.empty() == second.details().files.empty() &&
               (pass.state.blocks.empty() || first.function == second.function ||
                std::ranges::all_of(pass.state.endpoints.ids(), [&](EndpointId endpoint) {
                    return pass.state.accepts(endpoint, first) == pass.state.accepts(endpoint, second);
                }));
    }

    /// Each job that fits the cluster brings a full team's worth of its bucket.
    std::vector<Bucket> candidates(const GpuPass& pass, const std::vector<std::uint32_t>& ranked, Scratch scratch) {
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
            if (place < bucket.marked || !scratch.take(bucket.jobs[place])) {
                continue;
            }
            bucket.marked = std::min(place + matchmaker_.largestCrew(), bucket.jobs.size());
            for (const std::uint32_t job : std::span(bucket.jobs).first(bucket.marked).subspan(place)) {
                bucket.crews.push_back({.jobs = {job}});
                if (GpuJob& entry = pass.jobs[job]; entry.kind == 0 && entry.stages != nullptr) {
                    entry.kind = matchmaker_.kindOf(*entry.stages);
                }
            }
        }
        return buckets;
    }

    /// Merges matched crews for as long as GPUs are short.
    void mergeRound(const GpuPass& pass, Bucket& bucket, double& shortage) {
        if (bucket.crews.size() < 2) {
            return;
        }
        const std::vector<std::size_t> mates = matchmaker_.match(pass, bucket.crews);
        std::vector<GpuCrew> merged;
        merged.reserve(mates.size());
        for (std::size_t crew = 0; crew < mates.size(); ++crew) {
            const std::size_t mate = mates[crew];
            if (mate < crew && shortage > 0) {
                merged.push_back(matchmaker_.merge(pass, bucket.crews[mate], bucket.crews[crew]));
                shortage -= pass.jobs[bucket.jobs[0]].gpus;
            } else if (mate <= crew) {
                if (mate < crew) {
                    merged.push_back(std::move(bucket.crews[mate]));
                }
                merged.push_back(std::move(bucket.crews[crew]));
            }
        }
        bucket.crews = std::move(merged);
    }

    std::vector<GpuCrew> formCrews(const GpuPass& pass, const std::vector<std::uint32_t>& ranked,
                                   const Scratch& empty) {
        std::vector<Bucket> buckets = candidates(pass, ranked, empty);
        double shortage = -empty.freeGpus();
        for (const Bucket& bucket : buckets) {
            shortage += pass.jobs[bucket.jobs[0]].gpus * static_cast<double>(bucket.crews.size());
        }
        for (std::size_t round = 0; round < matchmaker_.largestCrew() && shortage > 0; ++round) {
            for (Bucket& bucket : buckets) {
                mergeRound(pass, bucket, shortage);
            }
        }
        std::vector<GpuCrew> crews;
        for (Bucket& bucket : buckets) {
            for (GpuCrew& crew : bucket.crews) {
                if (autopack_ && crew.jobs.size() > 1 && crew.timing.iteration > secondsInTurn(pass, crew)) {
                    std::ranges::transform(crew.jobs, std::back_inserter(crews),
                                           [](std::uint32_t job) { return GpuCrew{.jobs = {job}}; });
                } else {
                    crews.push_back(std::move(crew));
                }
            }
        }
        return crews;
    }

    static double secondsInTurn(const GpuPass& pass, const GpuCrew& crew) {
        Duration total{};
        for (const std::uint32_t job : crew.jobs) {
            total += pass.jobs[job].stages->iteration;
        }
        return toSeconds(total);
    }

    Verdict choose(const GpuPass& pass, const Scratch& empty) override {
        const std::vector<std::uint32_t> ranked = pass.rankedBy([&](std::uint32_t job) {
            return pass.jobs[job].gpus * (knowsDurations_ ? pass.secondsLeft(job) : pass.secondsRun(job));
        });
        const std::vector<GpuCrew> crews = formCrews(pass, ranked, empty);
        std::vector<const GpuCrew*> crewOf(ranked.size());
        for (const GpuCrew& crew : crews) {
            for (const std::uint32_t job : crew.jobs) {
                crewOf[job] = &crew;
            }
        }
        // Ties in the next pass go to the larger job.
        std::vector<std::uint32_t> largestFirst = ranked;
        std::ranges::stable_sort(largestFirst, std::greater(), [&](std::uint32_t job) { return pass.jobs[job].gpus; });

        Scratch scratch = empty;
        for (const std::uint32_t job : autopack_ ? ranked : largestFirst) {
            if (const GpuCrew* crew = crewOf[job]) {
                const bool taken = scratch.take(*crew);
                for (const std::uint32_t member : crew->jobs) {
                    crewOf[member] = nullptr;
                    // No node may suit all of a team's requests at once.
                    if (!taken && crew->jobs.size() > 1) {
                        scratch.take(member);
                    }
                }
            }
        }
        return {std::move(scratch.chosen()), std::move(largestFirst)};
    }

    bool knowsDurations_;
    bool autopack_;
    Matchmaker matchmaker_;
};

} // namespace

StrategyRow muriShortestRow() {
    return Muri::row("muri-s", "Interleaves jobs on shared GPUs; those with the least GPU time left go first.", true);
}

StrategyRow muriLeastServedRow() {
    return Muri::row("muri-l", "Interleaves jobs on shared GPUs; those that have had the least GPU time go first.",
                     false);
}

} // namespace signalbox
