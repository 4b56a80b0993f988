#include "core/forecast/calibration.h"

namespace signalbox {
namespace {

constexpr int ratioClasses = 32 * 3 * 2;
constexpr double furthestRatio = 50;
/// The clock's resolution.
constexpr double instantSeconds = 1e-6;
/// Equal precedents do not prove that the next will be equal, and an interval of no width could never be widened.
constexpr double leastSpread = 0.01;
/// Beyond this doubt, the tasks ahead are mostly unknown.
constexpr double mostDoubt = 0.5;

/// The values that a tenth of the distribution lies below, and above.
std::pair<double, double> outerTenthsOf(const Quantiles& quantiles) {
    // They lie this far from the outermost quantiles towards the next.
    constexpr double inwards = (0.1 - Quantiles::level(0)) * Quantiles::size;
    const auto& values = quantiles.values;
    return {std::lerp(values.front(), values[1], inwards),
            std::lerp(values.back(), values[values.size() - 2], inwards)};
}

} // namespace

int Calibration::classOf(const RawEta& raw) {
    // Waits in steps of a factor of 4, and widths in steps of a factor of 8.
    const int wait = std::clamp(std::ilogb(raw.delay + 1e-3) / 2 + 8, 0, 31);
    const int width = std::clamp(-std::ilogb(raw.share + 1e-9) / 3, 0, 2);
    return (wait * 3 + width) * 2 + (raw.shared ? 1 : 0);
}

std::uint32_t Calibration::kindOf(const RawEta& raw) {
    return 2U * std::to_underlying(raw.evidence.basis) + (raw.delay > raw.run.median() / 10 ? 1 : 0);
}

const Quantiles& Calibration::ratiosFor(const RawEta& raw) const {
    static const Ratios untrained;
    const auto found = ratios_.find(classOf(raw));
    return (found == ratios_.end() ? untrained : found->second).quantiles;
}

double Calibration::correctedDelay(const RawEta& raw) const {
    return raw.delay * ratiosFor(raw).median();
}

Calibration::WaitSpread Calibration::waitSpreadOf(double wait, const RawEta& raw) const {
    const Quantiles& ratios = ratiosFor(raw);
    const auto [low, high] = outerTenthsOf(ratios);
    const auto withDoubt = [&](double factor) {
        return std::max(leastSpread, std::hypot(std::log(factor), raw.doubtAhead));
    };
    return {wait, withDoubt(ratios.median() / low), withDoubt(high / ratios.median()),
            (raw.shared ? 2U : 0U) + (raw.doubtAhead > mostDoubt ? 1U : 0U)};
}

Estimate Calibration::start(Time now, double wait, const RawEta& raw) const {
    const WaitSpread spread = waitSpreadOf(wait, raw);
    const Reaches& reaches = startReaches_[spread.kind];
    return {after(now, fromSeconds(wait)),
            after(now, fromSeconds(wait * std::exp(-spread.below * reaches.below.value()))),
            after(now, fromSeconds(wait * std::exp(spread.above * reaches.above.value())))};
}

Estimate Calibration::startOnArrival(TaskId task, Time now, double wait, const RawEta& raw) {
    arrivalEtas_[task].start = waitSpreadOf(wait, raw);
    return start(now, wait, raw);
}

void Calibration::started(TaskId task, Time now) {
    const auto found = arrivalEtas_.find(task);
    if (found == arrivalEtas_.end() || found->second.start.wait <= 0) {
        return;
    }
    const WaitSpread given = std::exchange(found->second.start, {});
    const double late = std::log(std::max(toSeconds(now - found->second.at), instantSeconds) / given.wait);
    startReaches_[given.kind].below.learn(-late / given.below);
    startReaches_[given.kind].above.learn(late / given.above);
}

Calibration::Spread Calibration::spreadOf(const RawEta& raw) const {
    const auto& runs = raw.run.values;
    auto [low, high] = outerTenthsOf(raw.run);
    double middle = raw.run.median();
    if (raw.delay > 0) {
        std::array<double, Quantiles::size * Quantiles::size> sums; // NOLINT(*-member-init): it is filled next.
        auto* sum = sums.begin();
        for (const double ratio : ratiosFor(raw).values) {
            sum = std::ranges::transform(runs, sum, [&](double run) { return ratio * raw.delay + run; }).out;
        }
        auto* const median = sums.begin() + sums.size() / 2;
        auto* const lowest = sums.begin() + sums.size() / 10;
        auto* const highest = sums.end() - 1 - sums.size() / 10;
        std::nth_element(sums.begin(), median, sums.end());
        std::nth_element(sums.begin(), lowest, median);
        std::nth_element(median + 1, highest, sums.end());
        std::tie(low, middle, high) = std::tuple(*lowest, *median, *highest);
    }
    if (middle < instantSeconds) {
        return {middle, leastSpread, std::max(high - middle, instantSeconds)};
    }
    // The tasks ahead err together, so the doubt in their times does not average out over a long queue.
    const double delayShare = raw.delay > 0 ? raw.delay / (raw.delay + raw.run.median()) : 0;
    const double ofRun = raw.evidence.doubt * (1 - delayShare);
    const double ofDelay = raw.doubtAhead * delayShare;
    const auto withDoubt = [&](double factor) {
        const double own = std::log(factor);
        return std::max(leastSpread, std::sqrt(own * own + ofRun * ofRun + ofDelay * ofDelay));
    };
    return {middle, withDoubt(middle / std::max(low, middle / 1000)), middle * std::expm1(withDoubt(high / middle))};
}

Estimate Calibration::estimateOf(Time now, const RawEta& raw, const Spread& spread) const {
    const Reaches& reaches = reaches_[kindOf(raw)];
    double high = spread.middle + spread.above * reaches.above.value();
    if (raw.delay == 0 && raw.longest != forever) {
        high = std::min(high, std::max(toSeconds(raw.longest), raw.run.values.back()));
    }
    return {after(now, fromSeconds(spread.middle)),
            after(now, fromSeconds(spread.middle * std::exp(-spread.below * reaches.below.value()))),
            after(now, fromSeconds(high))};
}

Estimate Calibration::finish(Time now, const RawEta& raw) const {
    return estimateOf(now, raw, spreadOf(raw));
}

Estimate Calibration::finishOnArrival(TaskId task, Time now, const RawEta& raw) {
    const Spread spread = spreadOf(raw);
    // The error of a wait behind tasks that are mostly unknown says nothing of later waits.
    arrivalEtas_[task] = {now, raw.doubtAhead <= mostDoubt ? raw.delay : 0, classOf(raw), kindOf(raw), spread};
    return estimateOf(now, raw, spread);
}

void Calibration::delayEnded(TaskId task, Time now) {
    // Small, since tasks that queue together err together, and one such burst must not move the ratios far.
    constexpr double firstStep = 0.1;
    constexpr double smallestStep = 0.002;
    const auto found = arrivalEtas_.find(task);
    if (found == arrivalEtas_.end() || found->second.delay <= 0) {
        return;
    }
    const double actual = toSeconds(now - found->second.at) / std::exchange(found->second.delay, 0);
    Ratios& ratios = ratios_[found->second.ratioClass];
    const double step = std::max(smallestStep, firstStep / std::sqrt(++ratios.samples));
    for (std::size_t i = 0; i < Quantiles::size; ++i) {
        // A step down or up in the proportions that balance at this quantile; but never past the sample, so that an
        // exact forecast stays exact.
        double& ratio = ratios.quantiles.values[i];
        ratio = std::clamp(actual, ratio / (1 + step * (1 - Quantiles::level(i))),
                           ratio * (1 + step * Quantiles::level(i)));
        ratio = std::clamp(ratio, 1 / furthestRatio, furthestRatio);
    }
}

void Calibration::ended(TaskId task, Time now, bool completed) {
    if (completed) {
        delayEnded(task, now);
    }
    if (const auto entry = arrivalEtas_.extract(task); entry && completed) {
        const ArrivalEta& given = entry.mapped();
        const double middle = std::max(given.spread.middle, instantSeconds);
        const double actual = std::max(toSeconds(now - given.at), instantSeconds);
        reaches_[given.kind].below.learn(std::log(middle / actual) / given.spread.below);
        reaches_[given.kind].above.learn((actual - middle) / given.spread.above);
    }
}

void Calibration::save(std::vector<double>& numbers) const {
    for (const Reaches& reaches : std::span(reaches_).subspan(firstSavedKind)) {
        reaches.below.save(numbers);
        reaches.above.save(numbers);
    }
    for (int ratioClass = 0; ratioClass < ratioClasses; ++ratioClass) {
        if (const auto found = ratios_.find(ratioClass); found != ratios_.end()) {
            numbers.push_back(ratioClass);
            std::ranges::copy(found->second.quantiles.values, std::back_inserter(numbers));
        }
    }
}

bool Calibration::load(std::span<const double> numbers) {
    constexpr std::size_t ofReaches = (kinds - firstSavedKind) * 2 * IntervalReach::savedSize;
    constexpr std::size_t ofClass = 1 + Quantiles::size;
    if (numbers.size() < ofReaches || (numbers.size() - ofReaches) % ofClass != 0) {
        return false;
    }
    for (Reaches& reaches : std::span(reaches_).subspan(firstSavedKind)) {
        for (IntervalReach* reach : {&reaches.below, &reaches.above}) {
            reach->load(numbers.first<IntervalReach::savedSize>());
            numbers = numbers.subspan(IntervalReach::savedSize);
        }
    }
    // They count no samples, and so move as fast as new ones would.
    for (; !numbers.empty(); numbers = numbers.subspan(ofClass)) {
        Ratios& ratios = ratios_[static_cast<int>(std::clamp<double>(numbers.front(), 0, ratioClasses - 1))];
        std::ranges::transform(numbers.subspan(1, Quantiles::size), ratios.quantiles.values.begin(),
                               [](double ratio) { return std::clamp(ratio, 1 / furthestRatio, furthestRatio); });
    }
    return true;
}

} // namespace signalbox
