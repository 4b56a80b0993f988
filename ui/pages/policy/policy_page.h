#pragma once

#include "ui/figures/charts/chart_view.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"

class QGridLayout;
class QLabel;

namespace signalbox::ui {

class BoardView;
struct PolicyFigures;

/// What a far-memory, elastic or GPU-sharing policy is doing.
class PolicyPage : public Page {
public:
    explicit PolicyPage(PageContext& context);

    void present(const std::shared_ptr<const Snapshot>& snapshot) override;
    void reset() override;
    [[nodiscard]] bool appliesTo(const Snapshot& snapshot) const override;

private:
    /// Takes a pass over the attempts, so it runs in the background, and catches up with the run when it is done.
    void refresh();
    void display(PolicyFigures figures);

    QLabel* totals_;
    BoardView* board_;
    QGridLayout* grid_;
    std::vector<ChartView*> charts_;
    std::shared_ptr<const Snapshot> run_;
    Job refreshing_;
};

} // namespace signalbox::ui
