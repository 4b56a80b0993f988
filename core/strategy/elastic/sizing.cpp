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

bool mayAddBundle(const SizedJob& job, const SiteBudget& budget) {
    return job.size.workers < std::min(budget.most.servers, budget.most.workers) && budget.free.covers(job.bundle());
}

void addBundle(SizedJob& job, SiteBudget& budget) {
    budget.free -= job.bundle();
    ++job.size.servers;
    ++job.size.workers;
}

/// Jobs with equal bundles match a node equally well, so only the one with the least work can be chosen.
struct BundleClass {
    Resources bundle;
    std::vector<std::pair<double, std::size_t>> jobs; ///< Work and job, the least last.
    double work = 0;
};

std::vector<BundleClass> bundleClasses(std::span<const SizedJob> jobs, const Resources& node) {
    std::vector<BundleClass> classes;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        const Resources bundle = jobs[job].bundle();
        auto alike = std::ranges::find(classes, bundle, &BundleClass::bundle);
        if (alike == classes.end()) {
            alike = classes.insert(alike, {bundle});
        }
        double size = 0;
        for (const Resource resource : allResources) {
            size += shareOf(bundle, node, resource);
        }
        alike->work += alike->jobs.emplace_back(size * jobs[job].secondsLeft({1, 1}), job).first;
    }
    for (BundleClass& alike : classes) {
        std::ranges::sort(alike.jobs, std::greater());
    }
    return classes;
}

/// Null if no bundle fits. Work counts against a job, scaled so that on average it weighs as much as the match.
BundleClass* bestClass(std::vector<BundleClass>& classes, const Resources& free, const Resources& largestNode) {
    const auto match = [&](const BundleClass& alike) {
        double product = 0;
        for (const Resource resource : allResources) {
            product += shareOf(free, largestNode, resource) * shareOf(alike.bundle, largestNode, resource);
        }
        return product;
    };
    double matches = 0;
    double work = 0;
    for (const BundleClass& alike : classes) {
        matches += match(alike) * static_cast<double>(alike.jobs.size());
        work += alike.work;
    }
    const auto score = [&](const BundleClass& alike) {
        return match(alike) - (work > 0 ? matches / work * alike.jobs.back().first : 0);
    };
    BundleClass* best = nullptr;
    for (BundleClass& alike : classes) {
        if (!alike.jobs.empty() && free.covers(alike.bundle) && (best == nullptr || score(alike) > score(*best))) {
            best = &alike;
        }
    }
    return best;
}

} // namespace

void growByMarginalGain(std::span<SizedJob> jobs, SiteBudget budget, GainBasis basis) {
    const auto costOf = [&](const Resources& task) {
        constexpr double nextToNothing = 1e-9;
        const Resource dominant = dominantOf(task, budget.total);
        return std::max(nextToNothing,
                        basis == GainBasis::Share ? shareOf(task, budget.total, dominant) : amountOf(task, dominant));
    };
    std::vector<std::pair<double, double>> costs;
    std::priority_queue<GrowthOffer> offers;
    const auto offer = [&](std::size_t index) {
        const SizedJob& job = jobs[index];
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
        SizedJob& job = jobs[best.job];
        if (const Resources& task = best.server ? job.server : job.worker; budget.free.covers(task)) {
            budget.free -= task;
            ++(best.server ? job.size.servers : job.size.workers);
        }
        offer(best.job);
    }
}

void growByFairShare(std::span<SizedJob> jobs, SiteBudget budget) {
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

void growByPacking(std::span<SizedJob> jobs, SiteBudget budget, std::vector<Resources> nodes) {
    Resources largestNode;
    for (const Resources& node : nodes) {
        largestNode = eachMax(largestNode, node);
    }
    std::vector<BundleClass> classes = bundleClasses(jobs, largestNode);
    std::vector<std::size_t> firstWithRoom(classes.size());
    for (const SizedJob& job : jobs) {
        const auto alike = std::ranges::find(classes, job.bundle(), &BundleClass::bundle);
        std::size_t& node = firstWithRoom[static_cast<std::size_t>(alike - classes.begin())];
        while (node < nodes.size() && !nodes[node].covers(job.bundle())) {
            ++node;
        }
        if (node < nodes.size()) {
            nodes[node] -= job.bundle();
        }
    }
    const auto fill = [&](Resources& free) {
        while (BundleClass* alike = bestClass(classes, free, largestNode)) {
            if (SizedJob& job = jobs[alike->jobs.back().second]; mayAddBundle(job, budget)) {
                addBundle(job, budget);
                free -= alike->bundle;
            } else {
                alike->work -= alike->jobs.back().first;
                alike->jobs.pop_back();
            }
        }
    };
    std::ranges::for_each(nodes, fill);
    // What is left holds no bundle whole, but may hold a server on one node and its worker on another.
    Resources rest = budget.free;
    fill(rest);
}

} // namespace signalbox
