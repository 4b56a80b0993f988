#pragma once

#include "core/live/watch/polled_watch.h"
#include "tests/support/files.h"

namespace signalbox::test {

/// A cluster of four nodes whose clock moves a minute at each poll, and in which short jobs come and go. Its user "me"
/// has job 7, which was requeued and is now held; job 8, which failed; and the array 9, of which two wait.
class ToyCluster : public Scratch {
public:
    std::string name = "toy";
    std::atomic<std::size_t> jobsPerPoll = 3;
    std::atomic<bool> down = false;
    std::atomic<bool> hangs = false; ///< Until it is stopped.
    std::atomic<bool> hanging = false;

    [[nodiscard]] std::filesystem::path session() const { return path("toy.signalbox"); }
    [[nodiscard]] std::unique_ptr<ClusterSource> source();
    /// Carries on the session's watch if it has one.
    [[nodiscard]] std::shared_ptr<PolledWatch> watch(const std::function<bool()>& stopped = {});

    static constexpr Duration every = std::chrono::milliseconds(20);
};

} // namespace signalbox::test
