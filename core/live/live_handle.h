#pragma once

#include "core/live/live_record.h"
#include "core/run/published_run.h"
#include "core/run/session_replay.h"

namespace signalbox {

/// What the handle of a live run answers alike, whether this process or another drives it.
class LiveHandle : public PublishedRun {
public:
    [[nodiscard]] const LiveRecord& record() const { return record_; }

    [[nodiscard]] SnapshotPtr snapshotAt(Time time) const final {
        SnapshotPtr latest = snapshot();
        return time >= latest->now ? latest : history_.at(time);
    }

    [[nodiscard]] bool accepts(const RunRequest& request) const final {
        const RunState state = status().state;
        if (std::holds_alternative<request::Pause>(request) || std::holds_alternative<request::Resume>(request)) {
            return state == (std::holds_alternative<request::Pause>(request) ? RunState::Running : RunState::Paused);
        }
        return status().active() && !std::holds_alternative<request::Step>(request) &&
               !std::holds_alternative<request::SetSpeed>(request) &&
               !std::holds_alternative<request::BreakEndpoint>(request);
    }

protected:
    explicit LiveHandle(LiveRecord record)
        : record_(std::move(record)), history_(record_.session, record_.info.number) {}

    void publishFrame(SnapshotPtr frame, RunStatus status) {
        publish(std::move(frame), std::move(status));
        history_.forgetIfUnused();
    }

private:
    const LiveRecord record_;
    mutable SessionHistory history_;
};

} // namespace signalbox
