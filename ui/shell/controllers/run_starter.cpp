#include "ui/shell/controllers/run_starter.h"

#include "core/formats/demos.h"
#include "core/live/results/task_facts.h"
#include "core/run/as_recorded.h"
#include "core/run/sessions.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/dialogs/edit_command_dialog.h"
#include "ui/shell/sweep/sweep_dialog.h"
#include "ui/widgets/text.h"

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

PageId pageOf(const Demo& demo) {
    return std::array{PageId::Overview, PageId::Timeline, PageId::Policy, PageId::Compare}.at(
        static_cast<std::size_t>(demo.page));
}

} // namespace

RunStarter::RunStarter(const WindowParts& parts, SpeedBox& speed) : parts_(parts), speed_(speed) {
    const auto fresh = [this](const std::function<void()>& start) {
        return [this, start] {
            introduction_.clear();
            start();
        };
    };
    parts.onSetup(Command::Simulate, this, fresh([this] { startSetup(Mode::Simulated); }));
    parts.onSetup(Command::Launch, this, fresh([this] { startSetup(Mode::Live); }));
    parts.onSetup(Command::Rehearse, this, [this] { rehearse(parts_.setup().draft().scenarioFor(Mode::Live)); });
    parts.onSetup(Command::Sweep, this, fresh([this] { askForSweep(); }));
    parts.on(Command::ShowRecorded, this, fresh([this] { showRecorded(); }));
    parts.on(Command::RunAgain, this, fresh([this] { rerun(false); }));
    parts.on(Command::RerunFailed, this, fresh([this] { rerun(true); }));
    parts.on(Command::EditAndRetry, this, fresh([this] { editAndRetry(); }));
    connect(&parts.context, &PageContext::selectionChanged, this, &RunStarter::updateCommands);
    for (const auto& [request, mode] :
         {std::pair{&PageContext::simulationRequested, Mode::Simulated}, {&PageContext::launchRequested, Mode::Live}}) {
        connect(&parts.context, request, this, [this, wanted = mode](const Scenario& scenario) {
            introduction_.clear();
            parts_.context.setScenario(scenario);
            startSetup(wanted);
        });
    }
    connect(&parts.setup(), &Setup::changed, this, &RunStarter::updateCommands);
    connect(&parts.run(), &RunWatcher::updated, this, &RunStarter::updateCommands);
    connect(&parts.progress, &ProgressStrip::busyChanged, this, &RunStarter::updateCommands);
    updateCommands();
}

void RunStarter::startDemo(const Demo& demo) {
    parts_.progress.start(
        "Preparing the demo", "Cannot Open the Demo", [&demo](Job::Control&) { return demo.scenario(); },
        [this, &demo](Scenario scenario) {
            parts_.setup().replace("Open Demo", Draft::ofDemo(demo.name, std::move(scenario), demo.watchFor));
            const Draft draft = parts_.setup().draft();
            introduction_ = qs(demo.watchFor);
            if (!demo.race.empty()) {
                // The race shows the hint itself. What is said of another run does not belong over it.
                introduction_.clear();
                parts_.banner.hide();
                Q_EMIT parts_.context.pageRequested(pageOf(demo));
                Q_EMIT parts_.context.raceRequested(qsList(demo.race), demo.speed);
            } else if (demo.live) {
                startSetup(Mode::Live);
            } else {
                speed_.setCurrentIndex(0);
                simulate([draft] { return draft.scenario; }, {.command = draft.command(Mode::Simulated)}, &demo);
            }
        });
}

void RunStarter::stopDemos() {
    std::vector<RunHandlePtr> runs = parts_.runs.active(Mode::Watched);
    // The demo's is the only watch without a session.
    std::erase_if(runs, [](const RunHandlePtr& watch) { return !watch->status().session.empty(); });
    runs.push_back(std::exchange(demoRun_, {}).lock());
    for (const RunHandlePtr& run : runs) {
        if (run && run->accepts(request::StopRun{})) {
            run->send(request::StopRun{});
        }
    }
}

