#pragma once

#include "core/backends/live_executor.h"
#include "core/live/mailbox.h"
#include "core/run/recorder.h"

#include <set>

namespace signalbox {

/// Record intent, then act: holds each launch and stop until the events that led to it are on disk.
///
/// A commit costs as much as a short command. So while a run on this computer alone launches many tasks a second, the
/// first attempts of the next tasks are committed ahead, and start as soon as a slot is free. After a crash the local
/// agent says which of them it has seen. Only a power cut leaves them in doubt; to limit that, few are committed ahead,
/// and none while tasks are slow.
class LaunchGate final : public Executor {
public:
    /// LaunchIntent::detail for an attempt that may start without a further commit.
    static constexpr const char* aheadMark = "ahead";
    static constexpr const char* revokedMark = "revoked";

    LaunchGate(LiveExecutor& executor, Recorder& recorder, std::shared_ptr<Mailbox> mailbox);

    void execute(Time now, const Command& command) override;
    void collect(Time now, std::vector<Report>& reports) override;
    void poll(Time now, std::vector<Report>& reports) override { executor_.poll(now, reports); }

    /// `done` is called once all that has been recorded by the next commit() is on disk, or cannot be.
    void afterCommit(std::function<void()> done) { next_.callbacks.push_back(std::move(done)); }
    /// Call it once a step's events have been recorded.
    void commit(Time now);
    [[nodiscard]] bool idle() const { return !writing_ && next_.empty(); }

    /// Sees every report on its way to the scheduler.
    std::function<void(const Report&)> observer;

private:
    using Commands = std::vector<Command>;
    struct Batch {
        Commands commands;
        std::vector<std::function<void()>> callbacks;
        std::set<TaskId> ahead;

        [[nodiscard]] bool empty() const { return commands.empty() && callbacks.empty() && ahead.empty(); }
    };

    void launch(Time now, const Launch& launch);
    /// The list that holds the attempt's launch, and its position there. Null if it is not held.
    std::pair<Commands*, Commands::iterator> findHeldLaunch(AttemptId attempt);
    void planAhead(Time now);
    void release();

    LiveExecutor& executor_;
    Recorder& recorder_;
    std::shared_ptr<Mailbox> mailbox_;
    Batch next_;
    std::optional<Batch> writing_;

    std::set<TaskId> committedAhead_;
    std::size_t cursor_ = 0;       ///< The next task to consider for committing ahead.
    std::deque<Time> launchTimes_; ///< Of the most recent launches.
    Time lastAhead_;               ///< When a task was last committed ahead, or such a task launched.
};

} // namespace signalbox
