#include "core/backends/live_executor.h"

#include "core/backends/files/locations.h"
#include "core/backends/scripts/python_call.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"

#include <fmt/format.h>

namespace signalbox {

LiveExecutor::LiveExecutor(const RunInputs& inputs, RunEnvironment place, std::function<Time()> clock)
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
    if (!std::holds_alternative<Launch>(command) && supervisor_->execute(command)) {
        return;
    }
    std::visit(Overloaded{
                   [&](const Launch& given) { launch(given); },
                   [&](const Stop& given) { stop(given); },
                   [&](const Resize& resize) {
                       if (const auto active = attempts_.find(resize.attempt); active != attempts_.end()) {
                           backend(active->second.endpoint).resize({resize.attempt}, resize.allocation);
                       }
                   },
                   [&](const StageFiles& given) {
                       if (hasStartFolder()) {
                           backend(given.endpoint)
                               .stageFiles(given.files, given.level, [this, ticket = given.ticket](FilesStaged staged) {
                                   staged.ticket = ticket;
                                   report(std::move(staged));
                               });
                       }
                   },
                   [&](const Warm& warm) { backend(warm.endpoint).warm(); },
                   [&](const StartPilot& start) { backend(start.endpoint).startPilot(start.berth); },
                   [&](const EndPilot& end) { backend(end.endpoint).endPilot(end.berth); },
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
    if (supervisor_->execute(launch)) {
        return;
    }
    if (launch.attempt.isProbe()) {
        // Run as a plain command, it would do the whole of its task's work.
        report(
            Exited{.attempt = launch.attempt, .exit = Exit::LaunchFailed, .message = "only a trainer can be probed"});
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
    const Function& function = catalog()[job.task.function];
    // A back end may end the job, and so erase this entry, before it returns. The job is kept only to fetch outputs.
    attempts_[launch.attempt] = {.endpoint = launch.endpoint,
                                 .job = job.outputs.empty() ? Job() : job,
                                 .python = callsPython(job.task, function),
                                 .pickled = callsPickled(job.task, function)};
    (backend(launch.endpoint).*how)(job);
}

void LiveExecutor::stop(const Stop& stop) {
    const auto active = attempts_.find(stop.attempt);
    if (active == attempts_.end()) {
        return;
    }
    if (stop.as != Exit::Withdrawn) {
        active->second.stopped = stop.as;
    }
    if (!active->second.success) {
        backend(active->second.endpoint).stop({stop.attempt}, stop.as);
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

void LiveExecutor::received(JobId job, std::string_view bytes) {
    if (job.part != 0) {
        supervisor_->received(job, bytes);
    } else if (const auto active = attempts_.find(job.attempt); active != attempts_.end()) {
        active->second.answer += bytes;
    }
}

void LiveExecutor::ended(JobId job, Exited how) {
    how.attempt = job.attempt;
    if (job.part != 0) {
        supervisor_->ended(job, std::move(how));
        return;
    }
    const auto active = attempts_.find(job.attempt);
    if (active != attempts_.end() && active->second.python && how.exit == Exit::Succeeded) {
        checkPythonValue(active->second.endpoint, how);
    } else if (active != attempts_.end() && active->second.pickled) {
        for (auto& [package, time] : callEnds_.settle(how, active->second.answer)) {
            report(Imported{active->second.endpoint, std::move(package), time});
        }
    }
    if (active == attempts_.end() || how.exit != Exit::Succeeded || active->second.job.outputs.empty()) {
        reportEnd(std::move(how));
        return;
    }
    active->second.success = std::move(how);
    std::deque<AttemptId>& waiting = fetching_[job.attempt.task];
    waiting.push_back(job.attempt);
    if (waiting.size() == 1) {
        fetchFor(job.attempt.task);
    }
}

void LiveExecutor::checkPythonValue(EndpointId endpoint, Exited& how) {
    if (std::error_code unknown; !std::filesystem::is_directory(place_.outputFolder(), unknown)) {
        return; // The session has been moved, and the value with it.
    }
    PythonResultCheck check =
        checkPythonResult(place_.outputFile({how.attempt}, Stream::Out), place_.outputFile({how.attempt}, Stream::Err));
    if (!check.failure.empty()) {
        how.exit = Exit::Failed;
        how.message = std::move(check.failure);
    } else if (!check.warning.empty()) {
        report(Note{LogLevel::Warning, how.attempt.task, endpoint, std::move(check.warning)});
    }
}

void LiveExecutor::fetchFor(TaskId task) {
    const ActiveAttempt active = attempts_.at(fetching_.at(task).front());
    const auto done = [this, task, success = *active.success](std::optional<FetchFailure> failure) {
        std::deque<AttemptId>& waiting = fetching_.at(task);
        waiting.pop_front();
        Exited how = success;
        if (failure) {
            how.exit = failure->exit;
            how.message = std::move(failure->message);
        } else {
            for (auto& [id, other] : std::ranges::subrange(attempts_.lower_bound({task, 0}),
                                                           attempts_.lower_bound({TaskId(task.index() + 1), 0}))) {
                other.stopped = other.stopped.value_or(Exit::Superseded);
            }
        }
        reportEnd(std::move(how));
        if (waiting.empty()) {
            fetching_.erase(task);
        } else {
            fetchFor(task);
        }
    };
    if (active.stopped) {
        done(FetchFailure{*active.stopped, {}});
    } else if (hasStartFolder()) { // Otherwise the console that resumes the run fetches them.
        backend(active.endpoint).fetchOutputs(active.job, done);
    }
}

void LiveExecutor::reportEnd(Exited how) {
    attempts_.erase(how.attempt);
    report(std::move(how));
}

void LiveExecutor::refreshOutput(AttemptId attempt) {
    if (const auto active = attempts_.find(attempt); active != attempts_.end()) {
        backend(active->second.endpoint).refreshOutput({attempt});
    } else {
        supervisor_->refreshOutput(attempt);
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
