#pragma once

#include <chrono>
#include <string>
#include <thread>

namespace signalbox::app {

/// Writes to standard error, whole, from any thread.
void writeToErrorStream(std::string_view text);

/// Waits until what is queued has been written, but no longer than `timeout`.
void awaitErrorStream(std::chrono::milliseconds timeout);

/// While one exists, a thread of its own writes standard error, so that a slow reader holds up nobody. Past a few
/// megabytes of backlog, lines are dropped, and a warning in their place counts them. Its destructor writes the rest.
class QueuedErrorStream {
public:
    QueuedErrorStream();
    QueuedErrorStream(const QueuedErrorStream&) = delete;
    QueuedErrorStream& operator=(const QueuedErrorStream&) = delete;
    ~QueuedErrorStream();

private:
    std::thread writer_;
};

} // namespace signalbox::app
