#pragma once

#include "ui/figures/timeline/timeline_picture.h"

#include <QFontMetricsF>

namespace signalbox::ui {

/// What the shapes and glyphs of a timeline mean. They differ in form, so they can be told apart without colour.
enum class BarPart : std::uint8_t {
    Wait,
    Transfer,
    ColdStart,
    Run,
    Backup,
    Preempted,
    Failed,
    Outage,
    Reserved,
    Down,
    Overlay,
    Forecast,
    StartRange,
    FinishRange,
    Gap,
    Evicted,
    PilotQueued,
    PilotHeld,
    PilotLimit
};

/// Behind a watch's forecast.
QColor forecastGround(Scheme scheme);
/// The colour of a forecast bar whose job has the colour `fill`.
QColor forecastShade(const QColor& fill, Scheme scheme);

/// Draws the pieces of a timeline's bars, for the lanes and for the legend that explains them.
class BarPainter {
public:
    BarPainter(QPainter& painter, const TimelinePicture& picture, Scheme scheme);

    /// `area` has the height of a bar, and `fill` is the task's colour.
    void part(BarPart part, const QRectF& area, const QColor& fill);

    /// Rules the area with lines in the colour of the ground, which marks the bars in it as forecasts.
    void stripe(const QRectF& area);

    /// The wait and the transfer that came before the attempt held resources.
    void waitAndTransfer(const AttemptRecord& attempt, const QRectF& row);
    /// The wait of a task that holds nothing at the picture's moment, or never did.
    void openWait(TaskId task, const QRectF& row);
    /// An attempt's bar with its cold start, marks and label, as far as there is room.
    void attempt(const AttemptRecord& attempt, const QRectF& bar, Ink ink);

    /// The part of a strip that bars fill: thick strips keep a gap between them.
    [[nodiscard]] static QRectF rowOf(const Strip& strip, const QRectF& plot);

private:
    [[nodiscard]] QColor shade(Ink ink) const { return color(ink, scheme_); }
    [[nodiscard]] QRectF between(const QRectF& row, Time from, Time to) const;
    [[nodiscard]] Time waitingSince(TaskId task, AttemptIndex previous, Time before) const;
    void glyph(const QRectF& area, QChar symbol, const QColor& background);
    void hatch(const QRectF& area, Ink ink, bool rising);
    void whisker(const QRectF& area, Ink ink, Qt::PenStyle stroke);
    void label(TaskId task, const QRectF& area, const QColor& fill);

    QPainter& painter_;
    const TimelinePicture& picture_;
    Scheme scheme_;
    QFontMetricsF metrics_;
    int labelsLeft_;
};

} // namespace signalbox::ui
