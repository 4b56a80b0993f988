#pragma once

#include "core/model/units.h"

#include <array>
#include <limits>
#include <optional>
#include <ranges>

namespace signalbox {

/// Carries the waits of recent rollouts over to arrivals for which no rollout can be afforded.
class SharedWaits {
public:
    /// Counts work joining the queue, in seconds of the whole cluster.
    void admit(double clusterSeconds) { admitted_ += clusterSeconds; }

    /// A rollout found that a task needing this share of the cluster would wait so long, and be stretched so much.
    void record(Time now, double share, double wait, double stretch) {
        last_[classOf(share)] = Found{now, admitted_, wait, stretch, ++records_};
    }

    /// The wait of the most similar recent task, moved by the work that has come and the time that has gone since.
    [[nodiscard]] std::optional<double> wait(Time now, double share) const {
        const std::optional<Found>& found = nearest(share);
        if (!found) {
            return std::nullopt;
        }
        return std::max(found->wait / 4, found->wait + admitted_ - found->admitted - toSeconds(now - found->at));
    }

    [[nodiscard]] double stretch(double share) const {
        const std::optional<Found>& found = nearest(share);
        return found ? found->stretch : 1;
    }

private:
    struct Found {
        Time at;
        double admitted = 0;
        double wait = 0;
        double stretch = 1;
        std::uint64_t serial = 0;
    };
    static constexpr int classes = 12;

    static std::size_t classOf(double share) {
        return static_cast<std::size_t>(std::clamp(-std::ilogb(share + 1e-9), 0, classes - 1));
    }

    /// Each halving of the share counts as much as four more recent records.
    [[nodiscard]] const std::optional<Found>& nearest(double share) const {
        const auto distance = [&](std::size_t i) {
            return last_[i] ? 4 * std::abs(static_cast<double>(i) - static_cast<double>(classOf(share))) +
                                  static_cast<double>(records_ - last_[i]->serial)
                            : std::numeric_limits<double>::infinity();
        };
        return last_[std::ranges::min(std::views::iota(std::size_t{0}, last_.size()), {}, distance)];
    }

    std::array<std::optional<Found>, classes> last_;
    double admitted_ = 0;
    std::uint64_t records_ = 0;
};

} // namespace signalbox
