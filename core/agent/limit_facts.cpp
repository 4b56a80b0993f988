#include "core/agent/limit_facts.h"

#include "core/agent/cgroup.h"
#include "core/agent/container.h"
#include "core/agent/scope.h"
#include "core/agent/swap.h"
#include "core/agent/system_text.h"

#include <sstream>

namespace signalbox::agent {
namespace {

std::string limitFacts(const std::filesystem::path& cgroup, const std::string& problem) {
    const std::string mounts = readProc("self/mountinfo");
    const std::filesystem::path old = cgroupMount("memory", mounts);
    const std::filesystem::path unified = cgroupMount("", mounts);
    const SwapRoom room = swapRoomOf(cgroup);
    std::ostringstream text;
    text << "cgroup " << (problem.empty() ? "ok" : problem) << "\nmemory-controller "
         << (!old.empty()                                          ? 1
             : !unified.empty() && offersMemoryController(unified) ? 2
                                                                   : 0)
         << "\nmemory-mount " << (old.empty() ? unified : old).string() << "\nswap-room " << room.bytes << "\nswap-cap "
         << room.cappedBy.string() << "\nswappy " << room.swappy << '\n';
    return text.str();
}

} // namespace

std::string describeLimits(const std::string& cgroup) {
    if (cgroup != systemdCgroup) {
        return limitFacts(cgroup, MemoryGroup::problemWith(cgroup));
    }
    try {
        const std::string facts = runInScope({"describe"});
        return facts + (userLingers() ? "lingers 1\n" : "lingers 0\n");
    } catch (const std::runtime_error& error) {
        return limitFacts({}, error.what());
    }
}

} // namespace signalbox::agent
