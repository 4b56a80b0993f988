// What would a drain, a maintenance window or more jobs do to the queue?

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/watch/cluster_watch.h"
#include "core/watch/job_proposals.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Each list is a host list, in which a partition stands for its nodes. No list at all is the whole cluster.
std::vector<std::string> nodesListed(const Catalog& catalog, const std::vector<std::string>& lists) {
    const auto known = catalog.nodesByName();
    const auto allNames = [&] { return formats::textsOf(std::views::keys(known)); };
    if (lists.empty()) {
        return allNames();
    }
    std::set<std::string> names;
    for (const std::string& list : lists) {
        for (const std::string& name : formats::expandHostlist(list, limits::nodes)) {
            if (known.contains(name)) {
                names.insert(name);
                continue;
            }
            const PartitionId partition = catalog.partitions().find(name);
            if (!partition) {
                throw InputError(fmt::format("the cluster has no node or partition {}", formats::shown(name)),
                                 suggestNames(name, allNames()));
            }
            for (const auto& [node, id] : known) {
                if (catalog[catalog.endpointOf(id)].inPartition(partition)) {
                    names.insert(node);
                }
            }
        }
    }
    if (names.empty()) {
        throw InputError("the list of nodes names none", "Write it as node[01-04,07],gpu1.");
    }
    return {names.begin(), names.end()};
}

void completeClosure(NodeClosure& closure, const Catalog& catalog, Time now) {
    if (std::ranges::none_of(catalog.endpoints(), &Endpoint::cpusGiven)) {
        throw InputError("the cluster hides its nodes, so nothing can be said of closing some",
                         "Only more jobs can be tried on it.");
    }
    closure.nodes = nodesListed(catalog, closure.nodes);
    closure.from = std::max(closure.from, now);
    if (closure.to <= closure.from) {
        throw InputError("the nodes would be back before they are taken away",
                         "Give an end that is after the start, and after now.");
    }
    if (closure.name.empty()) {
        closure.name = closure.kind == NodeClosure::Kind::Down ? "drained" : "maintenance";
    }
}

/// A job without a partition goes to the busiest that would take it.
void completeJobs(std::vector<JobRequest>& jobs, JobProposals& proposals) {
    std::optional<JobRequest> asked;
    JobRequest completed;
    for (JobRequest& job : jobs) {
        if (job != asked) {
            asked = job;
            const std::vector<JobProposal> options = proposals.propose(job);
            const auto taken = std::ranges::find(options, "", &JobProposal::refusal);
            if (taken == options.end()) {
                throw InputError(fmt::format("a new job could never start in the partition {}{}",
                                             formats::shown(options.front().request.partition),
                                             options.size() > 1 ? ", nor in any other" : ""),
                                 options.front().refusal);
            }
            completed = taken->request;
        }
        job = completed;
    }
}

class OutcomeTally {
public:
    explicit OutcomeTally(Time now) : now_(now) {}

    void addFinish(const JobForecast& job) {
        if (const Time finish = job.finish.expected; finish != never) {
            outcome_.lastFinish = outcome_.lastFinish == never ? finish : std::max(outcome_.lastFinish, finish);
        }
    }

    void addWaiting(const JobForecast& job, bool inMean) {
        const Time start = job.start.expected;
        if (start == never) {
            ++outcome_.stuck;
            return;
        }
        outcome_.starts.push_back(start);
        if (inMean) {
            waited_ += toSeconds(std::max(start, now_) - now_);
            ++inMean_;
        }
    }

    QueueOutcome take() {
        std::ranges::sort(outcome_.starts);
        outcome_.waiting = outcome_.starts.size();
        outcome_.meanWait = fromSeconds(inMean_ > 0 ? waited_ / inMean_ : 0);
        return std::move(outcome_);
    }

private:
    Time now_;
    QueueOutcome outcome_;
    double waited_ = 0;
    double inMean_ = 0;
};

} // namespace

ClusterWhatIf ClusterWatch::whatIf(QueueChange change) const {
    const ClusterStatus& status = log_.status;
    JobProposals proposals(log_);
    if (change.closures.empty() && change.jobs.empty()) {
        throw InputError("nothing is changed", "Drain some nodes, or add a maintenance window or some jobs.");
    }
    for (NodeClosure& closure : change.closures) {
        completeClosure(closure, proposals.catalog(), status.polledAt);
    }
    completeJobs(change.jobs, proposals);

    const Workload& jobs = *log_.scenario.workload;
    const UserId me = jobs.users.find(status.user);
    ClusterWhatIf result{.at = status.polledAt};
    OutcomeTally current(result.at);
    OutcomeTally changed(result.at);
    OutcomeTally added(result.at);
    for (const QueueForecast& after : forecaster_.forecast(change)) {
        if (!after.job) {
            added.addWaiting(after.times, true);
            added.addFinish(after.times);
            continue;
        }
        const QueueForecast* before = status.forecastOf(after.job);
        if (before == nullptr) {
            continue;
        }
        current.addFinish(before->times);
        changed.addFinish(after.times);
        const QueueEntry* entry = status.entryOf(after.job);
        const Time start = before->times.start.expected;
        // What waits for a person, or for a job that cannot be seen, is not stuck for want of nodes.
        if (entry == nullptr || (start == never && entry->hold != QueueEntry::Hold::None)) {
            continue;
        }
        // The means are over the same jobs, or to strand the longest waits would seem to shorten the queue.
        const bool inMean = start != never && after.times.start.expected != never;
        current.addWaiting(before->times, inMean);
        changed.addWaiting(after.times, inMean);
        if (me && jobs.rows()[after.job].user == me) {
            result.mine.push_back({jobs.name(after.job), start, after.times.start.expected});
        }
    }
    result.current = current.take();
    result.changed = changed.take();
    result.added = added.take();
    return result;
}

} // namespace signalbox
