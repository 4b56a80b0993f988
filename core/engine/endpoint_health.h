#pragma once

#include "core/engine/timers.h"
#include "core/model/ids.h"

#include <optional>

namespace signalbox {

/// Times each endpoint's silence and quarantine, and counts its failures. Strategies see only what comes of it.
class EndpointHealth {
public:
    enum class Timeout : std::uint8_t { Silence, Quarantine };
    using Expiry = std::pair<Timeout, EndpointId>;

    void addEndpoint() { records_.add({}); }

    void heard(EndpointId id) { records_[id].deadAt = never; }
    void silent(EndpointId id, Time lastHeard, Duration timeout);

    void succeeded(EndpointId id) { records_[id].failuresInARow = 0; }
    void failed(EndpointId id) { ++records_[id].failuresInARow; }
    [[nodiscard]] std::uint32_t failuresInARow(EndpointId id) const { return records_[id].failuresInARow; }

    /// Returns its length, which doubles with each quarantine of the same endpoint.
    Duration startQuarantine(EndpointId id, Time now);
    void cancelQuarantine(EndpointId id) { records_[id].quarantinedUntil = never; }

    [[nodiscard]] Time nextTimer() const { return timers_.next(); }
    /// Removes the next timer. Gives nothing if its endpoint has since been heard, or has left that quarantine.
    std::optional<Expiry> popTimer();

private:
    struct Record {
        Time deadAt = never;
        Time quarantinedUntil = never;
        std::uint32_t failuresInARow = 0;
        std::uint32_t quarantines = 0;
    };

    IdVector<EndpointId, Record> records_;
    Timers<Expiry> timers_;
};

} // namespace signalbox
