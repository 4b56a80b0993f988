// What a live run does with its operator's requests.

#include "core/formats/load.h"
#include "core/live/consent.h"
#include "core/live/control/control_protocol.h"
#include "core/live/live_loop.h"
#include "core/run/preparation.h"
#include "core/run/steering.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

void checkDependencies(const RunInputs& inputs, TaskId first) {
    for (std::size_t index = first.index(); index < inputs.taskCount(); ++index) {
        const Task task = inputs.task(TaskId(index));
        if (std::ranges::any_of(task.details().after,
                                [&](TaskId before) { return before.index() >= inputs.taskCount(); })) {
            throw InputError(fmt::format("task '{}' comes after one that the run lacks", inputs.taskName(task.id)),
                             "Submit that one first.");
        }
    }
}

/// Takes out of a change the settings that a run cannot take up once it has begun, with a warning for each.
std::vector<Note> dropFixedSettings(Settings& change, const Settings& present, const RunEnvironment& place) {
    std::vector<Note> warnings;
    const auto drop = [&](const std::string& name, std::string_view why) {
        const auto [given, held] = std::pair(change.find(name), present.find(name));
        if (given != change.end() && (held == present.end() || held->second != given->second)) {
            change.erase(given);
            warnings.push_back(
                {.level = LogLevel::Warning, .text = fmt::format("The setting {} stays as it was: {}.", name, why)});
        }
    };
    for (const SettingSpec& spec : loadSettings()) {
        drop(spec.name, "it applies only when files are loaded");
    }
    drop("keep_awake", "it is read only when a run starts");
    if (LiveSettings(change).heartbeatTimeout < std::min(place.heartbeatTimeout, 8 * place.heartbeatPeriod())) {
        drop("heartbeat_timeout", "the endpoints' heartbeats are too far apart for it");
    }
    return warnings;
}

} // namespace

std::vector<Note> LiveLoop::request(RunRequest request, const Reply& reply) {
    driver_.scheduler().advance(now());
    stepDue_ = unpublished_ = true;
    try {
        if ((stopping_ && !std::holds_alternative<request::StopRun>(request)) || detaching_ ||
            recorder_->info().progress != RunProgress::Unfinished) {
            throw InputError("the run is ending", "Start another, or rerun this one.");
        }
        if (const auto* add = std::get_if<request::AddEndpoint>(&request)) {
            addEndpoint(add->endpoint, reply);
            return {};
        }
        std::vector<Note> warnings = apply(request);
        std::ranges::for_each(warnings, [&](const Note& warning) { executor_.report(warning); });
        acknowledge(reply);
        return warnings;
    } catch (const std::runtime_error& error) {
        note(LogLevel::Info, fmt::format("A request was refused: {}", error.what()));
        reply(std::current_exception());
        return {};
    }
}

void LiveLoop::acknowledge(const Reply& reply) {
    stepDue_ = true;
    gate_.afterCommit([this, reply] {
        const std::string problem = recorder_->session()->problem();
        reply(problem.empty() ? nullptr : std::make_exception_ptr(EnvironmentError(problem)));
    });
}

std::vector<Note> LiveLoop::apply(const RunRequest& request) {
    if (std::holds_alternative<request::Pause>(request) || std::holds_alternative<request::Resume>(request)) {
        paused_ = std::holds_alternative<request::Pause>(request);
        driver_.scheduler().setPaused(paused_);
    } else if (std::holds_alternative<request::StopRun>(request)) {
        stopping_ = true;
        paused_ = false;
        driver_.scheduler().setPaused(false);
        driver_.stop();
    } else if (const auto* submission = std::get_if<request::SubmitTasks>(&request)) {
        return submit(submission->added);
    } else if (const auto* change = std::get_if<request::ChangeStrategy>(&request)) {
        return changeStrategy(*change);
    } else if (!steer(driver_, settings_, request)) {
        throw onlySimulated();
    }
    return {};
}

