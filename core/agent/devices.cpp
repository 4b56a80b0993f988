#include "core/agent/devices.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <set>

namespace signalbox::agent {
namespace {

constexpr std::uint64_t wholeGpu = 1000;

} // namespace

std::vector<std::string> devicesNamedBy(std::string_view list) {
    std::vector<std::string> devices;
    for (const auto entry : std::views::split(list, ',')) {
        std::string name(entry.begin(), entry.end());
        std::erase(name, ' ');
        const bool index = !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
        if (!index && !name.starts_with("GPU-") && !name.starts_with("MIG-")) {
            break;
        }
        devices.push_back(std::move(name));
    }
    return devices;
}

std::vector<std::string> DevicePool::choose(const Launch& launch, std::vector<std::string> devices) const {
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
    std::ranges::stable_sort(devices, {}, [&](const std::string& device) {
        const bool fits = load[device] + launch.milliGpus <= wholeGpu;
        return std::pair(!fits, fits ? wholeGpu - load[device] : load[device]);
    });
    const std::size_t needed = (launch.milliGpus - 1) / wholeGpu + 1;
    if (needed > devices.size()) {
        throw std::runtime_error("CUDA_VISIBLE_DEVICES leaves it " + std::to_string(devices.size()) + " of the " +
                                 std::to_string(needed) + " GPUs that it needs");
    }
    devices.resize(needed);
    return devices;
}

std::optional<std::string> DevicePool::claim(const Launch& launch) {
    if (launch.milliGpus == 0) {
        return launch.devices.empty() ? std::nullopt : std::optional<std::string>("");
    }
    std::vector<std::string> devices = launch.devices;
    if (const char* own = std::getenv("CUDA_VISIBLE_DEVICES"); own != nullptr && launch.hostDevices) {
        devices = devicesNamedBy(own);
        devices.resize(std::min(devices.size(), launch.devices.size()));
    }
    Claim claim{.devices = choose(launch, std::move(devices)),
                .each = std::min(launch.milliGpus, wholeGpu),
                .team = launch.team};
    std::string list;
    for (const std::string& device : claim.devices) {
        list += (list.empty() ? "" : ",") + device;
    }
    claims_[launch.key] = std::move(claim);
    return list;
}

} // namespace signalbox::agent
