#pragma once

#include "core/model/units.h"

#include <array>

namespace signalbox {

enum class Resource : std::uint8_t { Cpu, Memory, Bandwidth, Gpu };

inline constexpr std::array allResources{Resource::Cpu, Resource::Memory, Resource::Bandwidth, Resource::Gpu};

/// What a node offers or a task asks for.
struct Resources {
    Cpus cpus;
    Bytes memory;
    Gpus gpus;
    BitRate bandwidth;

    constexpr bool operator==(const Resources&) const = default;

    [[nodiscard]] constexpr bool covers(const Resources& need) const {
        return cpus >= need.cpus && memory >= need.memory && gpus >= need.gpus && bandwidth >= need.bandwidth;
    }

    /// In the resource's everyday unit.
    [[nodiscard]] constexpr double operator[](Resource resource) const {
        switch (resource) {
        case Resource::Cpu:
            return cpus.value();
        case Resource::Memory:
            return memory.value();
        case Resource::Bandwidth:
            return bandwidth.value();
        case Resource::Gpu:
            return gpus.value();
        }
        return 0;
    }

    constexpr Resources& operator+=(const Resources& other) { return *this = *this + other; }
    constexpr Resources& operator-=(const Resources& other) { return *this = *this - other; }
    friend constexpr Resources operator+(const Resources& a, const Resources& b) {
        return {a.cpus + b.cpus, a.memory + b.memory, a.gpus + b.gpus, a.bandwidth + b.bandwidth};
    }
    friend constexpr Resources operator-(const Resources& a, const Resources& b) {
        return {a.cpus - b.cpus, a.memory - b.memory, a.gpus - b.gpus, a.bandwidth - b.bandwidth};
    }
    friend constexpr Resources operator*(const Resources& a, std::int64_t count) {
        return {a.cpus * count, a.memory * count, a.gpus * count, a.bandwidth * count};
    }
};

constexpr Resources eachMax(const Resources& a, const Resources& b) {
    return {std::max(a.cpus, b.cpus), std::max(a.memory, b.memory), std::max(a.gpus, b.gpus),
            std::max(a.bandwidth, b.bandwidth)};
}

constexpr Resources eachMin(const Resources& a, const Resources& b) {
    return {std::min(a.cpus, b.cpus), std::min(a.memory, b.memory), std::min(a.gpus, b.gpus),
            std::min(a.bandwidth, b.bandwidth)};
}

} // namespace signalbox
