#include "core/strategy/slurm/controller.h"

namespace signalbox::slurm_model {
namespace {

class MainPass {
public:
    MainPass(Controller& controller, const State& state, Plan& plan)
        : controller_(controller), state_(state), plan_(plan), open_(~NodeSet(state.catalog->nodeCount())) {}

    void run(std::size_t depth) {
        for (Job& job : std::views::values(controller_.queue())) {
            if (depth-- == 0) {
                break;
            }
            ++state_.visits;
            if (const ClosureInfo* reservation = controller_.closures().reservationOf(state_, job.task)) {
                tryInReservation(job, reservation);
            } else if (std::ranges::count(failed_, job.task.partition) == 0 && !tryInPartition(job)) {
                break;
            }
        }
    }

private:
    /// False if the job lacks room, and so holds up those behind it.
    bool tryToStart(Job& job) {
        if (controller_.isHeld(job, plan_)) {
            return true;
        }
        controller_.findOpenNodes(state_, job, nodes_);
        const bool someClosed = nodes_ != *job.nodes;
        if (controller_.start(state_, job, nodes_ & open_, {.rule = Rule::HighestPriority}, plan_) !=
            Controller::Start::NoRoom) {
            return true;
        }
        if (someClosed && !controller_.fitsIfIdle(state_, job, nodes_)) {
            tell(job, {.cause = WaitCause::NodesClosed}, plan_);
            return true;
        }
        if (plan_.explained()) {
            tell(job,
                 {.cause = WaitCause::Resources,
                  .resource = scarcest(job.task.request, state_.room.free(job.task.partition))},
                 plan_);
        }
        return false;
    }

    void tryInReservation(Job& job, const ClosureInfo* reservation) {
        if (std::ranges::count(failedReservations_, reservation) == 0 && !tryToStart(job)) {
            failedReservations_.push_back(reservation);
        }
    }

    /// False once no node is left open.
    bool tryInPartition(Job& job) {
        if (tryToStart(job)) {
            return true;
        }
        if (!job.task.partition) {
            return false;
        }
        failed_.push_back(job.task.partition);
        for (const EndpointId id : state_.catalog->members(job.task.partition)) {
            open_.reset((*state_.catalog)[id].firstNode.index(), (*state_.catalog)[id].nodes);
        }
        return open_.any();
    }

    Controller& controller_;
    const State& state_;
    Plan& plan_;
    NodeSet open_;
    NodeSet nodes_;
    absl::InlinedVector<PartitionId, 8> failed_;
    std::vector<const ClosureInfo*> failedReservations_;
};

} // namespace

void runMainPass(Controller& controller, const State& state, Plan& plan, std::size_t depth) {
    MainPass(controller, state, plan).run(depth);
    controller.endPass();
}

} // namespace signalbox::slurm_model
