#pragma once

#include "ui/widgets/job.h"

#include <future>

namespace signalbox::ui {

/// Waits for a run's answer, and throws if the job is cancelled first.
template <typename Value>
Value awaitAnswer(std::future<Value> answer, const Job::Control& control) {
    while (answer.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        if (control.cancelled) {
            throw std::runtime_error("cancelled");
        }
    }
    return answer.get();
}

} // namespace signalbox::ui
