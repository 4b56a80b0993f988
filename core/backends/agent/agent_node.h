#pragma once

#include "core/backends/agent/agent_link.h"
#include "core/backends/files/stager.h"
#include "core/posix/posix.h"

namespace signalbox {

/// The jobs of one agent. Whatever happens to the link, each is launched once and its end is reported once: on every
/// connection the agent is asked about all that were sent, and only those it has never seen are sent again.
class AgentNode {
public:
    /// The agent of a host, or of this computer.
    AgentNode(const BackendContext& context, std::size_t index);
    /// `name` is the agent's alone within the run, and safe in a path.
    AgentNode(const BackendContext& context, std::size_t index, const std::string& name, AgentLink::Route route,
              std::shared_ptr<Stager> stager);

    void launch(const Job& job);
    void reattach(const Job& job);
    void stop(JobId id, Exit as);
    void resize(JobId id, const Allocation& allocation);
    void send(JobId id, std::string_view bytes);
    void refreshOutput(JobId id);
    void wake();
    void finish() { link_.finish(); }
    /// The route now leads to the agent.
    void connect() { link_.reconnect(); }
    /// The agent has gone for good, and the route now leads to its records. No job is sent from now on.
    void retire();
    /// Reconnects if the agent has long been silent. Call it about once a heartbeat.
    void checkHeartbeat();

    [[nodiscard]] bool holds(JobId id) const { return jobs_.contains(id); }
    [[nodiscard]] bool empty() const { return jobs_.empty(); }
    [[nodiscard]] bool up() const { return link_.up(); }
    /// It is connected and its heartbeats are on time.
    [[nodiscard]] bool responsive() const;
    /// False until the first try to connect has succeeded or failed.
    [[nodiscard]] bool tried() const { return tried_; }
    [[nodiscard]] Time lastHeard() const { return lastHeard_; }
    /// Why the link is down; empty if it has not failed since it was last up.
    [[nodiscard]] const std::string& lastError() const { return lastError_; }
    [[nodiscard]] Stager& stager() { return *stager_; }
    [[nodiscard]] Resources held() const;

    /// Takes back a job that was never sent, if there is one that `wanted` accepts.
    std::optional<Job> takeUnsent(const std::function<bool(const Job&)>& wanted);
    /// Reports every job that was sent as lost. If the agent is heard again, those that may be running elsewhere too
    /// are stopped.
    void abandonSent();
    /// Ends the jobs that were never sent as withdrawn.
    void withdrawUnsent();

    std::function<void()> changed; ///< Called when the node comes up or goes down.
    /// If set, it takes over a reattached job that this agent was never given, in place of that being withdrawn.
    std::function<void(const Job&)> passOn;

private:
    enum class Status : std::uint8_t { Staging, Unsent, Sent, Started };
    struct Tracked {
        Job job;
        Status status = Status::Staging;
        bool reattached = false; ///< Launched by an earlier console, so it must not be sent again.
        std::optional<Exit> stopAs;
        std::optional<agent::Ended> ended;     ///< While its output is on its way here.
        std::array<std::uint64_t, 3> copied{}; ///< By agent::JobFile.
        int reading = 0;                       ///< Files being copied.
        bool readingFinal = false;             ///< The copying began after the job had ended.
    };

    void handle(agent::Message message);
    void welcome(const agent::Welcome& welcome);
    void sendWorkFolder();
    void noteLinkLost(const std::string& why);
    void sendLaunch(Tracked& tracked);
    void define(const WorkerCall& call);
    void ask(const Tracked& tracked);
    void noteStarted(Tracked& tracked);
    void noteEnded(Tracked& tracked, agent::Ended ended);
    void noteUnknown(Tracked& tracked);
    void noteNeverGiven(const Job& job);
    void copyOutput(Tracked& tracked);
    /// Returns why the bytes were not kept; empty if they were.
    [[nodiscard]] std::string storeChunk(const agent::Chunk& chunk, bool first) const;
    void noteChunk(Tracked& tracked, const agent::Chunk& chunk);
    void reportEnd(Tracked& tracked, const agent::Ended& ended);
    void end(JobId id, Exited how);
    void rememberIdentity();

    const BackendContext& context_;
    std::size_t index_;
    Shell shell_;
    bool inPilot_;
    bool relayed_; ///< The agent does not write to this computer's folders, so output has to be copied.
    bool retired_ = false;
    std::shared_ptr<Stager> stager_;
    std::shared_ptr<bool> alive_ = std::make_shared<bool>(); ///< A stager that is shared outlives the node.
    std::map<JobId, Tracked> jobs_;
    std::set<JobId> abandoned_; ///< Reported as lost, and to be stopped: kept until the agent says that they are over.
    posix::Fd outputFolder_;    ///< For a host's output, so that it follows a session that is moved.
    /// The identity of the journal to which jobs have been sent; see agent::Welcome. It is on disk before any is.
    std::filesystem::path identityFile_;
    std::string knownIdentity_;
    std::string identity_;
    std::set<JobId> inDoubt_;       ///< Sent before the identity changed, and not yet answered.
    std::set<std::string> defined_; ///< The definitions that have been sent on this connection.
    Time lastHeard_;
    Time lastTry_;
    bool tried_ = false;
    std::string lastError_;
    AgentLink link_;
};

} // namespace signalbox
