#include "core/agent/cgroup.h"

#include "core/agent/system_text.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

namespace signalbox::agent {
namespace {

bool writeControl(const std::filesystem::path& file, std::string_view value) {
    const posix::Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    return fd && posix::writeAll(fd.get(), value);
}

bool hasControl(const std::filesystem::path& file) {
    return ::access(file.c_str(), F_OK) == 0;
}

/// The number in a file of version 2 or, failing that, in its twin of version 1.
std::uint64_t readControl(const std::filesystem::path& folder, const char* unified, const char* old) {
    return numberAfter(posix::readWhole(folder / (hasControl(folder / unified) ? unified : old)), "");
}

} // namespace

bool offersMemoryController(const std::filesystem::path& cgroup) {
    const auto rows = readTable(posix::readWhole(cgroup / "cgroup.controllers"));
    return !rows.empty() && std::ranges::count(rows.front(), "memory") > 0;
}

bool joinCgroup(const std::filesystem::path& cgroup) {
    return writeControl(cgroup / "cgroup.procs", std::to_string(::getpid()));
}

MemoryGroup::MemoryGroup(const std::filesystem::path& delegated, std::uint64_t limit)
    : folder_(folderOf(delegated, ::getpid())), unified_(hasControl(delegated / "cgroup.subtree_control")) {
    if (unified_ ? !writeControl(delegated / "cgroup.subtree_control", "+memory")
                 : !hasControl(delegated / "memory.limit_in_bytes")) {
        posix::fail("cannot use the memory controller of " + delegated.string());
    }
    if (::mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        posix::fail("cannot create a cgroup in " + delegated.string());
    }
    try {
        setLimit(limit);
    } catch (const std::system_error&) {
        ::rmdir(folder_.c_str());
        throw;
    }
}

MemoryGroup::~MemoryGroup() {
    ::rmdir(folder_.c_str());
}

void MemoryGroup::setLimit(std::uint64_t limit) const {
    const std::string value = limit > 0 ? std::to_string(limit) : (unified_ ? "max" : "-1");
    if (!writeControl(folder_ / (unified_ ? "memory.high" : "memory.limit_in_bytes"), value)) {
        posix::fail("cannot set the memory limit to " + value + " bytes");
    }
}

std::uint64_t MemoryGroup::peak() const {
    return readControl(folder_, "memory.peak", "memory.max_usage_in_bytes");
}

std::filesystem::path MemoryGroup::folderOf(const std::filesystem::path& delegated, pid_t owner) {
    return delegated / ("signalbox-" + std::to_string(owner));
}

bool MemoryGroup::atLimit(const std::filesystem::path& folder) {
    const std::uint64_t limit = readControl(folder, "memory.high", "memory.limit_in_bytes");
    return limit > 0 && readControl(folder, "memory.current", "memory.usage_in_bytes") >= limit - limit / 32;
}

std::string MemoryGroup::problemWith(const std::filesystem::path& delegated) {
    try {
        const MemoryGroup trial(delegated, 0);
        const pid_t child = ::fork();
        if (child == 0) {
            ::_exit(joinCgroup(trial.folder_) ? 0 : 1);
        }
        int status = 1;
        if (child < 0 || ::waitpid(child, &status, 0) < 0 || status != 0) {
            return "this user may not move processes into " + delegated.string();
        }
        return {};
    } catch (const std::system_error& error) {
        return error.what();
    }
}

} // namespace signalbox::agent
