#include "ui/shell/controllers/run_starter.h"

#include "core/formats/demos.h"
#include "core/run/as_recorded.h"
#include "core/run/rehearsal.h"
#include "core/run/sessions.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/widgets/text.h"

#include <fmt/format.h>

namespace signalbox::ui {

RunStarter::RunStarter(const Workbench& bench, SpeedBox& speed) : bench_(bench), speed_(speed) {
    const auto fresh = [this](const std::function<void()>& start) {
        return [this, start] {
            introduction_.clear();
            start();
        };
    };
    bench.onSetup(Command::Simulate, this, fresh([this] { startSetup(Mode::Simulated); }));
    bench.onSetup(Command::Launch, this, fresh([this] { startSetup(Mode::Live); }));
    bench.onSetup(Command::Rehearse, this, [this] { rehearse(bench_.setup().draft().scenarioFor(Mode::Live)); });
    bench.on(Command::ShowRecorded, this, fresh([this] { showRecorded(); }));
    bench.on(Command::RunAgain, this, fresh([this] { rerun(false); }));
    bench.on(Command::RerunFailed, this, fresh([this] { rerun(true); }));
    for (const auto& [request, mode] :
         {std::pair{&PageContext::simulationRequested, Mode::Simulated}, {&PageContext::launchRequested, Mode::Live}}) {
        connect(&bench.context, request, this, [this, wanted = mode](const Scenario& scenario) {
            introduction_.clear();
            bench_.context.setScenario(scenario);
            startSetup(wanted);
        });
    }
    connect(&bench.setup(), &Setup::changed, this, &RunStarter::updateCommands);
    connect(&bench.run(), &RunWatcher::updated, this, &RunStarter::updateCommands);
    connect(&bench.progress, &ProgressStrip::busyChanged, this, &RunStarter::updateCommands);
    updateCommands();
}

void RunStarter::startDemo(const Demo& demo) {
    bench_.progress.start(
        "Preparing the demo", "Cannot Open the Demo", [&demo](Job::Control&) { return demo.scenario(); },
        [this, &demo](Scenario scenario) {
            bench_.setup().replace("Open Demo", Draft::ofDemo(demo.name, std::move(scenario), demo.watchFor));
            const Draft draft = bench_.setup().draft();
            introduction_ = qs(demo.watchFor);
            if (!demo.race.empty()) {
                bench_.banner.post(Banner::Kind::Info, std::exchange(introduction_, {}));
                Q_EMIT bench_.context.pageRequested(PageId::Compare);
                Q_EMIT bench_.context.raceRequested(qsList(demo.race), demo.speed);
            } else if (demo.live) {
                startSetup(Mode::Live);
            } else {
                if (demo.onPolicyPage) {
                    const auto showPage = [this] { Q_EMIT bench_.context.pageRequested(PageId::Policy); };
                    // Queued, because the page may have no tab until the window has seen the new run.
                    connect(&bench_.run(), &RunWatcher::replaced, this, showPage,
                            static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
                }
                speed_.setCurrentIndex(0);
                simulate([draft] { return draft.scenario; }, {.command = draft.command(Mode::Simulated)}, demo.speed);
            }
        });
}

void RunStarter::startSetup(Mode mode) {
    const Draft& draft = bench_.setup().draft();
    const MakeScenario make = [draft, mode] { return draft.scenarioFor(mode); };
    const RecordOptions record{.command = draft.command(mode), .ignored = draft.notes.ignored};
    mode == Mode::Live ? launch(make, record) : simulate(make, record);
}

void RunStarter::simulate(MakeScenario make, RecordOptions record, std::optional<double> suited) {
    record.session = bench_.context.sessionFile();
    bench_.progress.start(
        "Starting the simulation", "Cannot Simulate",
        [make = std::move(make), record, suited, chosen = speed_.chosen()](Job::Control&) mutable {
            Scenario scenario = make();

            const double watchable = suited ? *suited : watchableSpeed(scenario);
            if (record.session.empty()) {
                record.session = defaultSessionPath(scenario.name);
            }
            return std::pair(startSimulation(std::move(scenario), {record, chosen.value_or(watchable)}), watchable);
        },
        [this](const std::pair<RunHandlePtr, double>& started) {
            adopt(started.first);
            speed_.setSuited(started.second);
        });
}

void RunStarter::launch(MakeScenario make, RecordOptions record, std::function<std::filesystem::path()> startFolder) {
    record.session = bench_.context.sessionFile();
    bench_.progress.start(
        "Checking the launch", "Cannot Launch",
        [make = std::move(make), record, startFolder = std::move(startFolder)](Job::Control&) {
            return planLaunch(make(),
                              {.record = record, .startFolder = startFolder ? startFolder() : std::filesystem::path()});
        },
        [this](LaunchPlan plan) {
            confirmLaunch(
                &bench_.window, std::move(plan), [this](const RunHandlePtr& run) { adopt(run); },
                [this](const Scenario& scenario) { rehearse(scenario); });
        });
}

void RunStarter::rehearse(const Scenario& scenario) {
    introduction_ = "This is a rehearsal: nothing is run. Tasks take the times that earlier live runs measured.";
    simulate(
        [scenario, session = bench_.context.sessionFile()] {
            return rehearsalScenario(scenario, learnedModelsFor(session));
        },
        {.name = "rehearsal", .rehearsal = true});
}

void RunStarter::showRecorded() {
    bench_.progress.start(
        "Making the recorded run", "Cannot Show the Recording",
        [draft = bench_.setup().draft(), session = bench_.context.sessionFile()](Job::Control&) {
            const std::filesystem::path file = session.empty() ? defaultSessionPath(draft.scenario.name) : session;
            const RunResult recorded =
                runAsRecorded(draft.scenarioFor(Mode::Simulated), {.session = file, .depth = Depth::Tasks});
            return openSavedRun(file, recorded.info.number);
        },
        [this](const RunHandlePtr& run) { adopt(run); });
}

void RunStarter::rerun(bool onlyUnsuccessful) {
    const RunStatus& status = bench_.run().status();
    const MakeScenario make = [snapshot = bench_.run().latest(), onlyUnsuccessful] {
        return onlyUnsuccessful
                   ? rerunScenario(*snapshot, std::array{Outcome::Failed, Outcome::Lost, Outcome::Cancelled})
                   : scenarioOf(snapshot->inputs);
    };
    const RecordOptions record = onlyUnsuccessful
                                     ? RecordOptions{.name = fmt::format("rest of #{}", status.info.number)}
                                     : RecordOptions{.command = status.info.command, .ignored = status.info.ignored};
    if (status.info.mode == Mode::Live) {
        launch(make, record, [status] { return startFolderOf(status.session, status.info.number); });
    } else {
        simulate(make, record);
    }
}

void RunStarter::adopt(const RunHandlePtr& run) {
    bench_.context.setSessionFile(run->status().session);
    bench_.runs.adopt(run);
    if (run->snapshot()->inputs.scenario().workload == bench_.setup().scenario().workload) {
        bench_.setup().markKept();
    }
    bench_.run().watch(run);
    Q_EMIT bench_.context.sessionChanged();
    Q_EMIT bench_.context.runStarted();
    if (!introduction_.isEmpty()) {
        bench_.banner.post(Banner::Kind::Info, std::exchange(introduction_, {}));
    }
}

void RunStarter::updateCommands() {
    const bool free = !bench_.progress.busy();
    for (const Command command : {Command::Simulate, Command::Launch, Command::Rehearse}) {
        bench_.enable(command, free && bench_.setup().draft().hasTasks());
    }
    bench_.enable(Command::ShowRecorded, free && !bench_.setup().scenario().workload->recordings.empty());
    const RunWatcher& run = bench_.run();
    const bool repeatable = free && run.latest() && run.latest()->depth >= Depth::Tasks && !run.status().info.recorded;
    bench_.enable(Command::RunAgain, repeatable);
    const TaskCounts tasks = repeatable ? run.latest()->totals.tasks : TaskCounts{};
    // The tasks of an interrupted live run may still be running, so it is resumed rather than run again.
    const bool over = !run.active() && (!run.live() || run.status().state != RunState::Interrupted);
    bench_.enable(Command::RerunFailed, over && tasks.completed + tasks.rejected < tasks.total);
}

} // namespace signalbox::ui
