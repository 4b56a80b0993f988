#pragma once

#include "ui/pages/compare/race_board.h"

#include <QElapsedTimer>
#include <QTimer>

class QLabel;
class QSlider;

namespace signalbox::ui {

/// Plays a race. Space plays and pauses, the arrows and a presenter's page keys step, Home and End jump, + and - change
/// the speed, and F11 presents. A race of few tasks waits at each step, so that its captions can be read.
class RaceView : public QWidget {
public:
    /// `present` is the window's command for presenting.
    explicit RaceView(QAction* present);

    /// Starts it from the beginning. `speed` is in simulated seconds to a real one; 0 picks one.
    void play(std::shared_ptr<const Race> race, double speed = 0);
    [[nodiscard]] Time time() const { return time_; }
    [[nodiscard]] bool playing() const { return ticker_.isActive(); }

protected:
    bool event(QEvent* event) override;

private:
    QAction* addControl(const QString& text, const char* iconName, const QList<QKeySequence>& keys,
                        std::function<void()> use);
    [[nodiscard]] QAction* controlFor(const QKeyEvent& key) const;
    void setPlaying(bool playing);
    void stopAt(Time time);
    void moveTo(Time time);
    void setSpeed(double speed);
    void advance();

    std::shared_ptr<const Race> race_;
    Time time_;
    double speed_ = 1;
    double firstSpeed_ = 1;
    double dwell_ = 0; ///< The seconds for which it stays at this step, at the first speed.
    QTimer ticker_;
    QElapsedTimer sinceTick_;

    RaceBoard* board_;
    QSlider* slider_;
    QLabel* clock_;
    QLabel* speedLabel_;
    QLabel* keys_;
    QLabel* footnote_;
    QAction* playAction_;
};

} // namespace signalbox::ui
