#include "core/agent/idle_slots.h"

#include "core/agent/devices.h"

#include <algorithm>

namespace signalbox::agent {

WorkerKind WorkerKind::of(const Launch& launch, std::string_view devices) {
    WorkerKind kind{.devices = devicesNamedBy(devices)};
    if (launch.call.empty()) {
        return kind;
    }
    std::string text = std::to_string(launch.folderInode) + ' ' + std::to_string(launch.milliGpus);
    const auto add = [&](std::string_view part) { (text += '\0') += part; };
    add(launch.script);
    add(launch.folder);
    add(launch.cgroup);
    add(devices);
    add(launch.definitions.empty() ? std::string_view() : launch.definitions.front());
    std::ranges::for_each(launch.env, add);
    kind.digest = std::max<std::size_t>(std::hash<std::string>()(text), 1);
    return kind;
}

void IdleSlots::remove(int slot) {
    std::erase_if(slots_, [&](const Entry& entry) { return entry.slot == slot; });
}

std::optional<int> IdleSlots::takeFor(const WorkerKind& wanted) {
    // A few are spared, so that calls of different kinds which take turns do not each start a worker.
    constexpr std::size_t mostSpared = 3;
    for (const std::size_t digest : {wanted.digest, std::size_t{0}}) {
        const auto found = std::find_if(slots_.rbegin(), slots_.rend(),
                                        [&](const Entry& entry) { return entry.worker.digest == digest; });
        if (found != slots_.rend()) {
            const int slot = found->slot;
            slots_.erase(std::next(found).base());
            return slot;
        }
    }
    return wanted && slots_.size() > mostSpared ? std::optional(takeOldest()) : std::nullopt;
}

int IdleSlots::takeOldest() {
    const int slot = slots_.front().slot;
    slots_.erase(slots_.begin());
    return slot;
}

template <typename Predicate>
std::vector<int> IdleSlots::takeWorkersIf(const Predicate& unwanted) {
    std::vector<int> taken;
    for (const Entry& entry : slots_) {
        if (entry.worker && unwanted(entry.worker)) {
            taken.push_back(entry.slot);
        }
    }
    std::ranges::for_each(taken, [this](int slot) { remove(slot); });
    return taken;
}

std::vector<int> IdleSlots::takeRivalsOf(const WorkerKind& wanted) {
    return takeWorkersIf([&](const WorkerKind& other) {
        return other.digest != wanted.digest &&
               std::ranges::find_first_of(other.devices, wanted.devices) != other.devices.end();
    });
}

std::vector<int> IdleSlots::takeAllWithWorkers() {
    return takeWorkersIf([](const WorkerKind& /*any*/) { return true; });
}

} // namespace signalbox::agent
