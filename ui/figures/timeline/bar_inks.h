#pragma once

#include "core/analysis/task_selection.h"
#include "ui/theme/theme.h"

#include <unordered_map>

namespace signalbox::ui {

enum class ColourBy : std::uint8_t { Function, User, Task, Account, Partition, Qos, State };

/// The colour of each attempt of one run. Looking up a task is slow beside drawing its bar, so answers are kept.
class BarInks {
public:
    /// That of the tasks that the filter leaves out.
    static constexpr Ink filteredOut = Ink::Grid;

    explicit BarInks(ColourBy by = ColourBy::Function, TaskSelection filter = {})
        : by_(by), filter_(std::move(filter)), filters_(!filter_.keepsAll()) {}

    /// The colouring that best tells the run's tasks apart, given how few colours there are.
    static ColourBy bestFor(const Snapshot& run);
    /// What a colour stands for, as in "by user".
    static QString nounFor(ColourBy by, const Snapshot& run);

    [[nodiscard]] ColourBy by() const { return by_; }
    [[nodiscard]] const TaskSelection& filter() const { return filter_; }
    [[nodiscard]] bool filters() const { return filters_; }

    /// Forgets whatever a later snapshot could change.
    void advance();

    [[nodiscard]] Ink of(const Snapshot& run, TaskId task) const;
    Ink of(const Snapshot& run, AttemptIndex attempt) {
        if (attempt.index() >= known_.size()) {
            known_.resize(run.attempts.size(), unknown);
        }
        Ink& ink = known_[attempt.index()];
        return ink != unknown ? ink : ink = of(run, run[attempt].id.task);
    }

    /// What each colour stands for. Nothing if there are more names than colours.
    [[nodiscard]] std::optional<std::vector<std::pair<QString, Ink>>> key(const Snapshot& run) const;

private:
    static constexpr Ink unknown = Ink::Window;

    ColourBy by_;
    TaskSelection filter_;
    bool filters_;
    std::vector<Ink> known_;
    mutable std::unordered_map<std::string, Ink> byName_;
};

} // namespace signalbox::ui
