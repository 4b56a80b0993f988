// The blossom algorithm on hundreds of jobs takes milliseconds, and there are only a few kinds of job. So most pairs
// are settled by a transportation problem over the kinds, and the blossom algorithm sees a sample: two pairs of each
// combination and two unpaired items of each kind. That is exact. If a matching can be improved at all, it can be along
// an alternating path or cycle that meets each kind at most twice, since a third meeting could be cut short; and the
// sample holds every such path.

#include "core/strategy/gpu/pairing.h"

#include <lemon/matching.h>
#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace signalbox {
namespace {

class KindMatching {
public:
    KindMatching(const std::vector<int>& counts, const std::vector<double>& weights)
        : kinds_(counts.size()), unpaired_(counts), pairs_(weights.size()) {
        // Whole numbers make ties exact.
        constexpr double resolution = 1e9;
        for (const double weight : weights) {
            weights_.push_back(std::llround(weight * resolution));
        }
    }

    /// Half of each kind's items choose a mate among the other halves. For even counts this is the optimum.
    void pairHalves() {
        lemon::SmartDigraph graph;
        lemon::SmartDigraph::NodeMap<int> supply(graph);
        lemon::SmartDigraph::ArcMap<std::int64_t> cost(graph);
        std::vector<std::size_t> plentiful;
        for (std::size_t kind = 0; kind < kinds_; ++kind) {
            if (unpaired_[kind] >= 2) {
                plentiful.push_back(kind);
                supply[graph.addNode()] = unpaired_[kind] / 2;
                supply[graph.addNode()] = -(unpaired_[kind] / 2);
            }
        }
        std::vector<std::pair<std::size_t, std::size_t>> kindsOfArc;
        const int count = static_cast<int>(plentiful.size());
        for (int from = 0; from < count; ++from) {
            for (int to = 0; to < count; ++to) {
                const auto [a, b] = kindsOfArc.emplace_back(plentiful[static_cast<std::size_t>(from)],
                                                            plentiful[static_cast<std::size_t>(to)]);
                cost[graph.addArc(graph.nodeFromId(2 * from), graph.nodeFromId(2 * to + 1))] = -weightOf(a, b);
            }
        }
        lemon::NetworkSimplex<lemon::SmartDigraph, int, std::int64_t> flow(graph);
        if (plentiful.empty() || flow.supplyMap(supply).costMap(cost).run() != decltype(flow)::OPTIMAL) {
            return;
        }
        for (std::size_t arc = 0; arc < kindsOfArc.size(); ++arc) {
            if (const auto [a, b] = kindsOfArc[arc]; weightOf(a, b) > 0) {
                add(a, b, flow.flow(graph.arcFromId(static_cast<int>(arc))));
            }
        }
    }

    /// Matches a sample afresh. Returns false once the matching is known to be the best.
    bool improve() {
        constexpr int sampled = 2;
        std::vector<std::size_t> items;
        std::int64_t before = 0;
        bool whole = true;
        for (std::size_t kind = 0; kind < kinds_; ++kind) {
            items.insert(items.end(), static_cast<std::size_t>(std::min(unpaired_[kind], sampled)), kind);
            whole = whole && unpaired_[kind] <= sampled;
        }
        for (const KindPairs& combination : pairs()) {
            for (int taken = 0; taken < std::min(combination.count, sampled); ++taken) {
                items.insert(items.end(), {combination.first, combination.second});
                before += weightOf(combination.first, combination.second);
                add(combination.first, combination.second, -1);
            }
            whole = whole && combination.count <= sampled;
        }
        return match(items) > before && !whole;
    }

    [[nodiscard]] std::vector<KindPairs> pairs() const {
        std::vector<KindPairs> found;
        for (std::size_t a = 0; a < kinds_; ++a) {
            for (std::size_t b = a; b < kinds_; ++b) {
                if (const int count = pairs_[a * kinds_ + b]; count > 0) {
                    found.push_back({a, b, count});
                }
            }
        }
        return found;
    }

private:
    [[nodiscard]] std::int64_t weightOf(std::size_t a, std::size_t b) const { return weights_[a * kinds_ + b]; }

    void add(std::size_t a, std::size_t b, int count) {
        pairs_[std::min(a, b) * kinds_ + std::max(a, b)] += count;
        unpaired_[a] -= count;
        unpaired_[b] -= count;
    }

    /// Adds the best pairs among these items, and returns their weight.
    std::int64_t match(const std::vector<std::size_t>& items) {
        using Graph = lemon::SmartGraph;
        const auto nodeOf = [](std::size_t item) { return Graph::nodeFromId(static_cast<int>(item)); };
        Graph graph;
        std::vector<std::int64_t> edgeWeights;
        for (std::size_t a = 0; a < items.size(); ++a) {
            graph.addNode();
            for (std::size_t b = 0; b < a; ++b) {
                if (const std::int64_t weight = weightOf(items[a], items[b]); weight > 0) {
                    graph.addEdge(nodeOf(a), nodeOf(b));
                    edgeWeights.push_back(weight);
                }
            }
        }
        Graph::EdgeMap<std::int64_t> weights(graph);
        for (std::size_t edge = 0; edge < edgeWeights.size(); ++edge) {
            weights[Graph::edgeFromId(static_cast<int>(edge))] = edgeWeights[edge];
        }
        lemon::MaxWeightedMatching<Graph, Graph::EdgeMap<std::int64_t>> matching(graph, weights);
        matching.run();
        for (std::size_t a = 0; a < items.size(); ++a) {
            if (const Graph::Node mate = matching.mate(nodeOf(a)); mate != lemon::INVALID && nodeOf(a) < mate) {
                add(items[a], items[static_cast<std::size_t>(Graph::id(mate))], 1);
            }
        }
        return matching.matchingWeight();
    }

    std::size_t kinds_;
    std::vector<int> unpaired_;
    std::vector<int> pairs_;
    std::vector<std::int64_t> weights_;
};

} // namespace

std::vector<KindPairs> pairKinds(const std::vector<int>& counts, const std::vector<double>& weights) {
    KindMatching matching(counts, weights);
    matching.pairHalves();
    while (matching.improve()) {
    }
    return matching.pairs();
}

} // namespace signalbox
