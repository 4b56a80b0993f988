#include "core/strategy/far/shrink.h"

#include <numeric>

namespace signalbox {
namespace {

struct MemoryTime {
    double local = 0; ///< Beyond what the task would spend with all its memory.
    double far = 0;

    [[nodiscard]] double cost() const { return local / far; }
    MemoryTime operator+(const MemoryTime& other) const { return {local + other.local, far + other.far}; }
    MemoryTime operator-(const MemoryTime& other) const { return {local - other.local, far - other.far}; }
};

MemoryTime memoryTimeOf(const Shrinkable& task, double far) {
    const double ideal = task.ideal.value();
    const double seconds = task.profile->secondsAt(1 - far / ideal);
    const double left = 1 - task.done;
    return {left * ((ideal - far) * seconds - ideal * task.profile->secondsAt(1)), left * far * seconds};
}

double sumOf(const std::vector<double>& amounts) {
    return std::accumulate(amounts.begin(), amounts.end(), 0.0);
}

/// The cost is a ratio of two sums and has many local minima, so a gradient method will not do. For a trial cost x,
/// though, minimising local - x*far splits by task, and dynamic programming solves it over a grid. Setting x to the
/// cost found and repeating (Dinkelbach's method) reaches the grid's global minimum, which trades between pairs of
/// tasks then refine.
class MemoryTimeSearch {
public:
    MemoryTimeSearch(std::span<const Shrinkable> tasks, std::span<const double> spare, std::vector<double> start)
        : tasks_(tasks), spare_(spare), far_(std::move(start)), steps_(std::max(fewestSteps, 4 * tasks.size())),
          step_(sumOf(far_) / static_cast<double>(steps_)) {}

    std::vector<double> run() && {
        constexpr int mostRounds = 12;
        constexpr int refinements = 7;
        for (std::size_t task = 0; task < tasks_.size(); ++task) {
            std::vector<MemoryTime>& offers = offers_.emplace_back();
            for (double far = 0; far <= spare_[task] && offers.size() <= steps_; far += step_) {
                offers.push_back(memoryTimeOf(tasks_[task], far));
            }
        }
        for (int round = 0; round < mostRounds && improveOnGrid(); ++round) {
        }
        std::vector<MemoryTime> parts;
        std::ranges::transform(tasks_, far_, std::back_inserter(parts), memoryTimeOf);
        double amount = 2 * step_;
        for (int refinement = 0; refinement < refinements; ++refinement, amount /= 3) {
            for (int round = 0; round < mostRounds && trade(amount, parts); ++round) {
            }
        }
        return std::move(far_);
    }

private:
    static constexpr std::size_t fewestSteps = 96;
    static constexpr double noticeable = 1e-9;

    bool improveOnGrid() {
        const double cost = memoryTimeCost(tasks_, far_);
        const std::size_t width = steps_ + 1;
        // least[task * width + n]: the best that the tasks before `task` can do while giving n steps.
        std::vector<double> least((tasks_.size() + 1) * width, std::numeric_limits<double>::infinity());
        const auto priceOf = [&](const MemoryTime& offer) { return offer.local - cost * offer.far; };
        least[0] = 0;
        for (std::size_t task = 0; task < tasks_.size(); ++task) {
            const double* before = &least[task * width];
            double* with = &least[(task + 1) * width];
            for (std::size_t given = 0; given < offers_[task].size(); ++given) {
                const double price = priceOf(offers_[task][given]);
                for (std::size_t n = given; n < width; ++n) {
                    with[n] = std::min(with[n], before[n - given] + price);
                }
            }
        }
        if (!std::isfinite(least.back())) {
            return false;
        }
        std::vector<double> far(tasks_.size());
        for (std::size_t task = tasks_.size(), left = steps_; task-- > 0;) {
            const std::size_t given = std::ranges::min(
                std::views::iota(std::size_t{0}, std::min(offers_[task].size(), left + 1)), {},
                [&](std::size_t n) { return least[task * width + left - n] + priceOf(offers_[task][n]); });
            far[task] = static_cast<double>(given) * step_;
            left -= given;
        }
        if (!(memoryTimeCost(tasks_, far) < cost - noticeable)) {
            return false;
        }
        far_ = std::move(far);
        return true;
    }

    bool trade(double amount, std::vector<MemoryTime>& parts) {
        MemoryTime total = std::accumulate(parts.begin(), parts.end(), MemoryTime{});
        bool improved = false;
        for (std::size_t from = 0; from < far_.size(); ++from) {
            for (std::size_t to = 0; to < far_.size() && far_[from] > 0; ++to) {
                const double moved = std::min({amount, far_[from], spare_[to] - far_[to]});
                if (to == from || moved <= 0) {
                    continue;
                }
                const MemoryTime relieved = memoryTimeOf(tasks_[from], far_[from] - moved);
                const MemoryTime squeezed = memoryTimeOf(tasks_[to], far_[to] + moved);
                const MemoryTime tried = total - parts[from] - parts[to] + relieved + squeezed;
                if (tried.cost() < total.cost() - noticeable) {
                    far_[from] -= moved;
                    far_[to] += moved;
                    parts[from] = relieved;
                    parts[to] = squeezed;
                    total = tried;
                    improved = true;
                }
            }
        }
        return improved;
    }

    std::span<const Shrinkable> tasks_;
    std::span<const double> spare_;
    std::vector<double> far_;
    std::size_t steps_;
    double step_;
    std::vector<std::vector<MemoryTime>> offers_; ///< For each task, by the steps that it gives.
};

std::vector<Bytes> inWholeBytes(const std::vector<double>& far, const std::vector<double>& most, Bytes total) {
    std::vector<Bytes> whole;
    for (std::size_t task = 0; task < far.size(); ++task) {
        whole.push_back(std::min(total, Bytes(static_cast<std::int64_t>(std::clamp(far[task], 0.0, most[task])))));
        total -= whole.back();
    }
    // What rounding left goes to a task that has far memory already, if one can take it.
    for (const bool untouchedToo : {false, true}) {
        for (std::size_t task = 0; task < far.size(); ++task) {
            if (untouchedToo || whole[task] > Bytes{}) {
                const Bytes more = std::min(total, Bytes::of(most[task]) - whole[task]);
                whole[task] += more;
                total -= more;
            }
        }
    }
    return whole;
}

} // namespace

double memoryTimeCost(std::span<const Shrinkable> tasks, std::span<const double> far) {
    return std::inner_product(tasks.begin(), tasks.end(), far.begin(), MemoryTime{}, std::plus(), memoryTimeOf).cost();
}

std::vector<Bytes> shrink(ShrinkPolicy policy, std::span<const Shrinkable> tasks, Bytes excess) {
    if (excess <= Bytes{}) {
        return std::vector<Bytes>(tasks.size());
    }
    std::vector<double> spare;
    for (const Shrinkable& task : tasks) {
        spare.push_back((task.ideal - leastLocal(*task.profile, task.ideal)).value());
    }
    if (policy == ShrinkPolicy::Uniform || sumOf(spare) < excess.value()) {
        policy = ShrinkPolicy::Uniform;
        std::ranges::transform(tasks, spare.begin(), [](const Shrinkable& task) { return task.ideal.value(); });
    }
    std::vector<double> far;
    std::ranges::transform(spare, std::back_inserter(far),
                           [share = excess.value() / sumOf(spare)](double most) { return most * share; });
    if (policy == ShrinkPolicy::MemoryTime && tasks.size() > 1) {
        far = MemoryTimeSearch(tasks, spare, std::move(far)).run();
    }
    return inWholeBytes(far, spare, excess);
}

} // namespace signalbox
