#pragma once

#include "core/agent/protocol.h"
#include "core/agent/swap.h"

#include <map>

namespace signalbox::agent {

/// Measures the use of swap while jobs run under memory limits. Linux before 6.13 does not count a cgroup's traffic, so
/// that is the whole machine's, as CFM's is that of the whole network card.
class FarMeter {
public:
    void watch(Key job, std::filesystem::path cgroup);
    /// False if the job was not watched.
    bool forget(Key job);

    /// False until a job has been watched.
    [[nodiscard]] bool used() const { return used_; }
    /// Adds what the jobs have in swap now, and the traffic since the last call.
    void fill(Beat& beat);
    /// One for each job that is at its limit and cannot swap, and has not been warned of before.
    std::vector<Warning> takeWarnings();

private:
    struct Watched {
        std::filesystem::path cgroup;
        bool warned = false;
    };

    void countTraffic();

    std::map<Key, Watched> jobs_;
    SwapTraffic counted_; ///< The machine's counters when they were last read.
    SwapTraffic unsent_;
    bool used_ = false;
};

} // namespace signalbox::agent
