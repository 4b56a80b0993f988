#pragma once

#include "ui/figures/timeline/timeline_picture.h"
#include "ui/pages/compare/race.h"

#include <QWidget>

namespace signalbox::ui {

/// The racers one above another on one time axis, each with its standing, its caption, its queue and what its policy is
/// about. The font grows with the widget.
class RaceBoard : public QWidget {
public:
    RaceBoard();

    void setRace(std::shared_ptr<const Race> race);
    void setTime(Time time);
    /// One for each racer.
    [[nodiscard]] const std::vector<RaceScene>& scenes() const { return scenes_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// A line for each figure.
    [[nodiscard]] QStringList standingText(const Racer& racer) const;
    [[nodiscard]] Resource measureOf(const Racer& racer) const { return lanes_.barsOf(racer.run()).measure(); }
    /// The time that the longest queue takes up when it is drawn on the timeline's scale.
    [[nodiscard]] double widestQueue() const;
    void paintWords(QPainter& painter, std::size_t index, QRectF area, const QFont& font) const;
    void paintSchedule(QPainter& painter, std::size_t index, const QRectF& area, const QFont& font);

    std::shared_ptr<const Race> race_;
    Lanes lanes_;
    std::vector<BarInks> inks_;
    std::vector<RaceScene> scenes_;
    Range times_;
    double queueSeconds_ = 0; ///< The room for queues, as a length of time.
    Time time_;
};

} // namespace signalbox::ui
