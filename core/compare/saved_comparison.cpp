#include "core/compare/saved_comparison.h"

#include "core/run/sessions.h"

namespace signalbox {

std::vector<RunNumber> latestComparisonIn(std::span<const SavedRun> runs) {
    std::vector<const SavedRun*> group;
    for (const SavedRun& run : runs | std::views::reverse) {
        const bool usable =
            run.info.mode == Mode::Simulated && run.info.progress == RunProgress::Finished && !run.info.rehearsal;
        const bool belongs =
            usable && std::ranges::all_of(group, [&](const SavedRun* later) {
                return later->info.command == run.info.command && later->info.name != run.info.name &&
                       (!run.info.command.empty() || later->totals.tasks.total == run.totals.tasks.total);
            });
        if (!belongs && group.size() > 1) {
            break;
        }
        if (!belongs) {
            group.clear();
        }
        if (usable) {
            group.push_back(&run);
        }
    }
    std::vector<RunNumber> numbers;
    if (group.size() > 1) {
        std::ranges::transform(group | std::views::reverse, std::back_inserter(numbers),
                               [](const SavedRun* run) { return run->info.number; });
    }
    return numbers;
}

std::optional<Comparison> loadLatestComparison(const std::filesystem::path& session) {
    std::vector<RunResult> runs;
    std::ranges::transform(latestComparisonIn(SessionReader(session).runs()), std::back_inserter(runs),
                           [&](RunNumber number) { return loadSavedRun(session, number, Depth::Tasks); });
    return runs.empty() ? std::nullopt : std::optional(comparisonOf(runs));
}

} // namespace signalbox
