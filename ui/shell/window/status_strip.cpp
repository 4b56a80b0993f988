#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/controllers/run_list.h"
#include "ui/shell/window/bars.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QPainter>
#include <QStatusBar>
#include <QTimer>

namespace signalbox::ui {

namespace {

/// A word in capitals on a coloured background.
class Pill : public QLabel {
public:
    Pill() {
        setTextFormat(Qt::PlainText);
        setFont(scaled(font(), 0.88, QFont::Bold));
        setContentsMargins(9, 2, 9, 2);
        setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
        hide();
    }

    /// Empty text hides it.
    void display(const QString& text, Ink ink) {
        if (std::exchange(ink_, ink) != ink) {
            update();
        }
        setText(text.toUpper());
        setVisible(!text.isEmpty());
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(color(ink_));
        painter.drawRoundedRect(rect(), height() / 2.0, height() / 2.0);
        painter.setPen(textOn(color(ink_)));
        painter.drawText(rect(), Qt::AlignCenter, text());
    }

private:
    Ink ink_ = Ink::Neutral;
};

/// Says whether the run is simulated or live, its state and clock, and where it is saved. A live run tints all of it
/// until it is over.
class StatusStrip : public QStatusBar {
public:
    StatusStrip(PageContext& context, QWidget* progress) : context_(context) {
        mode_->setObjectName("mode");
        state_->setObjectName("runState");
        message_->setObjectName("message");
        message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        saved_->setMaximumWidth(fontMetrics().height() * 28);
        auto* content = new QWidget;
        content->setMinimumHeight(fontMetrics().height() + 8);
        row(content, 0, 12, {mode_, stale_, past_, state_, {message_, 1}, progress, saved_})
            ->setContentsMargins(6, 0, 6, 0);
        addPermanentWidget(content, 1);
        setSizeGripEnabled(false);

        fading_.setSingleShot(true);
        fading_.setInterval(12'000);
        connect(&fading_, &QTimer::timeout, message_, &QLabel::clear);
        connect(&context, &PageContext::messagePosted, this, [this](const QString& text) {
            message_->setText(text);
            fading_.start();
        });
        connect(&context.run(), &RunWatcher::replaced, message_, &QLabel::clear);
        connect(&context.run(), &RunWatcher::updated, this, &StatusStrip::refresh);
        connect(&context, &PageContext::cursorChanged, this, &StatusStrip::refresh);
        refresh();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), live_ ? blend(color(Ink::Bad), color(Ink::Window), 0.14) : color(Ink::Window));
        painter.fillRect(0, 0, width(), live_ ? 2 : 1, color(live_ ? Ink::Bad : Ink::Border));
    }

private:
    void refresh() {
        const RunWatcher& run = context_.run();
        const bool live = run.handle() && isStillLive(run.status().info, run.status().state);
        if (std::exchange(live_, live) != live) {
            update();
        }
        const std::optional<Time> cursor = context_.cursor();
        past_->display(cursor && run.latest() ? "As it was at " + clockText(*run.latest(), *cursor) : QString(),
                       Ink::Orange);
        stale_->display(run.stale() ? "Stale" : "", Ink::Orange);
        if (!run.handle()) {
            mode_->display({}, Ink::Neutral);
            state_->setText("No run is shown");
            saved_->clear();
            return;
        }
        const RunStatus& status = run.status();
        mode_->display(presentModeWord(status.info, status.state, run.latest().get()), live         ? Ink::Bad
                                                                                       : run.live() ? Ink::Neutral
                                                                                                    : Ink::Accent);
        state_->setText(run.watched()
                            ? "Read at " + clockText(*run.latest(), run.latest()->now)
                            : QString("#%1  %2, %3 at %4")
                                  .arg(QString::number(status.info.number), qs(run.latest()->strategy),
                                       qs(nameOf(status.state)), clockText(*run.latest(), run.latest()->now)));
        const bool saved = !status.session.empty() && (status.problem.empty() || status.state == RunState::Failed);
        saved_->setText(saved ? "Saved in " + pathText(status.session.filename()) : "Not saved");
        saved_->setToolTip(literalRichText(pathText(status.session)));
    }

    PageContext& context_;
    Pill* mode_ = new Pill;
    Pill* stale_ = new Pill;
    Pill* past_ = new Pill;
    ElidedLabel* state_ = new ElidedLabel;
    ElidedLabel* message_ = new ElidedLabel(Ink::Accent);
    ElidedLabel* saved_ = new ElidedLabel(Ink::MutedText, Qt::ElideMiddle);
    QTimer fading_;
    bool live_ = false;
};

} // namespace

QStatusBar* makeStatusStrip(PageContext& context, QWidget* progress) {
    return new StatusStrip(context, progress);
}

} // namespace signalbox::ui
