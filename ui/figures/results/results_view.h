#pragma once

#include "core/compare/comparison.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/widgets/job.h"

class QComboBox;
class QHBoxLayout;
class QLabel;

namespace signalbox::ui {

/// A finished comparison: the verdict, the ranking, overlaid charts, and who gains and who loses.
class ResultsView : public QWidget {
    Q_OBJECT

public:
    ResultsView();

    /// It must have a contender.
    void setComparison(Comparison comparison);
    /// With the metric and the baseline that the user has since chosen.
    [[nodiscard]] const Comparison& comparison() const { return comparison_; }
    /// Indexes of the selected contenders.
    [[nodiscard]] std::vector<std::size_t> selected() const;

    void addButton(QWidget* button);

Q_SIGNALS:
    void selectionChanged();
    void rankedBy(Metric metric);

private:
    void rank();
    /// The selected contenders and the baseline.
    [[nodiscard]] Comparison selectedOrAll() const;
    void drawCharts();
    void showDifferences();

    Comparison comparison_;
    QHBoxLayout* buttons_;
    QLabel* verdict_;
    QComboBox* metric_;
    QComboBox* baseline_;
    SummaryTable* ranking_;
    QLabel* footnote_;
    std::array<ChartView*, 6> charts_{};
    QLabel* differencesHeading_;
    QComboBox* dimension_;
    SummaryTable* differences_;
    Job drawing_;
    Job differencesJob_;
};

} // namespace signalbox::ui
