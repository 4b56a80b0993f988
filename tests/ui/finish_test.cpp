// What holds for every page and control, whichever is added next.

#include "tests/ui/console.h"
#include "ui/shell/window/page_table.h"
#include "ui/theme/theme.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QLabel>
#include <QMenuBar>
#include <QSettings>
#include <QSplitter>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class FinishTest : public QObject {
    Q_OBJECT

    static constexpr auto markup = "<img src=x><b>bold</b>";

    static std::filesystem::path scenarioFullOfMarkup(const Scratch& folder) {
        return folder.write(
            "markup.yaml",
            fmt::format("name: '{0}'\nendpoints: [{{name: '{0}', outages: [{{at: 5, for: 200}}]}}]\n"
                        "tasks: [{{id: '{0}', function: '{0}', user: '{0}', command: '{0}', duration: 9}},"
                        " {{id: b, duration: 9, after: '{0}'}}]\n",
                        markup));
    }

    /// Runs the scenario, and then calls `check` on each page with a task selected, and again with an endpoint.
    static void visitEveryPage(const Console& console, const std::function<void()>& check) {
        console.choose("Speed", "Fastest");
        console.click("Simulate");
        console.waitForState(RunState::Finished);
        for (const ui::PageRow& page : ui::pageTable()) {
            if (page.withoutRun != ui::WithoutRun::Hidden) {
                console.openTab(page.title);
                console.context().selectTask(TaskId(0));
                check();
                console.context().selectEndpoint(EndpointId(0));
                check();
            }
        }
    }

    static QList<QAction*> menuEntries(const QWidget& menu) {
        QList<QAction*> entries;
        for (QAction* action : menu.actions()) {
            entries << (action->menu() != nullptr ? menuEntries(*action->menu()) : QList{action});
        }
        return entries;
    }

    static bool needsName(const QWidget* widget) {
        const auto* button = qobject_cast<const QAbstractButton*>(widget);
        const bool control = (button != nullptr && button->text().isEmpty()) || widget->inherits("QLineEdit") ||
                             widget->inherits("QComboBox") || widget->inherits("QSlider") ||
                             widget->inherits("QAbstractSpinBox") || widget->inherits("QPlainTextEdit") ||
                             (widget->inherits("QAbstractItemView") && !widget->inherits("QHeaderView"));
        const QWidget* parent = widget->parentWidget();
        const QList<QLabel*> labels = parent->findChildren<QLabel*>();
        const bool labelled =
            std::ranges::any_of(labels, [widget](const QLabel* label) { return label->buddy() == widget; });
        return control && !labelled && widget->isVisible() && !parent->inherits("QAbstractSpinBox") &&
               !parent->inherits("QLineEdit");
    }

private Q_SLOTS:
    void cleanup() { QSettings().clear(); }

    void everyCommandHasAMenuEntryAndItsOwnKeys() {
        const Console console;
        const QList<QAction*> entries = menuEntries(*console.window.menuBar());
        for (int command = 0; command <= static_cast<int>(ui::Command::About); ++command) {
            QAction* action = console.context().action(static_cast<ui::Command>(command));
            QVERIFY2(entries.count(action) == 1, qPrintable(action->text()));
        }
        QSet<QKeySequence> taken;
        for (const QAction* action : entries) {
            for (const QKeySequence& keys : action->shortcuts()) {
                QVERIFY2(!taken.contains(keys), qPrintable(keys.toString()));
                taken << keys;
            }
            if (!action->icon().isNull()) {
                QImage blank = action->icon().pixmap(16).toImage();
                const QImage drawn = blank.copy();
                blank.fill(Qt::transparent);
                QVERIFY2(drawn != blank, qPrintable(action->text()));
            }
        }
    }

    void everyControlHasAName() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenarioFullOfMarkup(folder)});
            visitEveryPage(console, [&] {
                for (const QWidget* widget : console.window.findChildren<QWidget*>()) {
                    QVERIFY2(!needsName(widget) || !widget->accessibleName().isEmpty(),
                             widget->metaObject()->className());
                }
            });
        });
    }

    void usersTextIsNeverMarkup() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenarioFullOfMarkup(folder)});
            int labelsWithIt = 0;
            visitEveryPage(console, [&] {
                for (const QWidget* widget : console.window.findChildren<QWidget*>()) {
                    QVERIFY2(!widget->toolTip().contains("<img"), qPrintable(widget->toolTip()));
                    if (const auto* label = qobject_cast<const QLabel*>(widget);
                        label != nullptr && label->text().contains("<img")) {
                        QCOMPARE(label->textFormat(), Qt::PlainText);
                        ++labelsWithIt;
                    }
                    if (const auto* view = qobject_cast<const QAbstractItemView*>(widget);
                        view != nullptr && view->model() != nullptr) {
                        for (int column = 0; view->model()->hasIndex(0, column); ++column) {
                            QVERIFY(!view->model()->index(0, column).data(Qt::ToolTipRole).toString().contains("<img"));
                        }
                    }
                }
            });
            QVERIFY(labelsWithIt > 0);
        });
    }

    void everyPageFitsASmallScreen() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenarioFullOfMarkup(folder)});
            visitEveryPage(console, [&] {
                QApplication::processEvents();
                QCOMPARE(console.window.size(), QSize(1366, 740));
                for (const ui::PageRow& row : ui::pageTable()) {
                    const auto* page = console.window.findChild<QWidget*>(QString(row.title) + " page");
                    const QSize least = page->minimumSizeHint();
                    QVERIFY2(!page->isVisible() || least.boundedTo(page->size()) == least, row.title);
                }
            });
        });
    }

    void emptyPagesSayWhatToDo() {
        play([] {
            const Console console;
            for (const ui::PageRow& page : ui::pageTable()) {
                if (page.withoutRun == ui::WithoutRun::Hint) {
                    console.openTab(page.title);
                    QVERIFY(console.screenText().contains(page.question));
                }
            }
            console.click("Demos");
            console.waitForText("Watch a larger demo");
        });
    }

    void remembersThemeAndLayout() {
        play([] {
            {
                Console console;
                for (QAction* entry : menuEntries(*console.window.menuBar())) {
                    if (entry->text() == "&Dark") {
                        entry->trigger();
                    }
                }
                QCOMPARE(ui::currentScheme(), ui::Scheme::Dark);
                auto& split = console.find<QSplitter>("sidebarAndPages");
                split.setSizes({333, split.width() - 333});
                console.window.close();
            }
            ui::applyTheme(ui::ThemeChoice::Light);
            const Console console;
            QCOMPARE(ui::currentScheme(), ui::Scheme::Dark);
            QTRY_COMPARE(console.find("sidebar").width(), 333);
        });
    }
};

SIGNALBOX_SUITE(FinishTest)
#include "finish_test.moc"
