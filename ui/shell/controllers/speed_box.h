#pragma once

#include <QComboBox>

namespace signalbox::ui {

/// How fast simulations and replays go, from real time to as fast as possible.
class SpeedBox : public QComboBox {
public:
    SpeedBox();

    /// Simulated seconds to one real second; nothing while it is left to suit the run.
    [[nodiscard]] std::optional<double> chosen() const;
    [[nodiscard]] double speed() const { return chosen().value_or(suited_); }
    /// Says what suits the run that is shown.
    void setSuited(double speed);
    /// To the next speed above or below the present one.
    void shift(bool faster);

private:
    double suited_ = 1;
};

} // namespace signalbox::ui
