#include "ui/shell/dialogs/edit_command_dialog.h"

#include "core/analysis/sentences.h"
#include "core/model/errors.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QCheckBox>
#include <QFontDatabase>
#include <QPlainTextEdit>

namespace signalbox::ui {
namespace {

class EditCommandDialog : public WorkDialog {
public:
    EditCommandDialog(QWidget* parent, SnapshotPtr run, TaskId task, bool going,
                      std::function<void(std::vector<EditedCommand>)> edited)
        : WorkDialog(parent, "Edit and Retry",
                     going ? "The corrected command joins this run as a new task, and starts once there is room."
                           : "This run is over, so all its tasks that did not complete go into a new one, with the "
                             "corrected command. You see them before they start.",
                     going ? "Run" : "Launch…"),
          run_(std::move(run)), task_(task), edited_(std::move(edited)) {
        text_->setAccessibleName("Command");
        text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        text_->setTabChangesFocus(true);
        text_->setPlainText(qs(writtenCommand(run_->inputs, task)));
        alsoOthers_->setAccessibleName("Change the others too");
        alsoOthers_->setChecked(true);
        alsoOthers_->hide();
        const QString problem = firstLine(messageText(whyEnded(*run_, task)), 300);
        addItems(&body(), {plainLabel("Task " + qs(run_->inputs.taskName(task)) + ": " + problem, Tone::Muted),
                           {text_, 1},
                           alsoOthers_});
        connect(text_, &QPlainTextEdit::textChanged, this, &EditCommandDialog::findOthers);
        resize(QSize(42, 18) * fontMetrics().height());
        text_->setFocus();
    }

protected:
    void submit() override {
        if (text_->toPlainText().trimmed().isEmpty()) {
            throw InputError("the command is empty", "Type the command to run.");
        }
        std::vector<EditedCommand> edits{edit()};
        if (alsoOthers_->isChecked()) {
            edits.insert(edits.end(), others_.begin(), others_.end());
        }
        finish();
        edited_(std::move(edits));
    }

private:
    [[nodiscard]] EditedCommand edit() const { return {task_, text_->toPlainText().toStdString()}; }

    void findOthers() {
        // Only those that the box has counted for this very text are changed.
        others_.clear();
        finding_.start([run = run_, edit = edit()](Job::Control&) { return sameEditOfOthers(*run, edit); },
                       [this](std::vector<EditedCommand> others) {
                           others_ = std::move(others);
                           alsoOthers_->setText("Make the same change in " + counted(others_.size(), "other task") +
                                                " that did not complete");
                           alsoOthers_->setVisible(!others_.empty());
                       });
    }

    SnapshotPtr run_;
    TaskId task_;
    std::function<void(std::vector<EditedCommand>)> edited_;
    QPlainTextEdit* text_ = new QPlainTextEdit;
    QCheckBox* alsoOthers_ = new QCheckBox;
    std::vector<EditedCommand> others_;
    Job finding_;
};

} // namespace

void askToEditCommand(QWidget* parent, SnapshotPtr run, TaskId task, bool going,
                      std::function<void(std::vector<EditedCommand>)> edited) {
    showModal(new EditCommandDialog(parent, std::move(run), task, going, std::move(edited)));
}

} // namespace signalbox::ui
