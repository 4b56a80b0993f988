#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <ctime>
#include <utility>

namespace signalbox::test {

/// Milliseconds.
struct Cost {
    double wall = 0;
    double cpu = 0;
};

class Stopwatch {
public:
    explicit Stopwatch(clockid_t cpuClock) : cpuClock_(cpuClock), last_(read()) {}

    /// Since the last lap.
    Cost lap() {
        const Cost before = std::exchange(last_, read());
        return {last_.wall - before.wall, last_.cpu - before.cpu};
    }

private:
    [[nodiscard]] Cost read() const {
        const auto milliseconds = [](clockid_t clock) {
            timespec time{};
            clock_gettime(clock, &time);
            return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
        };
        return {milliseconds(CLOCK_MONOTONIC), milliseconds(cpuClock_)};
    }

    clockid_t cpuClock_;
    Cost last_;
};

inline void printCost(std::string_view what, const Cost& cost) {
    fmt::print("{:<44}{:>8.0f} ms{:>8.0f} ms CPU\n", what, cost.wall, cost.cpu);
    std::fflush(stdout);
}

} // namespace signalbox::test
