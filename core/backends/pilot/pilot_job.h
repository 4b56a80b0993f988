#pragma once

#include "core/backends/backoff.h"
#include "core/backends/pilot/pilot_agents.h"
#include "core/backends/pilot/pilot_end.h"
#include "core/backends/slurm/replies.h"

namespace signalbox {

/// One pilot, from its submission until Slurm is done with it. It gives each round its commands, reads the answers, and
/// makes the PilotChanged reports.
///
/// It has *ended* once it has reported so, and is *gone* once no process of it can be left. Either may come first.
class PilotJob {
public:
    enum class Origin : std::uint8_t {
        New,
        Inherited, ///< From an earlier console, so it must not be submitted again.
        Replaced,  ///< The same, but its berth has had a later pilot, so nothing is reported of it.
    };

    /// The site must outlive it.
    PilotJob(const PilotSite& site, const PilotIntent& intent, Origin origin);

    /// When it next needs a round of its own; `never` if the regular ones will do.
    [[nodiscard]] Time due() const;
    /// For the start of a round. `submission` gives the command that would submit it.
    std::string orders(const std::function<std::string()>& submission);
    /// For the end of that round.
    [[nodiscard]] std::string questions() const;
    /// `listedAt` is nothing unless the round has listed the queue.
    void read(const slurm::JobReply& reply, std::optional<std::chrono::sys_seconds> listedAt);
    /// Reports it as running, if its agents now allow that.
    void review();
    void release() { end({}); }
    /// The console has been out of touch, which is not the pilot's fault.
    void forgiveSilence() { unreachableSince_ = never; }

    [[nodiscard]] const PilotIntent& intent() const { return intent_; }
    [[nodiscard]] PilotAgents& agents() { return agents_; }
    [[nodiscard]] const PilotAgents& agents() const { return agents_; }
    [[nodiscard]] bool running() const { return facts_.answered && !ended_; }
    [[nodiscard]] bool ended() const { return ended_; }
    [[nodiscard]] bool gone() const { return status_ == Status::Gone; }
    /// Slurm may have it.
    [[nodiscard]] bool submitted() const { return status_ != Status::Unsent && !gone(); }
    [[nodiscard]] bool awaitsStart() const { return status_ == Status::Submitted && !ended_ && nodeList_.empty(); }
    /// It has begun, and only squeue's word is missing for its agents to be reached.
    [[nodiscard]] bool awaitsListing() const { return !ended_ && !nodeList_.empty() && !agents_.located(); }
    /// It is inherited, and the scheduler has not been told of it yet.
    [[nodiscard]] bool unannounced() const { return facts_.inherited && !reported_ && !ended_; }

private:
    enum class Status : std::uint8_t {
        Unsent,
        Uncertain,
        Submitted,
        Forgotten, ///< It began, and squeue no longer lists it; the next round asks how it ended.
        Gone,
    };

    void noteRecords(const slurm::JobReply& reply);
    void noteRefusal(std::string_view details);
    void noteQueue(const slurm::JobReply& reply, std::chrono::sys_seconds listedAt, bool hadBegun);
    void noteWaiting(const slurm::QueueRow& row, std::chrono::sys_seconds listedAt);
    void noteActive(const slurm::QueueRow& row, std::chrono::sys_seconds listedAt);
    void noteGone();
    void warnOnce(const std::string& warning, std::string_view detail = {});
    void reportPending(std::string reason, Time start = never);
    void report(PilotChanged change);
    void end(PilotEnding ending);
    [[nodiscard]] PilotFacts facts() const;

    const BackendContext& context_;
    PilotIntent intent_;
    PilotAgents agents_;
    Status status_;
    PilotFacts facts_;
    std::string slurmId_;
    std::string nodeList_;
    std::string refusal_; ///< What sbatch last complained of.
    std::string warning_; ///< The last that was logged.
    Backoff hold_;        ///< Between submissions that Slurm refuses for now.
    std::optional<PilotChanged> reported_;
    std::optional<std::chrono::sys_seconds> slurmEnd_;
    Time began_ = never;        ///< Only if that was before this console.
    std::optional<Time> until_; ///< Once squeue has shown it running.
    Time unreachableSince_ = never;
    bool ended_;
    bool cancelDue_ = false;
};

} // namespace signalbox
