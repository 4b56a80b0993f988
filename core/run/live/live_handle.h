#pragma once

#include "core/run/published_run.h"

namespace signalbox {

/// What the handle of a live run answers alike, whether this process or another drives it.
class LiveHandle : public PublishedRun {
public:
    [[nodiscard]] bool accepts(const RunRequest& request) const final {
        const RunState state = status().state;
        if (std::holds_alternative<request::Pause>(request) || std::holds_alternative<request::Resume>(request)) {
            return state == (std::holds_alternative<request::Pause>(request) ? RunState::Running : RunState::Paused);
        }
        return status().active() && !std::holds_alternative<request::Step>(request) &&
               !std::holds_alternative<request::SetSpeed>(request) &&
               !std::holds_alternative<request::BreakEndpoint>(request);
    }
};

} // namespace signalbox
