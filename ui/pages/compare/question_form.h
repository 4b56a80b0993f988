#pragma once

#include "core/compare/questions.h"
#include "ui/widgets/panels.h"

class QDateTimeEdit;
class QLineEdit;
class QSpinBox;

namespace signalbox::ui {

class StrategyBox;

/// Four questions about today's cluster, each a sentence with blanks.
class QuestionForm : public QWidget {
public:
    /// Makes the plan of the question that was asked, or throws InputError.
    using MakePlan = std::function<ComparisonPlan()>;

    explicit QuestionForm(std::function<void(const MakePlan&)> asked);

    /// Offers its nodes, limits and dates. What was typed stays for as long as it fits.
    void setToday(const LoadedScenario& today);

private:
    QWidget* makeCard(const QString& title, QLabel* note, BoxItems blanks, Variation (QuestionForm::*question)() const);
    void offerNodes();
    void offerLimits();
    void showLimit();
    void offerMaintenance();

    [[nodiscard]] Variation nodesQuestion() const;
    [[nodiscard]] Variation workQuestion() const;
    [[nodiscard]] Variation limitQuestion() const;
    [[nodiscard]] Variation maintenanceQuestion() const;

    std::function<void(const MakePlan&)> asked_;
    Scenario today_;
    std::vector<formats::NamedLimit> limits_;

    QLabel* subject_;
    QLabel* guess_;
    StrategyBox* strategy_;
    QWidget* cards_;
    QSpinBox* nodeCount_;
    QComboBox* nodesLike_;
    QSpinBox* percent_;
    QWidget* limitCard_;
    QLabel* limitNote_;
    QComboBox* limit_;
    QLabel* presentLimit_;
    QSpinBox* newLimit_;
    QLabel* maintenanceNote_;
    QLineEdit* nodesOut_;
    QDateTimeEdit* date_; ///< Holds the log's local time, as if it were UTC.
    QLineEdit* offset_;   ///< In its place, where there are no dates.
    QLineEdit* length_;
};

} // namespace signalbox::ui
