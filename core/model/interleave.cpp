#include "core/model/interleave.h"

#include <numeric>

namespace signalbox {
namespace {

using StageTimes = std::array<double, cycleSlots>;
/// The job at each position, or null.
using JobsByPosition = std::array<const StageTimes*, cycleSlots>;

double loadingOf(const StageTimes& job) {
    return job[0] + job[1];
}

/// Each slot lasts as long as the longest stage in it.
double fourStageCycle(const JobsByPosition& jobs) {
    double cycle = 0;
    for (std::size_t slot = 0; slot < cycleSlots; ++slot) {
        double longest = 0;
        for (std::size_t position = 0; position < cycleSlots; ++position) {
            if (jobs[position] != nullptr) {
                longest = std::max(longest, (*jobs[position])[(slot + cycleSlots - position) % cycleSlots]);
            }
        }
        cycle += longest;
    }
    return cycle;
}

/// Loading spans two slots, so a slot's end depends on the two before it. The cycle is repeated until its length
/// settles, twice at most, as the authors' simulator does.
double threeStageCycle(const JobsByPosition& jobs) {
    constexpr double tolerance = 1e-3;
    std::array<double, 2 * cycleSlots + 1> ends{};
    for (std::size_t slot = 0; slot < 2 * cycleSlots; ++slot) {
        double end = 0;
        if (const StageTimes* exchanging = jobs[(slot + 1) % cycleSlots]) {
            end = ends[slot] + (*exchanging)[3];
        }
        if (const StageTimes* computing = jobs[(slot + 2) % cycleSlots]) {
            end = std::max(end, ends[slot] + (*computing)[2]);
        }
        if (const StageTimes* loading = jobs[(slot + 3) % cycleSlots]; loading != nullptr && slot > 0) {
            end = std::max(end, ends[slot - 1] + loadingOf(*loading));
        }
        ends[slot + 1] = end;
        if (slot >= cycleSlots) {
            const double latest = end - ends[slot + 1 - cycleSlots];
            const double before = ends[slot] - ends[slot - cycleSlots];
            if (latest > 0 && std::abs(latest - before) <= tolerance * std::max(latest, std::abs(before))) {
                return latest;
            }
        }
    }
    return ends.back() - ends[cycleSlots];
}

/// One loads while the other computes and exchanges.
double oppositeThreeStageCycle(const StageTimes& a, const StageTimes& b) {
    return std::max(loadingOf(a), b[2] + b[3]) + std::max(loadingOf(b), a[2] + a[3]);
}

} // namespace

std::array<double, cycleSlots> stageSeconds(const StageProfile& profile) {
    StageTimes times{};
    const std::size_t count = std::min(profile.stages.size(), cycleSlots);
    const std::size_t first = count == cycleSlots ? 0 : 1;
    for (std::size_t stage = 0; stage < count; ++stage) {
        times[first + stage] = toSeconds(profile.stages[stage]);
    }
    if (first == 1) {
        times[0] = times[1] /= 2;
    }
    return times;
}

Interleaving interleave(std::span<const StageProfile* const> members) {
    // The slowdown that the authors measured for each size of team, divided by the 1.015 that they give a job alone.
    constexpr std::array<double, cycleSlots + 1> sharingCost{1, 1, 1.33 / 1.015, 1.5 / 1.015, 1.37 / 1.015};
    const std::size_t size = members.size();
    std::array<StageTimes, cycleSlots> times{};
    double busy = 0;
    bool fourStages = true;
    for (std::size_t member = 0; member < size; ++member) {
        times.at(member) = stageSeconds(*members[member]);
        busy = std::accumulate(times[member].begin(), times[member].end(), busy);
        fourStages = fourStages && members[member]->stages.size() == cycleSlots;
    }

    Interleaving best{.cycle = std::numeric_limits<double>::infinity()};
    std::array<std::uint8_t, cycleSlots> positions{0, 1, 2, 3};
    const auto consider = [&](double cycle) {
        if (cycle < best.cycle) {
            best = {.cycle = cycle, .positions = positions};
        }
    };
    if (size == 1) {
        consider(toSeconds(members[0]->iteration));
    } else {
        do {
            JobsByPosition jobs{};
            for (std::size_t member = 0; member < size; ++member) {
                jobs[positions[member]] = &times[member];
            }
            consider(fourStages ? fourStageCycle(jobs) : threeStageCycle(jobs));
        } while (std::ranges::next_permutation(std::span(positions).first(size)).found);
    }
    if (size == 2) {
        positions = {0, 2};
        consider(fourStages ? fourStageCycle({times.data(), nullptr, &times[1], nullptr})
                            : oppositeThreeStageCycle(times[0], times[1]));
    }
    best.iteration = best.cycle * sharingCost[size];
    best.efficiency = best.iteration > 0 ? busy / (cycleSlots * best.iteration) : 0;
    return best;
}

} // namespace signalbox
