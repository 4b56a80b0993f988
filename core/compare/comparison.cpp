#include "core/compare/comparison.h"

#include "core/compare/questions.h"
#include "core/compare/today.h"
#include "core/compare/variant_words.h"
#include "core/compare/variants.h"
#include "core/engine/options.h"
#include "core/model/errors.h"
#include "core/run/preparation.h"
#include "core/run/simulation_job.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/far/uniform_ratio.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>
#include <sched.h>

#include <sstream>
#include <thread>

namespace signalbox {
namespace {

constexpr std::size_t mostSeedsCounted = 1'000'000;

/// Each once, with aliases resolved. If the plan names none, the scenario's own comes first, as the baseline.
std::vector<std::string> strategiesOf(const ComparisonPlan& plan, const Scenario& firstVariant) {
    std::vector<std::string> names;
    const auto add = [&](const StrategyRow& strategy) {
        if (std::ranges::count(names, strategy.name) == 0) {
            names.push_back(strategy.name);
        }
    };
    for (const std::string& name : plan.strategies) {
        add(findStrategy(name));
    }
    if (plan.strategies.empty() && std::ranges::any_of(plan.variations, startsFromToday)) {
        names.push_back(strategyOfToday(plan.scenario));
    } else if (plan.strategies.empty()) {
        add(findStrategy(plan.scenario.strategy));
        const RunInputs inputs(firstVariant, Mode::Simulated);
        for (const StrategyRow& strategy : allStrategies()) {
            if (!whyUnsuited(strategy, inputs)) {
                add(strategy);
            }
        }
    }
    return names;
}

std::size_t usableCores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores))
                                                           : std::max(1U, std::thread::hardware_concurrency());
}

/// Works through the runs of a comparison from several threads.
class ComparisonRunner {
public:
    /// With `only`, it leaves out the contenders that are not among those.
    ComparisonRunner(const ComparisonPlan& plan, const ComparisonProgress& progress, std::stop_token stop,
                     std::span<const Contender> only = {})
        : plan_(plan), progress_(progress), stop_(std::move(stop)), seeds_(std::max<std::size_t>(plan.seeds, 1)) {
        const std::vector<Variant> variants = variantsOf(plan.variations);
        std::vector<Scenario> varied(variants.size());
        std::ranges::transform(variants, varied.begin(),
                               [&](const Variant& variant) { return withVariant(plan.scenario, variant); });
        const std::vector<std::string> strategies = strategiesOf(plan, varied.front());
        checkRunCount(std::min(seeds_, mostSeedsCounted) * variants.size() * strategies.size());
        for (const std::string& strategy : strategies) {
            for (std::size_t index = 0; index < variants.size(); ++index) {
                varied[index].strategy = strategy;
                Contender contender{strategy, variants[index], findStrategy(strategy).knowsDurations};
                for (const auto& [key, value] : contender.varied) {
                    contender.label += fmt::format(", {}={}", key, value);
                }
                if (only.empty() || std::ranges::count(only, contender.label, &Contender::label) > 0) {
                    scenarios_.push_back(prepareRun(varied[index], Mode::Simulated).scenario());
                    contender.runs.resize(seeds_);
                    contenders_.push_back(std::move(contender));
                }
            }
        }
        fractionsDone_.resize(contenders_.size() * seeds_);
        const auto hasEtas = [](const Scenario& one) { return EngineOptions(one.settings).eta.has_value(); };
        skipsEtas_ = !plan.showsEtas && plan.session.empty() && plan.rankBy != Metric::EtaError &&
                     std::ranges::any_of(scenarios_, hasEtas);
    }

    [[nodiscard]] bool skipsEtas() const { return skipsEtas_; }

    std::vector<Contender> run() {
        std::vector<std::jthread> threads(
            std::min(plan_.threads > 0 ? plan_.threads : usableCores(), fractionsDone_.size()));
        for (std::jthread& thread : threads) {
            thread = std::jthread([this] { work(); });
        }
        std::ranges::for_each(threads, &std::jthread::join);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        std::erase_if(contenders_, [](const Contender& contender) {
            return std::ranges::any_of(contender.runs,
                                       [](const SavedRun& run) { return run.info.progress != RunProgress::Finished; });
        });
        return std::move(contenders_);
    }

private:
    void work() try {
        while (runNext()) {
        }
    } catch (...) {
        const std::scoped_lock guard(mutex_);
        failure_ = failure_ ? failure_ : std::current_exception();
    }

    /// Returns whether to go on.
    bool report(std::size_t index, double share) {
        const std::scoped_lock guard(mutex_);
        done_ += share - std::exchange(fractionsDone_[index], share);
        if (progress_) {
            progress_(std::min(1.0, done_ / static_cast<double>(fractionsDone_.size())));
        }
        return !failure_ && !stop_.stop_requested();
    }

