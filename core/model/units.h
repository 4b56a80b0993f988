#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace signalbox {

using Duration = std::chrono::duration<std::int64_t, std::micro>;

/// The time axis of one run: the trace's own in a simulation, time since the launch in a live run.
struct RunClock {
    using duration = Duration;
};
using Time = std::chrono::time_point<RunClock, Duration>;

/// Stands for "no limit" and "not known". It is some 36,000 years, so that a few of them add without overflow.
inline constexpr Duration forever{std::int64_t{1} << 60};
inline constexpr Time never{forever};

constexpr double toSeconds(Duration duration) {
    return static_cast<double>(duration.count()) / 1e6;
}
constexpr double toSeconds(Time time) {
    return toSeconds(time.time_since_epoch());
}
/// Rounds to the microsecond and saturates at `forever`.
constexpr Duration fromSeconds(double seconds) {
    constexpr auto limit = static_cast<double>(forever.count());
    const double micros = seconds * 1e6;
    if (!(micros < limit)) {
        return forever;
    }
    return Duration(static_cast<std::int64_t>(micros < 0 ? std::max(micros, -limit) - 0.5 : micros + 0.5));
}
constexpr Time timeAt(double seconds) {
    return Time(fromSeconds(seconds));
}
/// Adds, saturating at `never`.
constexpr Time after(Time time, Duration delay) {
    return delay >= forever ? never : std::min(time + delay, never);
}

/// A whole number of one resource's smallest step, so that charging and refunding never drift.
template <typename Tag>
class Amount {
public:
    constexpr Amount() = default;
    constexpr explicit Amount(std::int64_t steps) : steps_(steps) {}

    /// More than any request, yet small enough to add up over an endpoint's nodes with saturation.
    static constexpr Amount unlimited() { return Amount(std::int64_t{1} << 61); }
    /// From the resource's everyday unit: CPUs, GPUs, bytes or bits a second.
    static Amount of(double units) { return Amount(std::llround(units * Tag::stepsPerUnit)); }

    /// The same, rounded down, so that parts which add up to a whole still fit in it. It is 0 only if of() is.
    static Amount atMost(double units) {
        constexpr double binaryError = 1e-3;
        const auto steps = static_cast<std::int64_t>(units * Tag::stepsPerUnit + binaryError);
        return steps > 0 ? Amount(steps) : of(units);
    }

    [[nodiscard]] constexpr std::int64_t steps() const { return steps_; }
    /// In the resource's everyday unit.
    [[nodiscard]] constexpr double value() const { return static_cast<double>(steps_) / Tag::stepsPerUnit; }
    /// Stays true while requests are charged against an unlimited amount.
    [[nodiscard]] constexpr bool isUnlimited() const { return steps_ >= unlimited().steps_ / 2; }

    constexpr auto operator<=>(const Amount&) const = default;
    constexpr Amount& operator+=(Amount other) { return *this = *this + other; }
    constexpr Amount& operator-=(Amount other) { return *this = *this - other; }
    friend constexpr Amount operator+(Amount a, Amount b) {
        return Amount(std::min(a.steps_ + b.steps_, unlimited().steps_));
    }
    friend constexpr Amount operator-(Amount a, Amount b) { return Amount(a.steps_ - b.steps_); }
    friend constexpr Amount operator*(Amount a, std::int64_t count) {
        return count > 0 && a.steps_ > unlimited().steps_ / count ? unlimited() : Amount(a.steps_ * count);
    }

private:
    std::int64_t steps_ = 0;
};

struct CpuTag {
    static constexpr double stepsPerUnit = 1000;
};
struct GpuTag {
    static constexpr double stepsPerUnit = 1000;
};
struct ByteTag {
    static constexpr double stepsPerUnit = 1;
};
struct BitRateTag {
    static constexpr double stepsPerUnit = 1;
};

using Cpus = Amount<CpuTag>;
using Gpus = Amount<GpuTag>;
using Bytes = Amount<ByteTag>;
using BitRate = Amount<BitRateTag>;

inline constexpr double bytesPerMebibyte = 1024.0 * 1024.0;

inline Bytes mebibytes(double count) {
    return Bytes::of(count * bytesPerMebibyte);
}
constexpr double toMebibytes(Bytes bytes) {
    return bytes.value() / bytesPerMebibyte;
}

} // namespace signalbox
