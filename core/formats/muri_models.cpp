#include "core/formats/muri_models.h"

namespace signalbox {
namespace {

/// Measured by Zhao et al. for Muri (SIGCOMM 2022).
const std::map<std::string, std::vector<Duration>>& muriStartupTimes() {
    using namespace std::chrono_literals;
    static const std::map<std::string, std::vector<Duration>> times{
        {"a2c", {38s, 39s, 39s, 46s}},        {"dqn", {5s, 5s, 6s, 6s, 8s}},
        {"resnet18", {4s, 5s, 5s, 7s}},       {"shufflenet_v2_x1_0", {4s, 4s, 5s, 5s, 7s, 8s}},
        {"vgg16", {7s, 7s, 8s, 9s, 9s, 10s}}, {"vgg19", {7s, 7s, 8s, 9s, 10s}},
    };
    return times;
}

} // namespace

void addMuriStartupTimes(std::vector<FunctionEntry>& functions, const Workload& tasks) {
    const auto find = [&](const std::string& name) {
        return std::ranges::find(functions, name,
                                 [](const FunctionEntry& entry) -> auto& { return entry.declared.name; });
    };
    for (const auto& [name, times] : muriStartupTimes()) {
        const FunctionId id = tasks.functions.find(name);
        const bool tasksHaveStages = id && std::ranges::any_of(tasks.rows(), [&](const TaskRow& row) {
                                         return row.function == id && row.detail && row.detail->stages;
                                     });
        // A run numbers the defined functions first, so those that the tasks name before this one are defined too.
        for (FunctionId next(0); tasksHaveStages && find(name) == functions.end();
             next = FunctionId(next.index() + 1)) {
            if (find(tasks.functions[next]) == functions.end()) {
                functions.push_back({{.name = tasks.functions[next]}});
            }
        }
        const auto entry = find(name);
        if (entry != functions.end() && entry->declared.startup.empty() &&
            (tasksHaveStages || entry->declared.stages)) {
            entry->declared.startup = times;
        }
    }
}

} // namespace signalbox
