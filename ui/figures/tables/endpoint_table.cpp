#include "core/analysis/recorded_states.h"
#include "core/model/quantities.h"
#include "core/run/guesses.h"
#include "ui/figures/charts/chart.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

/// Of one endpoint or one node.
struct ResourceUse {
    Resources capacity;
    Resources held;
    std::optional<Resources> measured;
    bool gpusMeasured = false;
    bool lacksPilot = false; ///< So it has nothing, and what was last measured is out of date.

    void measure(const NodeRecord& node) {
        if (node.measured) {
            measured = measured.value_or(Resources{}) +
                       Resources{node.measured->cpus, node.measured->memory, node.measured->gpus.value_or(Gpus())};
            gpusMeasured = gpusMeasured || node.measured->gpus;
        }
    }

    [[nodiscard]] bool hasMeasured(Resource resource) const {
        return measured && (resource != Resource::Gpu || gpusMeasured);
    }
    [[nodiscard]] bool bounded(Resource resource) const {
        return capacity[resource] > 0 && (resource != Resource::Memory || !capacity.memory.isUnlimited());
    }
};

const EndpointInfo& endpointAt(const Snapshot& run, std::size_t endpoint) {
    return run.inputs.catalog()[EndpointId(endpoint)];
}

ResourceUse useOfEndpoint(const Snapshot& run, std::size_t endpoint) {
    const EndpointInfo& info = endpointAt(run, endpoint);
    const EndpointRecord& record = run[EndpointId(endpoint)];
    ResourceUse use{.capacity = capacityOf(run, EndpointId(endpoint)),
                    .held = record.held,
                    .lacksPilot = info.access.pilot && record.pilotsRunning == 0};
    if (run.inputs.mode() == Mode::Live && info.endNode().index() <= run.nodes.size()) {
        for (std::size_t offset = 0; offset < info.nodes; ++offset) {
            if (isAtHand(run, info.node(offset))) {
                use.measure(run[info.node(offset)]);
            }
        }
    }
    return use;
}

ResourceUse useOfNode(const Snapshot& run, std::size_t node) {
    const Catalog& catalog = run.inputs.catalog();
    if (!isAtHand(run, NodeId(node))) {
        return {.lacksPilot = true};
    }
    // Slurm's own count includes the jobs that a watch cannot see.
    const NodeStatus* status = statusOf(run, NodeId(node));
    ResourceUse use{catalog[catalog.endpointOf(NodeId(node))].perNode,
                    status != nullptr ? status->allocated : run.nodes[node].held};
    use.measure(run.nodes[node]);
    return use;
}

QString amountText(const Resources& resources, Resource resource) {
    return resource == Resource::Memory ? qs(formatBytes(resources.memory))
                                        : QString::number(std::round(resources[resource] * 10) / 10, 'g', 9);
}

QString useText(const ResourceUse& use, Resource resource) {
    if (use.lacksPilot) {
        return resource == Resource::Cpu ? "no pilot running" : "";
    }
    QString text = amountText(use.held, resource);
    if (use.bounded(resource)) {
        text += " of " + amountText(use.capacity, resource);
    } else if (use.held[resource] == 0) {
        return use.hasMeasured(resource) ? "using " + amountText(*use.measured, resource) : QString();
    }
    return use.hasMeasured(resource) ? text + ", using " + amountText(*use.measured, resource) : text;
}

std::optional<Meter> useMeter(const ResourceUse& use, Resource resource) {
    if (!use.bounded(resource)) {
        return std::nullopt;
    }
    const double capacity = use.capacity[resource];
    return Meter{use.held[resource] / capacity,
                 use.hasMeasured(resource) ? std::optional((*use.measured)[resource] / capacity) : std::nullopt};
}

QString meanText(std::optional<double> share, const Endpoint& endpoint, const Resources& whole, Resource resource) {
    if (!share) {
        return endpoint.access.pilot && resource == Resource::Cpu ? "no pilot ran" : "";
    }
    return QString("mean %1 of %2")
        .arg(formatValue(*share, Unit::Share), endpoint.access.pilot ? "its pilots'" : amountText(whole, resource));
}

QString meanText(const Snapshot& run, EndpointId id, Resource resource) {
    const Endpoint& endpoint = run.inputs.catalog()[id];
    return meanText(meanShareOf(run, id, resource), endpoint, endpoint.perNode * endpoint.nodes, resource);
}

QString meanText(const Snapshot& run, NodeId node, Resource resource) {
    const Endpoint& endpoint = run.inputs.catalog()[run.inputs.catalog().endpointOf(node)];
    return meanText(meanShareOf(run, node, resource), endpoint, endpoint.perNode, resource);
}

