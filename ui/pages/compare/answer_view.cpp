#include "ui/pages/compare/answer_view.h"

#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/results/answer_figures.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

struct AnswerView::Content {
    AnswerText text;
    Chart curve;
    Table alternatives;
    Table users;
    Table accounts;
};

AnswerView::AnswerView()
    : period_(plainLabel({}, Tone::Muted)), question_(plainLabel({}, Tone::Heading)),
      detail_(plainLabel({}, Tone::Muted)), answer_(plainLabel()), cautions_(plainLabel({}, Tone::Problem)),
      curve_(new ChartView), alternatives_(new SummaryTable("What was tried")),
      whoHeading_(plainLabel("Who gains and who loses", Tone::Heading)), whoGains_(plainLabel()),
      users_(new SummaryTable("Waits by user")), accounts_(new SummaryTable("Waits by account")),
      accuracy_(plainLabel()), unmodelled_(plainLabel({}, Tone::Muted)), buttons_(row()) {
    question_->setObjectName("question");
    answer_->setObjectName("answer");
    answer_->setFont(scaled(font(), 1.2));
    for (QLabel* label : {question_, answer_, whoGains_, accuracy_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    curve_->setFixedHeight(15 * fontMetrics().height());
    for (SummaryTable* table : {alternatives_, users_, accounts_}) {
        table->fitRows(10);
    }
    auto* content = new QWidget;
    column(content, 12, 8,
           {period_, question_, detail_, answer_, cautions_, curve_, alternatives_, whoHeading_, whoGains_, users_,
            accounts_, plainLabel("How far the replay is from the record", Tone::Heading), accuracy_, unmodelled_,
            emptySpace(1)});
    buttons_->setContentsMargins(8, 6, 8, 8);
    buttons_->addStretch();
    column(this, 0, 0, {scrolling(content), buttons_});
}

void AnswerView::addButton(QWidget* button) {
    buttons_->addWidget(button);
}

void AnswerView::setComparison(const Comparison& comparison) {
    present({.text = {.answer = "Working it out…"}});
    working_.start(
        [comparison](Job::Control&) {
            const Answer answer = answerOf(comparison).value();
            return Content{textOf(answer, comparison), sizeCurve(answer, comparison),
                           alternativesTable(answer, comparison), groupsTable(answer.users, "User", comparison),
                           groupsTable(answer.accounts, "Account", comparison)};
        },
        [this](Content content) { present(std::move(content)); },
        [this](const QString& problem) { answer_->setText(problem); });
}

void AnswerView::present(Content content) {
    const AnswerText& text = content.text;
    const QString unmodelled = qsList(text.unmodelled).join("\n• ");
    for (const auto& [label, words] :
         {std::pair{period_, qs(text.period)},
          {question_, qs(text.question)},
          {detail_, qs(text.detail)},
          {answer_, qs(text.answer)},
          {cautions_, qsList(text.cautions).join('\n')},
          {whoGains_, qs(text.whoGains)},
          {accuracy_, qs(text.accuracy)},
          {unmodelled_, unmodelled.isEmpty() ? QString() : QString("Not modelled:\n• " + unmodelled)}}) {
        label->setText(words);
        label->setVisible(!words.isEmpty());
    }
    whoHeading_->setVisible(!text.whoGains.empty());
    curve_->setVisible(!content.curve.empty());
    curve_->setChart(std::move(content.curve));
    for (const auto& [view, table] :
         {std::pair{alternatives_, &content.alternatives}, {users_, &content.users}, {accounts_, &content.accounts}}) {
        view->setVisible(!table->rows.empty());
        view->setTable(std::move(*table));
    }
}

} // namespace signalbox::ui
