#pragma once

#include <cstdint>

namespace signalbox {

/// What a predicted run time rests on.
enum class Basis : std::uint8_t { Limit, FewResults, ManyResults };

/// How far a prediction can be trusted.
///
/// A *doubt* is the error that a predicted distribution cannot show, since it is that of the distribution itself: one
/// precedent has no spread at all. It is the logarithm of the factor that should hold that error 80% of the time.
struct Evidence {
    Basis basis = Basis::ManyResults;
    double doubt = 0;

    /// For a prediction from this many run times of the task's user or function.
    static Evidence ofResults(std::uint32_t results) {
        constexpr std::uint32_t many = 4;
        constexpr double doubtOfNone = 1.5;
        constexpr double doubtOfOne = 0.8;
        return {results < many ? Basis::FewResults : Basis::ManyResults,
                results == 0 ? doubtOfNone : doubtOfOne / results};
    }
};

} // namespace signalbox
