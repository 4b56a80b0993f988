#include "ui/pages/common/commands.h"

#include "ui/widgets/icons.h"

#include <QAction>

namespace signalbox::ui {
namespace {

struct CommandRow {
    Command command;
    const char* text;
    const char* brief; ///< The shorter text, for a button.
    const char* icon;
    const char* shortcut;
    const char* tip;
};

// clang-format off
constexpr CommandRow commandRows[] = {
    {Command::Open, "&Open…", "Open", "open", "Ctrl+O", "Open a session, scenario, trace or endpoints file"},
    {Command::OpenEndpoints, "Open E&ndpoints…", "Endpoints", "endpoints", "Ctrl+Shift+E", "Take the endpoints from a file"},
    {Command::OpenTrace, "Open &Trace…", "Trace", "trace", "Ctrl+Shift+T", "Take the tasks from a file"},
    {Command::OpenFunctions, "Open &Functions…", "Functions", "function", "", "Take functions from a file"},
    {Command::OpenExport, "Open Cl&uster Export…", "Cluster Export", "", "", "Open a folder with a cluster's log, nodes and rules"},
    {Command::CollectCluster, "Co&llect from a Cluster…", "Collect", "", "", "Gather a Slurm cluster's log, nodes and rules, with commands that only read"},
    {Command::SaveScenario, "&Save Scenario…", "Save Scenario", "save", "Ctrl+S", "Save the set-up as a scenario file"},
    {Command::ListSessions, "All Sess&ions…", "Sessions", "log", "Ctrl+Shift+O", "List your runs, open one, or delete old ones"},
    {Command::NewSession, "Ne&w Session", "New Session", "add", "Ctrl+N", "Save the next runs in a new session"},
    {Command::SaveSession, "Save a &Copy of the Session…", "Save a Copy", "", "Ctrl+Shift+S", "Write all its runs to another file"},
    {Command::Export, "&Export…", "Export", "export", "Ctrl+E", "Write a report, or the run's data, to a file"},
    {Command::ExportResults, "Ex&port Results…", "Export Results", "export", "", "Write each task's parameters, state and value or output, over all reruns"},
    {Command::Quit, "&Quit", "Quit", "", "Ctrl+Q", "Close the window"},

    {Command::EditStrategy, "Strategy and &Settings", "Settings", "settings", "Ctrl+,", "Edit the strategy's settings"},
    {Command::EditEndpoints, "&Endpoints", "Endpoints", "endpoints", "", "Edit the endpoints of the next run"},
    {Command::EditFunctions, "F&unctions", "Functions", "function", "", "Edit the functions of the next run"},
    {Command::EditTasks, "&Tasks", "Tasks", "tasks", "", "See the tasks of the next run"},
    {Command::PasteTasks, "&Paste Commands…", "Paste Commands", "terminal", "Ctrl+Shift+V", "Make a task of each line"},
    {Command::GenerateTasks, "&Generate Workload…", "Generate Workload", "generate", "Ctrl+G", "Generate synthetic tasks to simulate"},
    {Command::ReshapeTasks, "Scale or &Cut Trace…", "Scale or Cut", "zoom-fit", "", "Change the load, or keep a window of time"},
    {Command::Find, "&Find Task", "Find", "search", "Ctrl+F", "Search the run's tasks"},

    {Command::Simulate, "&Simulate", "Simulate", "play", "Ctrl+R", "Run the set-up against a virtual clock"},
    {Command::Launch, "&Launch…", "Launch", "launch", "Ctrl+L", "Really run the commands, after you confirm"},
    {Command::Sweep, "Run a Sweep…", "Sweep", "terminal", "Ctrl+Shift+L", "Run a command for every combination of some values"},
    {Command::Rehearse, "Re&hearse", "Rehearse", "", "Ctrl+Shift+R", "Simulate a launch from what earlier live runs learned"},
    {Command::ShowRecorded, "Show as Recor&ded", "As Recorded", "", "", "Show the schedule that the trace recorded, as a run"},
    {Command::ComparePolicies, "Compare Policies", "Compare Policies", "compare", "", "Replay the set-up under several strategies"},
    {Command::AskQuestion, "Try Other Hardware or Limits", "Try Other Hardware", "what-if", "", "Ask what more nodes, more work, another limit or a maintenance would do"},
    {Command::Pause, "&Pause", "Pause", "pause", "Ctrl+P", "Stop the clock; in a live run, start nothing more"},
    {Command::Step, "St&ep", "Step", "step", "Ctrl+.", "Go to the next moment at which something happens"},
    {Command::Stop, "S&top", "Stop", "stop", "Ctrl+K", "Cancel all that is unfinished and end the run"},
    {Command::Faster, "&Faster", "Faster", "", "Ctrl+]", "Raise the speed of simulation and replay"},
    {Command::Slower, "Slo&wer", "Slower", "", "Ctrl+[", "Lower the speed of simulation and replay"},
    {Command::WhatIf, "What &If…", "What If", "what-if", "Ctrl+I", "Forecast a change before making it"},
    {Command::ChangeStrategy, "&Change Strategy…", "Change Strategy", "", "", "Continue this run under another strategy"},
    {Command::AddTasks, "&Add Tasks…", "Add Tasks", "add", "", "Submit more tasks to this run"},

    {Command::WatchCluster, "W&atch a Cluster…", "Watch", "pulse", "Ctrl+Shift+W", "Follow a Slurm cluster and forecast its queue, with commands that only read"},
    {Command::AskWhen, "W&hen Would a Job Start?", "When Would It Start?", "eta", "Ctrl+J", "Forecast the wait of a job in each partition, without submitting it"},
    {Command::ChooseNotices, "&Notifications…", "Notifications", "info", "", "See the watch's latest notices, and choose which you are told of"},
    {Command::ResumeWatch, "&Carry On Watching", "Carry On Watching", "play", "", "Read the cluster again, and go on with this watch"},

    {Command::ResumeRun, "Resu&me Live Run…", "Resume", "launch", "", "Resume a live run that was interrupted"},
    {Command::RenameRun, "Re&name…", "Rename", "edit", "F2", "Rename this run"},
    {Command::AnnotateRun, "N&otes…", "Notes", "log", "", "Write notes that go with this run and its reports"},
    {Command::RunAgain, "Run &Again", "Run Again", "retry", "", "Start a new run from the same inputs"},
    {Command::RerunFailed, "Rerun Failed Tas&ks", "Rerun Failed", "retry", "", "Run only what failed, was lost or was cancelled"},
    {Command::ReplayAsTrace, "Repla&y as Trace", "Replay as Trace", "", "", "Turn this run's measured times into a trace to simulate"},
    {Command::UseAsSetup, "&Use as Set-up", "Use as Set-up", "", "", "Make this run's inputs the set-up"},
    {Command::OverlayRun, "O&verlay Another Run…", "Overlay", "compare", "", "Compare this run with another, such as its rehearsal"},
    {Command::DeleteRun, "Delete…", "Delete", "remove", "", "Delete this run from the session"},

    {Command::CancelTask, "&Cancel Task", "Cancel", "stop", "", "Cancel the selected task"},
    {Command::RetryTask, "&Retry Task", "Retry", "retry", "", "Try the selected task again"},
    {Command::EditAndRetry, "&Edit Command and Retry…", "Edit and Retry", "edit", "", "Correct the selected task's command, and run that"},
    {Command::CancelListed, "Cancel All &Listed…", "Cancel Listed", "", "", "Cancel the unfinished tasks on the Tasks page"},
    {Command::RetryListed, "Retry &All Listed…", "Retry Listed", "", "", "Retry the unsuccessful tasks on the Tasks page"},

    {Command::AddEndpoint, "&Add Endpoint…", "Add", "add", "", "Add an endpoint to this run"},
    {Command::DrainEndpoint, "&Drain Endpoint", "Drain", "drain", "", "Stop giving the endpoint new work, or start again"},
    {Command::BlockEndpoint, "&Block Functions…", "Block", "block", "", "Keep functions away from the endpoint"},
    {Command::BreakEndpoint, "Brea&k Endpoint…", "Break", "power", "", "Begin a simulated outage"},
    {Command::RemoveEndpoint, "&Remove Endpoint…", "Remove", "remove", "", "Take the endpoint out of this run"},
    {Command::TestEndpoint, "&Test Endpoint…", "Test", "pulse", "", "Check that the endpoint can be reached and can run tasks"},

    {Command::Present, "&Present", "Present", "fullscreen", "F5", "Fill the screen with the pages, in large type"},
    {Command::Replay, "&Replay", "Replay", "play", "Ctrl+Space", "Play the run again from the cursor"},
    {Command::FollowClock, "Back to &Now", "Now", "follow", "Ctrl+End", "Show the run's latest moment again"},
    {Command::About, "&About Signalbox", "About", "info", "", "Version and licence"},
};
// clang-format on

} // namespace

std::vector<QAction*> makeActions(QObject* parent) {
    std::vector<QAction*> actions(std::size(commandRows));
    for (const CommandRow& entry : commandRows) {
        auto* action = new QAction(entry.text, parent);
        action->setIconText(entry.brief);
        if (*entry.icon != '\0') {
            action->setIcon(icon(entry.icon));
        }
        action->setShortcut(QKeySequence(entry.shortcut));
        const QString keys = action->shortcut().toString(QKeySequence::NativeText);
        action->setToolTip(keys.isEmpty() ? entry.tip : QString("%1 (%2)").arg(entry.tip, keys));
        actions.at(static_cast<std::size_t>(entry.command)) = action;
    }
    return actions;
}

} // namespace signalbox::ui
