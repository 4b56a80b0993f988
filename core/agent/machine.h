#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// Lines of "name value": protocol, system, cpus and memory (within a container's limits), swap, gpus, and if
/// CUDA_VISIBLE_DEVICES is set, visible-gpus.
std::string describeMachine();

/// How many processes the kernel has killed for want of memory since it started.
std::uint64_t countOutOfMemoryKills();

/// Measures the use of the whole machine from one call to the next.
class UsageMeter {
public:
    Beat measure();

private:
    struct Counters {
        posix::Clock::time_point at;
        std::uint64_t busyTicks = 0;
        std::uint64_t diskBytes = 0;
        std::uint64_t networkBytes = 0;
    };

    static Counters readCounters();
    /// nvidia-smi can take seconds, so its answer is picked up by a later call.
    void measureGpus();

    Counters last_ = readCounters();
    bool gpuToolMissing_ = false;
    posix::Fd gpuQuery_;
    std::string gpuAnswer_;
    std::optional<std::uint64_t> milliGpus_;
};

} // namespace signalbox::agent