void RunStarter::startSetup(Mode mode) {
    const Draft& draft = parts_.setup().draft();
    const MakeScenario make = [draft, mode] { return draft.scenarioFor(mode); };
    const RecordOptions record{.command = draft.command(mode), .ignored = draft.notes.ignored};
    mode == Mode::Live ? launch(make, record) : simulate(make, record);
}

void RunStarter::simulate(MakeScenario make, RecordOptions record, const Demo* demo) {
    record.session = parts_.context.sessionFile();
    parts_.progress.start(
        "Starting the simulation", "Cannot Simulate",
        [make = std::move(make), record, demo, chosen = speed_.chosen()](Job::Control&) mutable {
            Scenario scenario = make();

            const double autoSpeed = demo != nullptr ? demo->speed : watchableSpeed(scenario);
            if (record.session.empty()) {
                record.session = defaultSessionPath(scenario.name);
            }
            return std::pair(startSimulation(std::move(scenario), {record, chosen.value_or(autoSpeed)}), autoSpeed);
        },
        [this, demo](const std::pair<RunHandlePtr, double>& started) {
            adopt(started.first);
            speed_.setAutoSpeed(started.second);
            if (demo != nullptr) {
                demoRun_ = started.first;
                Q_EMIT parts_.context.pageRequested(pageOf(*demo));
            }
        });
}

void RunStarter::launch(MakeScenario make, RecordOptions record, RunNumber repeated, bool isRest) {
    record.session = parts_.context.sessionFile();
    parts_.progress.start(
        "Checking the launch", "Cannot Launch",
        [make = std::move(make), record, repeated](Job::Control&) {
            const std::filesystem::path folder = repeated != 0 ? startFolderOf(record.session, repeated) : "";
            return planLaunch(make(), {.record = record, .startFolder = folder});
        },
        [this, repeated, isRest](LaunchPlan plan) {
            plan.restOf = isRest ? repeated : 0;
            confirmLaunch(
                &parts_.window, std::move(plan), [this](const RunHandlePtr& run) { adopt(run); },
                [this](const Scenario& scenario) { rehearse(scenario); });
        });
}

void RunStarter::askForSweep() {
    if (!sweepForm_) {
        sweepForm_ =
            makeSweepDialog(&parts_.window, parts_.context, [this](LaunchPlan plan) { confirmSweep(std::move(plan)); });
    }
    sweepForm_->open();
}

void RunStarter::confirmSweep(LaunchPlan plan) {
    const auto leaveForm = [this, scenario = plan.scenario] {
        sweepForm_->hide();
        parts_.setup().replace("Run a Sweep", Draft::of(scenario));
    };
    confirmLaunch(
        sweepForm_, std::move(plan),
        [this, leaveForm](const RunHandlePtr& run) {
            leaveForm();
            adopt(run);
        },
        [this, leaveForm](const Scenario& scenario) {
            leaveForm();
            rehearse(scenario);
        });
}

void RunStarter::rehearse(const Scenario& scenario) {
    introduction_ =
        "This is a rehearsal: nothing is run. A task takes the time that earlier live runs measured for its "
        "function, if any did, and otherwise the duration that the set-up gives it.";
    simulate(
        [scenario, session = parts_.context.sessionFile()] {
            return rehearsalScenario(scenario, learnedModelsFor(session));
        },
        {.name = "rehearsal", .rehearsal = true});
}

void RunStarter::showRecorded() {
    const auto skipped = std::make_shared<std::atomic<bool>>(false);
    parts_.progress.start(
        "Making the recorded run", "Cannot Show the Recording",
        [draft = parts_.setup().draft(), session = parts_.context.sessionFile(), skipped](Job::Control& control) {
            const std::filesystem::path file = session.empty() ? defaultSessionPath(draft.scenario.name) : session;
            const RunResult recorded =
                forecastAsRecorded(draft.scenarioFor(Mode::Simulated),
                                   {.session = file, .name = draft.scenario.name, .depth = Depth::Tasks},
                                   [&] { return *skipped || control.cancelled; });
            return openSavedRun(file, recorded.info.number);
        },
        [this](const RunHandlePtr& run) { adopt(run); });
    parts_.banner.post(Banner::Kind::Info, "Each job is being forecast from what was known as it arrived, for the ETA "
                                           "page to score. For a long log that takes minutes.");
    parts_.banner.addButton("Skip the Remaining Forecasts", [skipped] { *skipped = true; });
    connect(&parts_.progress, &ProgressStrip::busyChanged, &parts_.banner, &QWidget::hide, Qt::SingleShotConnection);
}

