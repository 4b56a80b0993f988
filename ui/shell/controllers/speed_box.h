#pragma once

#include <QComboBox>

namespace signalbox::ui {

/// How fast simulations and replays go, from real time to as fast as possible.
class SpeedBox : public QComboBox {
public:
    SpeedBox();

    /// Simulated seconds to one real second; nothing if Auto is chosen.
    [[nodiscard]] std::optional<double> chosen() const;
    [[nodiscard]] double speed() const { return chosen().value_or(autoSpeed_); }
    /// The speed that Auto stands for, which depends on the run that is shown.
    void setAutoSpeed(double speed);
    /// To the next speed above or below the present one.
    void shift(bool faster);

private:
    double autoSpeed_ = 1;
};

} // namespace signalbox::ui
