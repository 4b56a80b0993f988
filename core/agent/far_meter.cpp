#include "core/agent/far_meter.h"

#include "core/agent/cgroup.h"
#include "core/agent/system_text.h"

#include <utility>

namespace signalbox::agent {
namespace {

/// Empty if it can.
std::string whyItCannotSwap(const std::filesystem::path& cgroup) {
    // The kernel hands out swap in clusters, so the last of it may never be used.
    constexpr std::uint64_t leastRoom = 2 * kibibyte * kibibyte;
    const SwapRoom room = swapRoomOf(cgroup);
    if (!room.swappy) {
        return "swappiness is 0";
    }
    if (room.bytes >= leastRoom) {
        return {};
    }
    return room.cappedBy.empty() ? "its machine has no free swap" : room.cappedBy.string() + " allows no more swap";
}

} // namespace

void FarMeter::watch(Key job, std::filesystem::path cgroup) {
    countTraffic();
    jobs_[job] = {.cgroup = std::move(cgroup)};
    used_ = true;
}

bool FarMeter::forget(Key job) {
    if (!jobs_.contains(job)) {
        return false;
    }
    countTraffic();
    jobs_.erase(job);
    return true;
}

void FarMeter::countTraffic() {
    const SwapTraffic now = swapTraffic(readProc("vmstat"));
    const SwapTraffic before = std::exchange(counted_, now);
    if (!jobs_.empty()) {
        unsent_.in += now.in - std::min(now.in, before.in);
        unsent_.out += now.out - std::min(now.out, before.out);
    }
}

void FarMeter::fill(Beat& beat) {
    if (!used_) {
        return;
    }
    countTraffic();
    beat.hasFar = true;
    beat.farBytesIn = std::exchange(unsent_.in, 0);
    beat.farBytesOut = std::exchange(unsent_.out, 0);
    for (const auto& [key, job] : jobs_) {
        beat.farBytes += swappedBytesOf(job.cgroup);
    }
    beat.farPages = beat.farBytes / pageSize();
}

std::vector<Warning> FarMeter::takeWarnings() {
    std::vector<Warning> warnings;
    for (auto& [key, job] : jobs_) {
        if (job.warned || !MemoryGroup::atLimit(job.cgroup)) {
            continue;
        }
        if (const std::string why = whyItCannotSwap(job.cgroup); !why.empty()) {
            job.warned = true;
            warnings.push_back({key, "The task is at its memory limit and cannot swap, since " + why +
                                         ". It may stall, exceed the limit or be killed. Give it more swap, or "
                                         "declare less far memory."});
        }
    }
    return warnings;
}

} // namespace signalbox::agent
