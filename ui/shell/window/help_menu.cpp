#include "ui/shell/window/help_menu.h"

#include "ui/pages/common/page_context.h"
#include "ui/shell/manual/manual_window.h"
#include "ui/shell/window/page_host.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/prompts.h"

#include <QApplication>
#include <QMainWindow>
#include <QMenuBar>

namespace signalbox::ui {
namespace {

/// Under each menu's title, its commands that have keys.
QString shortcutsText(const QMenuBar& bar) {
    QStringList paragraphs;
    for (const QAction* title : bar.actions()) {
        QStringList lines;
        for (const QAction* entry : title->menu()->actions()) {
            if (!entry->shortcut().isEmpty()) {
                lines << QString("    %1\t%2")
                             .arg(entry->shortcut().toString(QKeySequence::NativeText).leftJustified(16),
                                  entry->text().remove('&').remove(u'…'));
            }
        }
        if (!lines.isEmpty()) {
            paragraphs << title->text().remove('&') + '\n' + lines.join('\n');
        }
    }
    return paragraphs.join("\n\n");
}

} // namespace

void addHelp(QMenu& help, QMainWindow& window, PageContext& context, const PageHost& pages) {
    help.addAction(icon("log"), "&Manual", Qt::Key_F1, &window,
                   [&window, &pages] { showManual(window, pages.frontRow().manual); });
    for (const auto& [text, link] : {std::pair{"A &Tour of the Window", "window.md#a-tour"},
                                     {"&Strategies", "strategies.md"},
                                     {"Terms and S&ymbols", "window.md#terms-and-symbols"}}) {
        help.addAction(text, &window, [&window, place = link] { showManual(window, place); });
    }
    help.addAction("&Keyboard Shortcuts", &window,
                   [&window] { showText(&window, "Keyboard Shortcuts", shortcutsText(*window.menuBar())); });
    help.addSeparator();
    help.addAction(context.action(Command::About));
    QObject::connect(context.action(Command::About), &QAction::triggered, &window, [&window] {
        showText(
            &window, "About Signalbox",
            QString("Signalbox %1\n\nA scheduler console that simulates, runs and forecasts.\n\nIt is free software "
                    "under the GNU General Public License, version 3, and comes with no warranty. It uses Qt %2.")
                .arg(QApplication::applicationVersion(), qVersion()));
    });
}

} // namespace signalbox::ui
