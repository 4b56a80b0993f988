#pragma once

#include "core/predict/attention.h"
#include "core/predict/models.h"

namespace signalbox {

/// Predicts a task's run time as a distribution, from the recent tasks of its user (or, without one, of its function).
///
/// Tasks that are still running count too, for what they are now expected to take: short tasks finish first, so those
/// that have finished would alone make a new batch look short.
class Durations {
public:
    /// Nothing if nothing is known of the task: no limit, and no precedent.
    [[nodiscard]] std::optional<DurationBelief> predict(const Task& task, GroupId group, Time now,
                                                        const Models& models) const;
    /// As predict(), and keeps the grounds so that finished() can learn from the outcome.
    std::optional<DurationBelief> expect(const Task& task, GroupId group, Time now, const Models& models);

    void started(const Task& task, GroupId group, Time now, const DurationBelief& belief);
    /// `seconds` is nothing if the task ended without showing how long it takes.
    void finished(const Task& task, GroupId group, Time now, std::optional<double> seconds);

    /// Grows with each result that bears on this task, so a belief is stale if it was formed at a smaller number.
    [[nodiscard]] std::uint32_t evidenceOn(const Task& task) const {
        const auto owner = byOwner_.find(ownerOf(task));
        return owner == byOwner_.end() ? 0 : owner->second.results;
    }

private:
    /// A task's features, with the logarithms that comparing them needs.
    struct Traits {
        Traits() = default;
        Traits(const Task& task, GroupId group);

        FunctionId function;
        GroupId group;
        Time arrival;
        float limit = 0; ///< Seconds; 0 for none.
        float logLimit = 0;
        float logWidth = 0;
        float logMemory = 0;
        float inputSize = 0;
    };
    struct Sample {
        Traits traits;
        Time finish;
        float seconds = 0;
    };
    struct Underway {
        TaskId task;
        Traits traits;
        Time start;
        DurationBelief belief;
    };
    /// Oldest first.
    struct Recent {
        std::vector<Sample> samples;
        std::vector<Underway> underway;
        std::uint32_t results = 0;
    };
    class Gathering;

    static std::uint64_t ownerOf(const Task& task);
    static std::pair<std::uint64_t, std::uint64_t> shapeOf(const Task& task, GroupId group);
    [[nodiscard]] std::vector<Precedent> precedents(const Task& task, GroupId group, Time now,
                                                    const Models& models) const;
    [[nodiscard]] std::optional<DurationBelief> believe(const Task& task, std::span<const Precedent> precedents) const;

    Attention attention_;
    absl::flat_hash_map<std::uint64_t, Recent> byOwner_;
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Sample>> byShape_;
    absl::flat_hash_map<Duration::rep, std::vector<Sample>> byLimit_;
    absl::flat_hash_map<TaskId, std::shared_ptr<const std::vector<Precedent>>> grounds_;
};

} // namespace signalbox
