#pragma once

#include "core/compare/comparison.h"
#include "ui/widgets/job.h"

#include <QWidget>

class QHBoxLayout;
class QLabel;

namespace signalbox::ui {

class ChartView;
class SummaryTable;

/// A comparison with today's cluster in plain words: what the first page of its report says.
class AnswerView : public QWidget {
public:
    AnswerView();

    /// It must have Comparison::today.
    void setComparison(const Comparison& comparison);
    void addButton(QWidget* button);

private:
    struct Content;

    void present(Content content);

    QLabel* period_;
    QLabel* question_;
    QLabel* detail_;
    QLabel* answer_;
    QLabel* cautions_;
    ChartView* curve_;
    SummaryTable* alternatives_;
    QLabel* whoHeading_;
    QLabel* whoGains_;
    SummaryTable* users_;
    SummaryTable* accounts_;
    QLabel* accuracy_;
    QLabel* unmodelled_;
    QHBoxLayout* buttons_;
    Job working_;
};

} // namespace signalbox::ui
