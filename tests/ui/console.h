#pragma once

#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/window/main_window.h"

#include <source_location>

class QAbstractItemView;

namespace signalbox::test {

/// The real window, worked as a user would: by what things are called on the screen. Each step waits until it can be
/// taken, and otherwise throws, saying what was on the screen.
class Console {
public:
    explicit Console(const ui::ConsoleStart& start = {});

    using Here = std::source_location;

    /// `what` completes "waiting for ...".
    void waitFor(const QString& what, const std::function<bool()>& condition, Here here = Here::current()) const;
    void waitForState(RunState state, Here here = Here::current()) const;
    /// Until a label in sight contains the text.
    void waitForText(const QString& text, Here here = Here::current()) const;
    void waitForDialogsToClose(Here here = Here::current()) const;

    /// The visible, enabled widget with this object name, accessible name or button text, in the dialog that is in
    /// front or else the window.
    template <typename Widget = QWidget>
    Widget& find(const QString& name, Here here = Here::current()) const {
        return *static_cast<Widget*>(findWidget(name, Widget::staticMetaObject, here));
    }

    void click(const QString& button, Here here = Here::current()) const;
    /// Through the menu bar.
    void command(ui::Command command, Here here = Here::current()) const;
    /// A page, or a tab of the set-up or of a dialog.
    void openTab(const QString& title, Here here = Here::current()) const;
    void choose(const QString& box, const QString& item, Here here = Here::current()) const;
    /// Replaces a box's text and leaves it.
    void type(const QString& box, const QString& text, Here here = Here::current()) const;
    /// Clicks Step until so many tasks have completed.
    void stepUntil(std::size_t completed, Here here = Here::current()) const;
    void pickFile(const std::filesystem::path& file, Here here = Here::current()) const;
    void drop(const std::vector<std::filesystem::path>& files);
    void clickRow(const QString& table, int row, Here here = Here::current()) const;

    [[nodiscard]] QString text(const QString& label, Here here = Here::current()) const;
    [[nodiscard]] int rowCount(const QString& table, Here here = Here::current()) const;
    /// By the column's title.
    [[nodiscard]] QString cell(const QString& table, int row, const QString& column, Here here = Here::current()) const;
    /// All that the labels in sight say.
    [[nodiscard]] QString screenText() const;

    [[nodiscard]] ui::PageContext& context() const { return window.context(); }
    [[nodiscard]] const Snapshot& snapshot() const { return *context().run().latest(); }
    [[nodiscard]] const TaskCounts& tasks() const { return snapshot().totals.tasks; }

    ui::MainWindow window;

private:
    [[nodiscard]] const QWidget& front() const;
    QWidget* findWidget(const QString& name, const QMetaObject& type, Here here) const;
};

/// Makes a step that could not be taken the failure of this test, where an exception would end the whole program.
void play(const std::function<void()>& steps);

} // namespace signalbox::test
