#pragma once

#include "core/model/units.h"

namespace signalbox {

/// When to ask a service again: soon after news, and ever more rarely without.
class Pace {
public:
    Pace(Duration shortest, Duration longest) : shortest_(shortest), longest_(longest), pause_(shortest) {}

    [[nodiscard]] Time due() const { return last_ ? *last_ + pause_ : Time(-forever); }

    void asked(Time now) {
        pause_ = hurried_ ? shortest_ : std::min(pause_ * 3 / 2, longest_);
        hurried_ = false;
        last_ = now;
    }

    void hurry() {
        pause_ = shortest_;
        hurried_ = true;
    }

private:
    Duration shortest_;
    Duration longest_;
    Duration pause_;
    bool hurried_ = true;
    std::optional<Time> last_;
};

} // namespace signalbox
