#include "tests/support/scenarios.h"

#include "core/model/overloaded.h"

#include <fmt/format.h>

namespace signalbox::test {
namespace {

void demand(bool holds, std::string_view rule, TaskId task = {}) {
    if (!holds) {
        throw std::logic_error(fmt::format("broken rule: {} (task index {})", rule, task.index()));
    }
}

std::int64_t micros(Time time) {
    return time.time_since_epoch().count();
}

} // namespace

ScenarioBuilder::ScenarioBuilder(std::string strategy, Settings settings)
    : scenario{.strategy = std::move(strategy), .settings = std::move(settings)} {}

EndpointEntry& ScenarioBuilder::endpoint(std::string name, double cpus, double speed) {
    EndpointEntry& entry = scenario.endpoints.emplace_back();
    entry.declared.name = std::move(name);
    entry.declared.perNode.cpus = Cpus::of(cpus);
    entry.truth.speed = speed;
    return entry;
}

FunctionEntry& ScenarioBuilder::function(std::string name) {
    return scenario.functions.emplace_back(FunctionEntry{.declared = {.name = std::move(name)}});
}

TaskId ScenarioBuilder::add(const Job& job) {
    const auto time = [](double seconds) { return seconds < 0 ? Duration(TaskRow::unset) : fromSeconds(seconds); };
    return workload_.add({
        .function = workload_.functions.intern(job.function),
        .user = job.user.empty() ? UserId() : workload_.users.intern(job.user),
        .partition = job.partition.empty() ? PartitionId() : workload_.partitions.intern(job.partition),
        .nodes = job.nodes,
        .arrival = timeAt(job.arrival),
        .cpus = job.cpus < 0 ? Cpus(TaskRow::unset) : Cpus::of(job.cpus),
        .memory = job.memory < 0 ? Bytes(TaskRow::unset) : mebibytes(job.memory),
        .gpus = job.gpus < 0 ? Gpus(TaskRow::unset) : Gpus::of(job.gpus),
        .timeLimit = time(job.limit),
        .slo = time(job.slo),
        .repeatable = job.repeatable,
        .truth = {.duration = job.duration < 0 ? forever : fromSeconds(job.duration), .exitCode = job.exitCode},
        .detail = job.detail == TaskDetail{} ? nullptr : std::make_shared<TaskDetail>(job.detail),
    });
}

RunInputs ScenarioBuilder::inputs() const {
    Scenario whole = scenario;
    whole.workload = std::make_shared<Workload>(workload_);
    return {std::move(whole), Mode::Simulated};
}

Trial::Trial(const RunInputs& inputs) : run(inputs), tasks(inputs.taskCount()) {}

void Trial::step() {
    const std::span<const Event> fresh = run.step();
    tasks.resize(run.inputs().taskCount());
    used_.resize(run.inputs().catalog().nodeCount());
    farUsed_.resize(used_.size());
    for (const Event& event : fresh) {
        demand(events.empty() || events.back().at <= event.at, "events come in order of time");
        note(events.emplace_back(event));
    }
}

Trial& Trial::runUntil(double seconds) {
    while (!run.done() && run.nextDue() <= timeAt(seconds)) {
        step();
    }
    return *this;
}

Trial& Trial::finish() {
    do {
        step();
    } while (!run.done());
    for (const TaskId id : tasks.ids()) {
        demand(tasks[id].outcome.has_value(), "every task ends", id);
        demand(std::ranges::none_of(tasks[id].tries, [](const Try& t) { return t.end < 0; }), "every attempt ends", id);
        demand(std::ranges::none_of(tasks[id].probes, [](const Try& t) { return t.end < 0; }), "every probe ends", id);
    }
    return *this;
}

void Trial::book(const Allocation& allocation, int sign) {
    if (allocation.team) {
        const int members = teams_[allocation.team] += sign;
        if (members != (sign > 0 ? 1 : 0)) {
            return;
        }
    }
    const Catalog& catalog = run.inputs().catalog();
    for (const Share& share : allocation.shares) {
        used_[share.node] = sign > 0 ? used_[share.node] + share.held : used_[share.node] - share.held;
        farUsed_[share.node] += Bytes(share.farMemory.steps() * sign);
        const EndpointInfo& endpoint = catalog[catalog.endpointOf(share.node)];
        demand(endpoint.perNode.covers(used_[share.node]), "no node is over capacity");
    }
}

void Trial::note(const Event& event) {
    const double now = toSeconds(event.at);
    const auto triesLike = [&](AttemptId id) -> std::vector<Try>& {
        return id.isProbe() ? tasks[id.task].probes : tasks[id.task].tries;
    };
    const auto tryOf = [&](AttemptId id) -> Try& {
        Try& attempt = triesLike(id).at(id.ordinal() - 1);
        demand(attempt.end < 0, "nothing follows an attempt's end", id.task);
        return attempt;
    };
    std::visit(Overloaded{
                   [&](const TaskArrived& e) {
                       tasks[e.task].arrival = now;
                       tasks[e.task].outcome.reset();
                   },
                   [&](const TaskWaiting& e) { tasks[e.task].waits.push_back(e.reason); },
                   [&](const TaskPredicted& e) {
                       if (e.onArrival && !e.baseline) {
                           tasks[e.task].eta = e.finish;
                       }
                   },
                   [&](const TaskEnded& e) {
                       Fate& fate = tasks[e.task];
                       demand(!fate.outcome, "a task ends once", e.task);
                       demand(e.outcome != Outcome::Completed || fate.tries.at(e.attempt - 1).exit == Exit::Succeeded,
                              "only a success completes a task", e.task);
                       fate.outcome = e.outcome;
                       fate.reason = e.reason;
                       fate.finish = now;
                   },
                   [&](const AttemptBound& e) {
                       Fate& fate = tasks[e.attempt.task];
                       demand(fate.arrival >= 0 && !fate.outcome, "only a present task is placed", e.attempt.task);
                       demand(e.attempt.ordinal() == triesLike(e.attempt).size() + 1, "attempts count up",
                              e.attempt.task);
                       const Task task = run.inputs().task(e.attempt.task);
                       for (const TaskId earlier : task.details().after) {
                           demand(tasks[earlier].outcome == Outcome::Completed, "dependencies are kept", task.id);
                       }
                       triesLike(e.attempt).push_back({.bound = e, .boundAt = now});
                   },
                   [&](const AttemptStaged& e) { tryOf(e.attempt).staged = now; },
                   [&](const AttemptSent& e) {
                       tryOf(e.attempt).sent = now;
                       book(tryOf(e.attempt).allocation = e.allocation, 1);
                   },
                   [&](const AttemptStarted& e) {
                       tryOf(e.attempt).start = now;
                       double& first = tasks[e.attempt.task].start;
                       first = first < 0 && !e.attempt.isProbe() ? now : first;
                   },
                   [&](const AttemptResized& e) {
                       book(tryOf(e.attempt).allocation, -1);
                       book(tryOf(e.attempt).allocation = e.allocation, 1);
                   },
                   [&](const AttemptEnded& e) {
                       Try& attempt = tryOf(e.attempt);
                       book(attempt.allocation, -1);
                       attempt.end = now;
                       attempt.exit = e.exit;
                   },
                   [](const auto&) {},
               },
               event.what);
}

std::string Trial::endpointOf(std::size_t index) const {
    return run.inputs().catalog()[(*this)[index].tries.at((*this)[index].tries.size() - 1).bound.endpoint].name;
}

std::size_t Trial::count(Outcome outcome) const {
    return static_cast<std::size_t>(std::ranges::count(tasks, outcome, &Fate::outcome));
}

double Trial::makespan() const {
    return std::ranges::max(tasks, {}, &Fate::finish).finish - std::ranges::min(tasks, {}, &Fate::arrival).arrival;
}

double Trial::meanJct() const {
    double total = 0;
    for (const Fate& fate : tasks) {
        total += fate.outcome == Outcome::Completed ? fate.finish - fate.arrival : 0;
    }
    return total / static_cast<double>(count(Outcome::Completed));
}

std::string Trial::transcript(double until) const {
    std::string text;
    for (const Event& event : events) {
        if (toSeconds(event.at) > until) {
            break;
        }
        text += fmt::format("{} {} ", micros(event.at), event.what.index());
        text += std::visit(
            Overloaded{
                [](const TaskPredicted& e) {
                    return fmt::format("{} {} {} {}", e.task.index(), micros(e.finish.expected), micros(e.finish.low),
                                       micros(e.finish.high));
                },
                [](const RunPredicted& e) { return fmt::format("{}", micros(e.finish.expected)); },
                [](const AttemptBound& e) { return fmt::format("{} {}", e.attempt.task.index(), e.endpoint.index()); },
                [](const AttemptSent& e) {
                    return fmt::format("{} {}", e.attempt.task.index(), e.allocation.shares[0].node.index());
                },
                [](const TaskEnded& e) { return fmt::format("{} {}", e.task.index(), nameOf(e.outcome)); },
                [](const auto&) { return std::string(); },
            },
            event.what);
        text += '\n';
    }
    return text;
}

} // namespace signalbox::test
