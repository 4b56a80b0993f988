#include "core/engine/oversize.h"

#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {

std::optional<Note> fitToDetectedMemory(Task& task, const State& state) {
    const Catalog& catalog = *state.catalog;
    if (!state.live || task.request.memory == Bytes() || state.functionOf(task).training ||
        state.functionOf(task).far) {
        return std::nullopt;
    }
    const std::int64_t nodes = std::max<std::int64_t>(task.nodes, 1);
    Resources apartFromMemory = task.request;
    apartFromMemory.memory = {};
    EndpointId largest;
    Bytes mostDeclared;
    for (const EndpointId id : catalog.endpoints().ids()) {
        const EndpointInfo& endpoint = catalog[id];
        // A command is spread over hosts for its memory only where that was declared.
        const Resources room = endpoint.perNode * (endpoint.memoryDetected || task.nodes > 0 ? nodes : endpoint.nodes);
        if (!state.suits(id, task) || endpoint.nodes < nodes || !room.covers(apartFromMemory)) {
            continue;
        }
        if (room.covers(task.request)) {
            return std::nullopt;
        }
        if (!endpoint.memoryDetected) {
            mostDeclared = std::max(mostDeclared, room.memory);
        } else if (!largest || endpoint.perNode.memory > catalog[largest].perNode.memory) {
            largest = id;
        }
    }
    if (!largest) {
        return std::nullopt;
    }
    const Resources whole = catalog[largest].perNode * nodes;
    const Note warning{LogLevel::Warning, task.id, largest,
                       fmt::format("It asks for {} of memory, and {} was found to have {}. It runs alone, and may be "
                                   "killed for want of memory.",
                                   formatBytes(task.request.memory), catalog[largest].name, formatBytes(whole.memory))};
    task.request.memory = whole.memory;
    task.request.cpus = whole.cpus;
    if (mostDeclared >= whole.memory && !task.partition && !catalog[largest].partitionIds.empty()) {
        // Else it would now seem to fit an endpoint that was declared too small for it.
        task.partition = catalog[largest].partitionIds.front();
    }
    return warning;
}

} // namespace signalbox
