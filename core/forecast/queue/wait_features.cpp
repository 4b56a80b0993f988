#include "core/forecast/queue/wait_features.h"

namespace signalbox::queue_model {
namespace {

/// Stands for a start that running ahead never reaches, as when nodes are down that the job needs.
constexpr double longWait = 7 * 86400;

class FeatureList {
public:
    FeatureList(const ObservedJob& job, const Standing& standing, Time now)
        : job_(job), standing_(standing), now_(now), cpus_(job.task().request.cpus.value()) {}

    std::vector<float> all(Duration timeOfWeek) && {
        addRequest(timeOfWeek);
        addQueue();
        for (std::size_t likeness = 0; likeness < likenessCount; ++likeness) {
            addPeers(static_cast<Likeness>(likeness));
        }
        addGuesses();
        return {values_.begin(), values_.end()};
    }

private:
    void add(std::initializer_list<double> values) {
        for (const double value : values) {
            values_.push_back(static_cast<float>(std::isinf(value) ? longWait : value));
        }
    }

    void addRequest(Duration timeOfWeek) {
        constexpr std::uint32_t exactInFloat = 1U << 20U;
        const Resources& request = job_.task().request;
        const double hours = std::chrono::duration<double, std::chrono::hours::period>(timeOfWeek).count();
        add({cpus_, cpus_ / standing_.capacity, request.gpus.value(), request.memory.value() / std::max(cpus_, 1.0)});
        add({job_.limit(), job_.expected(), cpus_ * job_.limit(), static_cast<double>(job_.queue % exactInFloat)});
        add({toSeconds(now_ - job_.task().arrival), toSeconds(job_.fitted), std::fmod(hours, 24), hours});
    }

    void addQueue() {
        const Standing& it = standing_;
        add({it.byLimits, it.expected, it.unhindered, it.alone, it.amongOwn, it.fitsNow ? 1.0 : 0.0});
        add({it.freeCpus / it.capacity, it.freeCpus - cpus_, it.runningWork / it.capacity});
        add({it.jobsAhead, it.cpusAhead / it.capacity, it.workAhead / it.capacity});
        add({it.passedOver, it.longestWaitOfSmaller, it.smallerWaiting});
    }

    void addPeers(Likeness likeness) {
        constexpr double fewestStarts = 0.3;
        const Peers peers = othersLike(likeness);
        add({peers.waiting, standing_.longestWaitOf(likeness), peers.waiting / (peers.starts + fewestStarts)});
        add({peers.waits[1], peers.waits[2], peers.surprise, toSeconds(now_) - peers.lastStart});
        // Sites put limits on these sets of jobs, and not on those of one size.
        if (likeness <= Likeness::Queue) {
            add({peers.waits[0], peers.running, peers.mostRunning - peers.running,
                 peers.mostCpus - peers.runningCpus - cpus_});
            add({peers.waitingWork / std::max({peers.mostCpus, cpus_, 1.0}), peers.arrivedWork / standing_.capacity});
        }
    }

    /// Other guesses at the wait. They are products and maxima of the rest, which trees could only approach in steps.
    void addGuesses() {
        const Peers own = othersLike(Likeness::User);
        const double ownByLimits = own.waiting / std::max(own.mostRunning, 1.0) * job_.limit();
        add({ownByLimits, ownByLimits * own.shareOfLimit, own.shareOfLimit,
             own.waiting * cpus_ * job_.limit() / standing_.capacity});
        const double unhindered = std::min(standing_.unhindered, longWait);
        for (const Likeness likeness : {Likeness::All, Likeness::User, Likeness::Size}) {
            add({(unhindered + Peers::waitOffset) * std::exp(job_.peers.of(likeness).surprise)});
        }
        add({std::sqrt((standing_.byLimits + Peers::waitOffset) * (standing_.alone + Peers::waitOffset)),
             std::max(unhindered, standing_.amongOwn), std::max(unhindered, standing_.longestWaitOf(Likeness::User))});
    }

    /// Without the job itself, which is among them unless it is only imagined.
    [[nodiscard]] Peers othersLike(Likeness likeness) const {
        Peers peers = job_.peers.of(likeness).at(toSeconds(now_));
        if (job_.task().id) {
            peers.waiting -= 1;
            peers.waitingWork = std::max(0.0, peers.waitingWork - job_.work);
        }
        return peers;
    }

    const ObservedJob& job_;
    const Standing& standing_;
    Time now_;
    double cpus_;
    absl::InlinedVector<float, 128> values_;
};

} // namespace

WaitEvidence evidenceOf(const ObservedJob& job, const Standing& standing, Time now, Duration timeOfWeek) {
    return {.features = FeatureList(job, standing, now).all(timeOfWeek),
            .runAhead = standing.unhindered == neverStarts ? longWait : standing.unhindered,
            .siblings = job.peers.of(Likeness::User).waiting,
            .onArrival = now - job.task().arrival <= std::chrono::seconds(10)};
}

FeatureSet waitFeatures() {
    Peers none;
    ObservedJob job;
    job.peers.fill(&none);
    return {"waits 1", evidenceOf(job, {}, {}, {}).features.size()};
}

} // namespace signalbox::queue_model
