#pragma once

#include "core/compare/comparison.h"
#include "ui/widgets/job.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;
class QVBoxLayout;

namespace signalbox::ui {

/// What to compare: strategies, a baseline, values to vary and seeds.
class PlanForm : public QWidget {
public:
    PlanForm();

    /// Offers the strategies that can run it, and its settings and endpoints to vary.
    void setScenario(const Scenario& scenario);
    /// Ticks just these; the first becomes the baseline.
    void choose(const QStringList& strategies);

    /// Throws InputError if it is incomplete.
    [[nodiscard]] ComparisonPlan plan() const;
    [[nodiscard]] bool savesRuns() const;

private:
    struct VariationRow {
        QWidget* line;
        QComboBox* key;
        QLineEdit* values;
    };

    /// The labels beside a strategy's box.
    struct StrategyLine {
        QLabel* family;
        QLabel* summary;
    };

    QLayout* makeStrategyGrid();
    /// Takes the reason why each strategy cannot run the scenario; empty for those that can.
    void offer(const QStringList& reasons);
    void showSuited();
    void addVariation();
    static Variation variationOf(const VariationRow& row);
    [[nodiscard]] QStringList chosen() const;
    [[nodiscard]] QStringList variableKeys() const;
    void refresh();

    Scenario scenario_;
    bool usingDefaultChoice_ = true; ///< The user has ticked nothing, so the ticks follow the scenario.
    QString wantedBaseline_;         ///< It is the baseline whenever it is ticked.
    std::vector<QCheckBox*> strategies_;
    std::vector<StrategyLine> strategyLines_;
    std::vector<VariationRow> variations_;
    QLabel* subject_;
    QLabel* unsuited_;
    QVBoxLayout* variationLines_;
    QComboBox* baseline_;
    QSpinBox* seeds_;
    QCheckBox* save_;
    QLabel* size_;
    Job checking_;
};

} // namespace signalbox::ui
