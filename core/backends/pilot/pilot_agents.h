#pragma once

#include "core/backends/agent/agent_node.h"
#include "core/backends/pilot/pilot_ledger.h"

namespace signalbox {

/// What the pilots of one endpoint share.
struct PilotSite {
    const BackendContext& context;
    std::string folder; ///< Of records, on the cluster.
    std::shared_ptr<Stager> stager;
    /// A link to an agent has come up or gone down.
    std::function<void(bool up)> linkChanged;
    /// The named pilot was never given this reattached job.
    std::function<void(const std::string& pilot, const Job& job)> notGiven;
};

/// The agents of one pilot, one for each of its nodes. They are reached by srun while the pilot runs, and through their
/// records once it has gone. Until either, jobs wait here.
class PilotAgents {
public:
    /// The site must outlive it.
    PilotAgents(const PilotSite& site, PilotIntent intent) : site_(site), intent_(std::move(intent)) {}
    PilotAgents(const PilotAgents&) = delete;
    PilotAgents& operator=(const PilotAgents&) = delete;

    /// `listed` is the text of NAME.nodes; see pilot.sh. False if it has the wrong number of nodes.
    bool connect(const std::string& slurmId, std::string_view listed);
    /// The pilot is ending: withdraws what has not been sent, and makes no new link.
    void close();
    /// No process of the pilot is left, so its records say how each of its jobs ended.
    void retire();
    /// Call it about once a heartbeat, and not from a listener.
    void checkHeartbeats();
    void wake();
    void withdrawUnsent();

    /// The agent on the node that the job's allocation gives it.
    AgentNode& agentFor(const Job& job);
    /// Null if none holds it.
    AgentNode* holderOf(JobId job);

    [[nodiscard]] bool located() const { return !hosts_.empty(); }
    [[nodiscard]] bool allAnswer() const;
    [[nodiscard]] bool anyAnswers() const;
    /// A link to one of them still runs through srun.
    [[nodiscard]] bool hasStep() const;
    [[nodiscard]] bool holdJobs() const;
    /// Why one of them cannot be reached; empty if no try has failed.
    [[nodiscard]] std::string linkError() const;

    /// Slurm's names of all the nodes, with commas.
    [[nodiscard]] std::string nodeNames() const;
    // These two are for one of the berth's nodes, once located.
    [[nodiscard]] const std::string& nodeName(NodeId node) const { return hosts_.at(positionOf(node)).name; }
    [[nodiscard]] const std::string& address(NodeId node) const { return hosts_.at(positionOf(node)).address; }

private:
    enum class Stage : std::uint8_t { Open, Closed, Retired };
    struct Host {
        std::string name;
        std::string address;
    };

    void makeAgents();
    [[nodiscard]] std::size_t nodeCount() const { return site_.context.endpoint.access.pilot->nodes; }
    [[nodiscard]] std::size_t positionOf(NodeId node) const;
    [[nodiscard]] std::string relayScript(std::size_t position) const;

    const PilotSite& site_;
    PilotIntent intent_;
    Stage stage_ = Stage::Open;
    std::string slurmId_;
    std::vector<Host> hosts_;
    std::deque<AgentNode> agents_; ///< Made when needed, and dropped once retired and empty.
};

/// The node on which the job's script runs.
NodeId nodeOf(const Job& job);

} // namespace signalbox
