#pragma once

#include <algorithm>
#include <vector>

namespace signalbox {

/// How the workers of one job compare. No speed goes in or comes out except as a ratio, so none has a unit to mistake.
class RelativeSpeeds {
public:
    /// Nothing is known, or they are alike.
    RelativeSpeeds() = default;

    /// From a positive speed for each worker, in any one unit. Their median is taken as normal.
    explicit RelativeSpeeds(std::vector<double> speeds) : size_(speeds.size()) {
        std::ranges::sort(speeds);
        slowest_ = speeds.empty() ? 1 : speeds.front() / speeds[speeds.size() / 2];
    }

    /// For a simulation, which knows what is normal even for a lone worker.
    static RelativeSpeeds withStraggler(std::size_t workers, double shareOfNormal) {
        RelativeSpeeds speeds;
        speeds.size_ = workers;
        speeds.slowest_ = shareOfNormal;
        return speeds;
    }

    /// How many workers were compared.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// The slowest worker's speed as a share of normal: 1 if none lags.
    [[nodiscard]] double slowest() const { return slowest_; }

private:
    std::size_t size_ = 0;
    double slowest_ = 1;
};

} // namespace signalbox
