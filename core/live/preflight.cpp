#include "core/live/preflight.h"

#include "core/live/template_check.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {

std::vector<Note> checkLiveTasks(const StrategyRow& strategy, const RunInputs& inputs, TaskId first) {
    const LiveSettings settings(inputs.scenario().settings);
    TemplateCheck templates(inputs, settings.shell);
    for (TaskId id = first; id.index() < inputs.taskCount(); id = TaskId(id.index() + 1)) {
        const Task task = inputs.task(id);
        const Function& function = inputs.catalog()[task.function];
        const auto refuse = [&](std::string_view cause, std::string remedy) {
            throw InputError(fmt::format("task '{}' {}", inputs.taskName(id), cause), std::move(remedy));
        };
        if (!task.command && !function.isRunnable()) {
            refuse("has nothing to run",
                   fmt::format("Give it a command, or give its function '{}' a command or python.", function.name));
        }
        // A command that turns out not to be a trainer is left to finish.
        const bool mayTrain = strategy.needs.gpus && !commandOf(task, function).empty();
        if (strategy.needs.preemption && !task.repeatable && !mayTrain && !function.training &&
            stagesOf(task, function) == nullptr) {
            refuse(fmt::format("may run only once, and {} would stop it and start it again", strategy.name),
                   "Mark it repeatable, or choose a strategy that does not preempt.");
        }
        if (strategy.knowsDurations && inputs.truth(id).duration == forever) {
            refuse(fmt::format("has no duration, which {} needs to know", strategy.name),
                   "Give it one, or choose a strategy that learns them.");
        }
        if (settings.templates) {
            templates.check(task);
        }
    }
    return templates.warnings();
}

} // namespace signalbox
