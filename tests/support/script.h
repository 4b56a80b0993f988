#pragma once

#include "core/model/events.h"
#include "core/model/scenario.h"

namespace signalbox::test {

/// A scenario and a stream of events for it, written by hand. Times are seconds, and events may be given in any order
/// of time.
class Script {
public:
    Scenario scenario{.strategy = "scripted"};

    EndpointId endpoint(Endpoint declared) {
        scenario.endpoints.push_back({std::move(declared)});
        const EndpointId id(scenario.endpoints.size() - 1);
        at(0, EndpointChanged{.endpoint = id, .health = Health::Alive});
        return id;
    }

    TaskId arrive(double time, TaskRow row = {}, std::string_view function = "f", std::string_view name = {}) {
        row.arrival = timeAt(time);
        row.function = tasks_->functions.intern(function);
        const TaskId id = tasks_->add(std::move(row), name);
        scenario.workload = tasks_;
        at(time, TaskArrived{id});
        return id;
    }

    void start(double time, AttemptId attempt, const Allocation& allocation, EndpointId where = EndpointId(0),
               AttemptKind kind = AttemptKind::First) {
        at(time, AttemptBound{.attempt = attempt, .endpoint = where, .kind = kind});
        at(time, AttemptSent{attempt, allocation});
        at(time, AttemptStarted{attempt});
    }

    void finish(double time, AttemptId attempt, int exitCode = 0) {
        at(time, AttemptEnded{attempt, exitCode == 0 ? Exit::Succeeded : Exit::Failed, exitCode});
        at(time, TaskEnded{attempt.task,
                           exitCode == 0 ? Outcome::Completed : Outcome::Failed,
                           attempt.number,
                           {exitCode == 0 ? EndCause::None : EndCause::AttemptFailed}});
    }

    /// One attempt on the first node.
    void run(TaskId task, double from, double to, double cpus = 1, int exitCode = 0) {
        start(from, {task, 1}, Allocation::on(NodeId(0), {Cpus::of(cpus)}));
        finish(to, {task, 1}, exitCode);
    }

    void at(double time, decltype(Event::what) what) { events_.emplace(timeAt(time), std::move(what)); }

    [[nodiscard]] std::vector<Event> events(double until = toSeconds(never)) const {
        std::vector<Event> result;
        for (auto next = events_.begin(); next != events_.upper_bound(timeAt(until)); ++next) {
            result.push_back({next->first, next->second});
        }
        return result;
    }

private:
    std::shared_ptr<Workload> tasks_ = std::make_shared<Workload>();
    std::multimap<Time, decltype(Event::what)> events_;
};

} // namespace signalbox::test
