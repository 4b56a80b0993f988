#pragma once

#include "core/live/watch/watching.h"

namespace signalbox {

/// What the handle of a watch answers alike, whether this process polls or another.
class PublishedWatch : public WatchHandle {
public:
    [[nodiscard]] Freshness freshness() const final;
    [[nodiscard]] SnapshotPtr snapshotAt(Time time) const final;
    [[nodiscard]] bool accepts(const RunRequest& request) const final;
    std::future<void> send(RunRequest request) final;
    [[nodiscard]] std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> changes) final;

protected:
    /// Carries out request::StopRun.
    virtual std::future<void> stop() = 0;

    /// Returns its snapshot, to be published.
    SnapshotPtr setLog(WatchLog log);
    /// As it is at this moment. From then on it ages, and whether it is stale is decided here.
    void setFreshness(Freshness freshness);
    /// The latest that setLog() was given.
    [[nodiscard]] std::shared_ptr<const WatchLog> log() const;

private:
    mutable std::mutex logMutex_;
    std::shared_ptr<const WatchLog> log_;
    Freshness freshness_;
    Duration freshnessAt_{}; ///< Since boot.
};

/// Whether data of this age is overdue, with this long between polls.
bool isOverdue(Duration age, Duration every);

/// The refusal of a request that would steer a run.
InputError watchOnlyLooks();

} // namespace signalbox
