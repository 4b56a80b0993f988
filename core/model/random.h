#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace signalbox {

/// What a draw decides. The values are part of every seeded result: add to the end.
enum class Purpose : std::uint8_t { Noise, Straggler, Failure, NodeOrder, Probe, Loss, Forecast, Workload };

/// Random numbers that depend only on their key, so that every strategy gets the same draws whatever order it does
/// things in. The generator is SplitMix64; the standard distributions are avoided because they differ between
/// libraries.
class Random {
public:
    constexpr Random(std::uint64_t seed, Purpose purpose, std::uint64_t subject = 0, std::uint64_t attempt = 0)
        : state_(mix(mix(mix(mix(seed) + static_cast<std::uint64_t>(purpose)) + subject) + attempt)) {}

    constexpr std::uint64_t bits() { return mix(state_ += increment); }
    /// In (0, 1).
    constexpr double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
    /// From 0 to count - 1.
    constexpr std::uint64_t below(std::uint64_t count) { return bits() % count; }
    /// With mean 1.
    double exponential() { return -std::log(uniform()); }
    /// With mean 0 and standard deviation 1.
    double normal() {
        const double radius = std::sqrt(2 * exponential());
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mix(std::uint64_t z) {
        z += increment;
        z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
        return z ^ (z >> 31U);
    }

    std::uint64_t state_;
};

} // namespace signalbox
