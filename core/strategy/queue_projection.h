#pragma once

#include "core/model/resources.h"

#include <absl/container/inlined_vector.h>

namespace signalbox {

/// When an endpoint's workers are predicted to be free, after everything bound to it has started in order.
/// Its nodes count as one pool.
class QueueProjection {
public:
    /// Begins again from an idle endpoint that can start work at `from`.
    void reset(Time from, const Resources& total);

    /// Adds work that is running. All of it comes before any enqueue().
    void hold(const Resources& request, Time until);
    /// Adds work behind all the rest, and returns its start.
    Time enqueue(const Resources& request, Time notBefore, Duration length);

    /// When a further task could start.
    [[nodiscard]] Time startOf(const Resources& request) const;
    /// No task that needs a CPU starts before this.
    [[nodiscard]] Time firstFree() const {
        return free_.cpus > Cpus{} || releases_.empty() ? clock_ : std::max(clock_, releases_.back().at);
    }

private:
    struct Release {
        Time at;
        Resources amount;
    };

    Time clock_; ///< The start of the last queued task.
    Resources free_;
    absl::InlinedVector<Release, 1> releases_; ///< Latest first.
};

} // namespace signalbox