void RunStarter::editAndRetry() {
    const auto retry = [this](const std::vector<EditedCommand>& edits) {
        // The run may have ended while the dialog was open.
        RunWatcher& run = parts_.run();
        if (run.active()) {
            run.send(request::SubmitTasks{editedCopies(run.latest()->inputs, edits)});
            return;
        }
        const RunNumber number = run.status().info.number;
        launch([snapshot = run.latest(), edits] { return rerunWithEdits(*snapshot, edits); },
               {.name = fmt::format("rest of #{}, edited", number)}, number, true);
    };
    askToEditCommand(&parts_.window, parts_.run().latest(), parts_.context.selectedTask(), parts_.run().active(),
                     retry);
}

void RunStarter::rerun(bool onlyUnsuccessful) {
    const RunStatus& status = parts_.run().status();
    const MakeScenario make = [snapshot = parts_.run().latest(), onlyUnsuccessful] {
        return onlyUnsuccessful
                   ? rerunScenario(*snapshot, std::array{Outcome::Failed, Outcome::Lost, Outcome::Cancelled})
                   : scenarioOf(snapshot->inputs);
    };
    const RecordOptions record = onlyUnsuccessful
                                     ? RecordOptions{.name = fmt::format("rest of #{}", status.info.number)}
                                     : RecordOptions{.command = status.info.command, .ignored = status.info.ignored};
    if (status.info.mode == Mode::Live) {
        launch(make, record, status.info.number, onlyUnsuccessful);
    } else {
        simulate(make, record);
    }
}

void RunStarter::adopt(const RunHandlePtr& run) {
    parts_.context.setSessionFile(run->status().session);
    parts_.runs.adopt(run);
    if (run->snapshot()->inputs.scenario().workload == parts_.setup().scenario().workload) {
        parts_.setup().markSaved();
    }
    parts_.run().watch(run);
    Q_EMIT parts_.context.sessionChanged();
    Q_EMIT parts_.context.runStarted();
    if (!introduction_.isEmpty()) {
        parts_.banner.post(Banner::Kind::Info, std::exchange(introduction_, {}));
    }
}

void RunStarter::updateCommands() {
    const bool idle = !parts_.progress.busy();
    for (const Command command : {Command::Simulate, Command::Launch, Command::Rehearse}) {
        parts_.enable(command, idle && parts_.setup().draft().hasTasks());
    }
    parts_.enable(Command::Sweep, idle);
    parts_.enable(Command::ShowRecorded, idle && hasRecording(parts_.setup().scenario()));
    const RunWatcher& run = parts_.run();
    const bool repeatable = idle && run.latest() && run.latest()->depth >= Depth::Tasks && !run.status().info.recorded;
    parts_.enable(Command::RunAgain, repeatable);
    const TaskCounts tasks = repeatable ? run.latest()->totals.tasks : TaskCounts{};
    // The tasks of an interrupted live run may still be running, so it is resumed rather than run again.
    const bool over = !run.active() && (!run.live() || run.status().state != RunState::Interrupted);
    parts_.enable(Command::RerunFailed, over && tasks.completed + tasks.rejected < tasks.total);
    const TaskId task = parts_.context.selectedTask();
    parts_.enable(Command::EditAndRetry, repeatable && run.live() && (over || run.active()) && task &&
                                             task.index() < run.latest()->tasks.size() &&
                                             canBeRetried((*run.latest())[task].phase) &&
                                             taskKindOf(run.latest()->inputs, task) == TaskKind::Command);
}

} // namespace signalbox::ui
