#include "core/strategy/auto/endpoint_choice.h"

namespace signalbox {
namespace {

/// How many endpoints are compared for one task, of those that are warm and of those that are not.
constexpr std::size_t mostCompared = 16;
/// A later endpoint must be predicted to finish a task this much sooner, so that like endpoints fill one by one and
/// leave whole nodes for wide tasks.
constexpr double clearGain = 0.97;

/// Where functions agree on which hardware is fast, the order of the endpoints is nearly right for every task.
std::size_t groupsTried(const State& state) {
    return state.models->runTimes().hardware().functionsAgree() ? 2 : mostCompared;
}

/// A batch system takes a while to start a job, and at least as long as it has taken over those that are pending.
Duration delayOfBatchSystem(const State& state, EndpointId endpoint) {
    Duration delay = std::chrono::seconds(1);
    state.visits += state.endpoints[endpoint].active.size();
    for (const AttemptId id : state.endpoints[endpoint].active) {
        if (const AttemptState& attempt = *state.tasks.find(id); attempt.phase == AttemptPhase::Sent) {
            delay = std::max(delay, waitLeft(state, attempt));
        }
    }
    return delay;
}

/// The time from giving a task room on the endpoint until it starts.
FinishEstimate delaysOn(const State& state, const Task& task, EndpointId endpoint) {
    FinishEstimate estimate{.endpoint = endpoint,
                            .coldStart = coldStartLeft(state, task, endpoint),
                            .transfer = transferLeft(state, task, endpoint)};
    if (state.isBatch(endpoint)) {
        estimate.coldStart = std::max(estimate.coldStart, delayOfBatchSystem(state, endpoint));
    }
    return estimate;
}

/// How many errors to add to an endpoint's slowness when hoping for the best.
double hopeFor(const State& state, const Task& task, EndpointId endpoint) {
    if ((*state.catalog)[endpoint].perNode.gpus > Gpus{} && task.request.gpus == Gpus{}) {
        return 2; // It could leave GPUs without the CPUs to drive them.
    }
    return state.isBatch(endpoint) ? 0 : -1; // A batch system may not start it at all.
}

/// The work that a busy endpoint would get through in `horizon` seconds, if it took only tasks like this one, each of
/// which takes `each` seconds there. It is in tasks, and 0 if there would not be room for one.
double tasksFinishedOn(const State& state, const RunEstimates& runs, const Task& task, EndpointId endpoint, double each,
                       double horizon) {
    constexpr std::size_t mostSampled = 8;
    const auto& active = state.endpoints[endpoint].active;
    const std::size_t sampled = std::min(active.size(), mostSampled);
    const double share = dominantShare(*state.catalog, task.request);
    Resources room = state.room.free(endpoint);
    double tasks = 0;
    state.visits += 8 * sampled;
    for (std::size_t i = 0; i < sampled; ++i) {
        const AttemptId id = active[i * active.size() / sampled];
        const Task& other = state.tasks[id.task].task;
        const AttemptState& attempt = *state.tasks.find(id);
        const bool running = attempt.phase == AttemptPhase::Running;
        const double elapsed = running ? toSeconds(state.now - attempt.since) : 0;
        const double left = runs.secondsGiven(state, other, state.groupOf(endpoint), elapsed) - elapsed +
                            (running ? 0 : toSeconds(waitLeft(state, attempt)));
        if (const double rounds = std::floor((horizon - left) / each); rounds > 0) {
            const Resources freed = attempt.allocation.shares.front().held * std::int64_t(active.size() / sampled);
            room += freed;
            tasks += rounds * dominantShare(*state.catalog, freed) / std::max(share, 1e-12);
        }
    }
    return room.covers(task.request) ? tasks : 0;
}

} // namespace

Duration waitLeft(const State& state, const AttemptState& attempt) {
    // One that has already waited for longer than was expected is taken to wait as long again.
    const Duration waited = state.now - std::min({attempt.since, attempt.filesDue, state.now});
    const bool overdue = attempt.phase == AttemptPhase::Sent && !attempt.coldStart;
    return std::max(expectedStart(state, attempt) - state.now,
                    overdue ? state.now - attempt.since : (attempt.transfers > 0 ? waited : Duration{}));
}

void EndpointChoice::update(const State& state) {
    // Sorting costs more with more endpoints, so it waits for more results; but not while there are few.
    const std::uint64_t results = state.models->runTimes().hardware().results();
    if (order_.size() != state.endpoints.size() ||
        results - sortedAt_ > std::min<std::uint64_t>(order_.size() / 2, sortedAt_ / 8)) {
        sortEndpoints(state);
    }
}

void EndpointChoice::sortEndpoints(const State& state) {
    constexpr double step = 0.1; // Groups that are closer than this stay in the order of the file.
    const HardwareModel& hardware = state.models->runTimes().hardware();
    std::vector<std::pair<long, GroupId>> groups;
    for (const GroupId group : state.catalog->groups().all().ids()) {
        const Slowness slowness = hardware.slowness(group);
        groups.emplace_back(std::lround((slowness.mean - slowness.error) / step), group);
    }
    std::ranges::sort(groups);
    order_.clear();
    positionOf_.resize(state.endpoints.size());
    endOfGroup_.resize(groups.size());
    for (const GroupId group : std::views::values(groups)) {
        for (const EndpointId endpoint : state.catalog->members(group)) {
            positionOf_[endpoint] = static_cast<std::uint32_t>(order_.size());
            order_.push_back(endpoint);
        }
        endOfGroup_[group] = static_cast<std::uint32_t>(order_.size());
    }
    mayHaveRoom_.resize(order_.size());
    mayHaveRoom_.set();
    sortedAt_ = hardware.results();
}

void EndpointChoice::roomFreed(const State& state, const Allocation& allocation) {
    for (const Share& share : allocation.shares) {
        if (const EndpointId endpoint = state.catalog->endpointOf(share.node); endpoint.index() < order_.size()) {
            mayHaveRoom_.set(positionOf_[endpoint]);
        }
    }
}

std::optional<EndpointChoice::Option> EndpointChoice::best(const State& state, const RunEstimates& runs,
                                                           const TaskState& task, const Limits& limits,
                                                           Choice& choice) {
    const std::optional<double> seconds = runs.seconds(task.task);
    std::optional<Option> best;
    Shortlist shortlist;
    std::array<std::size_t, 2> compared{};
    std::size_t promptLeft = groupsTried(state);
    for (std::size_t at = mayHaveRoom_.find_first(); at < order_.size() && compared[0] < mostCompared && promptLeft > 0;
         at = mayHaveRoom_.find_next(at)) {
        ++state.visits;
        const EndpointId endpoint = order_[at];
        const Resources& free = state.room.free(endpoint);
        if (!free.covers(task.task.request)) {
            mayHaveRoom_[at] = free.cpus > Cpus{} || state.isBatch(endpoint);
            continue;
        }
        const bool warm = state.endpoints[endpoint].warmth == Warmth::Warm;
        if ((!warm && compared[1] >= mostCompared) || !state.accepts(endpoint, task.task) ||
            (limits.awayFromOwnAttempts && task.current()->endpoint == endpoint)) {
            continue;
        }
        state.visits += 6;
        FinishEstimate estimate = delaysOn(state, task.task, endpoint);
        const Slowness slowness = state.models->runTimes().hardware().slowness(task.task, state.groupOf(endpoint));
        const double hoped = toSeconds(estimate.untilStart()) +
                             seconds.value_or(runs.meanSeconds()) *
                                 std::exp(slowness.mean + hopeFor(state, task.task, endpoint) * slowness.error);
        // While nothing is known of the task, endpoints of like speed differ only by their delays.
        const bool better = !best || hoped < clearGain * best->hopedSeconds ||
                            (hoped < best->hopedSeconds && estimate.untilStart() < best->estimate.untilStart() * 3 / 4);
        std::optional<Allocation> allocation =
            better ? placeOn(state, state.room, task.task, endpoint, limits) : std::nullopt;
        if (better && !allocation) {
            continue;
        }
        ++compared[warm ? 0 : 1];
        if (seconds && (better || !state.forecasting)) {
            estimate.run = fromSeconds(*seconds * slowness.factor());
        }
        if (better) {
            best = Option{estimate, hoped, std::move(*allocation)};
        }
        if (!state.forecasting) {
            shortlist.offer(estimate);
        }
        if (estimate.untilStart() == state.models->latency(endpoint) && !state.isBatch(endpoint)) {
            promptLeft -= hopeFor(state, task.task, endpoint) < 0 ? 1 : 0;
            at = endOfGroup_[state.groupOf(endpoint)] - 1; // No other endpoint of its group could do better.
        }
    }
    if (best) {
        const TaskId other = choice.other;
        choice = shortlist.choice(choice.rule, best->estimate);
        choice.other = other;
    }
    return best;
}

double EndpointChoice::leastSlownessOf(const State& state, const Task& task) const {
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0, groups = 0; at < order_.size() && groups < mostCompared; ++groups) {
        state.visits += 2;
        const GroupId group = state.groupOf(order_[at]);
        least = std::min(least, state.models->runTimes().hardware().slowness(task, group).mean);
        at = endOfGroup_[group];
    }
    return least;
}

