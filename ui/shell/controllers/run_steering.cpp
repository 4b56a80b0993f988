#include "ui/figures/results/status_text.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/controllers/window_parts.h"
#include "ui/shell/dialogs/run_dialogs.h"
#include "ui/shell/dialogs/watch_dialogs.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

namespace {

/// True if the text was different before.
bool retitle(QAction* action, const QString& text, const QString& brief) {
    const bool changed = action->text() != text;
    action->setText(text);
    action->setIconText(brief);
    return changed;
}

/// The commands that act on the run that is shown while it is active: on its clock, its tasks and its endpoints.
class RunSteering : public QObject {
public:
    RunSteering(const WindowParts& parts, SpeedBox& speed) : parts_(parts), speed_(speed) {
        connectClock();
        connectEndpoints();
        PageContext& context = parts.context;
        parts.on(Command::CancelTask, this,
                 [&context] { context.run().send(request::CancelTask{context.selectedTask()}); });
        parts.on(Command::RetryTask, this,
                 [&context] { context.run().send(request::RetryTask{context.selectedTask()}); });
        for (const auto& [command, change] : {std::pair{Command::WhatIf, ChangeKind::Strategy},
                                              {Command::ChangeStrategy, ChangeKind::Strategy},
                                              {Command::AddEndpoint, ChangeKind::AddEndpoint},
                                              {Command::AddTasks, ChangeKind::AddTasks}}) {
            parts.on(command, this, [this, first = change] {
                parts_.run().watched() ? askClusterWhatIf(&parts_.window, parts_.run())
                                       : askWhatIf(&parts_.window, parts_.context, first);
            });
        }
        connect(&parts.run(), &RunWatcher::updated, this, &RunSteering::updateCommands);
        connect(&parts.run(), &RunWatcher::refused, this,
                [this](QString reason) { parts_.banner.post(Banner::Kind::Warning, reason.replace('\n', ' ')); });
        connect(&context, &PageContext::selectionChanged, this, &RunSteering::updateCommands);
        updateCommands();
    }

private:
    void connectClock() {
        RunWatcher& run = parts_.run();
        parts_.on(Command::Pause, this, [&run] {
            run.send(run.status().state == RunState::Paused ? RunRequest(request::Resume{})
                                                            : RunRequest(request::Pause{}));
        });
        parts_.on(Command::Step, this, [&run] { run.send(request::Step{}); });
        parts_.on(Command::Stop, this, [this] { stop(); });
        parts_.on(Command::Faster, this, [this] { speed_.shift(true); });
        parts_.on(Command::Slower, this, [this] { speed_.shift(false); });
        connect(&speed_, &QComboBox::currentIndexChanged, this, [this, &run] {
            if (run.accepts(request::SetSpeed{})) {
                run.send(request::SetSpeed{speed_.speed()});
            }
        });
    }

    void connectEndpoints() {
        PageContext& context = parts_.context;
        parts_.on(Command::DrainEndpoint, this, [this, &context] {
            context.run().send(
                request::SetService{context.selectedEndpoint(), selectedIsOpen() ? Service::Draining : Service::Open});
        });
        parts_.on(Command::RemoveEndpoint, this, [this] { removeEndpoint(); });
        parts_.on(Command::BlockEndpoint, this,
                  [this, &context] { chooseBlocks(&parts_.window, context.run(), context.selectedEndpoint()); });
        parts_.on(Command::BreakEndpoint, this,
                  [this, &context] { chooseOutage(&parts_.window, context.run(), context.selectedEndpoint()); });
        parts_.on(Command::TestEndpoint, this, [this, &context] {
            testEndpointInDialog(&parts_.window, context.run().latest()->inputs.catalog()[context.selectedEndpoint()]);
        });
    }

    void stop() {
        RunWatcher& run = parts_.run();
        const TaskCounts& tasks = run.latest()->totals.tasks;
        if (!run.live() || tasks.ended() == tasks.total) {
            run.send(request::StopRun{});
            return;
        }
        ask(&parts_.window, "Stop the Live Run",
            QString("This ends the commands of %1 and cancels %2 more.")
                .arg(counted(tasks.running, "running task"), countText(tasks.total - tasks.ended() - tasks.running)),
            {{"Stop the Run", [&run] { run.send(request::StopRun{}); }}});
    }