    bool runNext() {
        // Runs begin one at a time, so that a session numbers them in the plan's order.
        std::unique_lock beginning(beginMutex_);
        if (next_ == fractionsDone_.size() || !report(next_, 0)) {
            return false;
        }
        const std::size_t index = next_++;
        const std::size_t seed = index % seeds_;
        Contender& contender = contenders_[index / seeds_];
        Scenario scenario = scenarios_[index / seeds_];
        scenario.seed += seed;
        if (seed > 0 && std::ranges::count(plan_.variations, "work", &Variation::key) > 0) {
            Scenario drawnAgain = plan_.scenario;
            drawnAgain.seed = scenario.seed;
            scenario.workload = withVariant(drawnAgain, contender.varied).workload;
        }
        const Depth least = aboutToday_ ? Depth::Tasks : Depth::Totals;
        SimulationJob job(
            RunInputs(skipsEtas() ? withoutEtas(scenario) : scenario, Mode::Simulated),
            {.session = plan_.session,
             .name = seeds_ > 1 ? fmt::format("{}, seed {}", contender.label, scenario.seed) : contender.label,
             .command = plan_.command,
             .ignored = plan_.ignored,
             .depth = seed == 0 ? std::max(plan_.depth, least) : Depth::Totals});
        beginning.unlock();

        const RunResult result = job.runToEnd([&](const TaskCounts& counts) {
            return report(index, static_cast<double>(counts.ended()) / static_cast<double>(counts.total));
        });
        contender.runs[seed] = {result.info, result.snapshot->totals};
        if (seed == 0) {
            contender.distance = distanceFromRecording(*result.snapshot);
            contender.snapshot = asPlanned(result.snapshot, scenario);
            if (aboutToday_) {
                relateToToday(contender, *result.snapshot, plan_.scenario);
            }
        }
        return report(index, 1);
    }

    [[nodiscard]] SnapshotPtr asPlanned(const SnapshotPtr& snapshot, const Scenario& scenario) const {
        auto kept = std::make_shared<Snapshot>(*snapshot);
        if (plan_.depth < Depth::Tasks) {
            // A session or a recording needs the tasks, but the caller has no use for them.
            kept->depth = plan_.depth;
            kept->tasks = {};
        }
        if (skipsEtas()) {
            // A contender that is then watched or launched must have its ETAs.
            kept->inputs = RunInputs(scenario, Mode::Simulated);
        }
        return kept;
    }

    const ComparisonPlan& plan_;
    const ComparisonProgress& progress_;
    std::stop_token stop_;
    std::size_t seeds_;
    bool aboutToday_ = isAboutToday(plan_);
    bool skipsEtas_ = false;
    std::vector<Scenario> scenarios_;
    std::vector<Contender> contenders_;

    std::mutex beginMutex_;
    std::size_t next_ = 0;

    std::mutex mutex_;
    std::vector<double> fractionsDone_; ///< For each run.
    double done_ = 0;
    std::exception_ptr failure_;
};

std::string nameWithoutSeed(const RunInfo& run) {
    const std::string suffix = fmt::format(", seed {}", run.seed);
    return run.name.substr(0, run.name.size() - (run.name.ends_with(suffix) ? suffix.size() : 0));
}

Contender contenderOf(const RunResult& run) {
    const auto strategy = std::ranges::find(allStrategies(), run.info.strategy, &StrategyRow::name);
    return {.label = run.info.name,
            .knowsDurations = strategy != allStrategies().end() && strategy->knowsDurations,
            .runs = {{run.info, run.snapshot->totals}},
            .snapshot = run.snapshot,
            .distance = run.info.recorded ? std::nullopt : distanceFromRecording(*run.snapshot)};
}

/// Replays today's scenario if no contender did.
void addReplay(Comparison& comparison, const std::stop_token& stop) {
    if (std::ranges::none_of(comparison.contenders, [](const Contender& one) { return one.changes.empty(); })) {
        const Scenario& today = *comparison.today;
        const StrategyRow& strategy = findStrategy(comparison.contenders.front().runs.front().info.strategy);
        const ComparisonPlan plan{
            .scenario = today, .strategies = {strategy.name}, .depth = Depth::Totals, .showsEtas = false};
        const ComparisonProgress silent;
        if (!whyUnsuited(strategy, RunInputs(today, Mode::Simulated))) {
            for (Contender& replay : ComparisonRunner(plan, silent, stop).run()) {
                comparison.replay = std::move(replay);
            }
        }
    }
}

