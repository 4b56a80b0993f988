#pragma once

// How the tasks of a node share its shortage of local memory, after Amaro et al., "Can Far Memory Improve Job
// Throughput?" (EuroSys 2020).

#include "core/model/function.h"

#include <span>

namespace signalbox {

enum class ShrinkPolicy : std::uint8_t {
    Uniform,    ///< Every task keeps the same fraction.
    Variable,   ///< Each gives in proportion to what it can spare.
    MemoryTime, ///< The least memoryTimeCost().
};

/// A task that can give up local memory.
struct Shrinkable {
    const FarProfile* profile = nullptr;
    Bytes ideal;
    double done = 0; ///< The fraction of its work; below 1.
};

/// The local memory below which the task must not go.
inline Bytes leastLocal(const FarProfile& profile, Bytes ideal) {
    return std::min(ideal, Bytes(static_cast<std::int64_t>(profile.minRatio * ideal.value())));
}

/// The far memory of each task, which adds up to exactly `excess`. Only the uniform policy takes a task below its
/// minimum, unless `excess` is more than all can spare.
std::vector<Bytes> shrink(ShrinkPolicy policy, std::span<const Shrinkable> tasks, Bytes excess);

/// The change in local memory-time still to be spent, over the far memory-time that buys it.
double memoryTimeCost(std::span<const Shrinkable> tasks, std::span<const double> far);

} // namespace signalbox
