
#include "app/commands.h"
#include "app/inputs.h"
#include "app/outputs.h"
#include "core/analysis/sentences.h"
#include "core/compare/answer.h"
#include "core/compare/questions.h"
#include "core/export/exports.h"
#include "core/formats/text/strings.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

namespace signalbox::app {
namespace {

constexpr std::uint64_t mostSeeds = 10'000;

std::vector<std::string> metricKeys() {
    return formats::textsOf(allMetrics(), &MetricSpec::key);
}

Metric metricNamed(const std::string& key) {
    const auto found = std::ranges::find(allMetrics(), key, &MetricSpec::key);
    if (found == allMetrics().end()) {
        throw InputError(fmt::format("there is no figure named '{}'", key), suggestNames(key, metricKeys()));
    }
    return found->metric;
}

std::string withMargin(Metric metric, const std::optional<MeanInterval>& figure) {
    if (!figure) {
        return "-";
    }
    return formatMetric(metric, figure->mean) +
           (figure->margin > 0 ? " ± " + formatMetric(metric, figure->margin) : "");
}

std::string againstBaseline(const Comparison& comparison, const Contender& contender) {
    const Contender& baseline = comparison.contenders[comparison.baseline];
    if (&contender == &baseline) {
        return "baseline";
    }
    const std::optional<MeanInterval> base = baseline.figure(comparison.rankBy);
    const std::optional<MeanInterval> difference = contender.difference(baseline, comparison.rankBy);
    if (!base || !difference || base->mean == 0) {
        return withMargin(comparison.rankBy, difference);
    }
    return fmt::format("{:+.1f}%{}", difference->mean / base->mean * 100,
                       difference->margin > 0 ? fmt::format(" ± {:.1f}", *difference->margin / base->mean * 100) : "");
}

void printRanking(const Comparison& comparison) {
    std::vector<Metric> others{Metric::MeanJct, Metric::MeanWait, Metric::MaxWait, Metric::BoundedSlowdown,
                               Metric::Makespan};
    if (std::ranges::any_of(comparison.contenders,
                            [](const Contender& one) { return one.runs.front().totals.deadlineMisses > 0; })) {
        others.push_back(Metric::DeadlineMisses);
    }
    std::erase(others, comparison.rankBy);
    std::vector<std::vector<std::string>> rows{
        {"", "Strategy", "Completed", std::string(specOf(comparison.rankBy).title), "Change"}};
    for (const Metric metric : others) {
        rows.front().emplace_back(specOf(metric).title);
    }
    for (const std::size_t index : comparison.ranking(comparison.rankBy)) {
        const Contender& contender = comparison.contenders[index];
        const double completed = contender.meanCompleted();
        rows.push_back({std::to_string(rows.size()), contender.label + (contender.knowsDurations ? " *" : ""),
                        completed == std::floor(completed) ? withCommas(static_cast<std::size_t>(completed))
                                                           : fmt::format("{:.1f}", completed),
                        withMargin(comparison.rankBy, contender.figure(comparison.rankBy)),
                        againstBaseline(comparison, contender)});
        for (const Metric metric : others) {
            const std::optional<MeanInterval> figure = contender.figure(metric);
            rows.back().push_back(formatMetric(metric, figure ? std::optional(figure->mean) : std::nullopt));
        }
    }
    printTable("rl" + std::string(rows.front().size() - 2, 'r'), rows);
    if (const std::size_t seeds = comparison.contenders.front().runs.size(); seeds > 1) {
        std::cout << fmt::format("\nMeans over {} seeds; ± is the 95% confidence interval, where they differed.\n",
                                 seeds);
    }
    if (std::ranges::any_of(comparison.contenders, &Contender::knowsDurations)) {
        std::cout << "\n* Is told each task's true duration, which no live scheduler knows.\n";
    }
}

void printDistances(const Comparison& comparison) {
    std::vector<std::vector<std::string>> rows{
        {"Against the record", "Mean wait", "Recorded", "Start error: mean", "median"}};
    for (const Contender& contender : comparison.contenders) {
        // A run of another cluster, or of other work, is not meant to match the record.
        if (const std::optional<ReplayDistance>& distance = contender.distance; distance && contender.changes.empty()) {
            rows.push_back({contender.label});
            for (const double seconds : {distance->replayedMeanWait, distance->recordedMeanWait,
                                         distance->meanAbsStartError, distance->medianAbsStartError}) {
                rows.back().push_back(formatMetric(Metric::MeanWait, seconds));
            }
        }
    }
    if (rows.size() > 1) {
        printTable("lrrrr", rows);
        std::cout << '\n';
    }
}

void printAnswer(const Comparison& comparison) {
    const std::optional<Answer> answer = answerOf(comparison);
    if (!answer) {
        return;
    }
    const AnswerText text = textOf(*answer, comparison);
    std::vector<std::pair<std::string, std::string>> lines{
        {"Period", text.period},
        {"Question", fmt::format("{} {}", text.question, text.detail)},
        {"Answer", text.answer},
        {"Who gains", text.whoGains},
        {"Accuracy", text.accuracy}};
    for (const std::string& caution : text.cautions) {
        lines.emplace_back("Caution", caution);
    }
    for (const std::string& part : text.unmodelled) {
        lines.emplace_back(&part == &text.unmodelled.front() ? "Not modelled" : "", part);
    }
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    std::ranges::for_each(lines, [](auto& line) { line.second = printable(line.second); });
    printDefinitions(lines);
    std::cout << '\n';
    if (answer->alternatives.size() < 2) {
        return;
    }
    std::vector<std::vector<std::string>> rows{
        {"", asSentenceStart(std::string(plainNameOf(answer->metric))), "Against the baseline"}};
    for (const Alternative& alternative : answer->alternatives) {
        rows.push_back({comparison.contenders[alternative.contender].title,
                        formatMetric(answer->metric, alternative.value), findingInWords(*answer, alternative)});
    }
    printTable("lrl", rows);
    std::cout << '\n';
}

/// A job that its log shows as cancelled while it waited is cancelled in a replay too.
bool completesAll(const Contender& contender) {
    return std::ranges::all_of(contender.runs, [&](const SavedRun& run) {
        return completesWhatItCan(run.totals.tasks, *contender.snapshot->inputs.scenario().workload);
    });
}

/// Whether `slurm` may be among the strategies. All runs then get the log's jobs that never started, as it does.
bool wantsWholeLog(const ComparisonPlan& plan) {
    return plan.strategies.empty() || std::ranges::count(plan.strategies, clusterStrategy, formats::lower) > 0;
}

Comparison compareWithProgress(const ComparisonPlan& plan) {
    const Interruption interruption;
    const ProgressLine progress;
    std::stop_source stop;
    const auto show = [&](double share) {
        progress.show(fmt::format("Comparing: {:.0f}%", share * 100));
        if (interruption.requested()) {
            stop.request_stop();
        }
    };
    return runComparison(plan, show, stop.get_token());
}

ExitStatus compareStrategies(const Arguments& arguments) {
    ComparisonPlan plan{.strategies = arguments.list("--strategies"),
                        .seeds = arguments.whole("--seeds", 1, mostSeeds).value_or(1),
                        .rankBy = rankByFrom(arguments),
                        .session = arguments.text("--session"),
                        .command = reproducingCommand("compare", arguments),
                        .depth = Depth::Totals,
                        .showsEtas = arguments.has("--json")};
    std::ranges::transform(arguments.all("--vary"), std::back_inserter(plan.variations), parseVariation);
    LoadedScenario loaded = loadFrom(arguments, Mode::Simulated, {}, wantsWholeLog(plan));
    plan.ignored = notModelledIn(loaded);
    plan.scenario = std::move(loaded.scenario);

    const Comparison comparison = compareWithProgress(plan);
    for (const std::string& warning : settingWarnings(comparison)) {
        printMessage("warning", warning);
    }
    if (comparison.stopped) {
        printMessage("warning", "The comparison was stopped; only the strategies that had finished are shown.");
    }
    if (arguments.has("--json")) {
        writeComparisonJson(std::cout, comparison);
    } else if (!comparison.contenders.empty()) {
        printAnswer(comparison);
        printDistances(comparison);
        printRanking(comparison);
    }
    const bool complete = std::ranges::all_of(comparison.contenders, [](const Contender& contender) {
        return contender.recorded() || completesAll(contender);
    });
    return complete && !comparison.stopped ? ExitStatus::Success : ExitStatus::TasksIncomplete;
}

} // namespace

Option rankByOption() {
    return {
        .name = "--rank-by", .valueName = "FIGURE", .help = fmt::format("One of {}", fmt::join(metricKeys(), ", "))};
}

Metric rankByFrom(const Arguments& arguments) {
    return arguments.has("--rank-by") ? metricNamed(arguments.text("--rank-by")) : Metric::MeanJct;
}

CommandSpec compareCommand() {
    return {"compare", "Simulate several strategies, settings and seeds, and rank them",
            scenarioOptions() + inputOptions() +
                Options{Option::repeated("--strategies", "A,B,...",
                                         "The first is the baseline; by default, all that can run the workload"),
                        Option::repeated(
                            "--vary", "KEY=X,Y,...",
                            "Try each value of a setting or field; +8 or -2 is a change from today's; repeatable"),
                        {.name = "--seeds", .valueName = "N", .help = "Repeat each run with this many seeds"},
                        rankByOption(),
                        {.name = "--session", .valueName = "FILE", .help = "Save every run in this session"},
                        Option::flag("--json", "Print the results as JSON")},
            compareStrategies};
}

} // namespace signalbox::app
