#include "ui/shell/window/page_table.h"

namespace signalbox::ui {

std::span<const PageRow> pageTable() {
    static constexpr PageRow rows[] = {
        {PageId::Welcome, "Welcome", "home", "What can I try?", WithoutRun::Itself, makeWelcomePage,
         "window.md#a-tour"},
        {PageId::Setup, "Set-up", "settings", "What will the next run be made from?", WithoutRun::Itself, makeSetupPage,
         "window.md#the-set-up"},
        {PageId::Overview, "Overview", "overview", "Is it going well, and when will it end?", WithoutRun::Hint,
         makeOverviewPage, "window.md#the-overview"},
        {PageId::Timeline, "Timeline", "timeline", "What ran where?", WithoutRun::Hint, makeTimelinePage,
         "window.md#the-timeline-and-charts"},
        {PageId::Tasks, "Tasks", "tasks", "Where is my task?", WithoutRun::Hint, makeTasksPage,
         "window.md#tasks-and-the-inspector"},
        {PageId::Endpoints, "Endpoints", "endpoints", "Which endpoints are alive, busy or idle, and why?",
         WithoutRun::Hint, makeEndpointsPage, "window.md#the-endpoints-page"},
        {PageId::Usage, "Usage", "usage", "Who used the machine, who waited, and what stood idle?", WithoutRun::Hint,
         makeUsagePage, "window.md#the-usage-page"},
        {PageId::Eta, "ETA", "eta", "Can I trust the predictions?", WithoutRun::Hint, makeEtaPage,
         "window.md#the-eta-page"},
        {PageId::Compare, "Compare", "compare", "Which strategy is better here?", WithoutRun::Itself, makeComparePage,
         "window.md#the-compare-page"},
        {PageId::Policy, "Policy", "policy", "What is this policy doing?", WithoutRun::Hidden, makePolicyPage,
         "window.md#the-policy-page"},
        {PageId::Results, "Results", "done", "What came of each task, and why did some fail?", WithoutRun::Hidden,
         makeResultsPage, "window.md#results-and-failures"},
        {PageId::Log, "Log", "log", "What happened?", WithoutRun::Hint, makeLogPage, "window.md#the-log-page"},
    };
    return rows;
}

} // namespace signalbox::ui
