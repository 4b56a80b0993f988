#pragma once

#include <span>
#include <vector>

namespace signalbox {

/// Two predictions of one wait, in seconds.
struct WaitGuesses {
    double byTrees = 0;
    double runAhead = 0;
};

/// Combines the two in whichever of a few proportions has lately erred least. At first that is running ahead alone.
class WaitMix {
public:
    WaitMix();

    [[nodiscard]] double of(const WaitGuesses& guesses) const;
    void learn(const WaitGuesses& guesses, double actual);

    [[nodiscard]] std::vector<double> save() const;
    /// Ignores numbers that save() could not have given.
    void load(std::span<const double> numbers);

private:
    /// It mixes the square roots of the waits.
    struct Proportion {
        double trees = 0;
        double runAhead = 0;
        double error = 0; ///< A fading sum of what its errors would have been.

        [[nodiscard]] double rootOf(const WaitGuesses& guesses) const;
    };

    std::vector<Proportion> proportions_;
};

} // namespace signalbox
