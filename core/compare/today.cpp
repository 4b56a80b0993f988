#include "core/compare/today.h"

#include "core/compare/variant_words.h"
#include "core/compare/variants.h"
#include "core/formats/text/strings.h"
#include "core/model/vocabulary.h"
#include "core/run/guesses.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

bool isAboutLog(const Scenario& scenario) {
    return isClusterLog(scenario) || hasRecording(scenario);
}

} // namespace

bool isAboutToday(const ComparisonPlan& plan) {
    return isAboutLog(plan.scenario) || std::ranges::any_of(plan.variations, startsFromToday);
}

void relateToToday(Contender& contender, const Snapshot& run, const Scenario& today) {
    contender.changes = changesBetween(today, contender.snapshot->inputs.scenario());
    contender.outcomes = std::make_shared<JobOutcomes>(outcomesOf(run, *today.workload));
}

void giveTitles(Comparison& comparison, bool todayKnown) {
    if (!comparison.today) {
        for (Contender& contender : comparison.contenders) {
            contender.title = labelInWords(contender.label, contender.runs.front().info.strategy);
        }
        return;
    }
    const std::string& first = comparison.contenders.front().runs.front().info.strategy;
    const bool oneStrategy = std::ranges::all_of(comparison.contenders, [&](const Contender& contender) {
        return contender.recorded() || contender.runs.front().info.strategy == first;
    });
    for (Contender& contender : comparison.contenders) {
        const std::string& strategy = contender.runs.front().info.strategy;
        const std::string change = !contender.changes.empty()
                                       ? listInWords(formats::textsOf(contender.changes, &Change::brief))
                                   : !todayKnown                     ? "the baseline"
                                   : isClusterLog(*comparison.today) ? "today's cluster"
                                                                     : "today's set-up";
        const bool varied = contender.label.starts_with(strategy) && contender.label.contains('=');
        contender.title = !varied       ? contender.label
                          : oneStrategy ? change
                                        : fmt::format("{} with {}", strategy, change);
    }
}

void relateSavedRuns(Comparison& comparison) {
    std::vector<Contender>& contenders = comparison.contenders;
    const auto usable = [](const Contender& one) {
        return one.runs.front().info.mode == Mode::Simulated && one.snapshot->depth >= Depth::Tasks &&
               one.runs.front().info.progress == RunProgress::Finished;
    };
    const auto first = std::ranges::find_if_not(contenders, &Contender::recorded);
    if (first == contenders.end() || !std::ranges::all_of(contenders, usable) ||
        (!isAboutLog(first->snapshot->inputs.scenario()) && !isLabelOfToday(first->label))) {
        giveTitles(comparison);
        return;
    }
    const bool variant = first->label.contains('=') && !isLabelOfToday(first->label);
    // A recorded run that has guessed nodes does not have the scenario's.
    const auto recorded = std::ranges::find_if(
        contenders, [](const Contender& one) { return one.recorded() && !sizeIsGuessed(one.snapshot->inputs); });
    const bool fromRecord = variant && recorded != contenders.end();
    comparison.today = (fromRecord ? recorded : first)->snapshot->inputs.scenario();
    for (Contender& contender : contenders) {
        if (!contender.recorded()) {
            relateToToday(contender, *contender.snapshot, *comparison.today);
        }
    }
    giveTitles(comparison, !variant || fromRecord);
}

} // namespace signalbox
