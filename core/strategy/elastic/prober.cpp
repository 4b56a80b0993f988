#include "core/strategy/elastic/prober.h"

#include "core/model/random.h"

namespace signalbox {
namespace {

std::vector<JobSize> shuffledSizes(JobSize most, Random random) {
    std::vector<JobSize> sizes;
    for (int servers = 1; servers <= std::min(Prober::largestProbed, most.servers); ++servers) {
        for (int workers = 1; workers <= std::min(Prober::largestProbed, most.workers); ++workers) {
            sizes.push_back({servers, workers});
            std::swap(sizes[random.below(sizes.size())], sizes.back());
        }
    }
    return sizes;
}

/// Only an agent can hear a real trainer's speed.
bool canMeasure(const State& state, const Allocation& allocation) {
    return !state.live || std::ranges::all_of(allocation.shares, [&](const Share& share) {
        return (*state.catalog)[state.catalog->endpointOf(share.node)].access.kind().agents;
    });
}

} // namespace

void Prober::draw(const State& state, FunctionId function, const Resources& amount,
                  const std::function<bool(JobSize)>& take) const {
    // Probes that are interrupted are sent again, but not for ever.
    constexpr int mostSent = 20;
    static const History untried;
    const auto found = histories_.find(function);
    const History& history = found == histories_.end() ? untried : found->second;
    const SpeedModel& speed = state.models->training().speed(function);
    const bool learned = aim_ == Aim::SmallestSize ? speed.stepSeconds({1, 1}).has_value()
                                                   : speed.ready() && speed.curve().mode == TrainingMode::Sync;
    if (aim_ == Aim::Nothing || learned || history.refused || history.sent >= mostSent) {
        return;
    }
    std::vector<JobSize> known = history.tried;
    if (aim_ == Aim::WholeCurve) {
        std::ranges::transform(speed.points(), std::back_inserter(known), &SpeedModel::Point::size);
    }
    std::size_t terms = termsSeparatedBy(known);
    // A size must tell something new: equal numbers of servers and workers, for one, can never tell all terms apart.
    const TrainingProfile& profile = *(*state.catalog)[function].training;
    for (const JobSize size : shuffledSizes(aim_ == Aim::WholeCurve ? most_ : JobSize{1, 1},
                                            Random(state.seed, Purpose::Probe, function.index()))) {
        if (terms == StepCurve::Terms().size() || !amount.covers(needOf(profile, size)) ||
            std::ranges::count(known, size) > 0) {
            continue;
        }
        known.push_back(size);
        if (termsSeparatedBy(known) > terms && take(size)) {
            ++terms;
        } else {
            known.pop_back();
        }
    }
}

std::vector<JobSize> Prober::sizesWithin(const State& state, FunctionId function, const Resources& amount) const {
    std::vector<JobSize> sizes;
    draw(state, function, amount, [&](JobSize size) {
        sizes.push_back(size);
        return true;
    });
    return sizes;
}

std::optional<Allocation> Prober::placeNext(const State& state, Spreader& spreader, const ProbeRoom& room) const {
    const Task& task = state.tasks[room.job].task;
    std::optional<Allocation> found;
    draw(state, task.function, room.amount, [&](JobSize size) {
        if (found) {
            return true;
        }
        found = spreader.spread(task, room.site, size, spreading_);
        if (found && (sizeOf(*found) != size || !canMeasure(state, *found))) {
            spreader.release(*found);
            found.reset();
        }
        return found.has_value();
    });
    return found;
}

void Prober::send(const State& state, const ProbeRoom& room, Allocation allocation, Plan& plan) {
    const FunctionId function = state.tasks[room.job].task.function;
    History& history = histories_[function];
    history.tried.push_back(sizeOf(allocation));
    ++history.sent;
    underWay_[function] = room;
    plan.probe(room.job, std::move(allocation), length_);
}

void Prober::ended(FunctionId function, JobSize size, Exit exit) {
    History& history = histories_[function];
    history.refused = history.refused || exit == Exit::LaunchFailed;
    if (isInterruption(exit)) {
        std::erase(history.tried, size);
    }
}

bool Prober::proceed(const State& state, Plan& plan) {
    std::vector<FunctionId> over;
    for (const auto& [function, room] : underWay_) {
        const TaskState* job = state.tasks.find(room.job);
        if (job != nullptr && job->current() != nullptr && job->current()->id.isProbe()) {
            continue;
        }
        std::optional<Allocation> next;
        if (job != nullptr && job->phase == SchedulingPhase::Waiting) {
            Spreader spreader(state, state.room);
            next = placeNext(state, spreader, room);
        }
        if (next) {
            send(state, room, std::move(*next), plan);
        } else {
            over.push_back(function);
        }
    }
    for (const FunctionId function : over) {
        underWay_.erase(function);
    }
    return !over.empty();
}

} // namespace signalbox
