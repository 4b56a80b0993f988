#pragma once

#include "core/model/interleave.h"
#include "core/strategy/gpu/rounds.h"
#include "core/strategy/replanning.h"

namespace signalbox {

/// What is kept of a job from one pass to the next.
struct GpuJob {
    TaskId id;
    double gpus = 0;
    const StageProfile* stages = nullptr; ///< Valid during one pass.
    double typedStep = 0;                 ///< The seconds of an iteration on which its duration rests; 0 if none.
    std::uint32_t kind = 0;               ///< Muri: its stage profile, numbered from 1.
    int queue = 0;                        ///< Tiresias.
    // Themis, in seconds.
    double fairTime = 0; ///< What its work so far would have taken on an equal share of the cluster.
    double allotted = 0; ///< The running time that it has been allotted.
    double lastLeft = 0;
    double lastFairShare = 0;
    double lastShare = 0;
};

/// One to four jobs that are to run on one allocation. A job is a position in the pass's lists.
struct GpuTeam {
    absl::InlinedVector<std::uint32_t, cycleSlots> jobs;
    Interleaving timing; ///< Not needed for a single job.
};

struct ChosenTeam : GpuTeam {
    Allocation fallback; ///< Where it was placed on the empty cluster. All fallbacks fit together.
};

/// The movable jobs of one pass.
struct GpuPass {
    const State& state;
    std::span<GpuJob> jobs;
    std::span<const TaskState* const> tasks;

    /// The job's time still to run alone. Only for a strategy that knows durations.
    [[nodiscard]] double secondsLeft(std::uint32_t job) const;
    [[nodiscard]] double secondsRun(std::uint32_t job) const { return toSeconds(tasks[job]->attained(state.now)); }
    /// All jobs by rising key, with ties in their present order.
    [[nodiscard]] std::vector<std::uint32_t> rankedBy(const std::function<double(std::uint32_t)>& key) const;
    [[nodiscard]] std::optional<Allocation> place(const Capacity& room, const GpuTeam& team) const;
};

/// Room on a cluster without the movable jobs, for trying out who would fit.
class TrialPlacement {
public:
    TrialPlacement(const GpuPass& pass, Capacity room) : pass_(pass), room_(std::move(room)) {}

    /// If the team fits, it takes its room and is added to chosen().
    bool take(const GpuTeam& team);
    bool take(std::uint32_t job) { return hasGpusFor(job) && take(GpuTeam{.jobs = {job}}); }
    /// The GPUs that are free on endpoints that take work.
    [[nodiscard]] double freeGpus() const;
    [[nodiscard]] std::vector<ChosenTeam>& chosen() { return chosen_; }

private:
    [[nodiscard]] bool hasGpusFor(std::uint32_t job) const {
        return pass_.jobs[job].gpus <= room_.freeInAll().gpus.value();
    }

    const GpuPass& pass_;
    Capacity room_;
    std::vector<ChosenTeam> chosen_;
};

struct TeamPlacement {
    Allocation allocation;
    bool kept = false; ///< The team is running there already, with no other member.
};

/// Where each team goes. A team that is running stays where it is, unless a larger one needs the node whole.
/// `room` is without the movable jobs.
std::vector<TeamPlacement> placeTeams(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room);

/// Chooses who runs as if the cluster were empty, after every arrival and completion, and then disturbs as few running
/// jobs as it can to bring that about.
class GpuStrategy : public Strategy {
public:
    void admit(const State& state, const TaskState& task) override;
    void withdraw(const State& /*state*/, const TaskState& /*task*/) override {}
    void adopt(const State& state, const TaskState& task, const AttemptState& /*attempt*/) override {
        admit(state, task);
    }
    void backUp(const State& /*state*/, const TaskState& /*task*/, Plan& /*plan*/) override {}
    void plan(const State& state, Plan& plan) final;
    [[nodiscard]] Time nextWake() const final { return rounds_.next(); }

protected:
    struct Selection {
        std::vector<ChosenTeam> teams;    ///< Those that a TrialPlacement took.
        std::vector<std::uint32_t> order; ///< Of all jobs, in the next pass.
        Time review = never;              ///< When to choose again even if nothing happens.
    };

    /// `empty` has nothing placed on it yet; copy it for each trial.
    virtual Selection choose(const GpuPass& pass, const TrialPlacement& empty) = 0;
    /// In a live run: true if a placed job, and so its team, is not to be disturbed for now. That holds for
    /// one that will finish sooner than it could be restarted.
    [[nodiscard]] virtual bool leavesAlone(const GpuPass& pass, std::uint32_t job) const;

    /// Takes the jobs in order, skipping those that do not fit.
    static Selection inOrder(std::vector<std::uint32_t> order, TrialPlacement trial);
    static StrategyRow rowOf(std::string name, std::string summary, bool knowsDurations,
                             std::function<std::unique_ptr<GpuStrategy>(const Settings&)> make);

private:
    /// The jobs that this pass may move. They come first in the list.
    std::vector<const TaskState*> reviewJobs(const State& state);
    static void carryOut(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room, Plan& plan);
    static void start(const GpuPass& pass, const GpuTeam& team, Allocation allocation, Plan& plan);

    JobList<GpuJob> jobList_;
    Rounds rounds_;
};

} // namespace signalbox
