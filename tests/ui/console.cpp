#include "tests/ui/console.h"

#include "ui/shell/window/menus.h"
#include "ui/widgets/text.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTableView>

#include <fmt/format.h>

namespace signalbox::test {
namespace {

constexpr int patienceMs = 120'000;

bool answersTo(const QWidget& widget, const QString& name) {
    const auto* button = qobject_cast<const QAbstractButton*>(&widget);
    return widget.objectName() == name || widget.accessibleName() == name ||
           (button != nullptr && button->text().remove('&') == name);
}

} // namespace

Console::Console(const ui::ConsoleStart& start) {
    ui::applySavedTheme();
    window.resize(1366, 740);
    window.show();
    window.begin(start);
}

void Console::waitFor(const QString& what, const std::function<bool()>& condition, Here here) const {
    // A shorter limit saves time while a test is being written.
    const int limit = qEnvironmentVariableIntValue("SIGNALBOX_TEST_PATIENCE_MS");
    if (!QTest::qWaitFor(condition, limit > 0 ? limit : patienceMs)) {
        throw std::runtime_error(fmt::format("{}:{}: gave up waiting for {}. The screen says:\n{}", here.file_name(),
                                             here.line(), what.toStdString(), screenText().toStdString()));
    }
}

void Console::waitForState(RunState state, Here here) const {
    const ui::RunWatcher& run = context().run();
    waitFor(
        "the run to be " + ui::qs(nameOf(state)), [&] { return run.handle() && run.status().state == state; }, here);
}

void Console::waitForText(const QString& text, Here here) const {
    waitFor("the text '" + text + "'", [&] { return screenText().contains(text); }, here);
}

void Console::waitForDialogsToClose(Here here) const {
    waitFor("the dialogs to close", [this] { return &front() == &window; }, here);
}

const QWidget& Console::front() const {
    const QWidget* dialog = QApplication::activeModalWidget();
    return dialog != nullptr ? *dialog : window;
}

QWidget* Console::findWidget(const QString& name, const QMetaObject& type, Here here) const {
    QWidget* found = nullptr;
    const auto look = [&] {
        const QList<QWidget*> widgets = front().findChildren<QWidget*>();
        const auto match = std::ranges::find_if(widgets, [&](const QWidget* widget) {
            return widget->isVisible() && widget->isEnabled() && type.cast(widget) != nullptr &&
                   answersTo(*widget, name);
        });
        found = match == widgets.end() ? nullptr : *match;
        return found != nullptr;
    };
    waitFor("'" + name + "'", look, here);
    return found;
}

void Console::click(const QString& button, Here here) const {
    auto& target = find<QAbstractButton>(button, here);
    QTest::mouseClick(&target, Qt::LeftButton, {}, QPoint(8, target.height() / 2));
}

void Console::command(ui::Command command, Here here) const {
    QAction* action = context().action(command);
    waitFor(action->text(), [&] { return action->isEnabled() && &front() == &window; }, here);
    for (QAction* title : window.menuBar()->actions()) {
        if (QMenu* menu = title->menu(); menu->actions().contains(action)) {
            QTest::mouseClick(window.menuBar(), Qt::LeftButton, {}, window.menuBar()->actionGeometry(title).center());
            waitFor("the menu", [menu] { return menu->isVisible(); }, here);
            menu->setActiveAction(action);
            QTest::keyClick(menu, Qt::Key_Return);
            return;
        }
    }
    throw std::runtime_error(action->text().toStdString() + " is in no menu");
}

void Console::openTab(const QString& title, Here here) const {
    const auto clickTab = [&] {
        for (QTabBar* bar : front().findChildren<QTabBar*>()) {
            for (int index = 0; index < bar->count() && bar->isVisible(); ++index) {
                if (bar->tabText(index) == title && bar->isTabVisible(index)) {
                    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
                    return true;
                }
            }
        }
        return false;
    };
    waitFor("the tab " + title, clickTab, here);
}

void Console::choose(const QString& box, const QString& item, Here here) const {
    auto& combo = find<QComboBox>(box, here);
    waitFor("the choice " + item, [&] { return combo.findText(item) >= 0; }, here);
    QTest::mouseClick(&combo, Qt::LeftButton);
    combo.view()->setCurrentIndex(combo.model()->index(combo.findText(item), 0));
    QTest::keyClick(combo.view(), Qt::Key_Return);
    waitFor(item + " to be chosen", [&] { return combo.currentText() == item; }, here);
}

void Console::type(const QString& box, const QString& text, Here here) const {
    auto& widget = find(box, here);
    if (auto* lines = qobject_cast<QPlainTextEdit*>(&widget)) {
        lines->setPlainText(text);
        return;
    }
    auto& line = dynamic_cast<QLineEdit&>(widget);
    line.selectAll();
    QTest::keyClick(&line, Qt::Key_Delete);
    QTest::keyClicks(&line, text);
    QFocusEvent leaving(QEvent::FocusOut, Qt::TabFocusReason);
    QApplication::sendEvent(&line, &leaving);
}

void Console::stepUntil(std::size_t completed, Here here) const {
    while (tasks().completed < completed) {
        const auto state = [this] { return std::pair(snapshot().now, tasks()); };
        const auto before = state();
        click("Step", here);
        waitFor("a step", [&] { return state() != before; }, here);
    }
}

void Console::pickFile(const std::filesystem::path& file, Here here) const {
    auto& name = find<QLineEdit>("fileNameEdit", here);
    name.setText(ui::pathText(file));
    QTest::keyClick(&name, Qt::Key_Return);
}

void Console::drop(const std::vector<std::filesystem::path>& files) {
    QList<QUrl> urls;
    for (const std::filesystem::path& file : files) {
        urls << QUrl::fromLocalFile(ui::pathText(file));
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter(window.rect().center(), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QDropEvent release(window.rect().center(), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &release);
}

void Console::clickRow(const QString& table, int row, Here here) const {
    auto& view = find<QAbstractItemView>(table, here);
    waitFor("a row", [&] { return row < view.model()->rowCount(); }, here);
    view.scrollTo(view.model()->index(row, 0));
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(view.model()->index(row, 0)).center());
}

QString Console::text(const QString& label, Here here) const {
    return find<QLabel>(label, here).text();
}

int Console::rowCount(const QString& table, Here here) const {
    return find<QAbstractItemView>(table, here).model()->rowCount();
}

QString Console::cell(const QString& table, int row, const QString& column, Here here) const {
    const QAbstractItemModel& model = *find<QTableView>(table, here).model();
    for (int index = 0; index < model.columnCount(); ++index) {
        if (model.headerData(index, Qt::Horizontal) == column) {
            return model.index(row, index).data().toString();
        }
    }
    throw std::runtime_error("there is no column " + column.toStdString());
}

QString Console::screenText() const {
    QStringList lines;
    for (const QLabel* label : front().findChildren<QLabel*>()) {
        if (label->isVisible() && !label->text().isEmpty()) {
            lines << label->text();
        }
    }
    return lines.join('\n');
}

void play(const std::function<void()>& steps) {
    try {
        steps();
    } catch (const std::exception& error) {
        QFAIL(error.what());
    }
}

} // namespace signalbox::test
