#include "core/predict/waits/wait_model.h"

#include <utility>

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

} // namespace

WaitModel::WaitModel(FeatureSet features, std::string_view saved)
    : features_(features), loaded_(LearnedWaits::fromText(saved, features)), nextFit_(fewestWaitsToFit) {}

WaitGuesses WaitModel::guessesFrom(const WaitEvidence& evidence) const {
    constexpr double weightOfOlder = 0.6;
    double sum = 0;
    double weights = 0;
    for (double weight = 1; const BoostedTrees& fit : learned_.fits) {
        sum += weight * fit.predict(evidence.features);
        weights += std::exchange(weight, weight * weightOfOlder);
    }
    return {hasTrees() ? secondsOf(sum / weights) : evidence.runAhead, evidence.runAhead};
}

WaitDeciles WaitModel::predict(const WaitEvidence& evidence, const WaitGuesses& guesses) const {
    const auto& [mix, spread] = evidence.onArrival ? learned_.onArrival : learned_.later;
    return spread.around(mix.of(guesses));
}

WaitDeciles WaitModel::predict(const WaitEvidence& evidence) const {
    return predict(evidence, guessesFrom(evidence));
}

std::pair<WaitModel::CaseId, WaitDeciles> WaitModel::open(WaitEvidence evidence, Time now) {
    if (cases_.size() == mostCases) {
        cases_.pop_front();
        ++firstCase_;
    }
    const WaitGuesses guesses = guessesFrom(evidence);
    const WaitDeciles wait = predict(evidence, guesses);
    cases_.push_back({std::move(evidence), now, guesses, wait.median()});
    return {CaseId{firstCase_ + cases_.size() - 1}, wait};
}

WaitModel::Case* WaitModel::find(CaseId id) {
    const auto number = static_cast<std::uint64_t>(id);
    return number < firstCase_ ? nullptr : &cases_[number - firstCase_];
}

void WaitModel::started(CaseId id, Time at) {
    if (Case* const found = find(id)) {
        const double wait = found->wait.emplace(std::max(0.0, toSeconds(at - found->opened)));
        auto& [mix, spread] = found->evidence.onArrival ? learned_.onArrival : learned_.later;
        mix.learn(found->guesses, wait);
        spread.learn(found->predicted, wait);
        waitsSeen_ += found->evidence.onArrival ? 1 : 0;
    }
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
    TrainingSet rows{.width = features_.width, .seed = waitsSeen_};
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

void WaitModel::advanceTo(Time now) {
    constexpr std::size_t mostBetweenFits = 4000;
    if (loaded_ && now >= loaded_->fittedAt) {
        if (loaded_->waits > waitsSeen_) {
            learned_ = std::move(*loaded_);
        }
        loaded_.reset();
        saved_.clear();
    }
    if (waitsSeen_ < nextFit_) {
        return;
    }
    nextFit_ = waitsSeen_ + std::clamp(waitsSeen_ / 8, fewestWaitsToFit / 3, mostBetweenFits);
    // Loaded trees serve until this process has learned about as much as they did.
    if (waitsSeen_ < std::min(learned_.waits, mostCases / 4)) {
        return;
    }
    if (const TrainingSet rows = trainingSet(now); !rows.labels.empty()) {
        learned_.fits.emplace_front(rows);
        learned_.fits.resize(std::min(learned_.fits.size(), mostFits));
        learned_.fittedAt = now;
        learned_.waits = waitsSeen_;
        saved_.clear();
    }
}

const std::string& WaitModel::saved() const {
    if (saved_.empty() && (loaded_ || hasTrees())) {
        saved_ = (loaded_ ? *loaded_ : learned_).text(features_);
    }
    return saved_;
}

} // namespace signalbox
