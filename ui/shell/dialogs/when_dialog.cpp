#include "core/watch/answer_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/dialogs/await_answer.h"
#include "ui/shell/dialogs/entry_form.h"
#include "ui/shell/dialogs/watch_dialogs.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

namespace signalbox::ui {
namespace {

QWidget* startOptionCard(const StartOption& option) {
    auto* card = new Card;
    QVBoxLayout* layout =
        column(card, 10, 3, {plainLabel(qs(option.partition) + ": " + qs(waitText(option.wait)), Tone::Heading)});
    for (const auto& [text, tone] : {std::pair{option.reason, Tone::Normal}, {gainsText(option), Tone::Muted}}) {
        if (!text.empty()) {
            layout->addWidget(plainLabel(qs(text), tone));
        }
    }
    return card;
}

class WhenDialog : public WorkDialog {
public:
    WhenDialog(QWidget* parent, const RunWatcher& run)
        : WorkDialog(parent, "When Would This Job Start?",
                     "Describe a job to see how long it would wait if you submitted it now. Nothing is submitted. "
                     "Four jobs in five should start within the range that is given.",
                     "Forecast"),
          run_(run), watch_(run.watchHandle()), form_(new JobForm(*run.latest(), "Each in turn")) {
        offerToClose(buttons());
        form_->setFixedWidth(18 * fontMetrics().height());
        auto* answer = new QWidget;
        column(answer, 0, 8, {options_, basis_, emptySpace(1)});
        body().addLayout(row(nullptr, 0, 16, {form_, {scrolling(answer), 1}}));
        resize(880, 480);
        WorkDialog::accept();
    }

protected:
    void submit() final {
        while (const std::unique_ptr<QLayoutItem> item{options_->takeAt(0)}) {
            delete item->widget();
        }
        basis_->clear();
        inBackground([watch = watch_,
                      job = form_->request()](Job::Control& control) { return awaitAnswer(watch->when(job), control); },
                     [this](const std::vector<StartOption>& options) {
                         for (const StartOption& option : options) {
                             options_->addWidget(startOptionCard(option));
                         }
                         basis_->setText(answerBasisText(run_));
                     });
    }

private:
    const RunWatcher& run_;
    WatchHandlePtr watch_;
    JobForm* form_;
    QVBoxLayout* options_ = column();
    QLabel* basis_ = plainLabel({}, Tone::Muted);
};

} // namespace

void askWhen(QWidget* parent, const RunWatcher& run) {
    showModal(new WhenDialog(parent, run));
}

} // namespace signalbox::ui
