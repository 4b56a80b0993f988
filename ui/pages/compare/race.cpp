#include "ui/pages/compare/race.h"

#include "core/analysis/allocated_at.h"
#include "ui/figures/results/comparison_figures.h"

namespace signalbox::ui {

void Racer::Moments::index() {
    std::ranges::sort(times);
    sums.push_back(0);
    for (const Time time : times) {
        sums.push_back(sums.back() + toSeconds(time));
    }
}

std::size_t Racer::Moments::countUpTo(Time time) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
}

double Racer::Moments::secondsSince(Time time) const {
    const std::size_t count = countUpTo(time);
    return static_cast<double>(count) * toSeconds(time) - sums[count];
}

Racer::Racer(QString label, Ink ink, SnapshotPtr run) : label_(std::move(label)), ink_(ink), run_(std::move(run)) {
    for (std::size_t index = 0; index < run_->tasks.size(); ++index) {
        const TaskRecord& task = run_->tasks[index];
        const Time end = std::min(task.finish, run_->now);
        if (task.arrival == never) {
            continue;
        }
        finish_ = std::max(finish_, end);
        if (task.phase == TaskPhase::Completed) {
            completions_.times.push_back(end);
        }
        Time free = task.arrival;
        const auto waitUntil = [&](Time time) {
            if (free < std::min(time, end)) {
                waits_.push_back({free, std::min(time, end), TaskId(index)});
                waitBegins_.times.push_back(free);
                waitEnds_.times.push_back(waits_.back().to);
            }
        };
        for (const AttemptIndex attempt : run_->attemptsOf(TaskId(index))) {
            if (const AttemptRecord& record = (*run_)[attempt]; allocatedAt(record) != never) {
                waitUntil(allocatedAt(record));
                free = std::max(free, record.ended);
            }
        }
        waitUntil(end);
    }
    std::ranges::stable_sort(waits_, {}, &Wait::from);
    completions_.index();
    waitBegins_.index();
    waitEnds_.index();
}

Racer::Standing Racer::standingAt(Time time) const {
    return {completions_.countUpTo(time), waitBegins_.countUpTo(time) - waitEnds_.countUpTo(time),
            std::max(waitBegins_.secondsSince(time) - waitEnds_.secondsSince(time), 0.0)};
}

std::vector<TaskId> Racer::waitingAt(Time time, std::size_t most) const {
    std::vector<TaskId> tasks;
    for (auto wait = waits_.begin(); wait != waits_.end() && wait->from <= time && tasks.size() < most; ++wait) {
        if (wait->to > time) {
            tasks.push_back(wait->task);
        }
    }
    return tasks;
}

Race::Race(std::span<const Contender> contenders, const KeepGoing& keepGoing) {
    for (const Contender& contender : contenders) {
        SnapshotPtr run = contender.snapshot;
        if (run->depth < Depth::Full) {
            const Scenario scenario = withoutEtas(run->inputs.scenario());
            run = (contender.recorded() ? runAsRecorded(scenario) : simulateToEnd(scenario, {}, keepGoing)).snapshot;
        }
        for (const TaskRecord& task : run->tasks) {
            moments.insert(moments.end(), {task.arrival, task.finish});
        }
        for (const AttemptRecord& attempt : run->attempts) {
            moments.insert(moments.end(), {allocatedAt(attempt), attempt.ended});
        }
        racers.emplace_back(labelOf(contender), inkOf(contender), std::move(run));
    }
    std::erase(moments, never);
    std::ranges::sort(moments);
    moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
    if (moments.empty()) {
        moments.emplace_back();
    }
}

Time Race::momentAfter(Time time) const {
    const auto next = std::ranges::upper_bound(moments, time);
    return next == moments.end() ? end() : *next;
}

Time Race::momentBefore(Time time) const {
    const auto next = std::ranges::lower_bound(moments, time);
    return next == moments.begin() ? begin() : *std::prev(next);
}

} // namespace signalbox::ui
