#include "core/backends/live_executor.h"

#include "core/backends/files/workplace.h"
#include "core/backends/scripts/python_call.h"
#include "core/backends/trainer/trainers.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"

#include <fmt/format.h>

namespace signalbox {

LiveExecutor::LiveExecutor(const RunInputs& inputs, RunPlace place, std::function<Time()> clock)
    : inputs_(inputs), place_(std::move(place)), clock_(std::move(clock)), jobs_(inputs, place_) {
    std::filesystem::create_directories(place_.outputFolder());
    connectEndpoints();
    supervise(superviseTrainers(*this));
}

void LiveExecutor::connectEndpoints() {
    while (backends_.size() < catalog().endpoints().size()) {
        const EndpointId id(backends_.size());
        const EndpointInfo& endpoint = catalog()[id];
        backends_.add(factoryOf(endpoint).make({id, endpoint, place_, *this}));
    }
}

void LiveExecutor::execute(Time /*now*/, const Command& command) {
    if (supervisor_->execute(command)) {
        return;
    }
    std::visit(Overloaded{
                   [&](const Launch& given) { launch(given); },
                   [&](const Stop& given) { stop(given); },
                   [&](const Resize& resize) {
                       if (const auto flight = flights_.find(resize.attempt); flight != flights_.end()) {
                           backend(flight->second.endpoint).resize({resize.attempt}, resize.allocation);
                       }
                   },
                   [&](const StageFiles& stage) {
                       if (hasStartFolder()) {
                           backend(stage.endpoint)
                               .stageFiles(stage.files, stage.level, [this, ticket = stage.ticket](FilesStaged staged) {
                                   staged.ticket = ticket;
                                   report(std::move(staged));
                               });
                       }
                   },
                   [&](const Warm& warm) { backend(warm.endpoint).warm(); },
                   [&](const Probe& probe) { report(Probed{probe.task.function, probe.servers, probe.workers}); },
               },
               command);
}

void LiveExecutor::reattach(const Launch& launch) {
    if (!supervisor_->reattach(launch)) {
        begin(launch, jobs_.describe(launch), &EndpointBackend::reattach);
    }
}

bool LiveExecutor::hasStartFolder() {
    std::error_code unknown;
    const bool there = std::filesystem::is_directory(place_.startFolder, unknown);
    if (!there) {
        halt(fmt::format("The working folder {} has been moved or deleted. Put it back.", place_.startFolder.string()));
    }
    return there;
}

void LiveExecutor::launch(const Launch& launch) {
    const Function& function = catalog()[launch.task.function];
    const TaskDetail& detail = launch.task.details();
    const bool usesStartFolder = !detail.files.empty() || !detail.outputs.empty() || !function.outputs.empty() ||
                                 callsPython(launch.task, function) ||
                                 !needsStaging(catalog()[launch.endpoint], place_.startFolder);
    if (!halted_.empty() || (usesStartFolder && !hasStartFolder())) {
        report(Exited{.attempt = launch.attempt, .exit = Exit::Withdrawn});
        return;
    }
    Job job;
    try {
        job = makeJob(launch);
    } catch (const InputError& error) {
        report(Exited{.attempt = launch.attempt, .exit = Exit::Failed, .message = error.cause()});
        return;
    }
    job.launched = now();
    begin(launch, job, &EndpointBackend::launch);
}

void LiveExecutor::begin(const Launch& launch, const Job& job, void (EndpointBackend::*how)(const Job&)) {
    // A back end may end the job, and so remove the flight, before it returns. Only outputs need the job again.
    flights_[launch.attempt] = {.endpoint = launch.endpoint,
                                .job = job.outputs.empty() ? Job() : job,
                                .python = callsPython(job.task, catalog()[job.task.function])};
    (backend(launch.endpoint).*how)(job);
}

void LiveExecutor::stop(const Stop& stop) {
    const auto flight = flights_.find(stop.attempt);
    if (flight == flights_.end()) {
        return;
    }
    if (stop.as != Exit::Withdrawn) {
        flight->second.stopped = stop.as;
    }
    if (!flight->second.success) {
        backend(flight->second.endpoint).stop({stop.attempt}, stop.as);
    }
}

void LiveExecutor::collect(Time /*now*/, std::vector<Report>& reports) {
    std::ranges::move(reports_, std::back_inserter(reports));
    reports_.clear();
}

void LiveExecutor::started(JobId job) {
    if (job.part == 0) {
        report(Started{job.attempt});
    } else {
        supervisor_->started(job);
    }
}

void LiveExecutor::ended(JobId job, Exited how) {
    how.attempt = job.attempt;
    if (job.part != 0) {
        supervisor_->ended(job, std::move(how));
        return;
    }
    const auto flight = flights_.find(job.attempt);
    if (flight != flights_.end() && flight->second.python && how.exit == Exit::Succeeded) {
        checkPythonValue(flight->second.endpoint, how);
    }
    if (flight == flights_.end() || how.exit != Exit::Succeeded || flight->second.job.outputs.empty()) {
        conclude(std::move(how));
        return;
    }
    flight->second.success = std::move(how);
    std::deque<AttemptId>& line = fetching_[job.attempt.task];
    line.push_back(job.attempt);
    if (line.size() == 1) {
        fetchFor(job.attempt.task);
    }
}

void LiveExecutor::checkPythonValue(EndpointId endpoint, Exited& how) {
    if (std::error_code unknown; !std::filesystem::is_directory(place_.outputFolder(), unknown)) {
        return; // The session has been moved, and the value with it.
    }
    PythonVerdict verdict =
        judgePythonResult(place_.outputFile({how.attempt}, Stream::Out), place_.outputFile({how.attempt}, Stream::Err));
    if (!verdict.failure.empty()) {
        how.exit = Exit::Failed;
        how.message = std::move(verdict.failure);
    } else if (!verdict.warning.empty()) {
        report(Note{LogLevel::Warning, how.attempt.task, endpoint, std::move(verdict.warning)});
    }
}

void LiveExecutor::fetchFor(TaskId task) {
    const Flight flight = flights_.at(fetching_.at(task).front());
    const auto done = [this, task, success = *flight.success](std::optional<FetchFailure> failure) {
        std::deque<AttemptId>& line = fetching_.at(task);
        line.pop_front();
        Exited how = success;
        if (failure) {
            how.exit = failure->exit;
            how.message = std::move(failure->message);
        } else {
            for (auto& [id, other] : std::ranges::subrange(flights_.lower_bound({task, 0}),
                                                           flights_.lower_bound({TaskId(task.index() + 1), 0}))) {
                other.stopped = other.stopped.value_or(Exit::Superseded);
            }
        }
        conclude(std::move(how));
        if (line.empty()) {
            fetching_.erase(task);
        } else {
            fetchFor(task);
        }
    };
    if (flight.stopped) {
        done(FetchFailure{*flight.stopped, {}});
    } else if (hasStartFolder()) { // Otherwise the console that resumes the run fetches them.
        backend(flight.endpoint).fetchOutputs(flight.job, done);
    }
}

void LiveExecutor::conclude(Exited how) {
    flights_.erase(how.attempt);
    report(std::move(how));
}

void LiveExecutor::refreshOutput(AttemptId attempt) {
    if (const auto flight = flights_.find(attempt); flight != flights_.end()) {
        backend(flight->second.endpoint).refreshOutput({attempt});
    }
}

void LiveExecutor::wake() {
    std::ranges::for_each(backends_, &EndpointBackend::wake);
}

void LiveExecutor::finish() {
    std::ranges::for_each(backends_, &EndpointBackend::finish);
}

bool LiveExecutor::finished() const {
    return std::ranges::all_of(backends_, &EndpointBackend::finished);
}

} // namespace signalbox
