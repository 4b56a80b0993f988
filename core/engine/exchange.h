#pragma once

#include "core/engine/scheduler.h"

namespace signalbox {

/// Carries commands and reports between a scheduler and an executor.
class Exchange {
public:
    /// Carries them back and forth until there are none left at this instant. It makes no pass.
    void settle(Scheduler& scheduler, Executor& executor) {
        const Time now = scheduler.state().now;
        do {
            for (const Command& command : scheduler.commands()) {
                executor.execute(now, command);
            }
            scheduler.commands().clear();
            executor.collect(now, reports_);
            deliver(scheduler);
        } while (!scheduler.commands().empty());
    }

    /// Makes the instant's pass, and more only if it led to further changes, such as the end of a task of no length.
    void pass(Scheduler& scheduler, Executor& executor) {
        do {
            if (scheduler.wantsProgress()) {
                executor.poll(scheduler.state().now, reports_);
                deliver(scheduler);
            }
            scheduler.pass();
            if (scheduler.commands().empty()) {
                return;
            }
            settle(scheduler, executor);
        } while (true);
    }

private:
    void deliver(Scheduler& scheduler) {
        for (const Report& report : reports_) {
            scheduler.report(report);
        }
        reports_.clear();
    }

    std::vector<Report> reports_;
};

} // namespace signalbox
