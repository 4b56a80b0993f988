// The manual, and the advice that the window gives.

#include "core/model/advice.h"
#include "tests/ui/console.h"
#include "ui/shell/manual/manual.h"
#include "ui/shell/manual/manual_view.h"
#include "ui/shell/window/page_table.h"
#include "ui/widgets/text.h"

#include <QDialog>
#include <QDirIterator>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QRegularExpression>
#include <QTreeWidget>

using namespace signalbox;
using namespace signalbox::test;

class HelpTest : public QObject {
    Q_OBJECT

    // moc cannot read raw strings that hold quotes or backslashes, so the patterns here are plain ones.

    /// One of Signalbox's own flags or commands, in a sentence.
    static const QRegularExpression& commandLine() {
        static const QRegularExpression pattern(
            "[ `']--(set|endpoints|functions|trace|live|session|stay-open|strategy|vary|background|as-recorded)"
            "(?![\\w=-])|[ `']signalbox (run|resume|rerun|each|watch|when|logs|status|results|collect|compare|report|"
            "usage|sessions|wait)\\b|`signalbox \\w");
        return pattern;
    }

    static bool exists(const QUrl& place) {
        const auto isIt = [&](const ui::ManualSection& section) { return section.place == place; };
        return place.hasFragment() ? std::ranges::any_of(ui::manualSections(), isIt)
                                   : QFile::exists(ui::resourceOf(place));
    }

    static QString textAtTop(const QTextBrowser& view) {
        return view.cursorForPosition({30, view.fontMetrics().height() * 3 / 2}).block().text();
    }

    static void clickLink(QTextBrowser& view, const QString& text) {
        QTextCursor link = view.document()->find(text, view.textCursor());
        link.setPosition(link.selectionStart() + 2);
        view.setTextCursor(link);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.cursorRect().center());
    }

private Q_SLOTS:
    void f1OpensTheManualAtThePageAndItCanBeFollowedAndSearched() {
        play([] {
            Console console;
            console.openTab("Set-up");
            console.window.activateWindow();
            console.waitFor("the focus", [&] { return console.window.isActiveWindow(); });
            QTest::keyClick(&console.window, Qt::Key_F1);
            auto& view = console.find<QTextBrowser>("Page of the manual");
            QTRY_COMPARE(textAtTop(view), "The set-up");
            QVERIFY(!view.document()->resource(QTextDocument::ImageResource, QUrl("images/set-up.png")).isNull());

            clickLink(view, "scenario file");
            QCOMPARE(view.document()->begin().text(), "Scenarios");
            console.click("Back");
            QCOMPARE(view.document()->begin().text(), "The window");

            console.type("Search", "symbols jct");
            console.clickRow("Contents of the manual", 0);
            QCOMPARE(view.textCursor().block().text(), "Terms and symbols");
            QVERIFY(view.toPlainText().contains(u'†') && !view.extraSelections().isEmpty());
            console.type("Search", "zzyzx");
            console.waitForText("No section has all these words");
        });
    }

    void everyPageHasItsPartAndEveryLinkLeadsSomewhere() {
        for (const ui::PageRow& page : ui::pageTable()) {
            QVERIFY2(exists(ui::manualPlace(page.manual)), page.manual);
        }
        static const QRegularExpression link("\\]\\(((?:[\\w./-]+\\.(?:md|png))?(?:#[^)]*)?)\\)");
        QStringList broken;
        for (const ui::ManualSection& section : ui::manualSections()) {
            QFile page(ui::resourceOf(section.place));
            QVERIFY(page.open(QFile::ReadOnly));
            for (const QRegularExpressionMatch& found : link.globalMatch(section.level == 1 ? page.readAll() : "")) {
                if (!exists(section.place.resolved(found.captured(1)))) {
                    broken << section.place.fileName() + ": " + found.captured(1);
                }
            }
        }
        QCOMPARE(broken.join(", "), "");
    }

    void eachPieceOfAdviceHasWordsForTheWindow() {
        for (int row = 0; row <= static_cast<int>(Advice::SessionForCluster); ++row) {
            const std::string terminal = "Do this: " + advise(static_cast<Advice>(row));
            const QString shown = ui::errorText(InputError("it is wrong", terminal));
            QVERIFY2(!shown.contains("--") && !shown.contains("signalbox "), qPrintable(shown));
        }
    }

    void noOtherMessageNamesAFlagOrACommand() {
        // The table itself, the lines that reproduce a run, and what is printed when there can be no window.
        const QStringList exempt{"core/model/advice.cpp", "ui/reports/sections.cpp", "ui/pages/common/draft.cpp",
                                 "ui/shell/window/console.cpp"};
        static const QRegularExpression literal(
            "//.*|'\"'|\"(?:[^\"\\\\\\n]|\\\\.)*\"(?:\\s*\"(?:[^\"\\\\\\n]|\\\\.)*\")*");
        static const QRegularExpression joint("\"\\s+\"");
        const QDir root(ui::pathText(sourcePath("")));
        QStringList found;
        for (const char* folder : {"core", "ui"}) {
            for (QDirIterator files(root.filePath(folder), {"*.cpp", "*.h"}, QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString file = root.relativeFilePath(files.next());
                const QString source = exempt.contains(file) ? "" : ui::qs(readFile(ui::pathFrom(files.filePath())));
                for (const QRegularExpressionMatch& match : literal.globalMatch(source)) {
                    if (QString text = match.captured();
                        text.startsWith('"') && text.remove(joint).contains(commandLine())) {
                        found << file + ": " + text;
                    }
                }
            }
        }
        QCOMPARE(found.join('\n'), "");
    }

    void theWindowAndTheTerminalEachGetTheirOwnAdvice() {
        play([] {
            const Scratch folder;
            const std::filesystem::path trace = folder.write("tasks.csv", "command\ntrue\n");
            const Console console({.file = trace});
            console.waitForText("Open or edit the endpoints to use your own");
            console.waitForText("use Launch to run its command");
            QVERIFY(!console.screenText().contains(commandLine()));
            QProcess terminal;
            terminal.start(ui::pathText(programPath("signalbox")), {"run", "--trace", ui::pathText(trace)});
            QVERIFY(terminal.waitForFinished(-1));
            QVERIFY(terminal.readAllStandardError().simplified().contains("run its command with --live"));
        });
    }
};

SIGNALBOX_SUITE(HelpTest)
#include "help_test.moc"
