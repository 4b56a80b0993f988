#include "core/predict/waits/wait_model.h"

#include <fmt/format.h>

#include <sstream>

namespace signalbox {
namespace {

constexpr std::size_t fewestWaitsToFit = 60;
constexpr std::size_t mostCases = 60'000;
constexpr std::size_t mostFits = 4;

/// Seconds, added to a wait before its root is taken.
constexpr double rootOffset = 10;

/// The trees predict the fourth root of the wait: as it is, the longest waits would drown the rest.
double rootOf(double seconds) {
    return std::sqrt(std::sqrt(seconds + rootOffset));
}

double secondsOf(double root) {
    return std::max(0.0, std::pow(std::max(root, 0.0), 4) - rootOffset);
}

/// A case counts for more if a long wait was expected, if it is recent, and if it is not one of a crowd that all fare
/// alike. None of these depends on how it turned out, so the median is not biased.
double importanceOf(const WaitEvidence& evidence, double predicted, std::size_t casesSince) {
    const double length = predicted + evidence.runAhead / 10 + 60;
    const auto age = static_cast<double>(casesSince + 2000);
    const double crowd = 1 + evidence.siblings / 4;
    return std::pow(length, 0.2) / std::sqrt(age) / std::pow(crowd, 0.4);
}

std::vector<double> numbersOnNextLine(std::istream& lines) {
    std::string line;
    std::getline(lines, line);
    std::istringstream words(line);
    return {std::istream_iterator<double>(words), {}};
}

} // namespace

WaitModel::WaitModel(std::string featureSet, std::size_t width, std::string_view saved)
    : featureSet_(std::move(featureSet)), width_(width), nextFit_(fewestWaitsToFit) {
    // The first is running ahead alone, which serves until another has done better.
    for (const double share : {0.0, 0.25, 0.5, 0.75, 0.9, 1.0}) {
        for (const double scale : {1.0, 0.8, 1.2}) {
            mixes_.push_back({.trees = share, .runAhead = (1 - share) * scale});
        }
    }
    load(saved);
}

double WaitModel::byTrees(const WaitEvidence& evidence) const {
    constexpr double weightOfOlder = 0.6;
    double sum = 0;
    double weights = 0;
    for (double weight = 1; const BoostedTrees& fit : fits_) {
        sum += weight * fit.predict(evidence.features);
        weights += std::exchange(weight, weight * weightOfOlder);
    }
    return fits_.empty() ? evidence.runAhead : secondsOf(sum / weights);
}

double WaitModel::mixed(const Mix& mix, double byTrees, double runAhead) {
    const double root = mix.trees * std::sqrt(byTrees) + mix.runAhead * std::sqrt(runAhead);
    return root * root;
}

WaitDeciles WaitModel::predict(const WaitEvidence& evidence) const {
    return spread_.around(mixed(mixes_[bestMix_], byTrees(evidence), evidence.runAhead));
}

std::pair<WaitModel::CaseId, WaitDeciles> WaitModel::open(WaitEvidence evidence, Time now, Occasion occasion) {
    if (cases_.size() == mostCases) {
        cases_.pop_front();
        ++firstCase_;
    }
    const double trees = byTrees(evidence);
    const double predicted = mixed(mixes_[bestMix_], trees, evidence.runAhead);
    cases_.push_back({std::move(evidence), now, occasion, trees, predicted});
    return {CaseId{firstCase_ + cases_.size() - 1}, spread_.around(predicted)};
}

WaitModel::Case* WaitModel::find(CaseId id) {
    const auto number = static_cast<std::uint64_t>(id);
    return number < firstCase_ ? nullptr : &cases_[number - firstCase_];
}

void WaitModel::started(CaseId id, Time at) {
    constexpr double errorKept = 1 - 1.0 / 3000;
    Case* const found = find(id);
    if (found == nullptr) {
        return;
    }
    const double wait = std::max(0.0, toSeconds(at - found->opened));
    found->wait = wait;
    if (found->occasion != Occasion::Arrival) {
        return;
    }
    ++waitsSeen_;
    spread_.learn(found->predicted, wait);
    for (Mix& mix : mixes_) {
        const double predicted = mixed(mix, found->byTrees, found->evidence.runAhead);
        mix.error = mix.error * errorKept + std::abs(std::sqrt(predicted) - std::sqrt(wait));
    }
    chooseMix();
}

void WaitModel::chooseMix() {
    bestMix_ = static_cast<std::size_t>(std::ranges::min_element(mixes_, {}, &Mix::error) - mixes_.begin());
}

void WaitModel::withdrawn(CaseId id) {
    if (Case* const found = find(id)) {
        found->withdrawn = true;
    }
}

TrainingSet WaitModel::trainingSet(Time now) const {
    constexpr double mostRows = 15'000;
    // Cases are thinned to about that many, by their importance.
    std::vector<double> importance;
    double total = 0;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
        total += importance.emplace_back(
            importanceOf(cases_[index].evidence, cases_[index].predicted, cases_.size() - index));
    }
    TrainingSet rows{.width = width_, .seed = waitsSeen_};
    double due = 0;
    double weights = 0;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
        const Case& one = cases_[index];
        const double waited = toSeconds(now - one.opened);
        // Of a job that still waits, all that is known is a least wait. Once that is past the prediction, it tells on
        // which side the truth lies, which is all that a median needs.
        if (one.withdrawn || (!one.wait && waited <= one.predicted)) {
            continue;
        }
        const double share = importance[index] / total * mostRows;
        if (due += std::min(share, 1.0); due >= 1) {
            due -= 1;
            rows.features.insert(rows.features.end(), one.evidence.features.begin(), one.evidence.features.end());
            rows.labels.push_back(static_cast<float>(rootOf(one.wait.value_or(2 * waited))));
            weights += rows.weights.emplace_back(std::max(share, 1.0));
        }
    }
    for (float& weight : rows.weights) {
        weight *= static_cast<float>(static_cast<double>(rows.weights.size()) / weights);
    }
    return rows;
}

