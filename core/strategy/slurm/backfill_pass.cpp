#include "core/strategy/slurm/controller.h"
#include "core/strategy/slurm/node_plan.h"
#include "core/strategy/slurm/will_run.h"

namespace signalbox::slurm_model {
namespace {

class BackfillPass {
public:
    BackfillPass(Controller& controller, const State& state, Plan& plan)
        : controller_(controller), settings_(controller.settings()), running_(controller.running()), state_(state),
          plan_(plan), horizon_(after(state.now, settings_.window)),
          nodePlan_(state.catalog->nodeCount(), floored(state.now)), willRun_(state, running_, controller.choice()) {}

    /// The plan is thrown away after the pass, and promises only ever narrow what later jobs may do. So it is made only
    /// as far as the last job that may yet start now, which gives the same starts as planning them all.
    void run() {
        const std::vector<Job*> jobs = jobsToTest();
        promiseClosedNodes();
        std::size_t planned = 0;
        for (std::size_t candidate = 0; candidate < jobs.size(); ++candidate) {
            while (planned <= candidate && mayStartNow(*jobs[candidate])) {
                consider(*jobs[planned++]);
            }
        }
    }

private:
    [[nodiscard]] Time floored(Time time) const { return flooredTo(*state_.catalog, time, settings_.resolution); }

    /// Jobs in a reservation, whose nodes no other job is promised, are started on the way if they fit.
    std::vector<Job*> jobsToTest() {
        std::vector<Job*> jobs;
        absl::flat_hash_map<UserId, std::size_t> ofUser;
        absl::flat_hash_map<PartitionId, std::size_t> ofPartition;
        for (Job& job : std::views::values(controller_.queue())) {
            ++state_.visits;
            if (jobs.size() == settings_.mostTested) {
                break;
            }
            if (controller_.isHeld(job, plan_)) {
                continue;
            }
            if (controller_.closures().reservationOf(state_, job.task) != nullptr) {
                controller_.findOpenNodes(state_, job, nodes_);
                controller_.start(state_, job, nodes_, {.rule = Rule::HighestPriority}, plan_);
                continue;
            }
            if (job.told == WaitCause::QosLimit || job.told == WaitCause::AccountLimit) {
                tell(job, {.cause = WaitCause::Behind}, plan_);
            }
            if ((settings_.mostPerUser == 0 || ++ofUser[job.task.user] <= settings_.mostPerUser) &&
                (settings_.mostPerPartition == 0 || ++ofPartition[job.task.partition] <= settings_.mostPerPartition)) {
                jobs.push_back(&job);
            }
        }
        return jobs;
    }

    void promiseClosedNodes() {
        controller_.closures().forEach(state_, [&](const ClosureInfo& closure) {
            chosen_.reset().resize(state_.catalog->nodeCount());
            for (const NodeId node : closure.nodes) {
                chosen_.set(node.index());
            }
            // Nobody knows when a node that is down will be back.
            const NodeClosure& declared = *closure.declared;
            nodePlan_.promise(chosen_, declared.from, declared.kind == NodeClosure::Kind::Down ? never : declared.to);
        });
    }

    /// False only if it surely cannot.
    bool mayStartNow(const Job& job) {
        const bool preempts = controller_.mayPreempt(job);
        if (!preempts && !state_.room.freeInAll().covers(job.task.request)) {
            return false;
        }
        const Time end = state_.now + job.limit;
        const NodeSet& roomy = preempts || job.demand.least.cpus == Cpus{} ? *job.nodes : running_.notFull();
        std::size_t found = 0;
        Cpus cpus;
        for (std::size_t index = roomy.find_first(); index != NodeSet::npos; index = roomy.find_next(index)) {
            const NodeId node(index);
            ++state_.visits;
            if (nodePlan_.freeUntil(node) > end && (*job.nodes)[index] &&
                (preempts || state_.room.free(node).covers(job.demand.least))) {
                cpus += state_.room.free(node).cpus;
                if (++found >= (job.irregular ? 1 : job.demand.nodes) && (preempts || cpus >= job.task.request.cpus)) {
                    return true;
                }
            }
        }
        return false;
    }

    void consider(Job& job) {
        if (controller_.isHeld(job, plan_)) {
            return;
        }
        nodes_ = *job.nodes;
        nodePlan_.narrow(nodes_, state_.now, state_.now + job.limit);
        const Choice choice{.rule = first_ ? Rule::Backfilled : Rule::HighestPriority, .other = first_};
        if (controller_.start(state_, job, nodes_, choice, plan_) == Controller::Start::NoRoom) {
            promiseNodes(job);
        } else {
            willRun_.forget();
        }
    }

    /// Tries ever later starts, until the job's nodes are free for as long as it may run.
    void promiseNodes(const Job& job) {
        for (Time from = state_.now; from <= horizon_;) {
            nodes_ = job.irregular ? *job.irregular : *job.nodes;
            const Time later = nodePlan_.narrow(nodes_, from, from + job.limit);
            // A running job that is past its limit may end at any moment.
            const Time expected =
                std::max({willRun_.test(job.demand, nodes_, later), from, state_.now + std::chrono::seconds(1)});
            state_.visits += 4;
            if (expected == never || expected > later) {
                from = later;
                continue;
            }
            if (expected > horizon_) {
                return;
            }
            chosen_.reset().resize(nodes_.size());
            for (const NodeRoom& taken : controller_.choice().taken()) {
                chosen_.set(taken.node.index());
            }
            const Time start = floored(expected);
            const Time end = floored(expected + job.limit);
            if (expected > from && nodePlan_.isPromised(chosen_, start, end)) {
                from = expected;
                continue;
            }
            nodePlan_.promise(chosen_, start, std::max(end, start + settings_.resolution));
            first_ = first_ ? first_ : job.task.id;
            return;
        }
    }

    Controller& controller_;
    const SlurmSettings& settings_;
    const RunningJobs& running_;
    const State& state_;
    Plan& plan_;
    Time horizon_;
    NodePlan nodePlan_;
    WillRun willRun_;
    TaskId first_; ///< The first job that was promised nodes.
    NodeSet nodes_;
    NodeSet chosen_;
};

} // namespace

void runBackfillPass(Controller& controller, const State& state, Plan& plan) {
    BackfillPass(controller, state, plan).run();
    controller.endPass();
}

} // namespace signalbox::slurm_model
