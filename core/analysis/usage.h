#pragma once

#include "core/analysis/records.h"
#include "core/model/catalog.h"

#include <unordered_map>

namespace signalbox {

/// What is allocated across the cluster, and its integral over time.
class UsageLedger {
public:
    /// Counts the endpoints that are present and not removed.
    void setCapacity(const Catalog& catalog, const IdVector<EndpointId, EndpointRecord>& endpoints);
    /// Of an endpoint with pilots, only the nodes of those that are running count.
    void addCapacity(const Endpoint& endpoint, const EndpointRecord& record);

    /// Returns whether the allocation is to be charged: a team's is, only for the first member to come.
    bool join(TeamId team) { return ++members_[team] == 1; }
    /// Returns whether the allocation is to be refunded: a team's is, only for the last member to go.
    bool leave(TeamId team);

    /// `sign` is 1 to charge and -1 to refund.
    void charge(const Share& share, std::int64_t sign) {
        held_[0] += sign * share.held.cpus.steps();
        held_[1] += sign * share.held.memory.steps();
        held_[2] += sign * share.held.gpus.steps();
        held_[3] += sign * share.farMemory.steps();
        held_[4] += sign * share.held.bandwidth.steps();
    }

    void advance(Duration time) {
        const auto length = static_cast<double>(time.count());
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            soFar_.held[kind] += static_cast<double>(held_[kind]) * length;
            soFar_.offered[kind] += capacity_[kind] * length;
        }
    }
    /// A task has finished, so the makespan reaches to here.
    void markFinish() { atLastFinish_ = soFar_; }

    [[nodiscard]] Utilization now() const;
    [[nodiscard]] Utilization overMakespan() const { return shares(atLastFinish_); }

private:
    /// In the order of Utilization's members.
    static constexpr std::size_t kinds = 5;
    using Amounts = std::array<double, kinds>;
    struct Use {
        Amounts held{};
        Amounts offered{};
    };

    [[nodiscard]] Utilization shares(const Use& use) const;

    std::array<std::int64_t, kinds> held_{};
    Amounts capacity_{};
    std::array<bool, kinds> unlimited_{};
    Use soFar_;
    Use atLastFinish_;
    std::unordered_map<TeamId, std::uint32_t> members_;
};

} // namespace signalbox
