#include "core/backends/agent/agent_backend.h"

#include "core/agent/system_text.h"
#include "core/backends/agent/agent_check.h"
#include "core/backends/agent/agent_messages.h"
#include "core/backends/durable_file.h"
#include "core/backends/files/locations.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

namespace signalbox {

AgentBackend::AgentBackend(BackendContext context) : EndpointBackend(std::move(context)) {
    for (std::size_t index = 0; index < hostCount(context_.endpoint); ++index) {
        nodes_.emplace_back(context_, index).changed = [this] { reportHealth(); };
    }
    checkTimer_.callOnTimeout([this] { checkHeartbeats(); });
    checkTimer_.start(std::chrono::ceil<std::chrono::milliseconds>(context_.place.heartbeatPeriod()));
}

AgentNode& AgentBackend::allocatedNode(const Job& job) {
    if (nodes_.size() == 1 || job.share >= job.allocation.shares.size()) {
        return nodes_.front();
    }
    return nodes_[(job.allocation.shares[job.share].node.index() - context_.endpoint.firstNode.index()) %
                  nodes_.size()];
}

AgentNode& AgentBackend::assignedNode(const Job& job) {
    const std::string moved = nodes_.size() > 1 ? posix::readWhole(moveRecord(job.id)) : "";
    return moved.empty() ? allocatedNode(job) : nodes_[agent::numberAfter(moved, "") % nodes_.size()];
}

std::filesystem::path AgentBackend::moveRecord(JobId job) const {
    return context_.place.folder / ("moved-" + job.name());
}

void AgentBackend::stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) {
    // One host is enough to answer: the others get their copies when a job that needs them is launched there.
    const auto node = std::ranges::find_if(nodes_, &AgentNode::responsive);
    (node == nodes_.end() ? nodes_.front() : *node).stager().stageFiles(files, level, std::move(done));
}

std::string AgentBackend::hostOf(NodeId node) const {
    const Shell shell = shellOf(context_.endpoint, node.index() - context_.endpoint.firstNode.index());
    return shell.remote() ? shell.host().substr(shell.host().find('@') + 1) : "localhost";
}

void AgentBackend::checkHeartbeats() {
    // After a sleep this timer may fire before anybody has called wake().
    const Time now = context_.now();
    if (now - std::exchange(lastCheck_, now) > 4 * context_.place.heartbeatPeriod()) {
        wake();
    }
    std::ranges::for_each(nodes_, &AgentNode::checkHeartbeat);
    reportHealth();
    for (AgentNode& node : nodes_) {
        const bool dead = now - node.lastHeard() > context_.place.heartbeatTimeout;
        if (heard_ == true && node.tried() && !node.responsive()) {
            moveUnsentJobs(node);
            if (dead) {
                node.abandonSent();
            }
        } else if (heard_ == false && dead) {
            // Withdraw the jobs that were never sent, or the scheduler would count them as lost.
            node.withdrawUnsent();
        }
    }
}

void AgentBackend::reportHealth() {
    const bool heard = std::ranges::any_of(nodes_, &AgentNode::responsive);
    if ((heard || std::ranges::all_of(nodes_, &AgentNode::tried)) && std::exchange(heard_, heard) != heard) {
        const Time last = std::ranges::max(nodes_ | std::views::transform(&AgentNode::lastHeard));
        context_.listener.report(heard ? Report(Heard{context_.id}) : Silent{context_.id, last});
    }
}

void AgentBackend::moveUnsentJobs(AgentNode& dead) {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        AgentNode& other = nodes_[index];
        const auto fits = [&](const Job& job) {
            if (job.allocation.shares.size() > 1 || !context_.endpoint.perNode.covers(other.held() + heldBy(job))) {
                return false;
            }
            try {
                writeDurably(moveRecord(job.id), std::to_string(index));
                return true;
            } catch (const EnvironmentError&) {
                return false;
            }
        };
        for (std::optional<Job> job; other.responsive() && (job = dead.takeUnsent(fits));) {
            other.launch(*job);
        }
    }
}

void AgentBackend::wake() {
    std::ranges::for_each(nodes_, &AgentNode::wake);
    if (heard_ == false) {
        context_.listener.report(Silent{context_.id, context_.now()});
    }
}

void AgentBackend::finish() {
    checkTimer_.stop();
    std::ranges::for_each(nodes_, &AgentNode::finish);
}

bool AgentBackend::finished() const {
    return std::ranges::none_of(nodes_, &AgentNode::up);
}

BackendFactory agentFactory() {
    return {checkAgentEndpoint, makeBackend<AgentBackend>};
}

} // namespace signalbox
