#include "ui/shell/dialogs/watch_dialogs.h"

#include "core/model/quantities.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/dialogs/entry_form.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>

namespace signalbox::ui {
namespace {

class WatchDialog : public WorkDialog {
public:
    WatchDialog(QWidget* parent, std::function<void(const WatchHandlePtr&)> started)
        : WorkDialog(parent, "Watch a Cluster",
                     "Follow a Slurm cluster and forecast its queue. Signalbox only reads: it runs commands such as "
                     "squeue and sacct as you, and changes nothing. An earlier watch of the cluster carries on.",
                     "Watch"),
          started_(std::move(started)),
          login_(remembered("Login host", "login", "This computer, or such as me@login.example.org")),
          every_(remembered("Read it every", "every", "As before, or " + qs(formatDuration(defaultPollPeriod)))),
          keep_(remembered("Keep ended jobs for", "keep", "As before, or " + qs(formatDuration(defaultKeep)))) {
        login_->setMinimumWidth(24 * fontMetrics().height());
        addItems(&body(), {form_, plainLabel("A login host must let ssh in without a prompt. The first reading "
                                             "includes recent accounting, and may take a minute.",
                                             Tone::Muted)});
        login_->setFocus();
    }

protected:
    void submit() override {
        const WatchOptions options{
            .access = {.login = textIn(*login_)}, .every = durationIn(*every_), .keep = durationIn(*keep_)};
        inBackground(
            [options](Job::Control& control) { return startWatch(options, [&] { return control.cancelled.load(); }); },
            [this](const WatchHandlePtr& watch) {
                for (const QLineEdit* box : {login_, every_, keep_}) {
                    QSettings().setValue("watch/" + box->objectName(), box->text().trimmed());
                }
                finish();
                started_(watch);
            });
    }

private:
    QLineEdit* remembered(const QString& label, const QString& key, const QString& placeholder) {
        QLineEdit* box = form_->addEntry(label, QSettings().value("watch/" + key).toString(), placeholder);
        box->setObjectName(key);
        return box;
    }

    std::function<void(const WatchHandlePtr&)> started_;
    EntryForm* form_ = new EntryForm;
    QLineEdit* login_;
    QLineEdit* every_;
    QLineEdit* keep_;
};

QWidget* noticeList(const Snapshot& run) {
    QStringList lines;
    for (const Notice& notice : run.cluster->notices | std::views::reverse) {
        lines << nearTimeText(run, notice.at) + "  " + qs(notice.text);
    }
    QPlainTextEdit* list = readOnlyText("Latest notices", lines.isEmpty() ? "There is none yet." : lines.join('\n'));
    list->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    list->setMinimumWidth(36 * list->fontMetrics().height());
    return list;
}

} // namespace

void askToWatch(QWidget* parent, std::function<void(const WatchHandlePtr&)> started) {
    showModal(new WatchDialog(parent, std::move(started)));
}

void chooseNotices(QWidget* parent, const RunWatcher& run) {
    using enum Notice::Kind;
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Notifications");
    QVBoxLayout* layout =
        column(dialog, 16, 8, {plainLabel("While a cluster is watched, tell me when", Tone::Heading)});
    for (const auto& [kind, text] : {std::pair{JobStarted, "A job of mine starts"},
                                     {JobEnded, "A job of mine ends"},
                                     {NodeDown, "A node goes down"},
                                     {IdleWhileWaiting, "CPUs are idle while jobs wait"}}) {
        auto* box = new QCheckBox(text);
        box->setChecked(wantsNotices(kind));
        QObject::connect(box, &QCheckBox::toggled, box,
                         [chosen = kind](bool wanted) { setWantsNotices(chosen, wanted); });
        layout->addWidget(box);
    }
    if (const SnapshotPtr& latest = run.latest(); latest && latest->cluster) {
        layout->addSpacing(8);
        addItems(layout, {plainLabel("The latest from " + noticeTitle(*latest->cluster), Tone::Heading),
                          {noticeList(*latest), 1}});
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    layout->addWidget(buttons);
    showModal(dialog);
}

void offerToClose(QDialogButtonBox& buttons) {
    QPushButton* close = buttons.button(QDialogButtonBox::Cancel);
    close->setText("Close");
    close->setAutoDefault(false);
}

QString answerBasisText(const RunWatcher& run) {
    const Snapshot& latest = *run.latest();
    return QString("From the %1 as it was read at %2%3.")
        .arg(latest.cluster && latest.cluster->simulated ? "simulated cluster" : "cluster",
             nearTimeText(latest, latest.now), run.stale() ? ", which is out of date" : "");
}

} // namespace signalbox::ui