std::vector<Note> LiveLoop::submit(const AddedTasks& given) {
    const AddedTasks added = arrivingAt(driver_.scheduler().state().now, given);
    RunInputs grown = inputs();
    const TaskId first = grown.addTasks(added.tasks, added.functions);
    std::vector<Note> warnings = checkLiveTasks(driver_.strategy(), grown, first);
    checkDependencies(grown, first);
    checkRunnable(driver_.strategy(), grown);
    applyAddition(added);
    return warnings;
}

std::vector<Note> LiveLoop::changeStrategy(request::ChangeStrategy change) {
    checkChange(change);
    std::vector<Note> warnings = dropFixedSettings(change.settings, settings_, executor_.place());
    const Settings before = settings_;
    grantSettings(change.settings);
    steer(driver_, settings_, change);
    live_ = LiveSettings(settings_);
    RunEnvironment place = live_.applyTo(executor_.place());
    place.heartbeatTimeout = executor_.place().heartbeatTimeout; // It has set the pace of the agents' heartbeats.
    executor_.setPlace(std::move(place));
    if (EngineOptions(before).eta != EngineOptions(settings_).eta) {
        forecaster_ = Forecaster(settings_);
    }
    record_.strategy = driver_.strategy().name;
    record_.settings = settings_;
    record_.save(*recorder_->session());
    std::ranges::move(unusedSettings(settings_, driver_.strategy(), inputs()), std::back_inserter(warnings));
    return warnings;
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

void LiveLoop::applyAddition(const Addition& addition) {
    grantAddition(addition, record_);
    recorder_->add(addition);
    driver_.setInputs(inputs());
}

void LiveLoop::addEndpoint(const EndpointEntry& endpoint, const Reply& reply) {
    ++endpointsInTest_;
    const auto admit = [this, reply](const std::shared_future<TestedEndpoints>& test) {
        --endpointsInTest_;
        try {
            const EndpointEntry& tested = test.get().endpoints.front();
            RunInputs(inputs()).addEndpoint(tested); // Throws if the name is taken.
            driver_.scheduler().advance(now());
            applyAddition(tested);
            executor_.connectEndpoints();
            std::ranges::for_each(test.get().warnings, [&](const Note& warning) { executor_.report(warning); });
            acknowledge(reply);
        } catch (const std::runtime_error& error) {
            note(LogLevel::Warning, fmt::format("An endpoint was not added: {}", error.what()));
            reply(std::current_exception());
        }
    };
    // A run that began with limits on memory keeps them under every strategy.
    StrategyRow strategy = driver_.strategy();
    strategy.needs.farMemory = executor_.place().limitMemory;
    background_.run([endpoint, strategy, work = inputs(),
                     folder = record_.startFolder] { return testEndpoints({endpoint}, strategy, work, folder); },
                    admit);
}

void LiveLoop::withdraw(std::span<const TaskId> tasks, const WithdrawReply& reply) {
    if (recorder_->info().progress != RunProgress::Unfinished) {
        reply({}, {});
        return;
    }
    driver_.scheduler().advance(now());
    std::vector<TaskId> withdrawn;
    for (const TaskId task : tasks) {
        if (analysis().task(task).sent == never && driver_.cancel(task)) {
            withdrawn.push_back(task);
        }
    }
    acknowledge([reply, withdrawn](const std::exception_ptr& failure) { reply(failure, withdrawn); });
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
            askWhatIf(inputs(), settings_, driver_.scheduler().state().now, changes, [this](WhatIfChanges assumed) {
                return forecaster_.whatIf(driver_.scheduler(), std::move(assumed));
            });
        background_.run(question, [reply](const std::shared_future<WhatIfAnswer>& answer) {
            try {
                reply({}, answer.get());
            } catch (const std::exception&) {
                reply(std::current_exception(), {});
            }
        });
    } catch (const InputError&) {
        reply(std::current_exception(), {});
    }
}

} // namespace signalbox
