#pragma once

#include "core/model/units.h"

#include <queue>

namespace signalbox {

/// Timers in order of time, then of subject. None is ever cancelled, so whoever pops one checks that it still applies.
template <typename Subject>
class Timers {
public:
    void add(Time at, Subject subject) { queue_.emplace(at, subject); }
    [[nodiscard]] Time next() const { return queue_.empty() ? never : queue_.top().first; }

    std::pair<Time, Subject> pop() {
        const Timer first = queue_.top();
        queue_.pop();
        return first;
    }

private:
    using Timer = std::pair<Time, Subject>;

    std::priority_queue<Timer, std::vector<Timer>, std::greater<>> queue_;
};

} // namespace signalbox
