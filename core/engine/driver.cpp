#include "core/engine/driver.h"

#include "core/engine/oversize.h"

#include <set>

namespace signalbox {

Driver::Driver(RunInputs inputs, StrategyRow strategy, Executor& executor, Time start)
    : inputs_(std::move(inputs)), strategy_(std::move(strategy)), executor_(&executor),
      scheduler_(inputs_.sharedCatalog(), strategy_, inputs_.scenario().settings, inputs_.scenario().priors,
                 inputs_.scenario().seed, start) {
    scheduler_.setLive(inputs_.mode() == Mode::Live);
    if (const Workload& tasks = *inputs_.scenario().workload; inputs_.mode() == Mode::Simulated) {
        periodStart_ = tasks.periodStart;
        nodesByName_ = periodStart_ ? inputs_.catalog().nodesByName() : nodesByName_;
        anyWithdrawn_ = std::ranges::any_of(tasks.rows(), [](const TaskRow& row) { return row.truth.withdrawn; });
    }
    scheduleArrivals(TaskId(0));
}

bool Driver::ranBeforePeriod(TaskId id) const {
    return periodStart_ && inputs_.arrival(id) < *periodStart_ && inputs_.recording(id) != nullptr &&
           inputs_.recording(id)->start < *periodStart_;
}

Time Driver::dueAt(TaskId id) const {
    const Time arrival = inputs_.arrival(id);
    return periodStart_ ? std::max(arrival, ranBeforePeriod(id) ? inputs_.recording(id)->start : *periodStart_)
                        : arrival;
}

std::vector<NodeId> Driver::recordedNodes(TaskId id) {
    std::set<NodeId> nodes;
    for (const auto name : std::views::split(inputs_.recording(id)->host, ',')) {
        if (const auto found = nodesByName_.find(std::string_view(name.begin(), name.end()));
            found != nodesByName_.end()) {
            nodes.insert(found->second);
        }
    }
    return {nodes.begin(), nodes.end()};
}

void Driver::withdrawDue(Time now) {
    while (withdrawals_.next() <= now && withdrawals_.next() != never) {
        scheduler_.cancel(withdrawals_.pop().second, EndCause::Withdrawn);
    }
}

/// Nobody knows how long such a job would have run, and to let it run would add work that the cluster never did.
void Driver::withdrawStarted(std::size_t firstEvent) {
    for (const Event& event : std::span(scheduler_.events()).subspan(firstEvent)) {
        if (const auto* started = std::get_if<AttemptStarted>(&event.what);
            started != nullptr && inputs_.truth(started->attempt.task).withdrawn) {
            withdrawals_.add(event.at, started->attempt.task);
        }
    }
}

void Driver::scheduleArrivals(TaskId first) {
    statuses_.resize(inputs_.taskCount(), Status::Expected);
    for (std::size_t index = first.index(); index < inputs_.taskCount(); ++index) {
        arrivals_.emplace_back(index);
    }
    const auto pending = std::span(arrivals_).subspan(arrived_);
    const auto arrivalOf = [&](TaskId id) { return dueAt(id); };
    if (!std::ranges::is_sorted(pending, {}, arrivalOf)) {
        std::ranges::stable_sort(pending, {}, arrivalOf);
    }
    findNextArrival();
}

void Driver::findNextArrival() {
    while (arrived_ < arrivals_.size() && statuses_[arrivals_[arrived_]] != Status::Expected) {
        ++arrived_;
    }
    nextArrival_ = arrived_ < arrivals_.size() ? dueAt(arrivals_[arrived_]) : never;
}

void Driver::restore(const std::vector<Recovered>& tasks) {
    for (const Recovered& task : tasks) {
        if (task.outcome != Outcome::Completed && task.past.attemptsMade > 0) {
            attemptsMade_[task.task] = task.past.attemptsMade;
        }
        if (task.outcome) {
            if (*task.outcome == Outcome::Failed) {
                scheduler_.countFailedTask();
            }
            statuses_[task.task] = *task.outcome == Outcome::Completed ? Status::Completed : Status::NotCompleted;
        }
    }
    for (const Recovered& task : tasks) {
        if (!task.outcome) {
            arrive(task.task, &task.past);
        }
    }
    findNextArrival();
}

void Driver::arrive(TaskId id, const TaskHistory* past) {
    Task task = inputs_.task(id);
    Admission admission{.known = strategy_.knowsDurations ? inputs_.truth(id).duration : forever, .past = past};
    if (!task.details().after.empty()) {
        recordOutcomes();
        for (const TaskId earlier : task.details().after) {
            if (statuses_[earlier] == Status::NotCompleted) {
                admission.failedAfter = earlier;
            } else if (statuses_[earlier] != Status::Completed) {
                admission.unfinishedAfter.push_back(earlier);
            }
        }
        std::ranges::sort(admission.unfinishedAfter);
        admission.unfinishedAfter.erase(std::ranges::unique(admission.unfinishedAfter).begin(),
                                        admission.unfinishedAfter.end());
    }
    std::vector<NodeId> nodes;
    if (ranBeforePeriod(id)) {
        admission.recordedNodes = &(nodes = recordedNodes(id));
    }
    if (anyWithdrawn_ && inputs_.truth(id).withdrawn) {
        withdrawals_.add(after(task.arrival, inputs_.truth(id).duration), id);
    }
    statuses_[id] = Status::Present;
    const std::optional<Note> warning = fitToDetectedMemory(task, scheduler_.state());
    scheduler_.submit(std::move(task), admission);
    if (warning && past == nullptr) {
        scheduler_.report(*warning);
    }
}

void Driver::recordOutcomes() {
    const std::vector<Event>& events = scheduler_.events();
    for (; eventsRecorded_ < events.size(); ++eventsRecorded_) {
        if (const auto* ended = std::get_if<TaskEnded>(&events[eventsRecorded_].what)) {
            statuses_[ended->task] = ended->outcome == Outcome::Completed ? Status::Completed : Status::NotCompleted;
            if (ended->outcome == Outcome::Completed && !attemptsMade_.empty()) {
                attemptsMade_.erase(ended->task);
            }
        } else if (const auto* attempt = std::get_if<AttemptEnded>(&events[eventsRecorded_].what);
                   attempt != nullptr && attempt->exit != Exit::Succeeded && attempt->exit != Exit::Superseded) {
            std::uint32_t& made = attemptsMade_[attempt->attempt.task];
            made = std::max(made, attempt->attempt.number);
        }
    }
}

std::vector<Event>& Driver::events() {
    recordOutcomes();
    // The caller may empty it. If it does not, recording the same outcomes again does no harm.
    eventsRecorded_ = 0;
    return scheduler_.events();
}

void Driver::step(Time now, std::size_t mostArrivals) {
    scheduler_.advance(now);
    const std::size_t firstEvent = scheduler_.events().size();
    // Before the reports too, so that none of these jobs can complete.
    withdrawDue(now);
    exchange_.settle(scheduler_, *executor_);
    for (; nextArrival_ <= now && mostArrivals > 0; --mostArrivals) {
        arrive(arrivals_[arrived_]);
        findNextArrival();
    }
    withdrawDue(now);
    exchange_.pass(scheduler_, *executor_);
    if (anyWithdrawn_) {
        withdrawStarted(firstEvent);
    }
    if (done() && !expectsMore_) {
        scheduler_.endPilots();
        exchange_.settle(scheduler_, *executor_);
    }
}

void Driver::setInputs(RunInputs inputs) {
    inputs_ = std::move(inputs);
    if (inputs_.sharedCatalog() != scheduler_.state().catalog) {
        scheduler_.setCatalog(inputs_.sharedCatalog());
    }
    if (inputs_.taskCount() > statuses_.size()) {
        scheduleArrivals(TaskId(statuses_.size()));
    }
}

void Driver::shrinkToFit() {
    // A copy of a container takes only the room that its items need.
    scheduler_ = Scheduler(scheduler_);
    arrivals_ =
        std::vector(arrivals_.begin() + static_cast<std::ptrdiff_t>(std::exchange(arrived_, 0)), arrivals_.end());
}

void Driver::setStrategy(StrategyRow strategy, const Settings& settings) {
    for (const TaskId id : scheduler_.state().tasks.ids()) {
        scheduler_.disclose(id, strategy.knowsDurations ? inputs_.truth(id).duration : forever);
    }
    scheduler_.setStrategy(strategy, settings);
    strategy_ = std::move(strategy);
}

bool Driver::cancel(TaskId task) {
    if (task.index() >= statuses_.size()) {
        return false;
    }
    if (statuses_[task] == Status::Expected) {
        // It arrives early and is cancelled at once, so that the tasks that depend on it are cancelled too.
        arrive(task);
        findNextArrival();
    }
    return scheduler_.cancel(task);
}

bool Driver::retry(TaskId task) {
    if (scheduler_.state().tasks.find(task) != nullptr) {
        return scheduler_.retry(task);
    }
    recordOutcomes();
    if (task.index() >= statuses_.size() || statuses_[task] != Status::NotCompleted) {
        return false;
    }
    scheduler_.events().emplace_back(scheduler_.state().now, TaskArrived{task});
    const TaskHistory past{.attemptsMade = attemptsMade_[task],
                           .nextKind = attemptsMade_[task] > 0 ? AttemptKind::Retry : AttemptKind::First};
    arrive(task, &past);
    return true;
}

void Driver::stop(EndCause cause) {
    scheduler_.endAll(cause);
    for (; nextArrival_ != never; findNextArrival()) {
        const TaskId id = arrivals_[arrived_];
        statuses_[id] = Status::NotCompleted;
        scheduler_.events().emplace_back(scheduler_.state().now,
                                         TaskEnded{id, Outcome::Cancelled, 0, {.cause = cause}});
    }
}

} // namespace signalbox
