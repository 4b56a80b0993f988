#include "core/compare/comparison.h"

#include <boost/math/distributions/students_t.hpp>

#include <numeric>

namespace signalbox {
namespace {

double meanUnfinished(const Contender& contender) {
    double sum = 0;
    for (const SavedRun& run : contender.runs) {
        sum += static_cast<double>(run.totals.tasks.total - run.totals.tasks.completed);
    }
    return sum / static_cast<double>(contender.runs.size());
}

} // namespace

std::optional<MeanInterval> meanInterval(const std::vector<double>& values) {
    if (values.empty()) {
        return std::nullopt;
    }
    // Summing differences from the first value makes equal values give exactly that mean, and a margin of 0.
    const auto count = static_cast<double>(values.size());
    double shift = 0;
    for (const double value : values) {
        shift += (value - values.front()) / count;
    }
    MeanInterval result{.mean = values.front() + shift};
    if (values.size() > 1) {
        double squares = 0;
        for (const double value : values) {
            squares += (value - result.mean) * (value - result.mean);
        }
        const double critical = boost::math::quantile(boost::math::students_t(count - 1), 0.975);
        result.margin = critical * std::sqrt(squares / (count - 1) / count);
    }
    return result;
}

double Contender::meanCompleted() const {
    double sum = 0;
    for (const SavedRun& run : runs) {
        sum += static_cast<double>(run.totals.tasks.completed);
    }
    return sum / static_cast<double>(runs.size());
}

std::optional<MeanInterval> Contender::figure(Metric metric) const {
    std::vector<double> values;
    for (const SavedRun& run : runs) {
        if (const std::optional<double> value = specOf(metric).of(run.totals)) {
            values.push_back(*value);
        }
    }
    return meanInterval(values);
}

std::optional<MeanInterval> Contender::difference(const Contender& other, Metric metric) const {
    std::vector<double> differences;
    // A recording has one run, which is compared with every seed.
    for (std::size_t seed = 0; seed < std::max(runs.size(), other.runs.size()); ++seed) {
        const std::optional<double> own = specOf(metric).of(runs[seed % runs.size()].totals);
        const std::optional<double> theirs = specOf(metric).of(other.runs[seed % other.runs.size()].totals);
        if (own && theirs) {
            differences.push_back(*own - *theirs);
        }
    }
    return meanInterval(differences);
}

std::vector<std::size_t> Comparison::ranking(Metric metric) const {
    std::vector<std::pair<double, double>> keys;
    for (const Contender& contender : contenders) {
        const std::optional<MeanInterval> figure = contender.figure(metric);
        const double sign = specOf(metric).higherIsBetter ? -1 : 1;
        // More work has more tasks to complete, which is no merit.
        keys.emplace_back(today ? meanUnfinished(contender) : -contender.meanCompleted(),
                          figure ? sign * figure->mean : std::numeric_limits<double>::infinity());
    }
    std::vector<std::size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return keys[index]; });
    return order;
}

std::vector<SliceDifference> differencesBy(const Contender& baseline, const Contender& contender, Dimension dimension) {
    std::map<std::string, Slice> others;
    for (const Slice& slice : breakdown(*contender.snapshot, dimension)) {
        others.emplace(slice.name, slice);
    }
    std::vector<SliceDifference> differences;
    for (const Slice& slice : breakdown(*baseline.snapshot, dimension)) {
        if (const auto other = others.find(slice.name); other != others.end()) {
            differences.push_back({slice, other->second});
        }
    }
    return differences;
}

} // namespace signalbox
