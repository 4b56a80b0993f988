#include "tests/backends/rig.h"

#include "core/posix/posix.h"

namespace signalbox::test {

Rig::Rig(Endpoint endpoint, std::vector<FunctionEntry> functions)
    : place{.token = posix::randomToken(),
            .folder = scratch.path("run"),
            .startFolder = scratch.path("start"),
            .grace = std::chrono::milliseconds(200)},
      inputs_({.endpoints = {{.declared = std::move(endpoint)}}, .functions = std::move(functions)}, Mode::Live) {
    std::filesystem::create_directories(place.startFolder);
}

Rig::~Rig() {
    if (executor_) {
        executor_->finish();
        eventually([&] { return executor_->finished(); });
    }
}

LiveExecutor& Rig::executor() {
    if (!executor_) {
        executor_ = std::make_unique<LiveExecutor>(inputs_, place, [this] {
            return Time(std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began_));
        });
    }
    return *executor_;
}

void Rig::crash() {
    executor_.reset();
    reports_.clear();
}

Launch Rig::prepare(Work work, const std::string& function, const std::string& name) {
    const TaskDetail detail{.args = work.args, .files = work.files, .outputs = work.outputs, .columns = work.columns};
    auto tasks = std::make_shared<Workload>();
    tasks->add({.function = tasks->functions.intern(function),
                .detail = std::make_shared<TaskDetail>(detail),
                .command = makeCommand(std::move(work.command))},
               name);
    const Task task = inputs_.task(inputs_.addTasks(tasks));
    return {.attempt = {task.id, 1},
            .endpoint = EndpointId(0),
            .allocation = Allocation::on(NodeId(0), task.request),
            .task = task};
}

AttemptId Rig::start(const Launch& launch) {
    executor().execute({}, launch);
    return launch.attempt;
}

Exited Rig::await(AttemptId attempt) {
    std::optional<Exited> found;
    eventually([&] {
        for (const Exited& exited : seen<Exited>()) {
            found = exited.attempt == attempt ? exited : found;
        }
        return found.has_value();
    });
    if (!found) {
        const std::vector<Note> notes = seen<Note>();
        throw std::runtime_error("the attempt did not end. " + (notes.empty() ? "" : notes.back().text));
    }
    return *found;
}

FilesStaged Rig::stage(const std::vector<FileRef>& files, SyncLevel level) {
    const std::size_t before = seen<FilesStaged>().size();
    executor().execute({}, StageFiles{.ticket = before, .endpoint = EndpointId(0), .files = files, .level = level});
    eventually([&] { return seen<FilesStaged>().size() > before; });
    return seen<FilesStaged>().at(before);
}

std::string Rig::warnings(AttemptId attempt) {
    std::string lines;
    for (const Note& note : seen<Note>()) {
        lines += note.level == LogLevel::Warning && note.task == attempt.task ? note.text + '\n' : "";
    }
    return lines;
}

std::string Rig::output(AttemptId attempt, Stream stream) const {
    return posix::readWhole(place.outputFile({attempt}, stream));
}

} // namespace signalbox::test
