// What a live run does with its operator's requests.

#include "core/forecast/strategies.h"
#include "core/run/live/consent.h"
#include "core/run/live/control_protocol.h"
#include "core/run/live/live_loop.h"
#include "core/run/steering.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

void checkDependencies(const RunInputs& inputs, TaskId first) {
    for (std::size_t index = first.index(); index < inputs.taskCount(); ++index) {
        const Task task = inputs.task(TaskId(index));
        if (std::ranges::any_of(task.more().after,
                                [&](TaskId before) { return before.index() >= inputs.taskCount(); })) {
            throw InputError(fmt::format("task '{}' comes after one that the run lacks", inputs.taskName(task.id)),
                             "Submit that one first.");
        }
    }
}

} // namespace

void LiveLoop::request(RunRequest request, const Reply& reply) {
    driver_.scheduler().advance(now());
    stepDue_ = unpublished_ = true;
    try {
        if ((stopping_ && !std::holds_alternative<request::StopRun>(request)) || leaving_ ||
            recorder_->info().progress != RunProgress::Unfinished) {
            throw InputError("the run is ending", "Start another, or rerun this one.");
        }
        if (const auto* add = std::get_if<request::AddEndpoint>(&request)) {
            addEndpoint(add->endpoint, reply);
            return;
        }
        apply(request);
        acknowledge(reply);
    } catch (const std::runtime_error& error) {
        note(LogLevel::Info, fmt::format("A request was refused: {}", error.what()));
        reply(std::current_exception());
    }
}

void LiveLoop::acknowledge(const Reply& reply) {
    stepDue_ = true;
    gate_.afterCommit([this, reply] {
        const std::string problem = recorder_->session()->problem();
        reply(problem.empty() ? nullptr : std::make_exception_ptr(EnvironmentError(problem)));
    });
}

void LiveLoop::apply(const RunRequest& request) {
    if (std::holds_alternative<request::Pause>(request) || std::holds_alternative<request::Resume>(request)) {
        paused_ = std::holds_alternative<request::Pause>(request);
        driver_.scheduler().setPaused(paused_);
    } else if (std::holds_alternative<request::StopRun>(request)) {
        stopping_ = true;
        paused_ = false;
        driver_.scheduler().setPaused(false);
        driver_.stop();
    } else if (const auto* submit = std::get_if<request::SubmitTasks>(&request)) {
        const AddedTasks added = arrivingAt(driver_.scheduler().state().now, submit->added);
        RunInputs grown = inputs();
        const TaskId first = grown.addTasks(added.tasks, added.functions);
        const std::vector<Note> warnings = checkLiveTasks(driver_.strategy(), grown, first);
        checkDependencies(grown, first);
        checkRunnable(driver_.strategy(), grown);
        join(added);
        driver_.addTasks(added.tasks, added.functions);
        std::ranges::for_each(warnings, [&](const Note& warning) { executor_.report(warning); });
    } else if (const auto* change = std::get_if<request::ChangeStrategy>(&request)) {
        checkChange(*change);
        steer(driver_, settings_, request);
        record_.strategy = driver_.strategy().name;
        record_.settings = settings_;
        record_.save(*recorder_->session());
    } else if (!steer(driver_, settings_, request)) {
        throw onlySimulated();
    }
}

void LiveLoop::checkChange(const request::ChangeStrategy& change) const {
    const StrategyRow& strategy = findStrategy(change.strategy);
    const Needs& has = driver_.strategy().needs;
    if ((strategy.needs.farMemory && !executor_.place().limitMemory) ||
        (needsTrainers(strategy.needs) && !needsTrainers(has))) {
        throw InputError(fmt::format("{} needs more of the endpoints than they were tested for", strategy.name),
                         "Start a run with it instead.");
    }
    checkLiveTasks(strategy, inputs());
}

void LiveLoop::join(const Addition& addition) {
    consentToAdd(addition, record_.startFolder).grant();
    recorder_->add(addition);
}

void LiveLoop::addEndpoint(const EndpointEntry& endpoint, const Reply& reply) {
    ++testing_;
    const auto admit = [this, reply](const std::shared_future<TestedEndpoints>& test) {
        --testing_;
        try {
            const EndpointEntry& tested = test.get().endpoints.front();
            RunInputs(inputs()).addEndpoint(tested); // Throws if the name is taken.
            join(tested);
            driver_.scheduler().advance(now());
            driver_.addEndpoint(tested);
            executor_.connectEndpoints();
            std::ranges::for_each(test.get().warnings, [&](const Note& warning) { executor_.report(warning); });
            acknowledge(reply);
        } catch (const std::runtime_error& error) {
            note(LogLevel::Warning, fmt::format("An endpoint was not added: {}", error.what()));
            reply(std::current_exception());
        }
    };
    inBackground(
        [=, strategy = driver_.strategy(), work = inputs(), folder = record_.startFolder]() -> std::function<void()> {
            const std::shared_future test =
                std::async(std::launch::deferred, testEndpoints, std::vector{endpoint}, strategy, work, folder).share();
            test.wait();
            return [=] { admit(test); };
        });
}

void LiveLoop::close(const Reply& reply) {
    record_.stayOpen = false;
    record_.save(*recorder_->session());
    acknowledge(reply);
}

void LiveLoop::whatIf(const std::vector<RunRequest>& changes, const WhatIfReply& reply) {
    try {
        driver_.scheduler().advance(now());
        const auto question =
            askWhatIf(inputs(), settings_, driver_.scheduler().state().now, changes, [this](Supposition supposed) {
                return forecaster_.whatIf(driver_.scheduler(), std::move(supposed));
            });
        inBackground([question, reply]() -> std::function<void()> {
            try {
                return [reply, answer = question()] { reply({}, answer); };
            } catch (const std::exception&) {
                return [reply, failure = std::current_exception()] { reply(failure, {}); };
            }
        });
    } catch (const InputError&) {
        reply(std::current_exception(), {});
    }
}

} // namespace signalbox
