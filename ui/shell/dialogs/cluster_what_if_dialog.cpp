#include "core/model/errors.h"
#include "core/watch/answer_text.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/dialogs/await_answer.h"
#include "ui/shell/dialogs/entry_form.h"
#include "ui/shell/dialogs/watch_dialogs.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/tabs.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QLineEdit>

namespace signalbox::ui {
namespace {

const char* const withoutChange = "Without the change";
const char* const withChange = "With the change";

Cell momentCell(const Snapshot& run, Time time) {
    return time == never ? Cell{"–"} : Cell{"≈ " + nearTimeText(run, time), toSeconds(time)};
}

Table queueOutcomeTable(const Snapshot& run, const ClusterWhatIf& answer) {
    Table table{.columns = {{"The jobs that are there now", false}, {withoutChange}, {withChange}}};
    const auto add = [&](const char* title, const auto& cell) {
        table.rows.push_back({{title}, cell(answer.current), cell(answer.changed)});
    };
    add("Mean wait from now", [](const QueueOutcome& outcome) {
        return cellOf(outcome.starts.empty() ? std::nullopt : std::optional(toSeconds(outcome.meanWait)),
                      Unit::Seconds);
    });
    add("The last one ends", [&](const QueueOutcome& outcome) { return momentCell(run, outcome.lastFinish); });
    add("Could never start", [](const QueueOutcome& outcome) { return cellOf(outcome.stuck); });
    return table;
}

Cell shiftCell(const ClusterWhatIf::JobShift& shift) {
    if (shift.current == never || shift.changed == never) {
        return {shift.current == never ? "–" : "would not start"};
    }
    const double later = toSeconds(shift.changed - shift.current);
    return {std::abs(later) < 1 ? "the same" : secondsText(std::abs(later)) + (later > 0 ? " later" : " sooner"),
            later};
}

Table jobShiftTable(const Snapshot& run, const ClusterWhatIf& answer) {
    Table table{.columns = {{"The start of my job", false}, {withoutChange}, {withChange}, {"Difference"}}};
    for (const ClusterWhatIf::JobShift& shift : answer.mine) {
        table.rows.push_back(
            {{qs(shift.job)}, momentCell(run, shift.current), momentCell(run, shift.changed), shiftCell(shift)});
    }
    return table;
}

Chart stillWaitingChart(const Snapshot& run, const ClusterWhatIf& answer) {
    Chart chart{.title = "Jobs still waiting",
                .note = "forecast, if no others arrive",
                .x = {.unit = Unit::Seconds, .calendar = run.calendar},
                .y = {"Jobs", Unit::Count},
                .emptyText = "No job is waiting."};
    const auto add = [&](const QueueOutcome& outcome, const char* name, Ink ink, Qt::PenStyle stroke) {
        auto left = static_cast<double>(outcome.starts.size() + outcome.stuck);
        if (left == 0) {
            return;
        }
        Series& series =
            chart.series.emplace_back(Series{name, Mark::Steps, ink, stroke, {{toSeconds(answer.at), left}}});
        for (const Time start : outcome.starts) {
            series.points.emplace_back(toSeconds(std::max(start, answer.at)), --left);
        }
    };
    add(answer.changed, withChange, Ink::Blue, Qt::SolidLine);
    add(answer.current, withoutChange, Ink::Neutral, Qt::DashLine);
    add(answer.added, "The added jobs", Ink::Orange, Qt::DotLine);
    return chart;
}

class ClusterWhatIfDialog : public WorkDialog {
public:
    ClusterWhatIfDialog(QWidget* parent, const RunWatcher& run)
        : WorkDialog(parent, "What If",
                     "The queue is forecast as it is and with a change. The change is only imagined: nothing is done "
                     "to the cluster.",
                     "Forecast"),
          run_(run), watch_(run.watchHandle()) {
        offerToClose(buttons());
        addDrain();
        addMaintenance();
        addBurst();
        tabs_->setAccessibleName("Kind of change");
        tabs_->setFixedWidth(22 * fontMetrics().height());
        verdict_->setObjectName("verdict");
        outcomes_->fitRows(3);
        shifts_->fitRows(4);
        QVBoxLayout* results = column(nullptr, 0, 8, {verdict_, detail_, outcomes_, {chart_, 1}, shifts_});
        body().addLayout(row(nullptr, 0, 16, {tabs_, {results, 1}}));
        resize(1040, 640);
        clearAnswer();
    }

protected:
    void submit() override {
        clearAnswer();
        const QueueChange change = readers_.at(static_cast<std::size_t>(tabs_->currentIndex()))(run_.latest()->now);
        inBackground(
            [watch = watch_, change](Job::Control& control) { return awaitAnswer(watch->tryChange(change), control); },
            [this, kind = tabs_->tabText(tabs_->currentIndex())](const ClusterWhatIf& answer) {
                showAnswer(kind, answer);
            });
    }

private:
    /// Gives the change that a form describes, or throws InputError.
    using ReadChange = std::function<QueueChange(Time now)>;

