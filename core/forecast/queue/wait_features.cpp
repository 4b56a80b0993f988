#include "core/forecast/queue/wait_features.h"

namespace signalbox::queue_model {

WaitEvidence evidenceOf(const ObservedJob& job, const Standing& standing, Time now, Duration localTime, bool counted) {
    // Stands for a start that running ahead never reaches, as when nodes are down that the job needs.
    constexpr double longWait = 7 * 86400;
    constexpr double hour = 3600;
    WaitEvidence evidence;
    evidence.features.reserve(128);
    const auto add = [&](auto... values) {
        (evidence.features.push_back(
             static_cast<float>(std::isinf(static_cast<double>(values)) ? longWait : static_cast<double>(values))),
         ...);
    };
    const Task& task = job.task();
    const double seconds = toSeconds(now);
    const double cpus = task.request.cpus.value();
    const double hours = toSeconds(localTime) / hour;
    add(cpus, cpus / standing.capacity, task.request.gpus.value(), task.request.memory.value() / std::max(cpus, 1.0),
        job.limit(), job.expected(), cpus * job.limit(), toSeconds(now - task.arrival), toSeconds(job.fitted),
        std::fmod(hours, 24), hours, job.queue);

    add(standing.starts[0], standing.starts[1], standing.starts[2], standing.alone, standing.amongOwn, standing.fitsNow,
        std::max(standing.starts[2], standing.amongOwn), standing.freeCpus / standing.capacity,
        standing.freeCpus - cpus, standing.runningWork / standing.capacity, standing.jobsAhead,
        standing.cpusAhead / standing.capacity, standing.workAhead / standing.capacity, standing.passedOver,
        standing.longestWaitOfSmaller, standing.smallerWaiting);

    for (std::size_t likeness = 0; likeness < likenessCount; ++likeness) {
        const Peers peers = job.peers.at(likeness)->at(seconds);
        const double waiting = peers.waiting - (counted ? 1 : 0);
        const double work = std::max(0.0, peers.waitingWork - (counted ? job.work : 0));
        add(waiting, standing.longestWait.at(likeness), peers.waits[1], peers.waits[2], peers.surprise,
            seconds - peers.lastStart, waiting / (peers.starts + 0.3));
        if (likeness <= static_cast<std::size_t>(Likeness::Queue)) {
            add(peers.waits[0], peers.running, peers.mostRunning - peers.running,
                peers.mostCpus - peers.runningCpus - cpus, work / std::max(peers.mostCpus, cpus),
                peers.arrivedWork / standing.capacity);
        }
    }
    evidence.runAhead = std::isinf(standing.starts[2]) ? longWait : standing.starts[2];
    return evidence;
}

std::size_t featureCount() {
    Peers none;
    ObservedJob job;
    job.peers.fill(&none);
    return evidenceOf(job, {}, {}, {}, false).features.size();
}

} // namespace signalbox::queue_model