bool EndpointChoice::suitsBetter(const State& state, EndpointId endpoint, const Task& other, const Task& task) const {
    constexpr double clearDifference = 0.25;
    const HardwareModel& hardware = state.models->runTimes().hardware();
    const Slowness ofTask = hardware.slowness(task, state.groupOf(endpoint));
    const Slowness ofOther = hardware.slowness(other, state.groupOf(endpoint));
    const double loss = ofTask.mean - leastSlownessOf(state, task) - clearDifference - ofTask.error - ofOther.error;
    return loss > 0 && ofOther.mean - leastSlownessOf(state, other) < loss;
}

EndpointId EndpointChoice::worthWaitingFor(const State& state, const RunEstimates& runs, const TaskState& task,
                                           const Option& option, double backlog) const {
    const std::optional<double> seconds = runs.seconds(task.task);
    if (!seconds) {
        return {};
    }
    const double horizon = std::min(option.hopedSeconds, toSeconds(option.estimate.total()));
    const double work = *seconds * dominantShare(*state.catalog, task.task.request);
    const double tasksToFinish = std::max(1.0, backlog / std::max(work, 1e-12)) - 1e-3;
    double finished = 0;
    EndpointId fastest;
    double shortest = horizon;
    std::size_t compared = 0;
    std::size_t tooSlow = 0;
    for (const EndpointId endpoint : std::span(order_).first(std::min(order_.size(), 4 * mostCompared))) {
        if (state.endpoints[endpoint].active.empty() || endpoint == option.estimate.endpoint ||
            state.isBatch(endpoint) || !state.accepts(endpoint, task.task) || !fitsEndpoint(state, task, endpoint)) {
            continue;
        }
        state.visits += 6;
        const Slowness slowness = state.models->runTimes().hardware().slowness(task.task, state.groupOf(endpoint));
        double each = *seconds * std::exp(slowness.mean + slowness.error);
        if (each < horizon) {
            each += toSeconds(delaysOn(state, task.task, endpoint).untilStart());
        } else if (++tooSlow == groupsTried(state)) {
            break;
        }
        if (const double tasks = each < horizon ? tasksFinishedOn(state, runs, task.task, endpoint, each, horizon) : 0;
            tasks > 0) {
            finished += tasks;
            if (each < shortest) {
                fastest = endpoint;
                shortest = each;
            }
        }
        if (finished >= tasksToFinish || ++compared == mostCompared) {
            break;
        }
    }
    return finished >= tasksToFinish ? fastest : EndpointId();
}

} // namespace signalbox
