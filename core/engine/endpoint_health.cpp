#include "core/engine/endpoint_health.h"

namespace signalbox {

void EndpointHealth::silent(EndpointId id, Time lastHeard, Duration timeout) {
    // Dead means silent for strictly longer than the timeout.
    records_[id].deadAt = after(lastHeard, timeout + Duration(1));
    timers_.add(records_[id].deadAt, {Timeout::Silence, id});
}

Duration EndpointHealth::startQuarantine(EndpointId id, Time now) {
    constexpr Duration firstLength = std::chrono::minutes(1);
    constexpr std::uint32_t mostDoublings = 8;
    Record& record = records_[id];
    const Duration length = firstLength * (1 << std::min(record.quarantines++, mostDoublings));
    record.quarantinedUntil = after(now, length);
    timers_.add(record.quarantinedUntil, {Timeout::Quarantine, id});
    return length;
}

std::optional<EndpointHealth::Expiry> EndpointHealth::popTimer() {
    const auto [at, expiry] = timers_.pop();
    const Record& record = records_[expiry.second];
    const Time due = expiry.first == Timeout::Silence ? record.deadAt : record.quarantinedUntil;
    return at == due ? std::optional(expiry) : std::nullopt;
}

} // namespace signalbox
