#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>

namespace signalbox::agent {

/// The problem of a cgroup of version 2 whose parent has not given it the controller.
inline constexpr std::string_view noMemoryController = "the memory controller is not delegated";

bool offersMemoryController(const std::filesystem::path& cgroup);
/// Moves this process there. False, with errno set, if it may not.
bool joinCgroup(const std::filesystem::path& cgroup);

/// A cgroup for one job, inside one that has been delegated to this user. Memory beyond its limit goes to swap: the
/// limit is `memory.high` in version 2 and `memory.limit_in_bytes` in version 1. Failures throw std::system_error.
class MemoryGroup {
public:
    MemoryGroup(const std::filesystem::path& delegated, std::uint64_t limit);
    MemoryGroup(const MemoryGroup&) = delete;
    MemoryGroup& operator=(const MemoryGroup&) = delete;
    ~MemoryGroup();

    /// 0 is no limit.
    void setLimit(std::uint64_t limit) const;
    /// A process joins by writing its id to this file.
    [[nodiscard]] std::filesystem::path members() const { return folder_ / "cgroup.procs"; }
    /// The most memory that it has held, cached files included; 0 if the kernel does not say.
    [[nodiscard]] std::uint64_t peak() const;

    /// The folder of the group that the process `owner` makes.
    static std::filesystem::path folderOf(const std::filesystem::path& delegated, pid_t owner);
    /// Whether the group in that folder holds about as much memory as it may, or more.
    static bool atLimit(const std::filesystem::path& folder);
    /// Tries it all once. Returns what is wrong, or nothing.
    static std::string problemWith(const std::filesystem::path& delegated);

private:
    std::filesystem::path folder_;
    bool unified_;
};

} // namespace signalbox::agent
