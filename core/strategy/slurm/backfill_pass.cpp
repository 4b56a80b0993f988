#include "core/strategy/slurm/controller.h"
#include "core/strategy/slurm/node_plan.h"

namespace signalbox::slurm_model {
namespace {

class BackfillPass {
public:
    BackfillPass(Controller& controller, const State& state, Plan& plan)
        : controller_(controller), settings_(controller.settings()), running_(controller.running()), state_(state),
          plan_(plan), horizon_(after(state.now, settings_.window)),
          nodePlan_(state.catalog->nodeCount(), floored(state.now)) {}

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
    struct Prospect {
        Time start;
        Allocation allocation;
    };

    [[nodiscard]] Time floored(Time time) const {
        const Duration rest = time.time_since_epoch() % settings_.resolution;
        return time - (rest < Duration{} ? rest + settings_.resolution : rest);
    }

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
        }
    }

    /// Tries ever later starts, until the job's nodes are free for as long as it may run.
    void promiseNodes(const Job& job) {
        readyAt_.assign(state_.catalog->nodeCount(), std::nullopt);
        for (Time from = state_.now; from <= horizon_;) {
            nodes_ = job.irregular ? *job.irregular : *job.nodes;
            const Time later = nodePlan_.narrow(nodes_, from, from + job.limit);
            const std::optional<Prospect> prospect = willRun(job, from, later);
            state_.visits += 4;
            if (!prospect || prospect->start > later) {
                from = later;
                continue;
            }
            if (prospect->start > horizon_) {
                return;
            }
            chosen_.reset().resize(nodes_.size());
            for (const Share& share : prospect->allocation.shares) {
                chosen_.set(share.node.index());
            }
            const Time start = floored(prospect->start);
            const Time end = floored(prospect->start + job.limit);
            if (prospect->start > from && nodePlan_.isPromised(chosen_, start, end)) {
                from = prospect->start;
                continue;
            }
            nodePlan_.promise(chosen_, start, std::max(end, start + settings_.resolution));
            first_ = first_ ? first_ : job.task.id;
            return;
        }
    }

    /// When and where the job could start among `nodes_`, by the running jobs' limits. None if that is surely after
    /// `latest`. Slurm ends those jobs in batches, over times that double from 30 s, and takes the last end of the
    /// batch.
    std::optional<Prospect> willRun(const Job& job, Time from, Time latest) {
        constexpr Duration firstBatch = std::chrono::seconds(30);
        const Time ready = earliestOnEnoughNodes(job, latest);
        if (ready == never) {
            return std::nullopt;
        }
        const Time soonest = std::max(from, state_.now + std::chrono::seconds(1));
        if (std::optional<Allocation> allocation = ready == Time::min() ? chooseAt(job, ready) : std::nullopt) {
            return Prospect{soonest, std::move(*allocation)};
        }
        const Time first = running_.firstEndOn(nodes_);
        if (first == never) {
            return std::nullopt;
        }
        const Time origin = first + (firstBatch - first.time_since_epoch() % firstBatch);
        const Time last = running_.byEnd().rbegin()->first.first;
        for (Duration batch = firstBatch;; batch *= 2) {
            if (origin + batch < ready) {
                continue;
            }
            const Time end = running_.lastEndOn(nodes_, origin + batch);
            if (std::max(end, soonest) > latest) {
                return std::nullopt;
            }
            if (std::optional<Allocation> allocation = chooseAt(job, end)) {
                return Prospect{std::max(end, soonest), std::move(*allocation)};
            }
            if (origin + batch >= last) {
                return std::nullopt;
            }
        }
    }

    /// `never` unless enough nodes are ready by `latest`.
    Time earliestOnEnoughNodes(const Job& job, Time latest) {
        if (nodes_.count() < job.demand.nodes) {
            return never;
        }
        times_.clear();
        forEachNode(nodes_, [&](NodeId node) {
            std::optional<Time>& ready = readyAt_[node];
            ready = ready ? ready : running_.readyAt(state_, node, job.demand);
            ++state_.visits;
            if (*ready <= latest) {
                times_.push_back(*ready);
            }
        });
        if (times_.size() < job.demand.nodes) {
            return never;
        }
        const auto needed = times_.begin() + job.demand.nodes - 1;
        std::ranges::nth_element(times_, needed);
        return *needed;
    }

    std::optional<Allocation> chooseAt(const Job& job, Time time) {
        NodeChoice& choice = controller_.choice();
        choice.begin(*state_.catalog, job.demand);
        forEachNode(nodes_, [&](NodeId node) {
            if (*readyAt_[node] <= time) {
                state_.visits += 2;
                choice.offer(node, running_.freeAt(state_, node, time));
            }
        });
        return choice.choose();
    }

    Controller& controller_;
    const SlurmSettings& settings_;
    const RunningJobs& running_;
    const State& state_;
    Plan& plan_;
    Time horizon_;
    NodePlan nodePlan_;
    TaskId first_; ///< The first job that was promised nodes.
    NodeSet nodes_;
    NodeSet chosen_;
    IdVector<NodeId, std::optional<Time>> readyAt_; ///< For the job in hand, as far as it has been asked.
    std::vector<Time> times_;
};

} // namespace

void runBackfillPass(Controller& controller, const State& state, Plan& plan) {
    BackfillPass(controller, state, plan).run();
    controller.endPass();
}

} // namespace signalbox::slurm_model
