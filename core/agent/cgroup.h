#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace signalbox::agent {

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

    /// Tries it all once. Returns what is wrong, or nothing.
    static std::string problemWith(const std::filesystem::path& delegated);

private:
    std::filesystem::path folder_;
    bool unified_;
};

} // namespace signalbox::agent
