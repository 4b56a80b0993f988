#include "core/backends/pilot/pilot_agents.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/replies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

NodeId nodeOf(const Job& job) {
    return job.allocation.shares[job.share].node;
}

bool PilotAgents::connect(const std::string& slurmId, std::string_view listed) {
    const std::vector<std::string> entries = slurm::split(listed, " ");
    if (entries.size() != nodeCount()) {
        return false;
    }
    slurmId_ = slurmId;
    for (const std::string& entry : entries) {
        hosts_.push_back({entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1)});
    }
    makeAgents();
    std::ranges::for_each(agents_, &AgentNode::connect);
    return true;
}

void PilotAgents::makeAgents() {
    for (std::size_t position = agents_.size(); position < nodeCount(); ++position) {
        AgentNode& agent = agents_.emplace_back(
            site_.context, intent_.berth.index() * nodeCount() + position, fmt::format("{}-{}", intent_.name, position),
            [this, position] { return relayScript(position); }, site_.stager);
        agent.changed = [this, &agent] {
            if (stage_ == Stage::Open) {
                site_.linkChanged(agent.up());
            }
        };
        agent.passOn = [this](const Job& job) { site_.notGiven(intent_.name, job); };
        if (stage_ == Stage::Retired) {
            agent.retire();
        }
    }
}

std::string PilotAgents::relayScript(std::size_t position) const {
    const std::string enter = fmt::format("cd {} && exec /bin/sh pilot.sh", shellPath(site_.folder));
    if (stage_ == Stage::Retired && !agents_[position].empty()) {
        return fmt::format("{} records {}/{}", enter, intent_.name, position);
    }
    if (stage_ == Stage::Open && located()) {
        return fmt::format("{} relay {}/{} {} {}", enter, intent_.name, position, slurmId_,
                           shellQuote(hosts_[position].name));
    }
    return {};
}

void PilotAgents::close() {
    stage_ = std::max(stage_, Stage::Closed);
    withdrawUnsent();
}

void PilotAgents::retire() {
    if (std::exchange(stage_, Stage::Retired) != Stage::Retired) {
        std::ranges::for_each(agents_, &AgentNode::retire);
    }
}

void PilotAgents::checkHeartbeats() {
    if (stage_ == Stage::Retired && !holdJobs()) {
        agents_.clear();
    }
    std::ranges::for_each(agents_, &AgentNode::checkHeartbeat);
}

void PilotAgents::wake() {
    std::ranges::for_each(agents_, &AgentNode::wake);
}

void PilotAgents::withdrawUnsent() {
    std::ranges::for_each(agents_, &AgentNode::withdrawUnsent);
}

std::size_t PilotAgents::positionOf(NodeId node) const {
    return (node.index() - site_.context.endpoint.firstNode.index()) % nodeCount();
}

AgentNode& PilotAgents::agentFor(const Job& job) {
    makeAgents();
    AgentNode& agent = agents_[positionOf(nodeOf(job))];
    if (stage_ == Stage::Retired && agent.empty()) {
        agent.connect(); // Nobody has had a use for its records so far.
    }
    return agent;
}

AgentNode* PilotAgents::holderOf(JobId job) {
    const auto holder = std::ranges::find_if(agents_, [&](const AgentNode& agent) { return agent.holds(job); });
    return holder == agents_.end() ? nullptr : &*holder;
}

bool PilotAgents::allAnswer() const {
    return stage_ == Stage::Open && located() && std::ranges::all_of(agents_, &AgentNode::responsive);
}

bool PilotAgents::anyAnswers() const {
    return stage_ == Stage::Open && std::ranges::any_of(agents_, &AgentNode::responsive);
}

bool PilotAgents::hasStep() const {
    return stage_ != Stage::Retired && std::ranges::any_of(agents_, &AgentNode::up);
}

bool PilotAgents::holdJobs() const {
    return !std::ranges::all_of(agents_, &AgentNode::empty);
}

std::string PilotAgents::linkError() const {
    const auto failed =
        std::ranges::find_if(agents_, [](const AgentNode& agent) { return !agent.lastError().empty(); });
    return failed == agents_.end() ? "" : failed->lastError();
}

std::string PilotAgents::nodeNames() const {
    return fmt::format("{}", fmt::join(hosts_ | std::views::transform(&Host::name), ","));
}

} // namespace signalbox
