#include "core/formats/input_limits.h"
#include "core/formats/reading.h"
#include "core/model/run_inputs.h"

namespace signalbox::formats {
namespace {

/// CPUs and GPUs, in that order.
using Processors = std::array<double, 2>;

Processors processorsOf(const Task& task) {
    return {task.request.cpus.value(), task.request.gpus.value()};
}

Processors recordedPeak(const RunInputs& inputs) {
    std::vector<std::pair<Time, Processors>> changes;
    const auto& recordings = inputs.scenario().workload->recordings;
    for (const TaskId id : recordings.ids()) {
        if (const Recording& recording = recordings[id]; recording.start < recording.finish) {
            const Processors held = processorsOf(inputs.task(id));
            changes.emplace_back(recording.start, held);
            changes.emplace_back(recording.finish, Processors{-held[0], -held[1]});
        }
    }
    std::ranges::sort(changes); // Within an instant, releases come first.
    Processors busy{};
    Processors peak{};
    for (const auto& [time, change] : changes) {
        for (std::size_t kind = 0; kind < busy.size(); ++kind) {
            busy[kind] += change[kind];
            peak[kind] = std::max(peak[kind], busy[kind]);
        }
    }
    return peak;
}

} // namespace

EndpointEntry machineFor(const Scenario& scenario) {
    constexpr double leastCpus = 8;
    constexpr double targetLoad = 0.8;
    const RunInputs inputs({.functions = scenario.functions, .workload = scenario.workload}, Mode::Simulated);
    Processors perNode{leastCpus, 0};
    Processors work{};
    double nodes = 1;
    Time first = never;
    Time last;
    Time end;
    for (const TaskId id : scenario.workload->rows().ids()) {
        const Task task = inputs.task(id);
        const Duration known = inputs.truth(id).duration;
        const Duration duration = known == forever ? Duration{} : known;
        const double parts = std::max<double>(task.nodes, 1);
        const Processors request = processorsOf(task);
        for (std::size_t kind = 0; kind < request.size(); ++kind) {
            perNode[kind] = std::max(perNode[kind], std::ceil(request[kind] / parts));
            work[kind] += request[kind] * toSeconds(duration);
        }
        nodes = std::max(nodes, parts);
        first = std::min(first, task.arrival);
        last = std::max(last, task.arrival);
        end = std::max(end, task.arrival + duration);
    }
    Processors wanted = recordedPeak(inputs);
    if (wanted == Processors{} && first < last) {
        const double usable = toSeconds(end - first) * targetLoad;
        wanted = {work[0] / usable, work[1] / usable};
    }
    for (std::size_t kind = 0; kind < wanted.size(); ++kind) {
        nodes = perNode[kind] > 0 ? std::max(nodes, std::ceil(wanted[kind] / perNode[kind])) : nodes;
    }
    Endpoint endpoint{.name = "cluster",
                      .nodes = static_cast<std::uint32_t>(std::min<double>(nodes, limits::nodes)),
                      .cpusGiven = true,
                      .partitions = scenario.workload->partitions.all()};
    endpoint.perNode.cpus = Cpus::of(perNode[0]);
    endpoint.perNode.gpus = Gpus::of(perNode[1]);
    return {endpoint};
}

} // namespace signalbox::formats
