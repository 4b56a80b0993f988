#pragma once

#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/figures_table.h"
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
    void slice();

    QLabel* verdict_;
    FiguresTable* scores_;
    std::array<ChartView*, 4> charts_{};
    QComboBox* dimension_;
    FiguresTable* slices_;
    std::shared_ptr<const Snapshot> run_;
    Job slicing_;
};

} // namespace signalbox::ui
