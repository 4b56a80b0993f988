#pragma once

#include "core/live/mailbox.h"

#include <future>
#include <list>

namespace signalbox {

/// Work that a run's thread hands to other threads. Its destructor waits for them.
class Background {
public:
    explicit Background(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}

    /// Runs `work` on a thread of its own. However that ends, `then` follows through the mailbox, with a future that
    /// gives the result or throws.
    template <typename Work, typename Then>
    void run(Work work, Then then) {
        jobs_.remove_if([](const std::future<void>& job) {
            return job.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        std::shared_future result = std::async(std::launch::deferred, std::move(work)).share();
        jobs_.push_back(std::async(std::launch::async, [mailbox = mailbox_, result, then = std::move(then)]() mutable {
            result.wait();
            // Moved, so that nothing of a finished job waits for the next call to be freed.
            mailbox->post([result = std::move(result), then = std::move(then)] { then(result); });
        }));
    }

private:
    std::shared_ptr<Mailbox> mailbox_;
    std::list<std::future<void>> jobs_;
};

} // namespace signalbox
