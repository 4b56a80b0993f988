#include "core/strategy/gpu/rounds.h"

namespace signalbox {

const SettingSpec& Rounds::spec() {
    static const SettingSpec interval = captioned(
        {"Scheduling interval"}, {"schedule_interval",
                                  SettingKind::Time,
                                  "0s",
                                  "Jobs are chosen only this often; Muri's testbed used 360s. With 0, they are "
                                  "chosen at every arrival and completion.",
                                  {},
                                  0,
                                  1e9});
    return interval;
}

bool Rounds::due(Time now) {
    first_ = std::min(first_, now);
    next_ = std::min(next_, firstFrom(now));
    return next_ <= now;
}

Time Rounds::firstFrom(Time time) const {
    if (interval_ == Duration{} || time == never) {
        return time;
    }
    return after(time, (interval_ - (time - first_) % interval_) % interval_);
}

} // namespace signalbox
