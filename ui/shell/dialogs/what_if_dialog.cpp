#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/dialogs/await_answer.h"
#include "ui/shell/dialogs/run_dialogs.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/tabs.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QKeyEvent>

namespace signalbox::ui {
namespace {

QString effectText(const WhatIfAnswer& answer, const Noun& task) {
    const auto neverRun = [](const ExpectedOutcome& outcome) { return outcome.tasks - outcome.completed; };
    if (neverRun(answer.changed) > neverRun(answer.current)) {
        return counted(neverRun(answer.changed) - neverRun(answer.current), "more " + qs(task.one)) +
               " would never run.";
    }
    if (answer.current.finish == never || answer.changed.finish == never) {
        return "Too little has been learned to say when it would end.";
    }
    const Duration gain = answer.current.finish - answer.changed.finish;
    if (std::chrono::abs(gain) * 200 <= answer.current.finish - answer.at) {
        return QString("The %1 that have arrived would end at about the same time.").arg(qs(task.many));
    }
    return QString("The %1 that have arrived would end %2 %3.")
        .arg(qs(task.many), qs(formatDuration(std::chrono::abs(gain))), gain > Duration{} ? "sooner" : "later");
}

Chart tasksLeftChart(const WhatIfAnswer& answer, const Noun& task) {
    Chart chart{.title = qs(task.manyTitle) + " left",
                .x = {"Time", Unit::Seconds},
                .y = {qs(task.manyTitle), Unit::Count},
                .emptyText = "Nothing is waiting or running."};
    chart.series = {levelSeries(answer.current.unfinished, "Without the change", Ink::Neutral),
                    levelSeries(answer.changed.unfinished, "With the change", Ink::Blue)};
    chart.series.front().stroke = Qt::DashLine;
    return chart;
}

class WhatIfDialog : public WorkDialog {
public:
    WhatIfDialog(QWidget* parent, PageContext& context, ChangeKind first)
        : WorkDialog(parent, "What If",
                     "The run is copied and simulated ahead from what it has learned, as it is and with the change. "
                     "Nothing changes until you apply it.",
                     "Apply"),
          run_(context.run().handle()), status_(context.run().status()), opening_(context.run().latest()) {
        for (const ChangeKind kind :
             {ChangeKind::Strategy, ChangeKind::LoseEndpoint, ChangeKind::AddEndpoint, ChangeKind::AddTasks}) {
            ChangeEditor* editor = makeChangeEditor(kind, context.run().latest(), context.selectedEndpoint());
            editor->edited = [this] { debounce_.start(); };
            tabs_->addTab(editor, editor->accessibleName());
        }
        tabs_->setAccessibleName("Kind of change");
        tabs_->setCurrentIndex(static_cast<int>(first));
        tabs_->setFixedWidth(fontMetrics().height() * 28);
        QHBoxLayout* sides = row(nullptr, 0, 16, {tabs_, {makeResults(), 1}});
        body().addLayout(sides);
        resize(980, 560);

        if (status_.info.mode == Mode::Simulated && status_.state == RunState::Running) {
            run_->send(request::Pause{});
            connect(this, &QDialog::finished, this, [this] { run_->send(request::Resume{}); });
        }
        debounce_.setSingleShot(true);
        debounce_.setInterval(250);
        connect(&debounce_, &QTimer::timeout, this, &WhatIfDialog::forecast);
        connect(tabs_, &QTabWidget::currentChanged, this, &WhatIfDialog::forecast);
        forecast();
    }

protected:
    /// Enter in a box asks for its forecast, and must not apply the change.
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
            WorkDialog::keyPressEvent(event);
        }
    }

private:
    static constexpr std::array figureNames{"Ends at", "Mean completion time", "Would complete", "Deadline misses"};

    QLayout* makeResults() {
        verdict_->setObjectName("verdict");
        auto* grid = new QGridLayout;
        const auto put = [grid](QLabel* label, std::size_t line, int across) {
            grid->addWidget(label, static_cast<int>(line), across, across == 0 ? Qt::AlignLeft : Qt::AlignRight);
            return label;
        };
        put(lineLabel("Without the change", Tone::Muted), 0, 1);
        put(lineLabel("With the change", Tone::Muted), 0, 2);
        for (std::size_t line = 0; line < figureNames.size(); ++line) {
            put(lineLabel(figureNames[line], Tone::Muted), line + 1, 0);
            current_[line] = put(lineLabel(), line + 1, 1);
            changed_[line] = put(lineLabel({}, Tone::Heading), line + 1, 2);
        }
        return column(nullptr, 0, 10, {verdict_, grid, {chart_, 1}});
    }

