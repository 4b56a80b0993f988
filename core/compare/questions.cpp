#include "core/compare/questions.h"

#include "core/model/vocabulary.h"
#include "core/run/recorded_nodes.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::size_t drawsOfWork = 5;

/// `change` and then others of its sign, none of which is below `least`.
std::vector<std::int64_t> stepsAround(std::int64_t change, std::int64_t least) {
    if (change == 0) {
        throw InputError("that is what there is today", "Ask for more, or for less.");
    }
    std::vector<std::int64_t> steps{change};
    for (const std::int64_t quarters : {1, 2, 6, 8}) {
        const std::int64_t step = change * quarters / 4;
        if (step != 0 && step >= least && std::ranges::count(steps, step) == 0) {
            steps.push_back(step);
        }
    }
    return steps;
}

} // namespace

std::string strategyOfToday(const Scenario& scenario) {
    return findStrategy(scenario.strategy.empty() && isClusterLog(scenario) ? clusterStrategy : scenario.strategy).name;
}

std::vector<std::string> notModelledIn(const LoadedScenario& loaded) {
    std::vector<std::string> ignored = loaded.notes.ignored;
    // A scenario from a session has no files to tell by. A recorded run gives no CPUs for the hosts that it guessed.
    const auto guessedHosts = [](const EndpointEntry& entry) {
        return !entry.declared.cpusGiven && !entry.declared.access.hosts.empty();
    };
    const Scenario& scenario = loaded.scenario;
    if (isClusterLog(scenario) && (loaded.endpointsAssumed || std::ranges::any_of(scenario.endpoints, guessedHosts) ||
                                   machineIsMadeUp(scenario))) {
        ignored.emplace_back(guessedHardware);
    }
    return ignored;
}

Variation moreNodes(const Endpoint& like, std::int64_t count) {
    Variation variation{fmt::format("endpoints.{}.nodes", like.name)};
    for (const std::int64_t step : stepsAround(count, 1 - std::int64_t{like.nodes})) {
        variation.values.push_back(fmt::format("{:+}", step));
    }
    return variation;
}

Variation moreWork(std::int64_t percent) {
    constexpr std::int64_t leastPercent = -90;
    Variation variation{"work"};
    for (const std::int64_t step : stepsAround(percent, leastPercent)) {
        variation.values.push_back(fmt::format("{:+}%", step));
    }
    return variation;
}

Variation otherLimit(const formats::NamedLimit& limit, std::int64_t most) {
    const bool memory = limit.limit.counted == UsageLimit::Counted::Memory;
    const std::int64_t now = std::llround(limit.limit.most / (memory ? bytesPerMebibyte : 1));
    Variation variation{limit.key};
    for (const std::int64_t step : stepsAround(most - now, 1 - now)) {
        variation.values.push_back(std::to_string(now + step));
    }
    variation.values.emplace_back("none");
    return variation;
}

Variation nodesOut(std::string_view nodes, std::string_view from, Duration length) {
    Variation variation{fmt::format("maintenance.{}", nodes)};
    for (const std::int64_t seconds : stepsAround(std::chrono::ceil<std::chrono::seconds>(length).count(), 1)) {
        variation.values.push_back(fmt::format("{}/{}s", from, seconds));
    }
    return variation;
}

ComparisonPlan planOfQuestion(const Scenario& today, Variation question, const std::string& strategy) {
    const std::size_t seeds = question.key == "work" ? drawsOfWork : 1;
    return {.scenario = today,
            .strategies = {strategy},
            .variations = {std::move(question)},
            .seeds = seeds,
            .rankBy = Metric::MeanWait,
            .showsEtas = false};
}

} // namespace signalbox
