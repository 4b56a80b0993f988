#pragma once

#include "ui/pages/common/page_context.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QLabel;
class QSlider;

namespace signalbox::ui {

class SpeedBox;

/// Moves the time cursor that all pages follow, by hand or as a replay.
class ScrubBar : public QWidget {
public:
    ScrubBar(PageContext& context, SpeedBox& speed);

private:
    /// From the first arrival to the run's latest moment.
    [[nodiscard]] std::pair<Time, Time> span() const;
    void moveTo(Time time);
    void setPlaying(bool playing);
    void advance();
    void refresh();

    PageContext& context_;
    SpeedBox& speed_;
    QSlider* slider_;
    QLabel* time_;
    QTimer playing_;
    QElapsedTimer sinceFrame_;
};

} // namespace signalbox::ui