    [[nodiscard]] const Noun& noun() const { return wordsOf(*opening_).task; }
    [[nodiscard]] ChangeEditor& editor() const { return *static_cast<ChangeEditor*>(tabs_->currentWidget()); }

    void showOutcome(const std::array<QLabel*, figureNames.size()>& labels, const ExpectedOutcome& outcome) const {
        labels[0]->setText(outcome.finish == never ? "–" : momentText(*opening_, outcome.finish));
        labels[1]->setText(outcome.meanJct ? qs(formatDuration(fromSeconds(*outcome.meanJct))) : "–");
        labels[2]->setText(countText(outcome.completed) + " of " + countText(outcome.tasks));
        labels[3]->setText(countText(outcome.deadlineMisses));
    }

    void withoutForecast(const QString& why) {
        verdict_->setText(why);
        for (QLabel* label : changed_) {
            label->setText("–");
        }
        chart_->setChart(
            {.title = qs(noun().manyTitle) + " left", .emptyText = "There is no forecast of this change yet."});
    }

    void forecast() {
        setProblem({});
        forecasting_.cancel();
        const ChangeEditor::MakeRequest make = editor().request();
        withoutForecast(make ? "Forecasting…" : "Make a change on the left to see its forecast.");
        forecasting_.start(
            [run = run_, make](Job::Control& control) {
                return awaitAnswer(run->whatIf(make ? std::vector{make()} : std::vector<RunRequest>()), control);
            },
            [this, changed = static_cast<bool>(make)](const WhatIfAnswer& answer) {
                Chart chart = tasksLeftChart(answer, noun());
                showOutcome(current_, answer.current);
                if (changed) {
                    verdict_->setText(effectText(answer, noun()));
                    showOutcome(changed_, answer.changed);
                } else {
                    chart.series.pop_back();
                }
                chart_->setChart(std::move(chart));
            },
            [this](const QString& problem) {
                withoutForecast("There is no forecast.");
                setProblem(problem);
            });
    }

    void submit() override {
        if (!editor().commit()) {
            return;
        }
        debounce_.stop();
        const ChangeEditor::MakeRequest make = editor().request();
        if (!make) {
            throw InputError("there is no change to apply", "Describe one first.");
        }
        inBackground(
            [make, status = status_](Job::Control&) {
                RunRequest change = make();
                return std::pair(consentFor(change, status), std::move(change));
            },
            [this](const std::pair<std::optional<Consent>, RunRequest>& asked) {
                const auto go = [this, change = asked.second] { apply(change); };
                asked.first ? withConsent(this, *asked.first, "Add to the Live Run", go) : go();
            });
    }

    static std::optional<Consent> consentFor(const RunRequest& change, const RunStatus& status) {
        const auto* endpoint = std::get_if<request::AddEndpoint>(&change);
        const auto* tasks = std::get_if<request::SubmitTasks>(&change);
        if (status.info.mode != Mode::Live || (endpoint == nullptr && tasks == nullptr)) {
            return std::nullopt;
        }
        return consentToAdd(endpoint != nullptr ? Addition(endpoint->endpoint) : Addition(tasks->added),
                            startFolderOf(status.session, status.info.number));
    }

    void apply(const RunRequest& change) {
        inBackground([run = run_, change](Job::Control& control) { awaitAnswer(run->send(change), control); },
                     [this] { finish(); });
    }

    RunHandlePtr run_;
    RunStatus status_;
    SnapshotPtr opening_; ///< The run as the dialog opened, for its calendar.
    QTabWidget* tabs_ = plainTabs();
    QLabel* verdict_ = plainLabel({}, Tone::Title);
    std::array<QLabel*, figureNames.size()> current_{};
    std::array<QLabel*, figureNames.size()> changed_{};
    ChartView* chart_ = new ChartView;
    QTimer debounce_;
    Job forecasting_;
};

} // namespace

void askWhatIf(QWidget* parent, PageContext& context, ChangeKind first) {
    showModal(new WhatIfDialog(parent, context, first));
}

} // namespace signalbox::ui
