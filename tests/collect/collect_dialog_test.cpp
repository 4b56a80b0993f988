#include "tests/collect/fake_slurm.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"
#include "ui/shell/dialogs/collect_dialog.h"
#include "ui/widgets/job.h"

#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPointer>
#include <QProgressBar>

using namespace signalbox;
using namespace signalbox::test;

class CollectDialogTest : public QObject {
    Q_OBJECT

    struct Window : QWidget {
        FakeSlurm slurm;
        Scratch folder;
        std::filesystem::path opened;
        QPointer<QDialog> dialog;

        Window() {
            ui::showCollectDialog(this, [this](const std::filesystem::path& path) { opened = path; });
            dialog = findChild<QDialog*>();
            type("login", "");
            type("folder", folder.path().c_str());
            type("from", "2024-03-01");
            type("to", "2024-03-03");
        }
        void type(const char* field, const char* text) const { findChild<QLineEdit*>(field)->setText(text); }
    };

private Q_SLOTS:
    void showsAMistakeAndThenOpensTheExport() {
        Window window;
        window.type("to", "soon");
        window.dialog->accept();
        QVERIFY(eventually([&] { return window.findChild<QLabel*>("problem")->text().contains("is not a date"); }));
        window.type("to", "2024-03-03");
        window.dialog->accept();
        QVERIFY(eventually([&] { return !window.opened.empty(); }));
        QVERIFY(std::filesystem::exists(window.opened / "sacct.txt"));
    }

    void tellsWhatWasHiddenBeforeItOpens() {
        Window window;
        window.slurm.setAnswer("config", "SchedulerType = sched/backfill\nPrivateData = jobs\n");
        window.dialog->accept();
        QVERIFY(eventually(
            [&] { return window.findChild<QPlainTextEdit*>()->toPlainText().contains("PrivateData=jobs"); }));
        QVERIFY(window.opened.empty());
        window.dialog->accept();
        QVERIFY(window.opened == window.folder.path());
    }

    void showsProgressAndKeepsWhatWasReadWhenCancelled() {
        Window window;
        window.slurm.precede("sacct", "case $2 in *03-01T23*) sleep 600; esac");
        window.dialog->accept();
        QVERIFY(eventually([&] { return window.findChild<QProgressBar*>()->value() == 50; }));
        window.dialog->reject();
        ui::finishBackgroundWork();
        QVERIFY(window.opened.empty());
        QVERIFY(readFile(window.folder.path("period.txt")).contains("To=2024-03-02"));
    }
};

SIGNALBOX_SUITE(CollectDialogTest)
#include "collect_dialog_test.moc"
