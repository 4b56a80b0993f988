#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/tables/filtered_table_page.h"

namespace signalbox::ui {
namespace {

/// Everyone's jobs, with their forecasts.
class WatchedJobsPage : public FilteredTablePage {
public:
    explicit WatchedJobsPage(PageContext& context)
        : FilteredTablePage(
              context, jobTable(), "job", "Id, job name, user, account, partition or node",
              {"Waiting or running", "Waiting", "Running", "Completed", "Did not complete", "Any state"}) {
        listTasks();
        refilter();
    }

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override {
        using enum TaskPhase;
        const std::vector<std::vector<TaskPhase>> phases{
            {Waiting, Running}, {Waiting}, {Running}, {Completed}, {Failed, Rejected, Cancelled, Lost}, {}};
        return filterOf(TaskFilter{phases.at(static_cast<std::size_t>(kind)), endpoint, std::move(search),
                                   context().taskFilter(), context().range()});
    }
};

/// Each node, as Slurm describes it.
class WatchedNodesPage : public FilteredTablePage {
public:
    explicit WatchedNodesPage(PageContext& context)
        : FilteredTablePage(context, watchedNodeTable(), "node", "Name, partition or reason",
                            {"Any state", "Idle", "In use", "Drained or down", "Reserved"}) {
        table().setSelectionMode(QAbstractItemView::NoSelection);
    }

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override {
        using enum NodeStatus::State;
        const std::vector<std::vector<NodeStatus::State>> states{
            {}, {Idle, PoweredDown}, {Mixed, Allocated}, {Draining, Drained, Down}, {Reserved}};
        return filterOf(NodeFilter{states.at(static_cast<std::size_t>(kind)), endpoint, std::move(search)});
    }
};

} // namespace

Page* makeWatchedJobsPage(PageContext& context) {
    return new WatchedJobsPage(context);
}

Page* makeWatchedNodesPage(PageContext& context) {
    return new WatchedNodesPage(context);
}

} // namespace signalbox::ui
