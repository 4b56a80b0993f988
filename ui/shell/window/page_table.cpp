#include "ui/shell/window/page_table.h"

#include "ui/pages/compare/compare_page.h"
#include "ui/pages/eta/eta_page.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/pages/policy/policy_page.h"
#include "ui/pages/setup/setup_page.h"
#include "ui/pages/tables/endpoints_page.h"
#include "ui/pages/tables/table_page.h"
#include "ui/pages/timeline/timeline_page.h"
#include "ui/pages/welcome/welcome_page.h"

namespace signalbox::ui {
namespace {

template <typename Kind>
Page* makePage(PageContext& context) {
    return new Kind(context);
}

} // namespace

std::span<const PageRow> pageTable() {
    static constexpr PageRow rows[] = {
        {PageId::Welcome, "Welcome", "home", "What can I try?", WithoutRun::Itself, makePage<WelcomePage>},
        {PageId::Setup, "Set-up", "settings", "What will the next run be made from?", WithoutRun::Itself,
         makePage<SetupPage>},
        {PageId::Overview, "Overview", "overview", "Is it going well, and when will it end?", WithoutRun::Hint,
         makePage<OverviewPage>},
        {PageId::Timeline, "Timeline", "timeline", "What ran where?", WithoutRun::Hint, makePage<TimelinePage>},
        {PageId::Tasks, "Tasks", "tasks", "Where is my task?", WithoutRun::Hint, makePage<TasksPage>},
        {PageId::Endpoints, "Endpoints", "endpoints", "Which endpoints are alive, busy or idle, and why?",
         WithoutRun::Hint, makePage<EndpointsPage>},
        {PageId::Eta, "ETA", "eta", "Can I trust the predictions?", WithoutRun::Hint, makePage<EtaPage>},
        {PageId::Compare, "Compare", "compare", "Which strategy is better here?", WithoutRun::Itself,
         makePage<ComparePage>},
        {PageId::Policy, "Policy", "policy", "What is this policy doing?", WithoutRun::Hidden, makePage<PolicyPage>},
        {PageId::Log, "Log", "log", "What happened?", WithoutRun::Hint, makePage<LogPage>},
    };
    return rows;
}

} // namespace signalbox::ui