    void addChange(const QString& title, const QString& explanation, EntryForm* form, ReadChange read) {
        auto* tab = new QWidget;
        column(tab, 10, 10, {plainLabel(explanation, Tone::Muted), form, emptySpace(1)});
        tabs_->addTab(tab, title);
        readers_.push_back(std::move(read));
    }

    void addDrain() {
        auto* form = new EntryForm;
        const QLineEdit* nodes = form->addEntry("Nodes to drain", {}, "n[1-4], or a partition");
        const QLineEdit* length = form->addEntry("Drained for", {}, "For good");
        addChange("Drain nodes", "From now on they start no job. Those that run there carry on.", form, [=](Time now) {
            if (textIn(*nodes).empty()) {
                throw InputError("no node is named", "Give a list such as n[1-4],n7, or a partition's name.");
            }
            const Time end = after(now, durationIn(*length).value_or(forever));
            return QueueChange{.closures = {{NodeClosure::Kind::Down, "drain", {textIn(*nodes)}, now, end}}};
        });
    }

    void addMaintenance() {
        auto* form = new EntryForm;
        const QLineEdit* delay = form->addEntry("Begins in", "2h", "At once");
        const QLineEdit* length = form->addEntry("Lasts", "4h", "For good");
        const QLineEdit* nodes = form->addEntry("On nodes", {}, "All, or n[1-4], or a partition");
        addChange("Maintenance", "No job starts whose time limit reaches into it.", form, [=](Time now) {
            NodeClosure window{.name = "maintenance", .from = after(now, durationIn(*delay).value_or(Duration()))};
            window.to = after(window.from, durationIn(*length).value_or(forever));
            if (!textIn(*nodes).empty()) {
                window.nodes = {textIn(*nodes)};
            }
            return QueueChange{.closures = {window}};
        });
    }

    void addBurst() {
        auto* form = new JobForm(*run_.latest(), "The default");
        const QLineEdit* count = form->addEntry("Number of jobs", "100", "One");
        addChange("Burst of jobs", "You submit these now, all alike.", form, [=](Time) {
            constexpr std::uint32_t most = 10'000;
            return QueueChange{.jobs = std::vector(countIn(*count, 1, most).value_or(1), form->request())};
        });
    }

    void clearAnswer() {
        for (QWidget* part : std::initializer_list<QWidget*>{verdict_, detail_, outcomes_, shifts_}) {
            part->hide();
        }
        chart_->setChart({.title = "Jobs still waiting", .emptyText = "Describe a change, and press Forecast."});
    }

    void showAnswer(const QString& kind, const ClusterWhatIf& answer) {
        const Snapshot& cluster = *run_.latest();
        const QStringList sentences = qsList(whatIfSentences(answer));
        verdict_->setText(kind + ". " + sentences.value(0));
        detail_->setText((sentences.mid(1) << answerBasisText(run_)).join(' '));
        outcomes_->setTable(queueOutcomeTable(cluster, answer));
        shifts_->setTable(jobShiftTable(cluster, answer));
        chart_->setChart(stillWaitingChart(cluster, answer));
        for (QWidget* part : std::initializer_list<QWidget*>{verdict_, detail_, outcomes_}) {
            part->show();
        }
        shifts_->setVisible(!answer.mine.empty());
    }

    const RunWatcher& run_;
    WatchHandlePtr watch_;
    QTabWidget* tabs_ = plainTabs();
    std::vector<ReadChange> readers_; ///< By tab.
    QLabel* verdict_ = plainLabel({}, Tone::Heading);
    QLabel* detail_ = plainLabel();
    SummaryTable* outcomes_ = new SummaryTable("Outcomes");
    SummaryTable* shifts_ = new SummaryTable("Shifts of my jobs");
    ChartView* chart_ = new ChartView;
};

} // namespace

void askClusterWhatIf(QWidget* parent, const RunWatcher& run) {
    showModal(new ClusterWhatIfDialog(parent, run));
}

} // namespace signalbox::ui
