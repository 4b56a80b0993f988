#include "ui/shell/window/presenter.h"

#include "ui/pages/common/page_context.h"
#include "ui/theme/type_size.h"
#include "ui/widgets/panels.h"

#include <QAction>
#include <QMainWindow>
#include <QMenuBar>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>

namespace signalbox::ui {
namespace {

/// The type grows until the screen holds about this many lines, across and down, which is what the pages need.
constexpr QSize linesOnScreen(76, 43);
constexpr double leastEnlargement = 1.25;

} // namespace

Presenter::Presenter(QMainWindow& window, PageContext& context, QWidget& sidebar)
    : window_(window), sidebar_(sidebar), controls_(new QWidget) {
    QAction* present = context.action(Command::Present);
    present->setCheckable(true);
    connect(present, &QAction::toggled, this, [this](bool presenting) { presenting ? enter() : leave(); });

    QHBoxLayout* buttons = row(controls_, 0, 4);
    for (const Command command : {Command::Pause, Command::Step}) {
        QAction* action = context.action(command);
        QToolButton* control = buttonFor(action);
        buttons->addWidget(control);
        control->setVisible(action->isEnabled());
        connect(action, &QAction::enabledChanged, control, &QWidget::setVisible);
    }
    QPushButton* done = button("Leave", "close", [present] { present->setChecked(false); });
    done->setToolTip("Stop presenting (Esc)");
    buttons->addWidget(done);
    window.statusBar()->addPermanentWidget(controls_);
    controls_->hide();
}

Presenter::~Presenter() {
    if (enlargement_ != 1) {
        scaleAllType(1 / enlargement_);
    }
}

void Presenter::enter() {
    QList<QWidget*> around{window_.menuBar(), &sidebar_};
    std::ranges::copy(window_.findChildren<QToolBar*>(Qt::FindDirectChildrenOnly), std::back_inserter(around));
    for (QWidget* part : around) {
        if (!part->isHidden()) {
            part->hide();
            hidden_ << part;
        }
    }
    // The shortcuts of a hidden menu bar do not work.
    window_.addActions(window_.menuBar()->actions());
    controls_->show();

    const QSizeF lines = QSizeF(window_.screen()->size()) / window_.fontMetrics().height();
    enlargement_ = std::max(leastEnlargement,
                            std::min(lines.width() / linesOnScreen.width(), lines.height() / linesOnScreen.height()));
    scaleAllType(enlargement_);
    stateBefore_ = window_.windowState();
    window_.setWindowState(stateBefore_ | Qt::WindowFullScreen);
}

void Presenter::leave() {
    scaleAllType(1 / std::exchange(enlargement_, 1));
    controls_->hide();
    for (QAction* menu : window_.menuBar()->actions()) {
        window_.removeAction(menu);
    }
    for (QWidget* part : std::exchange(hidden_, {})) {
        part->show();
    }
    window_.setWindowState(stateBefore_);
}

} // namespace signalbox::ui
