#include "core/run/sessions.h"
#include "ui/figures/results/results_view.h"
#include "ui/figures/results/status_text.h"
#include "ui/reports/export_dialog.h"
#include "ui/shell/dialogs/run_dialogs.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QComboBox>

namespace signalbox::ui {
namespace {

QString overlayTitle(const RunInfo& info) {
    return QString("#%1 %2 (%3)").arg(QString::number(info.number), firstLine(qs(info.name), 40), modeWord(info));
}

class OverlayDialog : public QDialog {
public:
    OverlayDialog(QWidget* parent, std::filesystem::path session, RunResult shown, const std::vector<RunInfo>& runs)
        : QDialog(parent), session_(std::move(session)), shown_(std::move(shown)) {
        setWindowTitle("Overlay Another Run");
        bool rehearsalFound = false;
        for (const RunInfo& run : runs) {
            if (run.number == shown_.info.number) {
                continue;
            }
            other_->addItem(overlayTitle(run), run.number);
            if (shown_.info.mode == Mode::Live && run.number < shown_.info.number && run.rehearsal &&
                !std::exchange(rehearsalFound, true)) {
                other_->setCurrentIndex(other_->count() - 1);
            }
        }
        results_->addButton(
            button("Export…", "export", [this] { askToExport(this, results_->comparison(), session_); }));
        QHBoxLayout* choice = row({lineLabel(overlayTitle(shown_.info) + " beside"), other_, emptySpace(),
                                   button("Close", {}, [this] { accept(); })});
        waiting_->setAlignment(Qt::AlignCenter);
        column(this, 12, 8, {choice, {waiting_, 1}, {results_, 1}});
        resize(parent->size() * 0.9);

        connect(other_, &QComboBox::currentIndexChanged, this, &OverlayDialog::load);
        load();
    }

private:
    void load() {
        results_->hide();
        waiting_->setText("Reading the run…");
        waiting_->show();
        loading_.start(
            [session = session_, number = other_->currentData().toInt(), shown = shown_](Job::Control&) {
                std::array runs{loadSavedRun(session, number, Depth::Tasks), shown};
                for (RunResult& run : runs) {
                    run.info.name = overlayTitle(run.info).toStdString();
                }
                return comparisonOf(runs);
            },
            [this](Comparison comparison) {
                results_->setComparison(std::move(comparison));
                waiting_->hide();
                results_->show();
            },
            [this](const QString& problem) { waiting_->setText(problem); });
    }

    std::filesystem::path session_;
    RunResult shown_;
    QComboBox* other_ = comboBox("Other run");
    QLabel* waiting_ = plainLabel({}, Tone::Muted);
    ResultsView* results_ = new ResultsView;
    Job loading_;
};

} // namespace

void overlayRuns(QWidget* parent, const std::filesystem::path& session, RunResult shown,
                 const std::vector<RunInfo>& runs) {
    showModal(new OverlayDialog(parent, session, std::move(shown), runs));
}

} // namespace signalbox::ui
