#include "core/run/steering.h"

#include "core/engine/driver.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"
#include "core/run/preparation.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

void checkTask(const RunInputs& inputs, TaskId task) {
    if (task.index() >= inputs.taskCount()) {
        throw InputError("the run has no such task", "Choose one of its tasks.");
    }
}

/// Returns the strategy, and merges the change's settings into `settings`. Throws InputError if either is invalid.
const StrategyRow& checkedChange(const RunInputs& inputs, const request::ChangeStrategy& change, Settings& settings) {
    const StrategyRow& strategy = findStrategy(change.strategy);
    checkRunnable(strategy, inputs);
    validateSettings(change.settings, knownSettings());
    for (const auto& [name, value] : change.settings) {
        settings[name] = value;
    }
    return strategy;
}

void setBlocked(Driver& driver, const request::SetBlocked& request) {
    const Catalog& catalog = driver.inputs().catalog();
    checkEndpoint(driver.inputs(), request.endpoint);
    if (request.function.index() >= catalog.functions().size()) {
        throw InputError("the run has no such function", "Choose one of its functions.");
    }
    if (!request.blocked) {
        driver.scheduler().unblock(request.endpoint, request.function);
    } else if (!driver.scheduler().block(request.endpoint, request.function)) {
        throw InputError(fmt::format("{} is the last endpoint that can run {}", catalog[request.endpoint].name,
                                     catalog[request.function].name),
                         "Add or unblock another first.");
    }
}

ExpectedOutcome expectedOutcome(const WhatIfOutcome& outcome, Time now) {
    LevelSeries unfinished;
    auto left = static_cast<double>(outcome.tasks);
    unfinished.set(now, left);
    for (const Time completion : outcome.completions) {
        unfinished.set(std::max(completion, now), --left);
    }
    const Time end = outcome.completions.empty() ? now : std::max(outcome.completions.back(), now);
    ExpectedOutcome expected{outcome.finish,         outcome.tasks,   outcome.completions.size(),
                             outcome.deadlineMisses, outcome.meanJct, unfinished.until(end)};
    expected.unfinished.addLevel(end, end, left);
    return expected;
}

} // namespace

void checkEndpoint(const RunInputs& inputs, EndpointId endpoint) {
    if (endpoint.index() >= inputs.catalog().endpoints().size()) {
        throw InputError("the run has no such endpoint", "Choose one of its endpoints.");
    }
}

bool steer(Driver& driver, Settings& settings, const RunRequest& request) {
    const RunInputs& inputs = driver.inputs();
    if (const auto* cancel = std::get_if<request::CancelTask>(&request)) {
        checkTask(inputs, cancel->task);
        if (!driver.cancel(cancel->task)) {
            throw InputError(fmt::format("task {} has ended already", inputs.taskName(cancel->task)),
                             "There is nothing to cancel.");
        }
    } else if (const auto* retry = std::get_if<request::RetryTask>(&request)) {
        checkTask(inputs, retry->task);
        if (!driver.retry(retry->task)) {
            throw InputError(fmt::format("task {} cannot be retried", inputs.taskName(retry->task)),
                             "Only a task that failed, was cancelled or is lost can be.");
        }
    } else if (const auto* block = std::get_if<request::SetBlocked>(&request)) {
        setBlocked(driver, *block);
    } else if (const auto* service = std::get_if<request::SetService>(&request)) {
        checkEndpoint(inputs, service->endpoint);
        driver.scheduler().setService(service->endpoint, service->service);
    } else if (const auto* change = std::get_if<request::ChangeStrategy>(&request)) {
        driver.setStrategy(checkedChange(inputs, *change, settings), settings);
    } else {
        return false;
    }
    return true;
}

AddedTasks arrivingAt(Time now, const AddedTasks& added) {
    auto tasks = std::make_shared<Workload>(*added.tasks);
    for (const TaskId id : tasks->rows().ids()) {
        tasks->row(id).arrival = after(now, std::max(tasks->row(id).arrival.time_since_epoch(), Duration{}));
    }
    tasks->recordings.clear();
    return {std::move(tasks), added.functions};
}

std::function<WhatIfAnswer()> askWhatIf(const RunInputs& inputs, const Settings& settings, Time now,
                                        std::span<const RunRequest> changes, const OutcomeMaker& makeOutcome) {
    RunInputs grown = inputs;
    WhatIfChanges proposed{.settings = settings};
    const Overloaded propose{
        [&](const request::ChangeStrategy& change) {
            proposed.strategy = &checkedChange(grown, change, proposed.settings);
        },
        [&](const request::AddEndpoint& change) { grown.addEndpoint(change.endpoint); },
        [&](const request::SetService& change) {
            checkEndpoint(grown, change.endpoint);
            proposed.services.emplace_back(change.endpoint, change.service);
        },
        [&](const request::BreakEndpoint& change) {
            checkEndpoint(grown, change.endpoint);
            proposed.outages.emplace_back(change.endpoint, change.length);
        },
        [&](const request::SubmitTasks& change) { addTo(grown, arrivingAt(now, change.added)); },
        [&](const request::CancelTask& change) {
            checkTask(grown, change.task);
            proposed.cancelled.push_back(change.task);
        },
        [](const auto&) {
            throw InputError("that kind of change cannot be forecast",
                             "Try a strategy, an endpoint, an outage or some tasks.");
        },
    };
    for (const RunRequest& change : changes) {
        std::visit(propose, change);
    }
    for (std::size_t index = inputs.taskCount(); index < grown.taskCount(); ++index) {
        proposed.tasks.push_back(grown.task(TaskId(index)));
    }
    if (grown.sharedCatalog() != inputs.sharedCatalog()) {
        proposed.catalog = grown.sharedCatalog();
    }
    return [now, current = makeOutcome({}), changed = makeOutcome(std::move(proposed))] {
        return WhatIfAnswer{now, expectedOutcome(current(), now), expectedOutcome(changed(), now)};
    };
}

} // namespace signalbox
