#include "core/analysis/watch_caveats.h"

#include "core/analysis/phrases.h"
#include "core/model/quantities.h"
#include "core/model/watch_log.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Of the gaps in the period that is shown. Empty if it has none.
std::string gapsSentence(const Snapshot& run) {
    std::vector<WatchGap> gaps = run.cluster->gaps;
    std::erase_if(gaps, [&](const WatchGap& gap) { return run.range && !run.range->meets(gap.from, gap.to); });
    if (gaps.empty()) {
        return {};
    }
    Duration missing{};
    for (const WatchGap& gap : gaps) {
        missing += gap.to - gap.from;
    }
    const std::string latest = rangeText({gaps.back().from, gaps.back().to}, run.calendar.get());
    return fmt::format("The cluster was not watched for {} ({}), and the jobs that came and went then are missing.",
                       formatDuration(missing),
                       gaps.size() == 1 ? latest
                                        : fmt::format("{}, the latest {}", phrase::count(gaps.size(), "gap"), latest));
}

} // namespace

std::vector<std::string> watchCaveats(const Snapshot& run) {
    if (!run.cluster) {
        return {};
    }
    std::vector<std::string> caveats;
    if (run.cluster->simulated) {
        caveats.emplace_back("This cluster is simulated: its jobs, users and nodes are made up.");
    }
    std::ranges::copy(run.cluster->blindSpots, std::back_inserter(caveats));
    caveats.push_back(gapsSentence(run));
    std::erase(caveats, "");
    return caveats;
}

} // namespace signalbox
