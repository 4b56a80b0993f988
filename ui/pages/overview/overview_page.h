#pragma once

#include "ui/pages/common/page.h"
#include "ui/pages/overview/headlines.h"

#include <QTimer>

class QGridLayout;

namespace signalbox::ui {

class ChartView;
class ElidedLabel;
class EndpointPanel;
class TaskBar;

class OverviewPage : public Page {
public:
    explicit OverviewPage(PageContext& context);

    void present(const SnapshotPtr& snapshot) override;
    void reset() override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Tile {
        ElidedLabel* caption = nullptr;
        ElidedLabel* value = nullptr;
        ElidedLabel* detail = nullptr;
    };

    QWidget* makeTile(std::size_t index);
    void refreshChart(std::size_t index);
    void refreshNextChart();

    std::array<Tile, headlineCount> tiles_;
    TaskBar* bar_;
    EndpointPanel* endpoints_;
    QGridLayout* grid_;
    std::vector<ChartView*> charts_;
    SnapshotPtr snapshot_;
    /// Refreshes one chart at each tick, so that no single frame has to draw them all.
    QTimer chartTimer_;
    std::size_t nextChart_ = 0;
    std::size_t staleCharts_ = 0;
};

} // namespace signalbox::ui
