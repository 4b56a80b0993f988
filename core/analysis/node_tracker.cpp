#include "core/analysis/node_tracker.h"

#include "core/analysis/far_tally.h"

namespace signalbox {
namespace {

/// There may be thousands of nodes, and each gets a small chart.
constexpr std::size_t pointsPerNodeSeries = 512;
/// Measurements that arrive closer together than this share one rate.
constexpr auto shortestFarSpan = std::chrono::milliseconds(40);

LevelSeries& seriesOf(NodeRecord& node, NodeFigure figure) {
    if (node.series.empty()) {
        node.series.assign(nodeFigureCount, LevelSeries(pointsPerNodeSeries));
    }
    return node.series[static_cast<std::size_t>(figure)];
}

} // namespace

void NodeTracker::growTo(const Catalog& catalog) {
    nodes_.growTo(catalog.nodeCount());
    freeTracks_.resize(catalog.nodeCount());
    hasFarMemory_ = catalog.totalFarMemory() > Bytes();
}

void NodeTracker::openSpans(Time now, AttemptIndex attempt, const Allocation& allocation) {
    auto& places = places_[attempt];
    for (const Share& share : allocation.shares) {
        std::vector<Track>& tracks = nodes_.edit(share.node.index()).tracks;
        std::vector<std::uint32_t>& free = freeTracks_[share.node];
        if (free.empty()) {
            free.push_back(static_cast<std::uint32_t>(tracks.size()));
            tracks.emplace_back();
        }
        std::ranges::pop_heap(free, std::greater());
        places.push_back({share.node, free.back()});
        tracks[free.back()].append(LaneSpan{.from = now, .attempt = attempt});
        free.pop_back();
    }
}

void NodeTracker::closeSpans(Time now, AttemptIndex attempt) {
    for (const Place& place : places_[attempt]) {
        Track& track = nodes_.edit(place.node.index()).tracks[place.track];
        track.edit(track.size() - 1).to = now;
        freeTracks_[place.node].push_back(place.track);
        std::ranges::push_heap(freeTracks_[place.node], std::greater());
    }
    places_.erase(attempt);
}

void NodeTracker::charge(Time now, const RunInputs& inputs, const AttemptRecord& attempt, std::int64_t sign) {
    for (const Share& share : attempt.allocation.shares) {
        NodeRecord& node = nodes_.edit(share.node.index());
        for (const Resource resource : allResources) {
            node.heldSeconds[static_cast<std::size_t>(resource)] +=
                node.held[resource] * toSeconds(now - node.lastChange);
        }
        node.lastChange = now;
        node.held += share.held * sign;
        node.farMemory += share.farMemory * sign;
        if (!hasFarMemory_) {
            continue;
        }
        seriesOf(node, NodeFigure::Cpus).set(now, node.held.cpus.value());
        seriesOf(node, NodeFigure::LocalMemory).set(now, node.held.memory.value());
        seriesOf(node, NodeFigure::FarMemory).set(now, node.farMemory.value());
        if (inputs.mode() == Mode::Simulated) {
            LevelSeries& series = seriesOf(node, NodeFigure::FarTraffic);
            series.set(now, series.value() + static_cast<double>(sign) * modelledFarTraffic(inputs, attempt, share));
        }
    }
}

void NodeTracker::measure(Time now, const NodeMeasured& measured) {
    NodeRecord& node = nodes_.edit(measured.node.index());
    node.measured = measured;
    seriesOf(node, NodeFigure::MeasuredCpus).set(now, measured.cpus.value());
    seriesOf(node, NodeFigure::MeasuredMemory).set(now, measured.memory.value());
    seriesOf(node, NodeFigure::MeasuredSwap).set(now, measured.swap.value());
    seriesOf(node, NodeFigure::MeasuredDisk).set(now, measured.disk.value());
    seriesOf(node, NodeFigure::MeasuredNetwork).set(now, measured.network.value());
    if (measured.gpus) {
        seriesOf(node, NodeFigure::MeasuredGpus).set(now, measured.gpus->value());
    }
    if (measured.far) {
        measureFar(now, measured.node, *measured.far);
    }
}

void NodeTracker::measureFar(Time now, NodeId id, const FarMeasured& far) {
    NodeRecord& node = nodes_.edit(id.index());
    seriesOf(node, NodeFigure::MeasuredFarMemory).set(now, far.held.value());
    seriesOf(node, NodeFigure::MeasuredFarPages).set(now, static_cast<double>(far.pages));
    // The bytes moved since the measurement before, so their rate holds from then.
    FarSpan& span = farSpans_.try_emplace(id, FarSpan{.from = now}).first->second;
    span.in += far.in;
    span.out += far.out;
    if (now - span.from >= shortestFarSpan) {
        const auto setRate = [&](NodeFigure figure, Bytes moved) {
            seriesOf(node, figure).set(span.from, 8 * moved.value() / toSeconds(now - span.from));
        };
        setRate(NodeFigure::MeasuredFarIn, span.in);
        setRate(NodeFigure::MeasuredFarOut, span.out);
        setRate(NodeFigure::FarTraffic, span.in + span.out);
        span = {.from = now};
    }
}

void NodeTracker::spill(Spill& spill) {
    const auto isLong = [](const Track& track) { return track.size() >= Track::chunkSize; };
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        if (std::ranges::any_of(nodes_[index].tracks, isLong)) {
            for (Track& track : nodes_.edit(index).tracks) {
                spill.putSettled(track, [](const LaneSpan& span) { return span.to != never; });
            }
        }
    }
}

} // namespace signalbox
