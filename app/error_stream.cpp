#include "app/error_stream.h"

#include <fmt/format.h>

#include <condition_variable>
#include <iostream>
#include <utility>

namespace signalbox::app {
namespace {

struct ErrorQueue {
    std::mutex mutex;
    std::condition_variable changed;
    std::string backlog;
    std::size_t dropped = 0;
    bool open = false;
    bool writing = false;
};

ErrorQueue& errorQueue() {
    static ErrorQueue queue;
    return queue;
}

void drainErrorQueue() {
    ErrorQueue& queue = errorQueue();
    std::unique_lock guard(queue.mutex);
    while (queue.changed.wait(guard, [&] { return !queue.open || !queue.backlog.empty(); }), !queue.backlog.empty()) {
        std::string text = std::exchange(queue.backlog, {});
        if (queue.dropped > 0) {
            text += fmt::format("warning: {} lines of the log are left out here, since nobody was reading it.\n",
                                std::exchange(queue.dropped, 0));
        }
        queue.writing = true;
        guard.unlock();
        // Not std::cerr, which would first flush standard output from this thread.
        std::fwrite(text.data(), 1, text.size(), stderr);
        guard.lock();
        queue.writing = false;
        queue.changed.notify_all();
    }
}

} // namespace

void writeToErrorStream(std::string_view text) {
    constexpr std::size_t longestBacklog = std::size_t{4} << 20U;
    ErrorQueue& queue = errorQueue();
    const std::scoped_lock guard(queue.mutex);
    if (!queue.open) {
        std::cerr << text;
    } else if (queue.backlog.size() < longestBacklog) {
        queue.backlog += text;
        queue.changed.notify_all();
    } else if (text.ends_with('\n')) {
        ++queue.dropped;
    }
}

void awaitErrorStream(std::chrono::milliseconds timeout) {
    ErrorQueue& queue = errorQueue();
    std::unique_lock guard(queue.mutex);
    queue.changed.wait_for(guard, timeout, [&] { return queue.backlog.empty() && !queue.writing; });
}

QueuedErrorStream::QueuedErrorStream() {
    const std::scoped_lock guard(errorQueue().mutex);
    errorQueue().open = true;
    writer_ = std::thread(drainErrorQueue);
}

QueuedErrorStream::~QueuedErrorStream() {
    {
        const std::scoped_lock guard(errorQueue().mutex);
        errorQueue().open = false;
    }
    errorQueue().changed.notify_all();
    writer_.join();
}

} // namespace signalbox::app
