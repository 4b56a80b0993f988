#include "ui/pages/common/never_run.h"

#include "core/analysis/sentences.h"
#include "core/model/vocabulary.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

QString neverRunText(const RunInputs& inputs) {
    const Scenario& scenario = inputs.scenario();
    // A live run finds out the size of an endpoint that does not give it.
    if (inputs.mode() == Mode::Live &&
        std::ranges::any_of(scenario.endpoints, [](const EndpointEntry& entry) { return !entry.declared.cpusGiven; })) {
        return {};
    }

    const auto refused = tasksThatNeverRun(findStrategy(scenario.strategy), inputs);
    if (refused.empty()) {
        return {};
    }
    const auto& [task, reason] = refused.front();
    const QString noun = qs(vocabularyOf(scenario).task.one);
    return QString("%1 can never run. %2 is %3 %4: %5")
        .arg(counted(refused.size(), noun), refused.size() == 1 ? "It" : "The first", noun,
             firstLine(qs(inputs.taskName(task)), 60),
             qs(whyEnded(inputs, task, {.phase = TaskPhase::Rejected, .endReason = reason})));
}

} // namespace signalbox::ui
