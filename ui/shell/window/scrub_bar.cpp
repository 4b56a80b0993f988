#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/window/bars.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"

#include <QAction>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QSlider>
#include <QStyle>
#include <QTimer>
#include <QToolButton>
#include <QWidget>

namespace signalbox::ui {

namespace {

constexpr int scrubSteps = 10'000;

/// Jumps to where it is clicked, as in a media player. QSlider would move by one page step.
class JumpingSlider : public QSlider {
public:
    JumpingSlider() : QSlider(Qt::Horizontal) {}

protected:
    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() == Qt::LeftButton) {
            const int handle = style()->pixelMetric(QStyle::PM_SliderLength, nullptr, this);
            setValue(
                QStyle::sliderValueFromPosition(minimum(), maximum(), event->pos().x() - handle / 2, width() - handle));
        }
        QSlider::mousePressEvent(event);
    }
};

/// Moves the time cursor that all pages follow, by hand or as a replay.
class ScrubBar : public QWidget {
public:
    ScrubBar(PageContext& context, SpeedBox& speed) : context_(context), speed_(speed) {
        slider_->setAccessibleName("Time cursor");
        slider_->setToolTip("Drag to see the run as it was");
        slider_->setRange(0, scrubSteps);
        slider_->setSingleStep(scrubSteps / 200);
        slider_->setPageStep(scrubSteps / 10);
        time_->setObjectName("cursorTime");
        const auto flat = [&context](Command command) {
            QToolButton* control = buttonFor(context.action(command));
            control->setAutoRaise(true);
            return control;
        };
        QHBoxLayout* layout = row(this, 0, 8, {flat(Command::Replay), {slider_, 1}, time_, flat(Command::FollowClock)});
        layout->setContentsMargins(8, 0, 8, 4);

        playing_.setInterval(80);
        connect(&playing_, &QTimer::timeout, this, &ScrubBar::advance);
        connect(slider_, &QSlider::valueChanged, this, [this](int value) {
            const auto [begin, end] = span();
            moveTo(value == scrubSteps ? end : begin + fromSeconds(toSeconds(end - begin) * value / scrubSteps));
        });
        connect(context.action(Command::Replay), &QAction::triggered, this,
                [this] { setPlaying(!playing_.isActive()); });
        connect(context.action(Command::FollowClock), &QAction::triggered, this, [&context] { context.setCursor({}); });
        connect(&context, &PageContext::cursorChanged, this, &ScrubBar::refresh);
        connect(&context.run(), &RunWatcher::updated, this, &ScrubBar::refresh);
        refresh();
    }

private:
    /// From the first arrival to the run's latest moment, within the time range.
    [[nodiscard]] std::pair<Time, Time> span() const {
        const SnapshotPtr& latest = context_.run().latest();
        if (!latest) {
            return {};
        }
        const TimeRange range = context_.range().value_or(TimeRange());
        const Time end = std::min(latest->now, range.to);
        return {std::min(std::max(latest->begin, range.from), end), end};
    }

    void moveTo(Time time) { context_.setCursor(time < span().second ? std::optional(time) : std::nullopt); }

    void setPlaying(bool playing) {
        if (playing && !context_.cursor()) {
            context_.setCursor(span().first);
        }
        sinceFrame_.start();
        playing ? playing_.start() : playing_.stop();
        QAction* replay = context_.action(Command::Replay);
        replay->setIcon(icon(playing ? "pause" : "play"));
        replay->setText(playing ? "Hold &Replay" : "&Replay");
        replay->setIconText(playing ? "Hold" : "Replay");
    }

    void advance() {
        constexpr double shortestReplay = 3;
        const auto [begin, end] = span();
        const double speed = std::min(speed_.speed(), std::max(1.0, toSeconds(end - begin) / shortestReplay));
        moveTo(context_.cursor().value_or(end) +
               fromSeconds(speed * static_cast<double>(sinceFrame_.restart()) / 1000));
    }

    void refresh() {
        const auto [begin, end] = span();
        const std::optional<Time> cursor = context_.cursor();
        const bool scrubs = end > begin && context_.run().latest()->depth == Depth::Full;
        slider_->setEnabled(scrubs);
        context_.action(Command::Replay)->setEnabled(scrubs);
        context_.action(Command::FollowClock)->setEnabled(cursor.has_value());
        if (!cursor && playing_.isActive()) {
            setPlaying(false);
        }
        if (!slider_->isSliderDown()) {
            const QSignalBlocker quiet(slider_);
            slider_->setValue(cursor && scrubs
                                  ? qRound(scrubSteps * toSeconds(*cursor - begin) / toSeconds(end - begin))
                                  : scrubSteps);
        }
        // The text keeps its form with and without a cursor, so that the slider keeps its length while it is dragged.
        if (const SnapshotPtr& run = context_.run().latest()) {
            time_->setText(clockText(*run, cursor.value_or(end)) +
                           (run->calendar ? "" : " of " + clockText(*run, end)));
        }
    }

    PageContext& context_;
    SpeedBox& speed_;
    QSlider* slider_ = new JumpingSlider;
    QLabel* time_ = lineLabel({}, Tone::Muted);
    QTimer playing_;
    QElapsedTimer sinceFrame_;
};

} // namespace

QWidget* makeScrubBar(PageContext& context, SpeedBox& speed) {
    return new ScrubBar(context, speed);
}

} // namespace signalbox::ui
