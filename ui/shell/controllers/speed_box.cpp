#include "ui/shell/controllers/speed_box.h"

#include "core/run/run_handle.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

constexpr std::array speedSteps{
    1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 1e5, 1e6, request::SetSpeed::fastest};

QString speedText(double speed) {
    if (std::isinf(speed)) {
        return "Fastest";
    }
    return (speed < 10 ? QString::number(speed, 'g', 2) : countText(static_cast<std::size_t>(std::llround(speed)))) +
           u'×';
}

} // namespace

SpeedBox::SpeedBox() {
    setObjectName("speed");
    setAccessibleName("Speed");
    setToolTip("How much faster than real time simulations and replays go. Auto picks a speed for each run.");
    addItem("Auto");
    for (const double step : speedSteps) {
        addItem(speedText(step));
    }
    setMaxVisibleItems(count());
    setMinimumContentsLength(13);
}

std::optional<double> SpeedBox::chosen() const {
    return currentIndex() > 0 ? std::optional(speedSteps.at(static_cast<std::size_t>(currentIndex() - 1)))
                              : std::nullopt;
}

void SpeedBox::setAutoSpeed(double speed) {
    autoSpeed_ = speed;
    setItemText(0, "Auto, " + speedText(speed));
}

void SpeedBox::shift(bool faster) {
    const auto next = faster ? std::ranges::upper_bound(speedSteps, speed()) - speedSteps.begin()
                             : std::ranges::lower_bound(speedSteps, speed()) - speedSteps.begin() - 1;
    setCurrentIndex(std::clamp(static_cast<int>(next) + 1, 1, count() - 1));
}

} // namespace signalbox::ui
