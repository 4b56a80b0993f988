#include "core/live/launch_gate.h"

namespace signalbox {
namespace {

/// As many tasks are committed ahead as were launched in this window, within these bounds.
constexpr Duration rateWindow = std::chrono::milliseconds(250);
constexpr std::size_t leastAhead = 8;
constexpr std::size_t mostAhead = 256;
constexpr Duration aheadLifetime = std::chrono::seconds(1);

bool runsOnOneLocalNode(const Catalog& catalog) {
    if (catalog.nodeCount() != 1) {
        return false;
    }
    const BackendKind& kind = catalog.endpoints().front().access.kind();
    return kind.agents && kind.reach == Reach::ThisComputer;
}

/// Recovery knows how to adopt only a single script that leaves nothing to fetch. One with GPUs may be a trainer.
bool isPlainTask(const Task& task, const Function& function) {
    return !function.training && stagesOf(task, function) == nullptr && task.request.gpus == Gpus{} &&
           function.outputs.empty() && task.details().outputs.empty();
}

/// Only an agent can ask a task to checkpoint. Elsewhere, a task that may run only once is not preempted.
bool wouldRunTwice(const Stop& stop, Recorder& recorder) {
    if (stop.as != Exit::Preempted || recorder.inputs().task(stop.attempt.task).repeatable) {
        return false;
    }
    const EndpointId endpoint = recorder.analysis().task(stop.attempt.task).endpoint;
    return endpoint && !recorder.inputs().catalog()[endpoint].access.kind().agents;
}

} // namespace

LaunchGate::LaunchGate(LiveExecutor& executor, Recorder& recorder, std::shared_ptr<Mailbox> mailbox)
    : executor_(executor), recorder_(recorder), mailbox_(std::move(mailbox)) {}

void LaunchGate::execute(Time now, const Command& command) {
    if (const auto* given = std::get_if<Launch>(&command)) {
        // The scheduler may have given it a whole node, or a measured profile. It is started as it was asked for.
        Launch asked = *given;
        const Task typed = recorder_.inputs().task(asked.task.id);
        asked.task.request = typed.request;
        asked.task.detail = typed.detail;
        launch(now, asked);
    } else if (const auto* stop = std::get_if<Stop>(&command)) {
        if (const auto [held, launch] = findHeldLaunch(stop->attempt); held != nullptr) {
            held->erase(launch);
            executor_.report(Exited{stop->attempt, stop->as});
        } else if (!wouldRunTwice(*stop, recorder_)) {
            next_.commands.push_back(command);
        }
    } else if (const auto* resize = std::get_if<Resize>(&command)) {
        if (const auto [held, launch] = findHeldLaunch(resize->attempt); held != nullptr) {
            std::get<Launch>(*launch).allocation = resize->allocation;
        } else {
            executor_.execute(now, command);
        }
    } else {
        executor_.execute(now, command);
    }
}

void LaunchGate::launch(Time now, const Launch& launch) {
    const TaskId task = launch.attempt.task;
    launchTimes_.push_back(now);
    if (committedAhead_.erase(task) > 0 && launch.attempt.number == 1 && launch.endpoint == EndpointId(0)) {
        lastAhead_ = now;
        executor_.execute(now, launch);
        return;
    }
    if (writing_) {
        writing_->ahead.erase(task);
    }
    cursor_ = std::max<std::size_t>(cursor_, task.index() + 1);
    next_.commands.emplace_back(launch);
}

std::pair<LaunchGate::Commands*, LaunchGate::Commands::iterator> LaunchGate::findHeldLaunch(AttemptId attempt) {
    const auto launches = [&](const Command& command) {
        return std::holds_alternative<Launch>(command) && std::get<Launch>(command).attempt == attempt;
    };
    for (Commands* held : {&next_.commands, writing_ ? &writing_->commands : nullptr}) {
        if (held != nullptr && std::ranges::any_of(*held, launches)) {
            return {held, std::ranges::find_if(*held, launches)};
        }
    }
    return {};
}

void LaunchGate::collect(Time now, std::vector<Report>& reports) {
    const std::size_t before = reports.size();
    executor_.collect(now, reports);
    if (observer) {
        std::ranges::for_each(std::span(reports).subspan(before), observer);
    }
}

void LaunchGate::planAhead(Time now) {
    while (!launchTimes_.empty() && launchTimes_.front() < now - rateWindow) {
        launchTimes_.pop_front();
    }
    if (!committedAhead_.empty() && now - lastAhead_ > aheadLifetime) {
        std::vector<LaunchIntent> revoked;
        for (const TaskId task : std::exchange(committedAhead_, {})) {
            revoked.push_back({{task, 1}, EndpointId(0), revokedMark});
        }
        recorder_.session()->addIntents(recorder_.info().number, std::move(revoked));
        cursor_ = 0;
    }
    const RunInputs& inputs = recorder_.inputs();
    const std::size_t lead = std::min(launchTimes_.size(), mostAhead);
    if (lead < leastAhead || committedAhead_.size() > lead / 2 || !runsOnOneLocalNode(inputs.catalog())) {
        return;
    }
    for (; cursor_ < inputs.taskCount() && committedAhead_.size() + next_.ahead.size() < lead; ++cursor_) {
        const TaskId id(cursor_);
        const TaskRecord& record = recorder_.analysis().task(id);
        if (record.sent == never && !record.ended() && record.attempts <= 1) {
            if (const Task task = inputs.task(id); isPlainTask(task, inputs.catalog()[task.function])) {
                next_.ahead.insert(id);
                lastAhead_ = now;
            }
        }
    }
}

void LaunchGate::commit(Time now) {
    if (writing_) {
        return;
    }
    planAhead(now);
    if (next_.empty()) {
        return;
    }
    writing_ = std::exchange(next_, {});
    std::vector<LaunchIntent> intents;
    for (const TaskId task : writing_->ahead) {
        intents.push_back({{task, 1}, EndpointId(0), aheadMark});
    }
    for (const Command& command : writing_->commands) {
        if (const auto* launch = std::get_if<Launch>(&command)) {
            intents.push_back({launch->attempt, launch->endpoint, {}});
        }
    }
    recorder_.flush();
    SessionWriter& session = *recorder_.session();
    session.addIntents(recorder_.info().number, std::move(intents));
    std::ignore = session.sync([this, mailbox = mailbox_] { mailbox->post([this] { release(); }); });
}

void LaunchGate::release() {
    Batch batch = *std::exchange(writing_, std::nullopt);
    // Stopping needs no record to be safe, so a full disk does not hinder it.
    const bool saved = recorder_.session()->problem().empty();
    for (const Command& command : batch.commands) {
        if (saved || std::holds_alternative<Stop>(command)) {
            executor_.execute(executor_.now(), command);
        }
    }
    if (saved) {
        committedAhead_.merge(batch.ahead);
    }
    for (const std::function<void()>& done : batch.callbacks) {
        done();
    }
}

} // namespace signalbox
