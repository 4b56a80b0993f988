#include "core/agent/devices.h"

#include <algorithm>
#include <set>

namespace signalbox::agent {
namespace {

constexpr std::uint64_t wholeGpu = 1000;

} // namespace

std::vector<std::string> DevicePool::choose(const Launch& launch) const {
    std::map<std::string, std::uint64_t> load;
    std::set<std::uint32_t> countedTeams;
    for (const auto& [key, claim] : claims_) {
        if (claim.team != 0 && claim.team == launch.team) {
            return claim.devices;
        }
        if (claim.team == 0 || countedTeams.insert(claim.team).second) {
            for (const std::string& device : claim.devices) {
                load[device] += claim.each;
            }
        }
    }
    std::vector<std::string> devices = launch.devices;
    std::ranges::stable_sort(devices, {}, [&](const std::string& device) {
        const bool fits = load[device] + launch.milliGpus <= wholeGpu;
        return std::pair(!fits, fits ? wholeGpu - load[device] : load[device]);
    });
    devices.resize(std::min(devices.size(), (launch.milliGpus - 1) / wholeGpu + 1));
    return devices;
}

std::string DevicePool::claim(const Launch& launch) {
    if (launch.milliGpus == 0) {
        return {};
    }
    Claim claim{.devices = choose(launch), .each = std::min(launch.milliGpus, wholeGpu), .team = launch.team};
    std::string list;
    for (const std::string& device : claim.devices) {
        list += (list.empty() ? "" : ",") + device;
    }
    claims_[launch.key] = std::move(claim);
    return list;
}

void DevicePool::release(Key key) {
    claims_.erase(key);
}

} // namespace signalbox::agent
