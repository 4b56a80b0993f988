#include "ui/shell/dialogs/collect_dialog.h"

#include "core/collect/collect.h"
#include "core/model/errors.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QCheckBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>

namespace signalbox::ui {
namespace {

const char* const collectLoginKey = "collect/login";
const char* const collectFolderKey = "collect/folder";

class CollectDialog : public WorkDialog {
public:
    CollectDialog(QWidget* parent, PathChosen open)
        : WorkDialog(parent, "Collect from a Cluster",
                     "Gather a Slurm cluster's jobs, nodes and rules into a folder, with read-only commands. If the "
                     "folder has an export already, the new days are added to it.",
                     "Collect"),
          open_(std::move(open)) {
        setObjectName("collectDialog");
        const QSettings settings;
        login_->setText(settings.value(collectLoginKey).toString());
        folder_->setText(settings.value(collectFolderKey, QDir::current().filePath("cluster")).toString());
        folder_->setMinimumWidth(22 * fontMetrics().height());
        folder_->setAccessibleName("Folder");
        notes_->setObjectName("notes");
        notes_->setMinimumHeight(12 * fontMetrics().height());
        notes_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
        notes_->hide();

        auto* form = new QFormLayout(fields_);
        form->setContentsMargins({});
        form->addRow("&Login host", login_);
        form->addRow("&From", from_);
        form->addRow("&Until", to_);
        form->addRow("Folder", row({folder_, button("&Browse…", "open", [this] { browse(); })}));
        form->addRow("", steps_);
        addItems(&body(), {fields_, {notes_, 1}});
        login_->setFocus();
    }

protected:
    void submit() override {
        if (!collected_.empty()) {
            return openCollected();
        }
        if (folder_->text().trimmed().isEmpty()) {
            throw InputError("no folder is named", "Type a name, or press Browse.");
        }
        const CollectRequest request{.folder = pathFrom(folder_->text().trimmed()),
                                     .login = login_->text().trimmed().toStdString(),
                                     .from = from_->text().trimmed().toStdString(),
                                     .to = to_->text().trimmed().toStdString(),
                                     .steps = steps_->isChecked()};
        QSettings settings;
        settings.setValue(collectLoginKey, qs(request.login));
        settings.setValue(collectFolderKey, pathText(request.folder));
        notes_->hide();
        inBackground(
            [request](Job::Control& control) {
                CollectRequest watched = request;
                watched.progress = [&control](double fraction) {
                    return control.advance(fraction > 0 ? fraction : -1);
                };
                return collectExport(watched);
            },
            [this, request](const Collected& result) { tell(result, request.folder); });
    }

private:
    static QLineEdit* field(const char* name, const QString& placeholder = {}) {
        auto* edit = new QLineEdit;
        edit->setObjectName(name);
        edit->setPlaceholderText(placeholder);
        return edit;
    }

    void browse() {
        chooseFolderToOpen(this, "Collect into",
                           [this](const std::filesystem::path& folder) { folder_->setText(pathText(folder)); });
    }

    /// What the site hid is shown before the export is opened.
    void tell(const Collected& result, const std::filesystem::path& folder) {
        collected_ = result.jobs > 0 ? folder : "";
        if (result.jobs > 0 && result.notes.empty()) {
            return openCollected();
        }
        QStringList paragraphs(qs(describe(result)));
        std::ranges::transform(result.notes, std::back_inserter(paragraphs), messageText);
        notes_->setPlainText(paragraphs.join("\n\n"));
        notes_->show();
        if (result.jobs > 0) {
            fields_->setEnabled(false);
            buttons().button(QDialogButtonBox::Ok)->setText("Open");
        }
    }

    void openCollected() {
        finish();
        open_(collected_);
    }

    PathChosen open_;
    std::filesystem::path collected_; ///< Set once there is an export to open.
    QWidget* fields_ = new QWidget;
    QLineEdit* login_ = field("login", "This computer, or a host such as me@login.example.org");
    QLineEdit* from_ = field("from", "The export's end or 30 days back, or a date such as 2026-03-01");
    QLineEdit* to_ = field("to", "Now, or a date");
    QLineEdit* folder_ = field("folder");
    QCheckBox* steps_ = new QCheckBox("Also job &steps, for the CPU time and memory that jobs used");
    QPlainTextEdit* notes_ = readOnlyText("What was collected");
};

} // namespace

void showCollectDialog(QWidget* parent, PathChosen open) {
    showModal(new CollectDialog(parent, std::move(open)));
}

} // namespace signalbox::ui
