#include "ui/figures/timeline/bar_inks.h"

#include "core/analysis/recorded_states.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

/// Null unless the colours stand for names that a filter can pick.
const TaskFacet* facetOf(ColourBy by) {
    static constexpr std::pair<ColourBy, std::optional<std::string> TaskSelection::*> choices[] = {
        {ColourBy::User, &TaskSelection::user},
        {ColourBy::Account, &TaskSelection::account},
        {ColourBy::Partition, &TaskSelection::partition},
        {ColourBy::Qos, &TaskSelection::qos},
        {ColourBy::State, &TaskSelection::state}};
    for (const auto& [colouring, choice] : choices) {
        if (colouring == by) {
            return &*std::ranges::find(taskFacets(), choice, &TaskFacet::choice);
        }
    }
    return nullptr;
}

/// Not the green and red of the badges, as a small bar has no glyph to tell those apart.
Ink phaseInk(TaskPhase phase) {
    switch (phase) {
    case TaskPhase::Completed:
        return Ink::Blue;
    case TaskPhase::Cancelled:
        return Ink::Neutral;
    case TaskPhase::Future:
    case TaskPhase::Waiting:
    case TaskPhase::Running:
        return Ink::Sky;
    default:
        return Ink::Vermilion;
    }
}

} // namespace

ColourBy BarInks::bestFor(const Snapshot& run) {
    const Catalog& catalog = run.inputs.catalog();
    const std::size_t functions = catalog.functions().size();
    const std::size_t users = catalog.users().size();
    if (isWatch(run) && users > 1) {
        return ColourBy::User;
    }
    if (isRecorded(run.inputs) && std::min(users, functions) > seriesInkCount &&
        run.totals.recorded[Ending::Unstated] == 0) {
        return ColourBy::State;
    }
    if (users > 1 && (functions <= 1 || (functions > seriesInkCount && users < functions))) {
        return ColourBy::User;
    }
    return functions > 1 ? ColourBy::Function : ColourBy::Task;
}

QString BarInks::nounFor(ColourBy by, const Snapshot& run) {
    if (const TaskFacet* facet = facetOf(by)) {
        return facet->title;
    }
    const Vocabulary& words = wordsOf(run);
    return qs(by == ColourBy::Task ? words.task.one : words.function.one);
}

void BarInks::advance() {
    if (by_ == ColourBy::State || filter_.state) {
        known_.clear();
    }
}

Ink BarInks::of(const Snapshot& run, TaskId task) const {
    if (filters_ && !filter_.matches(run, task)) {
        return filteredOut;
    }
    if (by_ == ColourBy::Task) {
        return seriesInk(task.index());
    }
    if (by_ == ColourBy::Function) {
        return functionInk(run.inputs.row(task).function);
    }
    if (by_ == ColourBy::State) {
        return phaseInk(shownState(run.inputs, task, run[task]).phase);
    }
    const TaskFacet& facet = *facetOf(by_);
    const std::string name(facet.of(run, task));
    if (!name.empty() && !byName_.contains(name)) {
        for (std::size_t index = 0; const std::string& known : facet.names(run)) {
            byName_.try_emplace(known, seriesInk(index++));
        }
    }
    return name.empty() ? Ink::Neutral : byName_.at(name);
}

std::optional<std::vector<std::pair<QString, Ink>>> BarInks::key(const Snapshot& run) const {
    std::vector<std::pair<QString, Ink>> entries;
    if (by_ == ColourBy::State) {
        const bool unstated = run.totals.recorded[Ending::Unstated] > 0;
        return {{{unstated ? "completed, or the log does not say" : "completed", phaseInk(TaskPhase::Completed)},
                 {"failed or timed out", phaseInk(TaskPhase::Failed)},
                 {"cancelled", phaseInk(TaskPhase::Cancelled)},
                 {"not ended", phaseInk(TaskPhase::Running)}}};
    }
    if (by_ == ColourBy::Task) {
        return std::nullopt;
    }
    if (by_ == ColourBy::Function && run.inputs.catalog().functions().size() > seriesInkCount) {
        return std::nullopt;
    }
    const std::vector<std::string> names = by_ == ColourBy::Function
                                               ? std::vector<std::string>(run.inputs.catalog().functionNames().all())
                                               : facetOf(by_)->names(run);
    if (names.size() > seriesInkCount) {
        return std::nullopt;
    }
    entries.reserve(names.size());
    for (const std::string& name : names) {
        entries.emplace_back(qs(name).simplified(), seriesInk(entries.size()));
    }
    return entries;
}

} // namespace signalbox::ui
