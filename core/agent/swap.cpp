#include "core/agent/swap.h"

#include "core/agent/system_text.h"
#include "core/posix/posix.h"

#include <unistd.h>

#include <algorithm>

namespace signalbox::agent {

std::uint64_t pageSize() {
    return static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

SwapRoom swapRoomOf(const std::filesystem::path& cgroup) {
    SwapRoom room{.bytes = numberAfter(readProc("meminfo"), "SwapFree:") * kibibyte};
    const std::string own = cgroup.empty() ? "" : posix::readWhole(cgroup / "memory.swappiness");
    room.swappy = findNumber(own.empty() ? readProc("sys/vm/swappiness") : own, "") != 0;
    std::error_code error;
    for (std::filesystem::path folder = std::filesystem::canonical(cgroup, error);
         folder.has_relative_path() && std::filesystem::exists(folder / "cgroup.procs", error);
         folder = folder.parent_path()) {
        const std::filesystem::path file = folder / "memory.swap.max";
        if (const std::optional<std::uint64_t> cap = findNumber(posix::readWhole(file), "")) {
            const std::uint64_t used = numberAfter(posix::readWhole(folder / "memory.swap.current"), "");
            if (const std::uint64_t left = *cap - std::min(*cap, used); left <= room.bytes) {
                room.bytes = left;
                room.cappedBy = file;
            }
        }
    }
    return room;
}

std::optional<std::uint64_t> swappedBytes(std::string_view stat, std::string_view current) {
    if (const std::optional<std::uint64_t> charged = findNumber(current, "")) {
        // In version 2, a page that has come back stays charged for as long as it keeps its place in swap.
        return *charged - std::min(*charged, numberAfter(stat, "swapcached "));
    }
    return findNumber(stat, "total_swap ");
}

std::uint64_t swappedBytesOf(const std::filesystem::path& cgroup) {
    if (const std::optional<std::uint64_t> counted =
            swappedBytes(posix::readWhole(cgroup / "memory.stat"), posix::readWhole(cgroup / "memory.swap.current"))) {
        return *counted;
    }
    std::uint64_t sum = 0;
    for (const std::vector<std::string>& row : readTable(posix::readWhole(cgroup / "cgroup.procs"))) {
        sum += numberAfter(readProc(std::to_string(sumOf(row, {0})) + "/status"), "VmSwap:") * kibibyte;
    }
    return sum;
}

SwapTraffic swapTraffic(std::string_view vmstat) {
    return {numberAfter(vmstat, "pswpin ") * pageSize(), numberAfter(vmstat, "pswpout ") * pageSize()};
}

} // namespace signalbox::agent
