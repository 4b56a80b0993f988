#pragma once

#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"

#include <array>

class QComboBox;
class QLabel;

namespace signalbox::ui {

/// Whether the predictions can be trusted.
class EtaPage : public Page {
public:
    explicit EtaPage(PageContext& context);

    void present(const std::shared_ptr<const Snapshot>& snapshot) override;
    void reset() override;

private:
    /// Takes a pass over the tasks, so it runs in the background, and catches up with the run when it is done.
    void refreshBreakdown();

    QLabel* verdict_;
    SummaryTable* scores_;
    std::array<ChartView*, 4> charts_{};
    QComboBox* dimension_;
    SummaryTable* breakdown_;
    std::shared_ptr<const Snapshot> run_;
    Job breakdownJob_;
};

} // namespace signalbox::ui
