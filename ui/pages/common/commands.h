#pragma once

#include <cstdint>
#include <vector>

class QAction;
class QObject;

namespace signalbox::ui {

/// Everything that a menu, a toolbar or a page's button can do. Each is one action, wherever it is offered.
enum class Command : std::uint8_t {
    Open,
    OpenEndpoints,
    OpenTrace,
    OpenFunctions,
    OpenExport,
    CollectCluster,
    SaveScenario,
    ListSessions,
    NewSession,
    SaveSession,
    Export,
    ExportResults,
    Quit,

    EditStrategy,
    EditEndpoints,
    EditFunctions,
    EditTasks,
    PasteTasks,
    GenerateTasks,
    ReshapeTasks,
    Find,

    Simulate,
    Launch,
    Sweep,
    Rehearse,
    ShowRecorded,
    ComparePolicies,
    AskQuestion,
    Pause,
    Step,
    Stop,
    Faster,
    Slower,
    WhatIf,
    ChangeStrategy,
    AddTasks,

    WatchCluster,
    AskWhen,
    ChooseNotices,
    ResumeWatch,

    ResumeRun,
    RenameRun,
    AnnotateRun,
    RunAgain,
    RerunFailed,
    ReplayAsTrace,
    UseAsSetup,
    OverlayRun,
    DeleteRun,

    CancelTask,
    RetryTask,
    EditAndRetry,
    CancelListed,
    RetryListed,

    AddEndpoint,
    DrainEndpoint,
    BlockEndpoint,
    BreakEndpoint,
    RemoveEndpoint,
    TestEndpoint,

    Present,
    Replay,
    FollowClock,
    About,
};

/// An action for each Command, in its order, with its text, icon, shortcut and tip.
std::vector<QAction*> makeActions(QObject* parent);

} // namespace signalbox::ui
