#include "core/run/simulation_job.h"

#include "core/forecast/simulated_run.h"
#include "core/run/preparation.h"
#include "core/run/steering.h"

#include <future>

namespace signalbox {

SimulationJob::SimulationJob(const RunInputs& inputs, RecordOptions options)
    : run_(std::make_unique<SimulatedRun>(inputs)), recorder_(inputs, std::move(options)),
      settings_(inputs.scenario().settings) {
    Driver& driver = run_->simulation().driver();
    for (const Note& warning : unusedSettings(settings_, driver.strategy(), inputs)) {
        driver.scheduler().report(warning);
    }
}

SimulationJob::~SimulationJob() = default;

bool SimulationJob::done() const {
    return run_->done();
}

Time SimulationJob::now() const {
    return run_->now();
}

Time SimulationJob::nextDue() {
    return run_->nextDue();
}

bool SimulationJob::step() {
    const std::span<const Event> events = run_->step();
    recorder_.record(events);
    return std::ranges::any_of(events, [](const Event& event) {
        return std::holds_alternative<TaskArrived>(event.what) || std::holds_alternative<AttemptStarted>(event.what) ||
               std::holds_alternative<AttemptEnded>(event.what) || std::holds_alternative<TaskEnded>(event.what);
    });
}

void SimulationJob::cancelForecastsOn(std::stop_token stop) {
    run_->cancelForecastsWhen([stop = std::move(stop)] { return stop.stop_requested(); });
}

void SimulationJob::stop() {
    stopped_ = true;
    run_->simulation().driver().stop();
    do {
        step();
    } while (!done());
}

RunResult SimulationJob::runToEnd(const KeepGoing& keepGoing) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds progressPeriod{100};
    constexpr std::size_t stepsPerClockCheck = 16;
    constexpr std::size_t eventsPerBatch = 2048; // Larger batches push the engine's own data out of the cache.
    // One batch of events is recorded on another thread while the next is simulated.
    std::vector<Event> batch;
    std::future<void> recording;
    const auto takeBatch = [&] {
        if (recording.valid()) {
            recording.get();
        }
        run_->takeEvents(batch);
    };
    const auto recordBatch = [&] {
        recorder_.record(batch);
        batch.clear();
    };
    Clock::time_point due = Clock::now() + progressPeriod;
    bool stopping = false;
    const auto askToStop = [&] {
        due = Clock::now() + progressPeriod;
        return stopping = stopping || (keepGoing && !keepGoing(recorder_.analysis().counts()));
    };
    // One forecast of a long queue can take seconds.
    run_->cancelForecastsWhen([&] {
        if (stopping || Clock::now() < due) {
            return stopping;
        }
        if (recording.valid()) {
            recording.wait();
        }
        return askToStop();
    });
    for (std::size_t steps = 1; !done(); ++steps) {
        if (run_->stepAndKeep() >= eventsPerBatch) {
            takeBatch();
            recording = std::async(std::launch::async, recordBatch);
        }
        if (stopping || (steps % stepsPerClockCheck == 0 && Clock::now() >= due)) {
            takeBatch();
            recordBatch();
            recorder_.flushIfDue();
            if (askToStop() && !done()) {
                stop();
            }
        }
    }
    run_->cancelForecastsWhen({});
    takeBatch();
    recordBatch();
    return finish();
}

RunResult SimulationJob::finish() {
    SnapshotPtr snapshot = recorder_.finish(stopped_ ? RunProgress::Stopped : RunProgress::Finished);
    return {recorder_.info(), std::move(snapshot)};
}

void SimulationJob::apply(Time at, const RunRequest& request) {
    Simulation& simulation = run_->simulation();
    simulation.driver().scheduler().advance(at);
    if (const auto* add = std::get_if<request::AddEndpoint>(&request)) {
        simulation.addEndpoint(add->endpoint);
        recorder_.add(add->endpoint);
    } else if (const auto* submit = std::get_if<request::SubmitTasks>(&request)) {
        const AddedTasks added = arrivingAt(now(), submit->added);
        simulation.addTasks(added.tasks, added.functions);
        recorder_.add(added);
    } else if (const auto* outage = std::get_if<request::BreakEndpoint>(&request)) {
        checkEndpoint(run_->inputs(), outage->endpoint);
        simulation.breakEndpoint(outage->endpoint, outage->length);
    } else {
        steer(simulation.driver(), settings_, request);
    }
    if (done() || nextDue() <= now()) {
        step();
    }
}

std::function<WhatIfAnswer()> SimulationJob::whatIf(std::span<const RunRequest> changes) const {
    return askWhatIf(run_->inputs(), settings_, now(), changes,
                     [this](WhatIfChanges proposed) { return run_->whatIf(std::move(proposed)); });
}

RunResult simulateToEnd(Scenario scenario, RecordOptions options, const KeepGoing& keepGoing) {
    return SimulationJob(prepareRun(std::move(scenario), Mode::Simulated), std::move(options)).runToEnd(keepGoing);
}

} // namespace signalbox
