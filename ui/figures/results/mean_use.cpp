#include "ui/figures/results/mean_use.h"

#include "core/analysis/recorded_states.h"
#include "core/analysis/waiting.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/watch_text.h"

namespace signalbox::ui {
namespace {

std::optional<double> shareOfOffered(double heldSeconds, const Resources& node, Resource resource, double nodeSeconds) {
    const bool unlimited = resource == Resource::Memory && node.memory.isUnlimited();
    if (unlimited || node[resource] <= 0 || nodeSeconds <= 0) {
        return std::nullopt;
    }
    return heldSeconds / (node[resource] * nodeSeconds);
}

} // namespace

MeanUse meanUseOf(const Snapshot& run) {
    const std::optional<Time> from = isRecorded(run.inputs) && !run.range ? incompleteBefore(run.inputs) : std::nullopt;
    if (!from || *from >= run.now) {
        return {run.totals.utilization};
    }
    const auto mean = [&](Curve curve) {
        const TimeSeries part = run.curve(curve).between(*from, run.now);
        return part.empty() ? std::nullopt : std::optional(part.overall().mean);
    };
    return {{.cpu = mean(Curve::CpuUse), .memory = mean(Curve::MemoryUse), .gpu = mean(Curve::GpuUse)}, from};
}

bool showsMeans(const Snapshot& run) {
    const TaskCounts& tasks = run.totals.tasks;
    const bool ended = tasks.ended() == tasks.total && !isWatch(run);
    return run.depth == Depth::Full && run.begin < run.now && (ended || run.range);
}

std::optional<double> meanShareOf(const Snapshot& run, EndpointId endpoint, Resource resource) {
    const EndpointInfo& info = run.inputs.catalog()[endpoint];
    double held = 0;
    for (std::size_t offset = 0; offset < info.nodes; ++offset) {
        held += run.heldSeconds(info.node(offset), resource);
    }
    return shareOfOffered(held, info.perNode, resource, nodeSecondsOf(run, endpoint));
}

std::optional<double> meanShareOf(const Snapshot& run, NodeId node, Resource resource) {
    const Catalog& catalog = run.inputs.catalog();
    return shareOfOffered(run.heldSeconds(node, resource), catalog[catalog.endpointOf(node)].perNode, resource,
                          secondsAtHand(run, node));
}

} // namespace signalbox::ui
