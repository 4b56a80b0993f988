#include "core/formats/load.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/shell/dialogs/import_dialog.h"
#include "ui/theme/theme.h"
#include "ui/widgets/job.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableWidget>

using namespace signalbox;

class ImportDialogTest : public QObject {
    Q_OBJECT

    static constexpr int patience = 30'000;

    test::Scratch scratch_;
    QWidget window_;
    QPointer<QDialog> dialog_;
    std::filesystem::path file_;
    std::optional<ColumnMapping> chosen_;

    template <typename Widget>
    Widget& child(const char* name) {
        return *dialog_->findChild<Widget*>(name);
    }

    QPushButton& button(const QString& text) {
        const QList<QPushButton*> all = dialog_->findChildren<QPushButton*>();
        return **std::ranges::find(all, text, [](const QPushButton* each) { return each->text().remove('&'); });
    }

    [[nodiscard]] bool settled() {
        return QTest::qWaitFor([&] { return !child<QLabel>("summary").text().startsWith("Reading"); }, patience);
    }

    [[nodiscard]] bool open(std::string_view table, ColumnMapping known = {}) {
        file_ = scratch_.write("export.csv", table);
        chosen_.reset();
        window_.show();
        ui::importTable(&window_, file_, std::move(known),
                        [this](ColumnMapping mapping) { chosen_ = std::move(mapping); });
        dialog_ = window_.findChild<QDialog*>("import-dialog");
        return QTest::qWaitForWindowExposed(dialog_) && settled();
    }

    [[nodiscard]] bool choose(const char* name, const QString& text) {
        auto& box = child<QComboBox>(name);
        QTest::mouseClick(&box, Qt::LeftButton);
        QAbstractItemView& list = *box.view();
        list.setCurrentIndex(list.model()->index(box.findText(text), 0));
        QTest::keyClick(&list, Qt::Key_Return);
        return settled() && box.currentText() == text;
    }

private Q_SLOTS:
    void initTestCase() { ui::applyTheme(ui::ThemeChoice::Light); }

    void cleanup() {
        delete dialog_;
        ui::finishBackgroundWork();
    }

    void guessesCanBeCorrectedAndTheMappingLoads() {
        QVERIFY(open("Render farm, week 12\n\n"
                     "Job;Owner;Submitted;Took;Cores;RAM (GB);Scene\n"
                     "r-101;ana;2024-03-18 09:00:00;1,5;8;16;<b>harbour</b>\n"
                     "r-102;ben;2024-03-18 09:10:00;90;4;8;forest\n"
                     "r-103;ana;2024-03-18 09:12:00;broken;4;8;forest\n"
                     "r-104;cy;2024-03-18 10:00:00;30;16;64;city\n"));
        QCOMPARE(child<QComboBox>("column-arrival").currentText(), "Submitted");
        QCOMPARE(child<QComboBox>("column-duration").currentText(), "(none)");
        QCOMPARE(child<QLabel>("reading-memory").text(), "16 GiB, 8 GiB, 8 GiB");
        QVERIFY(child<QLabel>("summary").text().contains("No column gives a duration"));
        QCOMPARE(child<QTableWidget>("rows").item(0, 6)->text(), "<b>harbour</b>");

        QVERIFY(choose("column-duration", "Took"));
        QVERIFY(choose("unit-duration", "minutes"));
        QVERIFY(choose("column-user", "(none)"));
        QCOMPARE(child<QLabel>("reading-duration").text(), "1 min 30 s, 1 h 30 min, 30 min");
        QCOMPARE(child<QLabel>("summary").text(), "3 tasks read, 1 row skipped.");
        QCOMPARE(child<QPlainTextEdit>("problems").toPlainText(),
                 "1. Line 6: 'broken' in the column 'Took' is not a time");
        QVERIFY(child<QTableWidget>("rows").item(2, 0)->font().strikeOut());
        if (const QString picture = qEnvironmentVariable("SIGNALBOX_SCREENSHOTS"); !picture.isEmpty()) {
            QTest::qWait(0);
            dialog_->grab().save(picture + "/import.png");
        }

        QTest::mouseClick(&button("Import"), Qt::LeftButton);
        QVERIFY(chosen_);
        const LoadedScenario loaded = loadScenario({.trace = file_, .columns = *chosen_});
        const Workload& tasks = *loaded.scenario.workload;
        QCOMPARE(tasks.size(), 3);
        QCOMPARE(loaded.notes.skipped, 1);
        QCOMPARE(tasks.name(TaskId(2)), "r-104");
        QCOMPARE(tasks.rows()[TaskId(2)].arrival, timeAt(3600));
        QCOMPARE(tasks.rows()[TaskId(0)].truth.duration, fromSeconds(90));
        QCOMPARE(tasks.users.size(), 0);
    }

    void ambiguousDatesWaitForTheUser() {
        QVERIFY(open("submitted,runtime\n01/02/2024,5\n02/02/2024,5\n"));
        QVERIFY(child<QLabel>("error").text().contains("ambiguous"));
        QVERIFY(!button("Import").isEnabled());
        QVERIFY(choose("unit-arrival", "month/day/year"));
        QVERIFY(!child<QLabel>("error").isVisible());
        QCOMPARE(child<QLabel>("reading-arrival").text(), "0 s, 31 d");
        QVERIFY(button("Import").isEnabled());
    }

    void aKnownMappingIsShownAndCancellingChoosesNothing() {
        QVERIFY(open("a,b\n1,2\n3,4\n", {{"duration", {"b", "h"}}}));
        QCOMPARE(child<QLabel>("reading-duration").text(), "2 h, 4 h");
        QTest::mouseClick(&button("Cancel"), Qt::LeftButton);
        QTRY_VERIFY(dialog_.isNull());
        QVERIFY(!chosen_);
    }

    void aFileThatIsNoTableSaysSo() {
        QVERIFY(open("just some words\n"));
        QVERIFY(child<QLabel>("error").text().contains("no table", Qt::CaseInsensitive));
        QVERIFY(!button("Import").isEnabled());
    }
};

SIGNALBOX_SUITE(ImportDialogTest)
#include "import_dialog_test.moc"
