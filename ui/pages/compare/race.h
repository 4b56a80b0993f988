#pragma once

#include "core/compare/comparison.h"
#include "ui/pages/compare/race_scene.h"

namespace signalbox::ui {

/// A finished run, indexed so that its standing at any moment is exact and costs a few searches. That is what lets a
/// race step backwards as easily as forwards.
class Racer {
public:
    struct Standing {
        std::size_t completed = 0;
        std::size_t waiting = 0;
        double waited = 0; ///< Seconds that all tasks together have spent holding no resources.
    };

    /// Needs Depth::Full. Without the run's history, its captions only count what starts and finishes.
    Racer(QString label, Ink ink, SnapshotPtr run, std::shared_ptr<const History> history = {});

    [[nodiscard]] const QString& label() const { return label_; }
    [[nodiscard]] Ink ink() const { return ink_; }
    [[nodiscard]] const Snapshot& run() const { return *run_; }
    /// When its last task ended.
    [[nodiscard]] Time finish() const { return finish_; }

    [[nodiscard]] Standing standingAt(Time time) const;
    /// The first `most` of the tasks that are waiting, longest first.
    [[nodiscard]] std::vector<TaskId> waitingAt(Time time, std::size_t most) const;
    /// At which a task arrived, was placed, started or ended, in order.
    [[nodiscard]] const std::vector<Time>& moments() const { return moments_; }
    /// The latest of them up to then; `never` if there is none.
    [[nodiscard]] Time momentAt(Time time) const;
    /// From its latest moment up to then. `measure` is what the heights of its blocks count.
    [[nodiscard]] RaceScene sceneAt(Time time, Resource measure) const;

private:
    /// Sorted times with their prefix sums, which give the total time since all of them in one search.
    struct Moments {
        std::vector<Time> times;
        std::vector<double> sums;

        void index();
        [[nodiscard]] std::size_t countUpTo(Time time) const;
        [[nodiscard]] std::size_t countAt(Time time) const { return countUpTo(time) - countUpTo(time - Duration(1)); }
        [[nodiscard]] double secondsSince(Time time) const;
    };
    struct Wait {
        Time from;
        Time to;
        TaskId task;
    };

    QString label_;
    Ink ink_;
    SnapshotPtr run_;
    std::shared_ptr<const History> history_;
    Time finish_;
    std::vector<Time> moments_;
    Moments arrivals_;
    Moments starts_;
    Moments completions_;
    Moments waitBegins_;
    Moments waitEnds_;
    std::vector<Wait> waits_; ///< In order of `from`.
};

struct Race {
    static constexpr std::size_t fewestRacers = 2;
    static constexpr std::size_t mostRacers = 4;

    /// Up to this many tasks can be followed by eye from one racer to the next.
    static constexpr std::size_t mostFollowedTasks = 40;

    /// Simulates the contenders again, for their histories or timelines, so keep it off the window's thread.
    explicit Race(std::span<const Contender> contenders, const KeepGoing& keepGoing = {});

    [[nodiscard]] Time begin() const { return moments.front(); }
    [[nodiscard]] Time end() const { return moments.back(); }
    [[nodiscard]] bool followable() const { return racers.front().run().tasks.size() <= mostFollowedTasks; }
    /// The next or the last moment at which something happened; the end or the beginning if there is none.
    [[nodiscard]] Time momentAfter(Time time) const;
    [[nodiscard]] Time momentBefore(Time time) const;

    std::vector<Racer> racers;
    std::vector<Time> moments; ///< Those of all the racers; never empty.
    bool anyKnowsDurations = false;
};

} // namespace signalbox::ui
