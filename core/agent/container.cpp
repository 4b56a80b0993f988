#include "core/agent/container.h"

#include "core/agent/system_text.h"
#include "core/posix/posix.h"

#include <algorithm>
#include <sstream>

namespace signalbox::agent {
namespace {

struct CgroupMount {
    std::string root; ///< The cgroup that is seen there.
    std::string point;
};

std::vector<CgroupMount> mountsOf(const std::string& controllers, const std::string& mounts) {
    std::vector<CgroupMount> found;
    std::istringstream lines(mounts);
    for (std::string line; std::getline(lines, line);) {
        // ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS... - TYPE SOURCE OPTIONS
        const std::size_t type = line.find(controllers.empty() ? " - cgroup2 " : " - cgroup ");
        if (type != std::string::npos &&
            (controllers.empty() || (line.substr(type) + ',').contains(',' + controllers + ','))) {
            std::string skipped;
            CgroupMount& mount = found.emplace_back();
            std::istringstream(line) >> skipped >> skipped >> skipped >> mount.root >> mount.point;
        }
    }
    return found;
}

/// The folders of a cgroup and of those above it, as far as they are mounted. Version 2 has no `controllers`.
std::vector<std::filesystem::path> cgroupFolders(const std::string& controllers, const std::filesystem::path& group,
                                                 const std::string& mounts) {
    std::vector<std::filesystem::path> folders;
    for (const CgroupMount& mount : mountsOf(controllers, mounts)) {
        const std::filesystem::path below = group.lexically_relative(mount.root);
        if (below.empty() || *below.begin() == "..") {
            continue;
        }
        folders.emplace_back(mount.point);
        for (const std::filesystem::path& part : below) {
            folders.push_back(folders.back() / part);
        }
    }
    return folders;
}

/// "max", "-1" and a missing file all read as 0, which is no limit.
void tightenBy(const std::filesystem::path& folder, ContainerLimits& limits) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
        if (const std::uint64_t bytes = numberAfter(posix::readWhole(folder / file), ""); bytes > 0) {
            limits.memory = std::min(limits.memory, bytes);
        }
    }
    std::string share = posix::readWhole(folder / "cpu.max");
    if (share.empty()) {
        share = posix::readWhole(folder / "cpu.cfs_quota_us") + posix::readWhole(folder / "cpu.cfs_period_us");
        std::ranges::replace(share, '\n', ' ');
    }
    for (const std::vector<std::string>& row : readTable(share)) {
        const std::uint64_t quota = sumOf(row, {0});
        if (const std::uint64_t period = sumOf(row, {1}); quota > 0 && period > 0) {
            limits.cpus = std::min(limits.cpus, (quota - 1) / period + 1);
        }
    }
}

} // namespace

ContainerLimits containerLimits(const std::string& cgroups, const std::string& mounts) {
    ContainerLimits limits;
    std::istringstream lines(cgroups);
    for (std::string number, controllers, group;
         std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        for (const std::filesystem::path& folder : cgroupFolders(controllers, group, mounts)) {
            tightenBy(folder, limits);
        }
    }
    return limits;
}

std::filesystem::path unifiedCgroup(const std::string& cgroups, const std::string& mounts) {
    std::istringstream lines(cgroups);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("0::")) {
            const std::vector<std::filesystem::path> folders = cgroupFolders("", line.substr(3), mounts);
            return folders.empty() ? "" : folders.back();
        }
    }
    return {};
}

std::filesystem::path cgroupMount(const std::string& controller, const std::string& mounts) {
    const std::vector<CgroupMount> found = mountsOf(controller, mounts);
    return found.empty() ? "" : found.front().point;
}

} // namespace signalbox::agent
