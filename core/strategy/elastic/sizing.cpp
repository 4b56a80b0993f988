#include "core/strategy/elastic/sizing.h"

#include <queue>

namespace signalbox {
namespace {

/// 0 for a resource that the site lacks, and next to 0 for one that it has without limit.
double shareOf(const Resources& amount, const Resources& total, Resource resource) {
    return total[resource] > 0 ? amount[resource] / total[resource] : 0;
}

Resource dominantOf(const Resources& amount, const Resources& total) {
    return std::ranges::max(allResources, {}, [&](Resource resource) { return shareOf(amount, total, resource); });
}

/// In the paper's units: cores, GB, Gbit/s and GPUs.
double amountOf(const Resources& amount, Resource resource) {
    constexpr std::array<double, allResources.size()> unit{1, 1024 * bytesPerMebibyte, 1e9, 1};
    return amount[resource] / unit[static_cast<std::size_t>(resource)];
}

struct GrowthOffer {
    double worth = 0;
    std::size_t job = 0;
    bool server = false;

    bool operator<(const GrowthOffer& other) const {
        return worth != other.worth ? worth < other.worth : job > other.job;
    }
};

bool mayAddBundle(const Bidder& job, const Allowance& budget) {
    return job.size.workers < std::min(budget.most.servers, budget.most.workers) && budget.free.covers(job.bundle());
}

void addBundle(Bidder& job, Allowance& budget) {
    budget.free -= job.bundle();
    ++job.size.servers;
    ++job.size.workers;
}

/// Jobs with equal bundles match a node equally well, so only the one with the least work is ever in the running.
struct BundleLine {
    Resources bundle;
    std::vector<std::pair<double, std::size_t>> jobs; ///< Work and job, the least last.
    double work = 0;
};

std::vector<BundleLine> bundleLines(std::span<const Bidder> jobs, const Resources& node) {
    std::vector<BundleLine> lines;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        const Resources bundle = jobs[job].bundle();
        auto line = std::ranges::find(lines, bundle, &BundleLine::bundle);
        if (line == lines.end()) {
            line = lines.insert(line, {bundle});
        }
        double size = 0;
        for (const Resource resource : allResources) {
            size += shareOf(bundle, node, resource);
        }
        line->work += line->jobs.emplace_back(size * jobs[job].secondsLeft({1, 1}), job).first;
    }
    for (BundleLine& line : lines) {
        std::ranges::sort(line.jobs, std::greater());
    }
    return lines;
}

/// Null if no bundle fits. Work counts against a job, scaled so that on average it weighs as much as the match.
BundleLine* bestLine(std::vector<BundleLine>& lines, const Resources& free, const Resources& largestNode) {
    const auto match = [&](const BundleLine& line) {
        double product = 0;
        for (const Resource resource : allResources) {
            product += shareOf(free, largestNode, resource) * shareOf(line.bundle, largestNode, resource);
        }
        return product;
    };
    double matches = 0;
    double work = 0;
    for (const BundleLine& line : lines) {
        matches += match(line) * static_cast<double>(line.jobs.size());
        work += line.work;
    }
    const auto score = [&](const BundleLine& line) {
        return match(line) - (work > 0 ? matches / work * line.jobs.back().first : 0);
    };
    BundleLine* best = nullptr;
    for (BundleLine& line : lines) {
        if (!line.jobs.empty() && free.covers(line.bundle) && (best == nullptr || score(line) > score(*best))) {
            best = &line;
        }
    }
    return best;
}

} // namespace

void growByMarginalGain(std::span<Bidder> jobs, Allowance budget, GainBasis basis) {
    const auto costOf = [&](const Resources& task) {
        constexpr double nextToNothing = 1e-9;
        const Resource dominant = dominantOf(task, budget.total);
        return std::max(nextToNothing,
                        basis == GainBasis::Share ? shareOf(task, budget.total, dominant) : amountOf(task, dominant));
    };
    std::vector<std::pair<double, double>> costs;
    std::priority_queue<GrowthOffer> offers;
    const auto offer = [&](std::size_t index) {
        const Bidder& job = jobs[index];
        const auto [p, w] = job.size;
        const double now = job.secondsLeft(job.size);
        const auto gain = [&](JobSize size, double cost) {
            // Rounding in the fit must not pass for a gain.
            constexpr double noticeable = 1e-6;
            const double saved = now - job.secondsLeft(size);
            return saved > noticeable * now ? job.weight * saved / cost : 0;
        };
        const double server =
            p < budget.most.servers && budget.free.covers(job.server) ? gain({p + 1, w}, costs[index].first) : 0;
        const double worker =
            w < budget.most.workers && budget.free.covers(job.worker) ? gain({p, w + 1}, costs[index].second) : 0;
        if (std::max(server, worker) > 0) {
            offers.push({std::max(server, worker), index, server >= worker});
        }
    };
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        costs.emplace_back(costOf(jobs[job].server), costOf(jobs[job].worker));
        offer(job);
    }
    while (!offers.empty()) {
        const GrowthOffer best = offers.top();
        offers.pop();
        Bidder& job = jobs[best.job];
        if (const Resources& task = best.server ? job.server : job.worker; budget.free.covers(task)) {
            budget.free -= task;
            ++(best.server ? job.size.servers : job.size.workers);
        }
        offer(best.job);
    }
}

void growByFairShare(std::span<Bidder> jobs, Allowance budget) {
    std::priority_queue<GrowthOffer> offers;
    const auto offer = [&](std::size_t job) {
        const Resources held = jobs[job].bundle() * jobs[job].size.workers;
        offers.push({-shareOf(held, budget.total, dominantOf(held, budget.total)), job});
    };
    std::ranges::for_each(std::views::iota(std::size_t{0}, jobs.size()), offer);
    while (!offers.empty()) {
        const std::size_t job = offers.top().job;
        offers.pop();
        if (mayAddBundle(jobs[job], budget)) {
            addBundle(jobs[job], budget);
            offer(job);
        }
    }
}

void growByPacking(std::span<Bidder> jobs, Allowance budget, std::vector<Resources> nodes) {
    Resources largestNode;
    for (const Resources& node : nodes) {
        largestNode = eachMax(largestNode, node);
    }
    std::vector<BundleLine> lines = bundleLines(jobs, largestNode);
    std::vector<std::size_t> firstWithRoom(lines.size());
    for (const Bidder& job : jobs) {
        const auto line = std::ranges::find(lines, job.bundle(), &BundleLine::bundle);
        std::size_t& node = firstWithRoom[static_cast<std::size_t>(line - lines.begin())];
        while (node < nodes.size() && !nodes[node].covers(job.bundle())) {
            ++node;
        }
        if (node < nodes.size()) {
            nodes[node] -= job.bundle();
        }
    }
    const auto fill = [&](Resources& free) {
        while (BundleLine* line = bestLine(lines, free, largestNode)) {
            if (Bidder& job = jobs[line->jobs.back().second]; mayAddBundle(job, budget)) {
                addBundle(job, budget);
                free -= line->bundle;
            } else {
                line->work -= line->jobs.back().first;
                line->jobs.pop_back();
            }
        }
    };
    std::ranges::for_each(nodes, fill);
    // What is left holds no bundle whole, but may hold a server on one node and its worker on another.
    Resources rest = budget.free;
    fill(rest);
}

} // namespace signalbox
