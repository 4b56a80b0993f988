#include "ui/widgets/work_dialog.h"

#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QEvent>
#include <QProgressBar>
#include <QTimer>

namespace signalbox::ui {

WorkDialog::WorkDialog(QWidget* parent, const QString& title, const QString& introduction, const QString& verb)
    : QDialog(parent), body_(column()), problem_(plainLabel({}, Tone::Problem)), busy_(new QProgressBar),
      buttons_(dialogButtons(this, verb)) {
    setWindowTitle(title);
    problem_->setObjectName("problem");
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    problem_->hide();
    busy_->setRange(0, 0);
    busy_->setAccessibleName("Working");
    busy_->hide();
    auto* ticker = new QTimer(this);
    connect(ticker, &QTimer::timeout, this, [this] {
        const double done = job_.progress();
        busy_->setMaximum(done < 0 ? 0 : 100);
        busy_->setValue(static_cast<int>(done * 100));
    });
    ticker->start(std::chrono::milliseconds(200));

    QHBoxLayout* foot = row({busy_, {buttons_, 1}});
    column(this, 16, 12, {plainLabel(introduction), {body_, 1}, problem_, foot});
}

void WorkDialog::accept() {
    try {
        setProblem({});
        submit();
    } catch (const std::exception& error) {
        setProblem(errorText(error));
    }
}

void WorkDialog::reject() {
    job_.cancel();
    QDialog::reject();
}

bool WorkDialog::event(QEvent* event) {
    const bool handled = QDialog::event(event);
    if (event->type() == QEvent::Show) {
        focusFirstBox();
    }
    if ((event->type() == QEvent::Show || event->type() == QEvent::LayoutRequest) && isVisible()) {
        resize(width(), std::max(height(), layout()->minimumHeightForWidth(width())));
    }
    return handled;
}

void WorkDialog::focusFirstBox() {
    for (QWidget* next = nextInFocusChain(); focusWidget() == nullptr && next != this;
         next = next->nextInFocusChain()) {
        if (next->isVisibleTo(this) && next->isEnabled() && next->testAttribute(Qt::WA_InputMethodEnabled) &&
            (next->inherits("QLineEdit") || next->inherits("QPlainTextEdit"))) {
            next->setFocus();
        }
    }
}

void WorkDialog::setProblem(const QString& problem) {
    setBusy(false);
    problem_->setText(problem);
    problem_->setVisible(!problem.isEmpty());
}

void WorkDialog::setBusy(bool busy) {
    busy_->setVisible(busy);
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(!busy);
}

} // namespace signalbox::ui
