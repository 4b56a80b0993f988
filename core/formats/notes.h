#pragma once

#include "core/model/errors.h"

#include <functional>
#include <vector>

namespace signalbox {

/// Something in a file that did not stop it from loading.
struct Problem {
    Location where;
    std::string message;

    /// "file:line: message", without the parts that are missing.
    [[nodiscard]] std::string text() const;
};

/// What a user should know about files that loaded.
struct LoadNotes {
    /// One sentence for each kind of thing that was skipped, changed or assumed, with its count. Show all of them.
    std::vector<std::string> warnings;
    /// Each skipped row with its line and reason, up to `limits::listedProblems` of them.
    std::vector<Problem> problems;
    std::size_t skipped = 0; ///< Rows of the trace that gave no task.
    /// Limits, reservations and policies in a cluster's description that a replay does not model.
    std::vector<std::string> ignored;

    void warn(Location where, std::string message) {
        warnings.push_back(Problem{std::move(where), std::move(message)}.text());
    }
};

/// Told the fraction of a file that has been read, from 0 to 1, on the loading thread. Returning false cancels.
using LoadProgress = std::function<bool(double fraction)>;

/// Thrown when a LoadProgress returns false.
class LoadCancelled : public std::runtime_error {
public:
    LoadCancelled() : std::runtime_error("loading was cancelled") {}
};

} // namespace signalbox
