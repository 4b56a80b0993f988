#pragma once

#include "core/model/units.h"

#include <optional>

namespace signalbox {

/// When to poll a service next. The pause grows by half with each request, up to the longest, until reset().
class Backoff {
public:
    Backoff(Duration shortest, Duration longest) : shortest_(shortest), longest_(longest), pause_(shortest) {}

    [[nodiscard]] Time due() const { return last_ ? *last_ + pause_ : Time(-forever); }

    void recordRequest(Time now) {
        pause_ = wasReset_ ? shortest_ : std::min(pause_ * 3 / 2, longest_);
        wasReset_ = false;
        last_ = now;
    }

    void reset() {
        pause_ = shortest_;
        wasReset_ = true;
    }

private:
    Duration shortest_;
    Duration longest_;
    Duration pause_;
    bool wasReset_ = true;
    std::optional<Time> last_;
};

} // namespace signalbox
