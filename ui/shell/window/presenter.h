#pragma once

#include <QObject>

class QAction;
class QMainWindow;
class QWidget;

namespace signalbox::ui {

class PageContext;

/// Carries out Command::Present: the window fills the screen, in large type, with only its pages and its status bar.
/// That bar stays, so that the audience can tell a simulation from a live run, and gains the toolbar's Pause and Step.
class Presenter : public QObject {
public:
    /// The window must have its menus, toolbar and status bar.
    Presenter(QMainWindow& window, PageContext& context, QWidget& sidebar);
    ~Presenter() override;

private:
    void enter();
    void leave();

    QMainWindow& window_;
    QWidget& sidebar_;
    QWidget* controls_;
    QList<QWidget*> hidden_;
    Qt::WindowStates stateBefore_;
    double enlargement_ = 1;
};

} // namespace signalbox::ui