/// Its records are endpoints or nodes, by the type of their ids.
template <typename Key, ResourceUse (*Use)(const Snapshot&, std::size_t), Resource Which>
RecordColumn useColumn(const char* title, int width) {
    static constexpr auto meter = [](const Snapshot& run, std::size_t record) {
        return showsMeans(run)
                   ? meanShareOf(run, Key(record), Which).transform([](double share) { return Meter{share}; })
                   : useMeter(Use(run, record), Which);
    };
    return {.title = title,
            .width = width,
            .text =
                [](const Snapshot& run, std::size_t record) {
                    return showsMeans(run) ? meanText(run, Key(record), Which) : useText(Use(run, record), Which);
                },
            .key = {[](const Snapshot& run, std::size_t record) {
                return meter(run, record).value_or(Meter{noValue}).allocated;
            }},
            .meter = meter,
            .tip = "The bar is what is allocated: now, or on average once all has ended or a time range is set. In a "
                   "live run, the line under it is what is measured",
            .applies =
                [](const Snapshot& run) {
                    const ResourceUse whole{run.inputs.catalog().totalResources()};
                    return whole.bounded(Which) ||
                           (Which == Resource::Memory && run.inputs.mode() == Mode::Live && !showsMeans(run));
                }};
}

bool showsPresent(const Snapshot& run) {
    return !showsMeans(run);
}

template <std::uint32_t EndpointRecord::* Member>
RecordColumn countColumn(const char* title, bool (*applies)(const Snapshot&) = RecordColumn().applies) {
    return {
        .title = title,
        .width = 5,
        .numeric = true,
        .text = [](const Snapshot& run, std::size_t endpoint) { return countText(run[EndpointId(endpoint)].*Member); },
        .key = {[](const Snapshot& run, std::size_t endpoint) {
            return static_cast<double>(run[EndpointId(endpoint)].*Member);
        }},
        .applies = applies,
        .dropOrder = 2};
}

std::string_view nameOfEndpoint(const Snapshot& run, std::size_t endpoint) {
    return endpointAt(run, endpoint).name;
}

std::string_view ownerOfNode(const Snapshot& run, std::size_t node) {
    const Catalog& catalog = run.inputs.catalog();
    return catalog[catalog.endpointOf(NodeId(node))].name;
}

QString nodeTrafficText(const Snapshot& run, std::size_t node) {
    const NodeRecord& record = run.nodes[node];
    QStringList parts;
    if (record.farMemory > Bytes()) {
        parts << "far memory " + qs(formatBytes(record.farMemory));
    }
    if (record.measured && isAtHand(run, NodeId(node))) {
        parts << "swap " + qs(formatBytes(record.measured->swap)) << "disk " + qs(formatBitRate(record.measured->disk))
              << "network " + qs(formatBitRate(record.measured->network));
    }
    return parts.join(", ");
}

} // namespace

TableSpec endpointTable() {
    using Run = const Snapshot&;
    return {"Endpoints",
            [](Run run) { return run.endpoints.size(); },
            {nameColumn<nameOfEndpoint>("Endpoint", 13, &Vocabulary::endpoint),
             {.title = "State",
              .width = 13,
              .text = [](Run run, std::size_t endpoint) { return qs(stateOf(run[EndpointId(endpoint)]).word); },
              .key = {.name = [](Run run, std::size_t endpoint) { return stateOf(run[EndpointId(endpoint)]).word; }},
              .icon = [](Run run, std::size_t endpoint) { return iconOf(stateOf(run[EndpointId(endpoint)]).badge); }},
             useColumn<EndpointId, useOfEndpoint, Resource::Cpu>("CPUs", 18),
             useColumn<EndpointId, useOfEndpoint, Resource::Memory>("Memory", 24),
             useColumn<EndpointId, useOfEndpoint, Resource::Gpu>("GPUs", 10),
             {.title = "Size",
              .width = 9,
              .text =
                  [](Run run, std::size_t endpoint) {
                      return QString(sizeIsGuessed(run.inputs, EndpointId(endpoint)) ? "guessed" : "known");
                  },
              .tip = "The log does not say what its nodes have",
              .applies = [](Run run) { return sizeIsGuessed(run.inputs); }},
             countColumn<&EndpointRecord::running>("Running", showsPresent),
             countColumn<&EndpointRecord::queued>("Queued", showsPresent),
             countColumn<&EndpointRecord::succeeded>("Done"),
             countColumn<&EndpointRecord::failed>("Failed"),
             {.title = "Blocked for",
              .width = 10,
              .text = [](Run run, std::size_t endpoint) { return blockedText(run, EndpointId(endpoint)); },
              .applies = [](Run run) { return !isRecorded(run.inputs); },
              .dropOrder = 3,
              .cuts = true}}};
}

TableSpec nodeTable() {
    using Run = const Snapshot&;
    return {"Nodes",
            [](Run run) { return run.nodes.size(); },
            {{.title = "Node",
              .width = 13,
              .text = [](Run run, std::size_t node) { return qs(run.inputs.catalog().nodeName(NodeId(node))); }},
             nameColumn<ownerOfNode>("Endpoint", 13, &Vocabulary::endpoint),
             useColumn<NodeId, useOfNode, Resource::Cpu>("CPUs", 18),
             useColumn<NodeId, useOfNode, Resource::Memory>("Memory", 24),
             useColumn<NodeId, useOfNode, Resource::Gpu>("GPUs", 10),
             {.title = "Other use",
              .width = 20,
              .text = nodeTrafficText,
              .applies =
                  [](Run run) {
                      return showsPresent(run) &&
                             (run.inputs.mode() == Mode::Live || run.inputs.catalog().totalFarMemory() > Bytes());
                  },
              .cuts = true}}};
}

} // namespace signalbox::ui
