#pragma once

// What the kernel says of swap, for the machine and for cgroups of version 1 or 2.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace signalbox::agent {

std::uint64_t pageSize();

/// How much more the processes of a cgroup may put in swap.
struct SwapRoom {
    std::uint64_t bytes = 0;
    /// The memory.swap.max that leaves less than the machine has free, if one does.
    std::filesystem::path cappedBy;
    /// With a swappiness of 0, a cgroup at its limit never swaps, however much room there is.
    bool swappy = true;
};

/// Without a cgroup, the machine's.
SwapRoom swapRoomOf(const std::filesystem::path& cgroup);

/// The bytes that are in swap and not in memory too, from the text of a cgroup's memory.stat and memory.swap.current,
/// which version 1 lacks. Nothing if the kernel does not count swap for cgroups.
std::optional<std::uint64_t> swappedBytes(std::string_view stat, std::string_view current);
/// The same for a cgroup's folder. Where the kernel does not count it, the sum over the cgroup's processes.
std::uint64_t swappedBytesOf(const std::filesystem::path& cgroup);

/// Bytes that the whole machine has moved.
struct SwapTraffic {
    std::uint64_t in = 0;
    std::uint64_t out = 0;
};

/// Since the machine started, from the text of /proc/vmstat.
SwapTraffic swapTraffic(std::string_view vmstat);

} // namespace signalbox::agent
