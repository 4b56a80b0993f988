#pragma once

#include "core/backends/agent/agent_node.h"

namespace signalbox {

/// A local or SSH endpoint: an agent on each host.
///
/// The scheduler knows the health of endpoints, not of nodes. So while one host is dead and another lives, the dead
/// one's running jobs are reported lost, and those that were never sent to it run where there is room.
class AgentBackend final : public EndpointBackend {
public:
    explicit AgentBackend(BackendContext context);

    void launch(const Job& job) override { homeOf(job).launch(job); }
    void reattach(const Job& job) override;
    void stop(JobId job, Exit as) override;
    void stage(const StageFiles& stage) override;
    void fetchOutputs(const Job& job, FetchDone done) override;
    void resize(JobId job, const Allocation& allocation) override;
    void warm() override { context_.listener.report(WarmthChanged{context_.id, Warmth::Warm}); }
    void send(JobId job, std::string_view bytes) override;
    void refreshOutput(JobId job) override;
    void wake() override;
    void finish() override;
    [[nodiscard]] bool finished() const override;

private:
    /// The node of its allocation.
    AgentNode& homeOf(const Job& job);
    /// The node that it was given to.
    AgentNode& hostOf(const Job& job);
    /// Null if it has ended.
    AgentNode* holderOf(JobId job);
    [[nodiscard]] std::filesystem::path moveRecord(JobId job) const;

    void checkPulses();
    void reportHealth();
    void relieve(AgentNode& dead);

    BackendContext context_;
    std::deque<AgentNode> nodes_;
    std::optional<bool> heard_; ///< As last reported.
    Time lastPulse_ = context_.listener.now();
    QTimer pulse_;
};

} // namespace signalbox
