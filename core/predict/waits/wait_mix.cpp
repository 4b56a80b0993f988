#include "core/predict/waits/wait_mix.h"

#include <algorithm>
#include <cmath>

namespace signalbox {

WaitMix::WaitMix() {
    for (const double share : {0.0, 0.25, 0.5, 0.75, 0.9}) {
        for (const double scale : {1.0, 0.8, 1.2}) {
            proportions_.push_back({.trees = share, .runAhead = (1 - share) * scale});
        }
    }
    proportions_.push_back({.trees = 1});
}

double WaitMix::Proportion::rootOf(const WaitGuesses& guesses) const {
    return trees * std::sqrt(guesses.byTrees) + runAhead * std::sqrt(guesses.runAhead);
}

double WaitMix::of(const WaitGuesses& guesses) const {
    const double root = std::ranges::min_element(proportions_, {}, &Proportion::error)->rootOf(guesses);
    return root * root;
}

void WaitMix::learn(const WaitGuesses& guesses, double actual) {
    constexpr double errorKept = 1 - 1.0 / 3000;
    for (Proportion& proportion : proportions_) {
        proportion.error = proportion.error * errorKept + std::abs(proportion.rootOf(guesses) - std::sqrt(actual));
    }
}

std::vector<double> WaitMix::save() const {
    std::vector<double> errors;
    std::ranges::transform(proportions_, std::back_inserter(errors), &Proportion::error);
    return errors;
}

void WaitMix::load(std::span<const double> numbers) {
    for (std::size_t index = 0; numbers.size() == proportions_.size() && index < numbers.size(); ++index) {
        proportions_[index].error = numbers[index];
    }
}

} // namespace signalbox
