#include "core/analysis/snapshot.h"

namespace signalbox {

std::string_view nameOf(TaskPhase phase) {
    static constexpr std::array<std::string_view, 3> unended{"future", "waiting", "running"};
    const auto index = static_cast<std::size_t>(phase);
    return index < unended.size() ? unended.at(index) : nameOf(static_cast<Outcome>(index - unended.size()));
}

std::shared_ptr<const Calendar> calendarFor(const CalendarOrigin& origin, const Settings& settings,
                                            std::string_view zone) {
    if (const auto setting = settings.find("time_zone"); zone.empty() && setting != settings.end()) {
        zone = setting->second;
    }
    try {
        return std::make_shared<Calendar>(origin, zone);
    } catch (const InputError&) {
        return std::make_shared<Calendar>(origin, "UTC");
    }
}

Snapshot::Snapshot(RunInputs runInputs) : inputs(std::move(runInputs)) {
    const Scenario& scenario = inputs.scenario();
    if (scenario.workload->origin && inputs.mode() != Mode::Live) {
        calendar = calendarFor(*scenario.workload->origin, scenario.settings);
    }
}

std::vector<AttemptIndex> Snapshot::attemptsOf(TaskId task) const {
    std::vector<AttemptIndex> result;
    if (depth == Depth::Full) {
        for (AttemptIndex index = (*this)[task].lastAttempt; index; index = (*this)[index].previous) {
            result.push_back(index);
        }
    }
    std::ranges::reverse(result);
    return result;
}

std::vector<AttemptIndex> Snapshot::attemptsOn(NodeId node) const {
    std::vector<AttemptIndex> result;
    if (depth == Depth::Full) {
        for (const Track& track : (*this)[node].tracks) {
            if (track.back().to == never) {
                result.push_back(track.back().attempt);
            }
        }
    }
    return result;
}

Choice Snapshot::choiceOf(const AttemptRecord& attempt) const {
    return attempt.choice ? choices[attempt.choice.index()] : Choice{.rule = attempt.rule};
}

std::string_view Snapshot::messageOf(const AttemptRecord& attempt) const {
    return attempt.message ? std::string_view(messages[attempt.message.index()]) : std::string_view();
}

double Snapshot::heldSeconds(NodeId node, Resource resource) const {
    const NodeRecord& record = (*this)[node];
    return record.heldSeconds[static_cast<std::size_t>(resource)] +
           record.held[resource] * toSeconds(now - record.lastChange);
}

TimeSeries Snapshot::nodeSeries(NodeId node, NodeFigure figure) const {
    if (depth != Depth::Full || (*this)[node].series.empty()) {
        return {};
    }
    const TimeSeries whole = (*this)[node].series[static_cast<std::size_t>(figure)].until(now);
    return range ? whole.between(range->from, range->to) : whole;
}

} // namespace signalbox