    void removeEndpoint() {
        RunWatcher& run = parts_.run();
        const EndpointId endpoint = parts_.context.selectedEndpoint();
        ask(&parts_.window, "Remove Endpoint",
            QString("Take %1 out of this run? It is running %2. To let those finish first, drain it instead.")
                .arg(qs(run.latest()->inputs.catalog()[endpoint].name),
                     countOf((*run.latest())[endpoint].running, wordsOf(*run.latest()).task)),
            {{"Remove", [&run, endpoint] { run.send(request::SetService{endpoint, Service::Removed}); }}});
    }

    void updateCommands() {
        const RunWatcher& run = parts_.run();
        const SnapshotPtr& snapshot = run.latest();
        const bool paused = run.active() && run.status().state == RunState::Paused;
        if (QAction* pause = parts_.context.action(Command::Pause);
            paused ? retitle(pause, "&Resume", "Resume") : retitle(pause, "&Pause", "Pause")) {
            pause->setIcon(icon(paused ? "play" : "pause"));
        }
        parts_.enable(Command::Pause, paused ? run.accepts(request::Resume{}) : run.accepts(request::Pause{}));
        if (QAction* stop = parts_.context.action(Command::Stop);
            run.watched() ? retitle(stop, "S&top Watching", "Stop Watching") : retitle(stop, "S&top", "Stop")) {
            stop->setToolTip(run.watched() ? "Stop reading the cluster. Its jobs are not touched" : stopTip_);
        }
        parts_.enable(Command::Step, run.accepts(request::Step{}));
        parts_.enable(Command::Stop, run.accepts(request::StopRun{}));
        parts_.enable(Command::WhatIf, run.active());
        parts_.enable(Command::ChangeStrategy, run.accepts(request::ChangeStrategy{}));
        parts_.enable(Command::AddTasks, run.accepts(request::SubmitTasks{}));
        parts_.enable(Command::AddEndpoint, run.accepts(request::AddEndpoint{}));
        parts_.enable(Command::Find, snapshot != nullptr);

        const TaskId task = parts_.context.selectedTask();
        const TaskRecord* record =
            snapshot && task && task.index() < snapshot->tasks.size() ? &(*snapshot)[task] : nullptr;
        const bool cancels = run.accepts(request::CancelTask{task});
        const bool retries = run.accepts(request::RetryTask{task});
        parts_.enable(Command::CancelTask, cancels && record != nullptr && !record->ended());
        parts_.enable(Command::RetryTask, retries && record != nullptr && canBeRetried(record->phase));
        parts_.enable(Command::CancelListed, cancels);
        parts_.enable(Command::RetryListed, retries);

        const EndpointId endpoint = parts_.context.selectedEndpoint();
        const bool selected = snapshot && endpoint;
        nameEndpointCommands();
        parts_.enable(Command::DrainEndpoint, selected && run.accepts(request::SetService{endpoint}));
        parts_.enable(Command::RemoveEndpoint, selected && run.accepts(request::SetService{endpoint}));
        parts_.enable(Command::BlockEndpoint, selected && run.accepts(request::SetBlocked{endpoint}));
        parts_.enable(Command::BreakEndpoint, selected && run.accepts(request::BreakEndpoint{endpoint}));
        parts_.enable(Command::TestEndpoint, selected && run.live());
    }

    void nameEndpointCommands() const {
        const SnapshotPtr& snapshot = parts_.run().latest();
        const QString noun = snapshot && &wordsOf(*snapshot) == &clusterWords ? "Nodes" : "Endpoint";
        QAction* drain = parts_.context.action(Command::DrainEndpoint);
        selectedIsOpen() ? retitle(drain, "&Drain " + noun, "Drain") : retitle(drain, "Re&open " + noun, "Reopen");
        for (const auto& [command, verb] : {std::pair{Command::AddEndpoint, "&Add "},
                                            {Command::BreakEndpoint, "Brea&k "},
                                            {Command::RemoveEndpoint, "&Remove "}}) {
            parts_.context.action(command)->setText(verb + noun + u'…');
        }
    }

    [[nodiscard]] bool selectedIsOpen() const {
        const EndpointId endpoint = parts_.context.selectedEndpoint();
        const SnapshotPtr& snapshot = parts_.run().latest();
        return !endpoint || !snapshot || endpoint.index() >= snapshot->endpoints.size() ||
               (*snapshot)[endpoint].service == Service::Open;
    }

    WindowParts parts_;
    SpeedBox& speed_;
    QString stopTip_ = parts_.context.action(Command::Stop)->toolTip();
};

} // namespace

std::unique_ptr<QObject> makeRunSteering(const WindowParts& parts, SpeedBox& speed) {
    return std::make_unique<RunSteering>(parts, speed);
}

} // namespace signalbox::ui
