#pragma once

#include "core/backends/agent/agent_link.h"
#include "core/model/endpoint.h"

#include <QTemporaryDir>

namespace signalbox {

struct LimitedRun {
    Exited exited;
    Bytes peakMemory; ///< Local, cached files included; 0 if the kernel does not say.
    Bytes peakFar;
    Bytes in; ///< From swap, by the whole machine.
    Bytes out;
    std::vector<std::string> warnings;
};

/// Runs commands one by one under memory limits on the first host of an endpoint, through an agent as a live run does,
/// and discards their output. The endpoint must have passed its check. A QCoreApplication must exist.
class LimitedRuns {
public:
    LimitedRuns(Endpoint endpoint, const std::filesystem::path& startFolder);
    LimitedRuns(const LimitedRuns&) = delete;
    LimitedRuns& operator=(const LimitedRuns&) = delete;
    ~LimitedRuns();

    /// Blocks. A `memory` of 0 is no limit. The command is cancelled once `stopped` says so. Throws EnvironmentError if
    /// the agent stays out of reach.
    LimitedRun run(const std::string& command, Bytes memory, Duration timeLimit, const std::function<bool()>& stopped);

private:
    [[nodiscard]] AgentLink::Folder agentFolder() const;
    void handle(const agent::Message& message);
    static void waitForEvents();

    Endpoint endpoint_;
    std::string workFolder_;
    QTemporaryDir scratch_;
    Job job_;
    std::optional<agent::Launch> launch_; ///< While it runs.
    std::uint32_t launches_ = 0;
    LimitedRun result_;
    std::string lastError_;
    QTimer tick_;
    AgentLink link_;
};

} // namespace signalbox
