#pragma once

#include "ui/figures/timeline/timeline_picture.h"
#include "ui/pages/compare/race.h"

#include <QWidget>

namespace signalbox::ui {

/// The racers one above another on one time axis, each with its standing and its queue. The font grows with the widget.
class RaceBoard : public QWidget {
public:
    RaceBoard();

    void setRace(std::shared_ptr<const Race> race);
    void setTime(Time time);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// A line for each figure.
    [[nodiscard]] QStringList standingText(const Racer& racer) const;
    void paintStanding(QPainter& painter, std::size_t index, QRectF area, const QFont& font);
    void paintQueue(QPainter& painter, std::size_t index, const QRectF& area, double line);

    std::shared_ptr<const Race> race_;
    Lanes lanes_;
    std::vector<BarInks> inks_;
    Time time_;
};

} // namespace signalbox::ui
