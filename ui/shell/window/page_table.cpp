#include "ui/shell/window/page_table.h"

namespace signalbox::ui {

std::span<const PageRow> pageTable() {
    static constexpr PageRow rows[] = {
        {PageId::Welcome, "Welcome", "home", "What can I try?", WithoutRun::Itself, makeWelcomePage},
        {PageId::Setup, "Set-up", "settings", "What will the next run be made from?", WithoutRun::Itself,
         makeSetupPage},
        {PageId::Overview, "Overview", "overview", "Is it going well, and when will it end?", WithoutRun::Hint,
         makeOverviewPage},
        {PageId::Timeline, "Timeline", "timeline", "What ran where?", WithoutRun::Hint, makeTimelinePage},
        {PageId::Tasks, "Tasks", "tasks", "Where is my task?", WithoutRun::Hint, makeTasksPage},
        {PageId::Endpoints, "Endpoints", "endpoints", "Which endpoints are alive, busy or idle, and why?",
         WithoutRun::Hint, makeEndpointsPage},
        {PageId::Usage, "Usage", "usage", "Who used the machine, who waited, and what stood idle?", WithoutRun::Hint,
         makeUsagePage},
        {PageId::Eta, "ETA", "eta", "Can I trust the predictions?", WithoutRun::Hint, makeEtaPage},
        {PageId::Compare, "Compare", "compare", "Which strategy is better here?", WithoutRun::Itself, makeComparePage},
        {PageId::Policy, "Policy", "policy", "What is this policy doing?", WithoutRun::Hidden, makePolicyPage},
        {PageId::Results, "Results", "done", "What came of each task, and why did some fail?", WithoutRun::Hidden,
         makeResultsPage},
        {PageId::Log, "Log", "log", "What happened?", WithoutRun::Hint, makeLogPage},
    };
    return rows;
}

} // namespace signalbox::ui
