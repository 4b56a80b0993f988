#include "ui/pages/compare/race_view.h"

#include "ui/figures/charts/date_ticks.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"

#include <QKeyEvent>
#include <QSlider>
#include <QToolButton>

namespace signalbox::ui {
namespace {

constexpr int sliderSteps = 10'000;
/// How long a race takes to watch, unless it is told a speed.
constexpr double watchingSeconds = 30;
/// How long a step's captions stay before the clock goes on.
constexpr double readingSeconds = 2;

} // namespace

RaceView::RaceView(QAction* present)
    : board_(new RaceBoard), slider_(new QSlider(Qt::Horizontal)), clock_(lineLabel({}, Tone::Heading)),
      speedLabel_(lineLabel()), keys_(lineLabel("Space plays   ← → step", Tone::Muted)),
      footnote_(lineLabel("† is told true durations", Tone::Muted)) {
    setObjectName("race");
    setFocusPolicy(Qt::StrongFocus);
    addControl("Rewind", "rewind", {Qt::Key_Home, Qt::Key_R}, [this] { stopAt(race_->begin()); });
    addControl("Step Back", "step-back", {Qt::Key_Left, Qt::Key_PageUp},
               [this] { stopAt(race_->momentBefore(time_)); });
    playAction_ = addControl("Play or Pause", "play", {Qt::Key_Space}, [this] { setPlaying(!playing()); });
    addControl("Step", "step-on", {Qt::Key_Right, Qt::Key_PageDown}, [this] { stopAt(race_->momentAfter(time_)); });
    addControl("To the End", "to-end", {Qt::Key_End}, [this] { stopAt(race_->end()); });
    QAction* slower = addControl("Slower", "slower", {Qt::Key_Minus}, [this] { setSpeed(speed_ / 2); });
    addControl("Faster", "add", {Qt::Key_Plus, Qt::Key_Equal}, [this] { setSpeed(speed_ * 2); });
    QAction* presenting =
        addControl("Present", "fullscreen", {Qt::Key_F11, Qt::Key_F}, [present] { present->trigger(); });

    QHBoxLayout* controls = row(nullptr, 0, 2);
    for (QAction* action : actions()) {
        if (action == slower) {
            addItems(controls, {keys_, {slider_, 1}, footnote_});
            controls->addSpacing(8);
            controls->addWidget(clock_);
            controls->addSpacing(8);
        }
        auto* tool = new QToolButton;
        tool->setDefaultAction(action);
        tool->setAccessibleName(action->text());
        tool->setAutoRaise(action != presenting);
        if (action == presenting) {
            tool->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
            connect(present, &QAction::toggled, tool, &QWidget::setHidden);
        }
        tool->setFocusPolicy(Qt::NoFocus);
        controls->addWidget(tool);
        if (action == slower) {
            controls->addWidget(speedLabel_);
        }
    }
    keys_->setContentsMargins(8, 0, 8, 0);
    footnote_->setContentsMargins(8, 0, 8, 0);
    clock_->setFont(scaled(font(), 1.4, QFont::Bold));
    slider_->setRange(0, sliderSteps);
    slider_->setPageStep(sliderSteps / 10);
    slider_->setAccessibleName("Time in the race");
    slider_->setFocusPolicy(Qt::NoFocus);
    column(this, 8, 6, {{board_, 1}, controls});

    connect(slider_, &QSlider::valueChanged, this, [this](int value) {
        const double share = static_cast<double>(value) / sliderSteps;
        stopAt(race_->begin() + fromSeconds(toSeconds(race_->end() - race_->begin()) * share));
    });
    ticker_.setInterval(33);
    connect(&ticker_, &QTimer::timeout, this, &RaceView::advance);
    setEnabled(false);
}

QAction* RaceView::addControl(const QString& text, const char* iconName, const QList<QKeySequence>& keys,
                              std::function<void()> use) {
    return addKeyAction(this, text, iconName, keys, [this, use = std::move(use)] {
        use();
        setFocus();
    });
}

QAction* RaceView::controlFor(const QKeyEvent& key) const {
    const QList<QAction*> controls = actions();
    const bool bare = !key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier);
    const auto found = std::ranges::find_if(controls, [&](const QAction* control) {
        return bare && control->shortcuts().contains(QKeySequence(key.key()));
    });
    return found != controls.end() ? *found : nullptr;
}

bool RaceView::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (race_ && (type == QEvent::ShortcutOverride || type == QEvent::KeyPress)) {
        // The window has its own uses for some of these keys; while the race has the focus, they are the race's.
        const auto& key = *static_cast<QKeyEvent*>(event);
        if (QAction* control = controlFor(key)) {
            event->accept();
            if (type == QEvent::KeyPress) {
                control->trigger();
            }
            return true;
        }
    } else if (type == QEvent::Hide) {
        setPlaying(false);
    }
    return QWidget::event(event);
}

void RaceView::play(std::shared_ptr<const Race> race, double speed) {
    race_ = std::move(race);
    board_->setRace(race_);
    setEnabled(true);
    setSpeed(speed > 0
                 ? speed
                 : roundStep(std::max(toSeconds(race_->end() - race_->begin()) / watchingSeconds, 1e-3), Unit::Number));
    firstSpeed_ = speed_;
    footnote_->setVisible(race_->anyKnowsDurations);
    moveTo(race_->begin());
    dwell_ = race_->followable() ? readingSeconds : 0;
    setPlaying(true);
}

void RaceView::advance() {
    const double elapsed = static_cast<double>(sinceTick_.restart()) / 1000;
    if (dwell_ > 0) {
        dwell_ -= elapsed * speed_ / firstSpeed_;
        return;
    }
    Time next = after(time_, fromSeconds(speed_ * elapsed));
    if (const Time step = race_->momentAfter(time_); race_->followable() && next >= step) {
        next = step;
        dwell_ = readingSeconds;
    }
    moveTo(next);
    if (time_ == race_->end()) {
        setPlaying(false);
    }
}

void RaceView::setPlaying(bool playing) {
    if (playing && time_ == race_->end()) {
        moveTo(race_->begin());
    }
    sinceTick_.restart();
    playing ? ticker_.start() : ticker_.stop();
    playAction_->setIcon(icon(playing ? "pause" : "play"));
}

void RaceView::stopAt(Time time) {
    setPlaying(false);
    dwell_ = 0;
    moveTo(time);
}

void RaceView::moveTo(Time time) {
    time_ = std::clamp(time, race_->begin(), race_->end());
    const double length = std::max(toSeconds(race_->end() - race_->begin()), 1e-6);
    const QSignalBlocker quiet(slider_);
    slider_->setValue(qRound(toSeconds(time_ - race_->begin()) / length * sliderSteps));
    const auto clock = [&](Time moment) {
        return formatMoment(toSeconds(moment), race_->racers.front().run().calendar.get(), std::min(length / 100, 1.0));
    };
    clock_->setText(clock(time_));
    clock_->setMinimumWidth(clock_->fontMetrics().horizontalAdvance(clock(race_->end())) + 2);
    board_->setTime(time_);
}

void RaceView::setSpeed(double speed) {
    speed_ = std::clamp(speed, 1e-3, 1e9);
    speedLabel_->setText(formatValue(speed_, Unit::Number) + "×");
}

} // namespace signalbox::ui
