#include "ui/pages/compare/race.h"

#include "core/analysis/allocated_at.h"
#include "core/run/preparation.h"
#include "core/run/simulation_job.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

/// A scene takes a pass over the tasks, and a race may show thirty a second.
constexpr std::size_t mostNarratedTasks = 2000;
constexpr std::size_t mostQueuedBlocks = 60;

void putInOrder(std::vector<Time>& moments) {
    std::erase(moments, never);
    std::ranges::sort(moments);
    moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
}

Racer racerOf(const Contender& contender, const KeepGoing& keepGoing) {
    SnapshotPtr run = contender.snapshot;
    std::shared_ptr<const History> history;
    const Scenario scenario = withoutEtas(run->inputs.scenario());
    const bool narrated = run->inputs.taskCount() <= mostNarratedTasks;
    if (contender.recorded()) {
        run = run->depth < Depth::Full ? runAsRecorded(scenario).snapshot : run;
    } else if (narrated || run->depth < Depth::Full) {
        SimulationJob job(prepareRun(scenario, Mode::Simulated), {});
        run = job.runToEnd(keepGoing).snapshot;
        history = narrated ? job.recorder().history() : nullptr;
    }
    return {labelOf(contender), inkOf(contender), std::move(run), std::move(history)};
}

} // namespace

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

Racer::Racer(QString label, Ink ink, SnapshotPtr run, std::shared_ptr<const History> history)
    : label_(std::move(label)), ink_(ink), run_(std::move(run)), history_(std::move(history)) {
    for (std::size_t index = 0; index < run_->tasks.size(); ++index) {
        const TaskRecord& task = run_->tasks[index];
        const Time end = std::min(task.finish, run_->now);
        if (task.arrival == never) {
            continue;
        }
        finish_ = std::max(finish_, end);
        arrivals_.times.push_back(task.arrival);
        moments_.insert(moments_.end(), {task.arrival, task.finish});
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
            const AttemptRecord& record = (*run_)[attempt];
            moments_.insert(moments_.end(), {record.bound, allocatedAt(record), record.ended});
            if (allocatedAt(record) != never) {
                starts_.times.push_back(allocatedAt(record));
                waitUntil(allocatedAt(record));
                free = std::max(free, record.ended);
            }
        }
        waitUntil(end);
    }
    std::ranges::stable_sort(waits_, {}, &Wait::from);
    for (const OutageRecord& outage : run_->outages) {
        moments_.insert(moments_.end(), {outage.from, outage.to});
    }
    putInOrder(moments_);
    for (Moments* kind : {&arrivals_, &starts_, &completions_, &waitBegins_, &waitEnds_}) {
        kind->index();
    }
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

Time Racer::momentAt(Time time) const {
    const auto next = std::ranges::upper_bound(moments_, time);
    return next == moments_.begin() ? never : *std::prev(next);
}

RaceScene Racer::sceneAt(Time time, Resource measure) const {
    const Time moment = momentAt(time);
    if (moment == never) {
        return {.caption = "Nothing has arrived yet."};
    }
    if (history_) {
        const auto next = std::ranges::upper_bound(moments_, moment);
        return sceneOf(*run_, *history_, moment, next == moments_.end() ? moment : *next, measure);
    }
    RaceScene scene{.at = moment};
    scene.caption = QString("Arriving: %1. Starting: %2. Finishing: %3.")
                        .arg(countText(arrivals_.countAt(moment)), countText(starts_.countAt(moment)),
                             countText(completions_.countAt(moment)));
    std::ranges::transform(waitingAt(moment, mostQueuedBlocks), std::back_inserter(scene.queue),
                           [&](TaskId task) { return blockOf(*run_, task, measure); });
    return scene;
}

Race::Race(std::span<const Contender> contenders, const KeepGoing& keepGoing) {
    for (const Contender& contender : contenders) {
        const Racer& racer = racers.emplace_back(racerOf(contender, keepGoing));
        moments.insert(moments.end(), racer.moments().begin(), racer.moments().end());
        anyKnowsDurations = anyKnowsDurations || contender.knowsDurations;
    }
    putInOrder(moments);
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
