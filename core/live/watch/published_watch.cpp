#include "core/live/watch/published_watch.h"

#include "core/live/watch/shared_watch.h"
#include "core/model/advice.h"
#include "core/posix/boot_clock.h"
#include "core/run/log_player.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

template <typename Answer>
std::future<Answer> refusedWith(const InputError& error) {
    std::promise<Answer> promise;
    promise.set_exception(std::make_exception_ptr(error));
    return promise.get_future();
}

} // namespace

bool isOverdue(Duration age, Duration every) {
    // The next poll is given a whole period to answer, and never less than this.
    constexpr Duration leastPatience = std::chrono::seconds(5);
    return age > every + std::max(every, leastPatience);
}

InputError watchOnlyLooks() {
    return {"this is a watch, which only looks at the cluster and changes nothing there",
            fmt::format("Use Slurm's own commands for its jobs. {} the watch.", advise(Advice::StopWatch))};
}

Freshness PublishedWatch::freshness() const {
    const bool going = status().active();
    const std::scoped_lock guard(logMutex_);
    Freshness now = freshness_;
    if (now.age) {
        *now.age += posix::sinceBoot() - freshnessAt_;
    }
    now.stale = !going || !now.problem.empty() || !now.age || isOverdue(*now.age, now.every);
    return now;
}

SnapshotPtr PublishedWatch::snapshotAt(Time time) const {
    SnapshotPtr latest = snapshot();
    return time >= latest->now ? latest : snapshotOf(*log(), time);
}

bool PublishedWatch::accepts(const RunRequest& request) const {
    return std::holds_alternative<request::StopRun>(request) && status().active();
}

std::future<void> PublishedWatch::send(RunRequest request) {
    if (accepts(request)) {
        return stop();
    }
    return refusedWith<void>(status().active() ? watchOnlyLooks() : watchNotGoing());
}

std::future<WhatIfAnswer> PublishedWatch::whatIf(std::vector<RunRequest>) {
    return refusedWith<WhatIfAnswer>({"a watched cluster has no strategy or endpoints to change",
                                      "Try draining nodes, a maintenance window or a burst of jobs."});
}

SnapshotPtr PublishedWatch::setLog(WatchLog log) {
    auto kept = std::make_shared<const WatchLog>(std::move(log));
    SnapshotPtr played = snapshotOf(*kept);
    const std::scoped_lock guard(logMutex_);
    log_.swap(kept);
    return played;
}

void PublishedWatch::setFreshness(Freshness freshness) {
    const std::scoped_lock guard(logMutex_);
    freshness_ = std::move(freshness);
    freshnessAt_ = posix::sinceBoot();
}

std::shared_ptr<const WatchLog> PublishedWatch::log() const {
    const std::scoped_lock guard(logMutex_);
    return log_;
}

} // namespace signalbox
