#pragma once

#include "ui/shell/window/console.h"

#include <QMainWindow>

#include <memory>

namespace signalbox::ui {

class PageContext;

/// Creates and connects the pages and controllers, which do the window's work.
class MainWindow : public QMainWindow {
public:
    MainWindow();
    /// Waits until its simulations have stopped and are saved.
    ~MainWindow() override;

    void begin(const ConsoleStart& start);
    [[nodiscard]] PageContext& context() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Members;

    void startDemo(const QString& name);
    void showTitle();
    void restoreLayout();
    void saveLayout() const;

    std::unique_ptr<Members> members_;
    bool liveRunsHandled_ = false; ///< The user has said what happens to them when the window closes.
};

} // namespace signalbox::ui
