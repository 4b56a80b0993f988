#include "core/engine/oversize.h"

#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// The most of each resource that the task could have: on its own number of nodes, if it names one.
Resources mostWithinReach(const State& state, const Task& task) {
    Resources most;
    for (const PartitionId partition : state.catalog->partitions().all().ids()) {
        Resources total;
        for (const EndpointId endpoint : state.catalog->members(partition)) {
            if (state.suits(endpoint, task)) {
                const Resources& perNode = (*state.catalog)[endpoint].perNode;
                total = task.nodes > 0 ? eachMax(total, perNode * task.nodes) : total + state.vacant->free(endpoint);
            }
        }
        most = eachMax(most, total);
    }
    return most;
}

} // namespace

std::optional<EndReason> rejectionReason(const State& state, const Strategy& strategy, const TaskState& task) {
    if (strategy.passesLimit(state, task.task)) {
        return EndReason{.cause = EndCause::OverLimit};
    }
    // Not being wide means that some node holds it whole.
    if (!task.wide || strategy.couldRun(state, task, {.includeOutOfService = true})) {
        return std::nullopt;
    }
    const Task& asked = task.task;
    if (asked.partition && state.catalog->members(asked.partition).empty()) {
        return EndReason{.cause = EndCause::NoSuchPartition};
    }
    const auto hasFeatures = [&](EndpointId id) {
        return (*state.catalog)[id].inPartition(asked.partition) && (*state.catalog)[asked.jobClass].allows(id);
    };
    if (!state.live && std::ranges::none_of(state.endpoints.ids(), hasFeatures)) {
        return EndReason{.cause = EndCause::NoFeatures};
    }
    if (!asked.details().files.empty()) {
        TaskState withoutFiles = task;
        withoutFiles.task.detail.reset();
        withoutFiles.wide = needsSeveralNodes(state, withoutFiles.task);
        if (!rejectionReason(state, strategy, withoutFiles)) {
            return EndReason{.cause = EndCause::FilesUnreachable};
        }
    }
    return EndReason{.cause = EndCause::TooLarge, .resource = scarcest(asked.request, mostWithinReach(state, asked))};
}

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
    Note warning{LogLevel::Warning, task.id, largest,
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
