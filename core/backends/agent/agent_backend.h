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

    void launch(const Job& job) override { allocatedNode(job).launch(job); }
    void reattach(const Job& job) override { assignedNode(job).reattach(job); }
    void stop(JobId job, Exit as) override { forward(&AgentNode::stop, job, as); }
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) override;
    void fetchOutputs(const Job& job, FetchDone done) override {
        assignedNode(job).stager().fetch(job, std::move(done));
    }
    void resize(JobId job, const Allocation& allocation) override { forward(&AgentNode::resize, job, allocation); }
    void warm() override { context_.listener.report(WarmthChanged{context_.id, Warmth::Warm}); }
    void send(JobId job, std::string_view bytes) override { forward(&AgentNode::send, job, bytes); }
    void refreshOutput(JobId job) override { forward(&AgentNode::refreshOutput, job); }
    [[nodiscard]] std::string hostOf(NodeId node) const override;
    void wake() override;
    void finish() override;
    [[nodiscard]] bool finished() const override;

private:
    /// The node of its allocation.
    AgentNode& allocatedNode(const Job& job);
    /// The node that it was given to, which differs if it was moved.
    AgentNode& assignedNode(const Job& job);
    /// Calls a method of the node that has the job, unless the job has ended.
    void forward(auto method, JobId job, const auto&... arguments) {
        const auto node = std::ranges::find_if(nodes_, [&](const AgentNode& each) { return each.holds(job); });
        if (node != nodes_.end()) {
            std::invoke(method, *node, job, arguments...);
        }
    }
    /// The file that says to which node a job was moved.
    [[nodiscard]] std::filesystem::path moveRecord(JobId job) const;

    void checkHeartbeats();
    void reportHealth();
    void moveUnsentJobs(AgentNode& dead);

    std::deque<AgentNode> nodes_;
    std::optional<bool> heard_; ///< As last reported.
    Time lastCheck_ = context_.now();
    QTimer checkTimer_;
};

} // namespace signalbox
