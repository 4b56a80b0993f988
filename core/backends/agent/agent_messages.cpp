#include "core/backends/agent/agent_messages.h"

#include "core/agent/devices.h"
#include "core/backends/agent/agent_link.h"
#include "core/backends/agent/memory_limits.h"
#include "core/backends/files/locations.h"
#include "core/backends/scripts/exits.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr const char* visibleDevices = "CUDA_VISIBLE_DEVICES";

std::uint64_t toWire(std::int64_t number) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(number, 0));
}

std::int64_t fromWire(std::uint64_t number) {
    return static_cast<std::int64_t>(std::min(number, std::uint64_t{1} << 56U));
}

/// The GPUs that CUDA_VISIBLE_DEVICES names, if its value is known on this computer; else 0, 1 and so on.
std::vector<std::string> devicesOf(const Endpoint& endpoint, bool remote) {
    const auto count =
        static_cast<std::size_t>(std::ceil(endpoint.perNode.gpus.value())) * (remote ? 1 : endpoint.nodes);
    const auto given = endpoint.access.env.find(visibleDevices);
    const char* ours = remote ? nullptr : std::getenv(visibleDevices);
    std::vector<std::string> devices;
    if (const char* list = given != endpoint.access.env.end() ? given->second.c_str() : ours) {
        devices = agent::devicesNamedBy(list);
        devices.resize(std::min(devices.size(), count));
        return devices;
    }
    while (devices.size() < count) {
        devices.push_back(std::to_string(devices.size()));
    }
    return devices;
}

} // namespace

Resources heldBy(const Job& job) {
    return job.share < job.allocation.shares.size() ? job.allocation.shares[job.share].held : Resources();
}

std::uint64_t memoryLimitOf(const Job& job) {
    return toWire(heldBy(job).memory.steps());
}

agent::Launch launchMessage(const Job& job, const BackendContext& context, bool remote) {
    const RunEnvironment& place = context.place;
    agent::Launch launch{
        .key = keyOf(job.id),
        .script = job.script,
        .folder = workFolder(context.endpoint, place.startFolder),
        .outputFolder = remote ? "" : place.outputFolder().string(),
        .outputCap = toWire(place.outputCap.steps()),
        .limitMicros =
            job.task.timeLimit < forever ? std::max<std::uint64_t>(toWire(job.task.timeLimit.count()), 1) : 0,
        .graceMicros = toWire(place.grace.count()),
        .devices = devicesOf(context.endpoint, remote),
        .milliGpus = toWire(heldBy(job).gpus.steps()),
        .team = job.allocation.team ? job.allocation.team.index() + 1 : 0,
        .cgroup = place.limitMemory ? delegatedCgroup(context.endpoint) : "",
        .memoryLimit = memoryLimitOf(job),
        .channel = job.channel,
        .program = job.program,
        .hostDevices = remote && !context.endpoint.access.env.contains(visibleDevices),
    };
    for (const auto& [name, value] : job.env) {
        if (name != visibleDevices || launch.devices.empty()) {
            launch.env.push_back(fmt::format("{}={}", name, value));
        }
    }
    if (job.call) {
        launch.call = job.call->request;
        for (const auto& definition : job.call->definitions) {
            launch.definitions.push_back(definition->name);
        }
    }
    return launch;
}

Exited exitOf(const agent::Ended& ended, const Job& job) {
    Exited how{.attempt = job.id.attempt,
               .exitCode = static_cast<int>(ended.status),
               .runTime = Duration(fromWire(ended.runMicros))};
    switch (ended.cause) {
    case agent::Cause::Exited:
        return classifyExit(how.attempt, {*how.exitCode, how.runTime, ended.text, ended.outOfMemory});
    case agent::Cause::TimedOut:
        how.exit = Exit::TimedOut;
        how.message = "the limit is " + formatDuration(job.task.timeLimit);
        return how;
    case agent::Cause::Stopped:
        how.exit = ended.tag > 0 && ended.tag <= std::to_underlying(Exit::Withdrawn) ? static_cast<Exit>(ended.tag)
                                                                                     : Exit::Cancelled;
        return how;
    case agent::Cause::NotStarted:
        return {.attempt = how.attempt,
                .exit = ended.noFolder ? Exit::Withdrawn : Exit::LaunchFailed,
                .message = lastLine(ended.text)};
    case agent::Cause::Evicted:
        return {.attempt = how.attempt, .exit = Exit::Evicted, .runTime = how.runTime};
    case agent::Cause::Lost:
        break;
    }
    return {.attempt = how.attempt, .exit = Exit::Lost, .message = lastLine(ended.text)};
}

NodeMeasured measurement(NodeId node, const agent::Beat& beat) {
    return {.node = node,
            .cpus = Cpus(fromWire(beat.milliCpus)),
            .memory = Bytes(fromWire(beat.memory)),
            .swap = Bytes(fromWire(beat.swap)),
            .gpus = beat.hasGpus ? std::optional(Gpus(fromWire(beat.milliGpus))) : std::nullopt,
            .disk = BitRate(fromWire(beat.diskBitRate)),
            .network = BitRate(fromWire(beat.networkBitRate)),
            .far = farUseOf(beat)};
}

std::optional<FarMeasured> farUseOf(const agent::Beat& beat) {
    if (!beat.hasFar) {
        return std::nullopt;
    }
    return FarMeasured{.held = Bytes(fromWire(beat.farBytes)),
                       .pages = beat.farPages,
                       .in = Bytes(fromWire(beat.farBytesIn)),
                       .out = Bytes(fromWire(beat.farBytesOut))};
}

} // namespace signalbox
