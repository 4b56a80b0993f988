// What the kernel says of swap and cgroups.

#include "core/agent/container.h"
#include "core/agent/swap.h"
#include "core/agent/system_text.h"
#include "tests/fuzz/targets.h"

namespace signalbox::fuzz {
namespace {

/// The first line stands for one file, and the rest for another.
std::pair<std::string, std::string> twoKernelFiles(std::string_view text) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    return {std::string(text.substr(0, end)), std::string(text.substr(end))};
}

void readAsSwapCounters(std::string_view text) {
    const auto [current, stat] = twoKernelFiles(text);
    const std::optional<std::uint64_t> far = agent::swappedBytes(stat, current);
    if (const std::optional<std::uint64_t> charged = agent::findNumber(current, "")) {
        require(far && *far <= *charged, "no more is far than is charged");
    } else {
        require(!far || stat.contains("\ntotal_swap "), "a figure has its label");
    }
    require(agent::swapTraffic(stat).in % agent::pageSize() == 0, "swap moves whole pages");
}

void readAsCgroupMounts(std::string_view text) {
    const auto [cgroups, mounts] = twoKernelFiles(text);
    require(agent::unifiedCgroup(cgroups, mounts).empty() || mounts.contains(" - cgroup2 "), "a cgroup is mounted");
    require(mounts.contains(agent::cgroupMount("memory", mounts).string()), "a mount point is in the text");
}

} // namespace

std::vector<Target> kernelTargets() {
    return {parserTarget("swap-counters", readAsSwapCounters,
                         {"8192\nanon 4096\nswapcached 4096\npswpin 3\npswpout 5\n", "\nswap 4096\ntotal_swap 4096\n"}),
            parserTarget("cgroup-mounts", readAsCgroupMounts,
                         {"0::/user.slice/a.scope\n30 25 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
                          "31 25 0:27 /c1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"})};
}

} // namespace signalbox::fuzz