void numberVariants(std::vector<Contender>& contenders) {
    std::set<std::string> strategies;
    for (const Contender& contender : contenders) {
        strategies.insert(contender.runs.front().info.strategy);
    }
    for (std::size_t place = 0; strategies.size() < contenders.size() && place < contenders.size(); ++place) {
        contenders[place].variant = place;
    }
}

} // namespace

Variation parseVariation(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string_view::npos || equals + 1 == text.size()) {
        throw InputError(fmt::format("'{}' is not a variation", text),
                         "Write KEY=X,Y, such as endpoints.lab.nodes=4,8.");
    }
    Variation variation{std::string(text.substr(0, equals))};
    std::istringstream values{std::string(text.substr(equals + 1))};
    for (std::string value; std::getline(values >> std::ws, value, ',');) {
        for (std::string more; variation.key == "rank" && hasOpenBracket(value) && std::getline(values, more, ',');) {
            value.append(",").append(more);
        }
        variation.values.push_back(value);
    }
    return variation;
}

Comparison runComparison(const ComparisonPlan& plan, const ComparisonProgress& progress, const std::stop_token& stop) {
    ComparisonRunner runner(plan, progress, stop);
    // Held throughout, so that no other process takes the session between two runs.
    const std::shared_ptr<SessionWriter> session = plan.session.empty() ? nullptr : SessionWriter::open(plan.session);
    Comparison comparison{.contenders = runner.run(),
                          .rankBy = plan.rankBy,
                          .stopped = stop.stop_requested(),
                          .etasSkipped = runner.skipsEtas()};
    if (isAboutToday(plan) && !comparison.contenders.empty()) {
        comparison.today = plan.scenario;
    }
    if (hasRecording(plan.scenario) && !comparison.stopped) {
        addReplay(comparison, stop);
        comparison.contenders.push_back(contenderOf(runAsRecorded(
            plan.scenario,
            {.session = plan.session, .command = plan.command, .ignored = plan.ignored, .depth = plan.depth})));
    }
    giveTitles(comparison);
    numberVariants(comparison.contenders);
    return comparison;
}

Comparison withEtas(Comparison comparison, ComparisonPlan plan, const ComparisonProgress& progress,
                    const std::stop_token& stop) {
    if (!comparison.etasSkipped || comparison.contenders.empty()) {
        return comparison;
    }
    plan.showsEtas = true;
    std::vector<Contender> again = ComparisonRunner(plan, progress, stop, comparison.contenders).run();
    if (!stop.stop_requested()) {
        // The run "as recorded", which has no forecasts, stays in the last place.
        std::ranges::move(again | std::views::take(comparison.contenders.size()), comparison.contenders.begin());
        comparison.etasSkipped = false;
        giveTitles(comparison);
        numberVariants(comparison.contenders);
    }
    return comparison;
}

std::set<std::string> settingWarnings(const Comparison& comparison) {
    std::set<std::string> warnings;
    for (const Contender& contender : comparison.contenders) {
        const auto row = std::ranges::find(allStrategies(), contender.runs.front().info.strategy, &StrategyRow::name);
        if (row != allStrategies().end()) {
            const RunInputs& inputs = contender.snapshot->inputs;
            warnings.insert(
                uniformRatioWarning(*row, inputs.scenario().settings, inputs.catalog(), inputs.mode() == Mode::Live));
        }
    }
    warnings.erase("");
    return warnings;
}

Scenario withoutEtas(Scenario scenario) {
    scenario.settings["eta"] = "off";
    return scenario;
}

bool isFurtherSeed(const RunInfo& run, const RunInfo& other) {
    return run.seed != other.seed && run.command == other.command && nameWithoutSeed(run) != run.name &&
           nameWithoutSeed(run) == nameWithoutSeed(other);
}

Comparison comparisonOf(std::span<const RunResult> runs, Metric rankBy) {
    Comparison comparison{.rankBy = rankBy};
    for (const RunResult& run : runs) {
        const auto known = std::ranges::find_if(comparison.contenders, [&](const Contender& contender) {
            return std::ranges::all_of(contender.runs,
                                       [&](const SavedRun& other) { return isFurtherSeed(run.info, other.info); });
        });
        if (known != comparison.contenders.end()) {
            known->runs.push_back({run.info, run.snapshot->totals});
            known->label = nameWithoutSeed(run.info);
        } else {
            comparison.contenders.push_back(contenderOf(run));
        }
    }
    const std::vector<Contender> named = comparison.contenders;
    for (Contender& contender : comparison.contenders) {
        if (std::ranges::count(named, contender.label, &Contender::label) > 1) {
            contender.label += fmt::format(" #{}", contender.runs.front().info.number);
        }
    }
    relateSavedRuns(comparison);
    numberVariants(comparison.contenders);
    return comparison;
}

} // namespace signalbox
