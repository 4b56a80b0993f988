#include "core/analysis/usage.h"

namespace signalbox {

void UsageLedger::setCapacity(const Catalog& catalog, const IdVector<EndpointId, EndpointRecord>& endpoints) {
    capacity_ = {};
    for (const EndpointId id : endpoints.ids()) {
        if (endpoints[id].present && endpoints[id].service != Service::Removed) {
            addCapacity(catalog[id], endpoints[id]);
        }
    }
}

void UsageLedger::addCapacity(const Endpoint& endpoint, const EndpointRecord& record) {
    const auto add = [&](std::size_t kind, auto amount) {
        unlimited_[kind] = unlimited_[kind] || amount.isUnlimited();
        capacity_[kind] += static_cast<double>(amount.steps());
    };
    const std::optional<PilotSpec>& pilot = endpoint.access.pilot;
    const std::uint32_t nodes = pilot ? record.pilotsRunning * pilot->nodes : endpoint.nodes;
    const Resources total = endpoint.perNode * nodes;
    add(0, total.cpus);
    add(1, total.memory);
    add(2, total.gpus);
    add(3, endpoint.farMemory + endpoint.farMemoryPerNode * nodes);
    add(4, total.bandwidth);
}

bool UsageLedger::leave(TeamId team) {
    if (--members_[team] > 0) {
        return false;
    }
    members_.erase(team);
    return true;
}

Utilization UsageLedger::now() const {
    Use use{.offered = capacity_};
    std::ranges::transform(held_, use.held.begin(), [](std::int64_t steps) { return static_cast<double>(steps); });
    return shares(use);
}

Utilization UsageLedger::shares(const Use& use) const {
    const auto share = [&](std::size_t kind) -> std::optional<double> {
        if (unlimited_[kind] || use.offered[kind] <= 0) {
            return std::nullopt;
        }
        // A removed endpoint's last attempts outlast its capacity.
        return std::min(1.0, use.held[kind] / use.offered[kind]);
    };
    return {share(0), share(1), share(2), share(3), share(4)};
}

} // namespace signalbox
