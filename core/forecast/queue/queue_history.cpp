#include "core/forecast/queue/queue_history.h"

namespace signalbox::queue_model {
namespace {

std::size_t sizeClassOf(double amount) {
    return std::min(static_cast<std::size_t>(std::log2(std::max(amount, 1.0))), JobSize::classes - 1);
}

double logOfWait(double seconds) {
    return std::log(seconds + Peers::waitOffset);
}

void moveTowards(double& average, double sample, double share) {
    average = std::isnan(average) ? sample : std::lerp(average, sample, share);
}

} // namespace

JobSize JobSize::of(const Task& task) {
    // So that a quarter, half and whole hour each begin a class.
    constexpr double shortestLimit = 56;
    return {sizeClassOf(task.request.cpus.value()), sizeClassOf(toSeconds(task.timeLimit) / shortestLimit)};
}

Peers Peers::at(double now) const {
    constexpr double peakLife = 5 * 86400;
    constexpr double rateLife = 4 * 3600;
    const double elapsed = std::max(now - fadedAt, 0.0);
    const double peakKept = std::exp(-elapsed / peakLife);
    const double rateKept = std::exp(-elapsed / rateLife);
    Peers faded = *this;
    faded.mostRunning = std::max(running, mostRunning * peakKept);
    faded.mostCpus = std::max(runningCpus, mostCpus * peakKept);
    faded.starts *= rateKept;
    faded.arrivedWork *= rateKept;
    faded.fadedAt = now;
    return faded;
}

PeersOfJob QueueHistory::peersOf(const Task& task, std::uint32_t queue) {
    constexpr std::size_t mostIdleShapes = 50'000;
    if (peers_.size() > sweepAt_ + mostIdleShapes) {
        absl::erase_if(peers_, [](const auto& entry) {
            return std::get<Likeness>(entry.first) == Likeness::Shape &&
                   entry.second.waiting + entry.second.running == 0;
        });
        sweepAt_ = peers_.size();
    }
    using enum Likeness;
    const JobSize size = JobSize::of(task);
    const std::uint32_t user = task.user.index();
    return {{&peers_[{All, 0, 0, 0, 0}], &peers_[{User, user, 0, 0, 0}],
             &peers_[{Shape, user, queue, task.request.cpus.steps(), task.timeLimit.count()}],
             &peers_[{Queue, 0, queue, 0, 0}], &peers_[{Width, 0, 0, size.width, 0}],
             &peers_[{Limit, 0, 0, 0, size.limit}], &peers_[{Size, 0, 0, size.width, size.limit}]}};
}

void QueueHistory::arrived(const PeersOfJob& job, double work, Time now) {
    for (Peers* peers : job) {
        *peers = peers->at(toSeconds(now));
        peers->waiting += 1;
        peers->waitingWork += work;
        peers->arrivedWork += work;
    }
}

void QueueHistory::started(const PeersOfJob& job, const Task& task, double work, std::optional<double> runAhead,
                           Time now) {
    constexpr std::array shares{1.0, 0.3, 0.05};
    constexpr double shareOfSurprise = 0.2;
    const double wait = logOfWait(std::max(toSeconds(now - task.arrival), 0.0));
    withdrawn(job, work);
    for (Peers* peers : job) {
        peers->running += 1;
        peers->runningCpus += task.request.cpus.value();
        *peers = peers->at(toSeconds(now));
        peers->starts += 1;
        peers->lastStart = toSeconds(now);
        for (std::size_t index = 0; index < shares.size(); ++index) {
            moveTowards(peers->waits.at(index), wait, shares.at(index));
        }
        if (runAhead) {
            moveTowards(peers->surprise, wait - logOfWait(*runAhead), shareOfSurprise);
        }
    }
}

void QueueHistory::resized(const PeersOfJob& job, Cpus more) {
    for (Peers* peers : job) {
        peers->runningCpus += more.value();
    }
}

void QueueHistory::withdrawn(const PeersOfJob& job, double work) {
    for (Peers* peers : job) {
        peers->waiting -= 1;
        peers->waitingWork = peers->waiting > 0 ? peers->waitingWork - work : 0;
    }
}

void QueueHistory::ended(const PeersOfJob& job, const Task& task, Duration ran, Time now) {
    constexpr double shareOfLatest = 0.02;
    for (Peers* peers : job) {
        *peers = peers->at(toSeconds(now));
        peers->running -= 1;
        moveTowards(peers->shareOfLimit, toSeconds(ran) / std::max(1.0, toSeconds(task.timeLimit)), shareOfLatest);
        peers->runningCpus -= task.request.cpus.value();
    }
}

} // namespace signalbox::queue_model