void WaitModel::refitIfDue(Time now) {
    if (waitsSeen_ < nextFit_) {
        return;
    }
    constexpr std::size_t mostBetweenFits = 4000;
    nextFit_ = waitsSeen_ + std::clamp(waitsSeen_ / 8, fewestWaitsToFit / 3, mostBetweenFits);
    // Saved trees serve until this process has learned as much as they did.
    if (waitsSeen_ < std::min(waitsOfTrees_, mostCases / 4)) {
        return;
    }
    if (const TrainingSet rows = trainingSet(now); !rows.labels.empty()) {
        fits_.emplace_front(rows);
        fits_.resize(std::min(fits_.size(), mostFits));
        waitsOfTrees_ = waitsSeen_;
        saved_.clear();
    }
}

const std::string& WaitModel::saved() const {
    if (saved_.empty() && hasTrees()) {
        saved_ = text();
    }
    return saved_;
}

std::string WaitModel::text() const {
    std::vector<double> errors;
    std::ranges::transform(mixes_, std::back_inserter(errors), &Mix::error);
    std::string text = fmt::format("{}\n{}\n{:.9g}\n{:.9g}\n", featureSet_, waitsOfTrees_, fmt::join(errors, " "),
                                   fmt::join(spread_.save(), " "));
    for (const BoostedTrees& fit : fits_) {
        text += fmt::format("{:.9g}\n", fmt::join(fit.save(), " "));
    }
    return text;
}

void WaitModel::load(std::string_view text) {
    constexpr double mostWaits = 1e15;
    std::istringstream lines{std::string(text)};
    std::string featureSet;
    std::getline(lines, featureSet);
    const std::vector<double> waits = numbersOnNextLine(lines);
    const std::vector<double> errors = numbersOnNextLine(lines);
    const std::vector<double> spread = numbersOnNextLine(lines);
    std::deque<BoostedTrees> fits;
    while (fits.size() < mostFits && lines.peek() != EOF) {
        fits.push_back(BoostedTrees::load(numbersOnNextLine(lines), width_));
    }
    if (featureSet != featureSet_ || waits.size() != 1 || errors.size() != mixes_.size() || !text.ends_with('\n') ||
        fits.empty() || std::ranges::any_of(fits, &BoostedTrees::empty)) {
        return;
    }
    fits_ = std::move(fits);
    waitsOfTrees_ = static_cast<std::size_t>(std::clamp(waits.front(), 0.0, mostWaits));
    for (std::size_t index = 0; index < errors.size(); ++index) {
        mixes_[index].error = errors[index];
    }
    chooseMix();
    spread_.load(spread);
    saved_ = text;
}

} // namespace signalbox
