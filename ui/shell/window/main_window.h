#pragma once

#include "ui/shell/window/console.h"

#include <QMainWindow>

#include <memory>

namespace signalbox::ui {

class PageContext;

/// Puts the parts together. What the window does is in its pages and controllers.
class MainWindow : public QMainWindow {
public:
    MainWindow();
    /// Waits until its simulations have stopped and are saved.
    ~MainWindow() override;

    void begin(const ConsoleStart& start);
    [[nodiscard]] PageContext& context() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Parts;

    void startDemo(const QString& name);
    void showTitle();
    void restoreLayout();
    void saveLayout() const;

    std::unique_ptr<Parts> parts_;
    bool settled_ = false; ///< No live run stands in the way of closing.
};

} // namespace signalbox::ui
