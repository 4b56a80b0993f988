#include "core/forecast/queue/observed_queue.h"

#include <fmt/format.h>

namespace signalbox::queue_model {
namespace {

/// Job names are without number, so they are hashed to this many functions. Only one user's are ever compared.
constexpr std::size_t nameClasses = 1024;
constexpr GroupId anyHardware{0};
/// Run times are skewed, so a queue that is run ahead on medians drains too soon.
constexpr double plannedQuantile = 0.6;

Models modelsForNames() {
    const auto catalog = std::make_shared<Catalog>();
    catalog->addEndpoint({.name = "cluster"});
    for (std::size_t index = 0; index < nameClasses; ++index) {
        catalog->addFunction({.name = std::to_string(index)});
    }
    return {catalog, {}, {}};
}

/// Unlike the library's hashes, it is the same in every process and version, as saved trees need.
std::uint32_t numberFor(std::string_view name) {
    constexpr std::uint32_t multiplier = 131;
    std::uint32_t hash = 0;
    for (const char letter : name) {
        hash = hash * multiplier + static_cast<unsigned char>(letter);
    }
    return hash;
}

FunctionId functionNamed(std::string_view name) {
    return FunctionId(numberFor(name) % nameClasses);
}

Catalog withClosures(Catalog catalog, const std::vector<NodeClosure>& closures) {
    catalog.setRules(std::make_shared<ClusterRules>(ClusterRules{.closures = closures}));
    return catalog;
}

} // namespace

double ObservedJob::expected() const {
    constexpr double guess = 3600;
    return std::max(1.0, runTime ? runTime->quantile(plannedQuantile) : std::min(guess, toSeconds(ruled.limit)));
}

double ObservedJob::limit() const {
    return ruled.limit == forever ? 2 * expected() : std::max(1.0, toSeconds(ruled.limit));
}

ObservedQueue::ObservedQueue() : runTimes_(modelsForNames()) {
    rules_.emplace(cluster_, nullptr, Time());
    makePools();
}

void ObservedQueue::describe(const ClusterDescription& cluster) {
    if (cluster == cluster_) {
        return;
    }
    // Closures change often, and leave priorities and limits as they are.
    cluster_.rules.closures = cluster.rules.closures;
    if (cluster != cluster_) {
        const bool sameNodes = cluster.endpoints == cluster_.endpoints;
        cluster_ = cluster;
        rules_ = AppliedRules(cluster_, &rules_->catalog(), std::max(now_, Time()));
        priorityOffsets_.clear();
        hiddenLoad_.shares.clear();
        for (ObservedJob& job : std::views::values(jobs_)) {
            job.allocation.shares.resize(sameNodes ? job.allocation.shares.size() : 0);
            applyRules(job, Task(job.task()));
        }
    }
    logged_ = withClosures(rules_->catalog(), cluster.rules.closures);
    makePools();
}

void ObservedQueue::imagineClosures(const std::vector<NodeClosure>& closures) {
    planned_ = withClosures(rules_->catalog(), closures);
    poolsImagined_ = !closures.empty();
    makePools();
}

void ObservedQueue::stopImagining() {
    if (poolsImagined_) {
        imagineClosures({});
    }
}

void ObservedQueue::makePools() {
    pools_.emplace(rules_->catalog(), logged_.closures(), planned_.closures(), now_);
    for (const auto& [partition, amounts] : mostInUse_) {
        if (pools_->guessed()) {
            pools_->atLeast(partition, amounts);
        }
    }
    demands_.clear();
    for (ObservedJob& job : std::views::values(jobs_)) {
        assignPools(job);
    }
}

void ObservedQueue::advanceTo(Time now) {
    constexpr std::size_t mostSpareDemands = 200;
    now_ = std::max(now_, now);
    rules_->advanceTo(now_, jobs_.size());
    if (now_ >= pools_->goodUntil() || demands_.size() > 2 * jobs_.size() + mostSpareDemands) {
        makePools();
    }
}

void ObservedQueue::applyRules(ObservedJob& job, const Task& identity) {
    Task task = rules_->taskOf(job.request);
    task.id = identity.id;
    task.function = identity.function;
    task.arrival = identity.arrival;
    job.ruled = rules_->jobOf(std::move(task));
    job.charges = rules_->chargesOf(job.ruled);
}

void ObservedQueue::assignPools(ObservedJob& job) {
    const Task& task = job.task();
    if (pools_->guessed()) {
        pools_->atLeast(task.partition, Amounts::of(task.request));
    }
    if (job.start != never) {
        job.demand = nullptr;
        job.holding = pools_->holdingOf(task, job.allocation);
        return;
    }
    const PartitionRules* partition = job.ruled.kind.partition;
    const bool exclusive = job.request.options.exclusive || (partition != nullptr && partition->wholeNodes);
    Demand demand = pools_->demandOf(rules_->catalog(), task, exclusive);
    demand.id = DemandId(demands_.size());
    job.demand = &*demands_.insert(std::move(demand)).first;
}

void ObservedQueue::foresee(ObservedJob& job) {
    const Task& task = job.task();
    assignPools(job);
    job.size = JobSize::of(task);
    job.queue = numberFor(fmt::format("{}|{}", job.request.partition, job.request.options.qos));
    job.peers = history_.peersOf(task, job.queue);
    job.runTime = runTimes_.predictRunTime(task, anyHardware, now_);
    job.work = job.expected() * task.request.cpus.value();
    const auto offset = priorityOffsets_.find({task.user, task.partition, task.jobClass});
    job.priorityOffset = offset == priorityOffsets_.end() ? lastPriorityOffset_ : offset->second;
}

ObservedJob ObservedQueue::imagine(const JobRequest& request) {
    poolsImagined_ = poolsImagined_ || pools_->guessed();
    ObservedJob job{.request = request};
    applyRules(job, {.function = functionNamed(""), .arrival = now_});
    foresee(job);
    return job;
}

ObservedJob& ObservedQueue::arrive(const JobRequest& request, std::string_view name, Time at) {
    advanceTo(at);
    const JobKey key(arrivals_++);
    ObservedJob& job = jobs_.emplace_hint(jobs_.end(), key, ObservedJob{.request = request})->second;
    applyRules(job, {.id = key, .function = functionNamed(name), .arrival = at});
    runTimes_.runTimes().taskArrived(job.task(), now_, runTimes_);
    foresee(job);
    QueueHistory::arrived(job.peers, job.work, now_);
    return job;
}

void ObservedQueue::start(JobKey key, Time at, Allocation allocation) {
    advanceTo(at);
    ObservedJob& job = jobs_.at(key);
    const Task& task = job.task();
    job.start = at;
    job.allocation = std::move(allocation);
    const Amounts used = inUse_[task.partition] += Amounts::of(task.request);
    Amounts& most = mostInUse_[task.partition];
    most = {.cpus = std::max(most.cpus, used.cpus), .gpus = std::max(most.gpus, used.gpus)};
    if (pools_->guessed()) {
        pools_->atLeast(task.partition, most);
    }
    assignPools(job);
    rules_->started(job.ruled, job.allocation);
    runTimes_.runTimes().attemptStarted(task, anyHardware, now_, runTimes_);
    job.runTime = runTimes_.predictRunTime(task, anyHardware, now_);
    QueueHistory::started(job.peers, task, job.work, job.runAhead, at);
}

void ObservedQueue::end(JobKey key, Time at) {
    advanceTo(at == never ? now_ : at);
    const auto entry = jobs_.extract(key);
    const ObservedJob& job = entry.mapped();
    if (job.start == never) {
        QueueHistory::withdrawn(job.peers, job.work);
    } else {
        inUse_[job.task().partition] -= Amounts::of(job.task().request);
        rules_->ended(job.ruled);
        QueueHistory::ended(job.peers, job.task(), now_ - job.start, now_);
        if (at != never) {
            // However it ended, it held its nodes for this long.
            runTimes_.runTimes().attemptEnded(job.task(), anyHardware, Exit::Succeeded, toSeconds(at - job.start),
                                              false, runTimes_);
        }
    }
    runTimes_.runTimes().taskEnded(job.task(), now_);
}

void ObservedQueue::revise(JobKey key, const JobRequest& request, Allocation allocation) {
    ObservedJob& job = jobs_.at(key);
    const bool changed = request != job.request;
    if (changed) {
        const Task before = job.task();
        job.request = request;
        applyRules(job, before);
        job.runTime = runTimes_.predictRunTime(job.task(), anyHardware, now_);
        if (job.start != never) {
            inUse_[before.partition] -= Amounts::of(before.request);
            inUse_[job.task().partition] += Amounts::of(request.resources);
            QueueHistory::resized(job.peers, request.resources.cpus - before.request.cpus);
        }
    }
    if (changed || job.start != never) {
        job.allocation = std::move(allocation);
        assignPools(job);
    }
}

void ObservedQueue::setPriority(JobKey key, double priority) {
    ObservedJob& job = jobs_.at(key);
    job.priorityOffset = priority - rules_->priorityOf(job.ruled);
    lastPriorityOffset_ = priorityOffsets_[{job.task().user, job.task().partition, job.task().jobClass}] =
        job.priorityOffset;
}

OrderedQueue ObservedQueue::ordered(std::span<const ObservedJob> imagined) {
    constexpr Duration passedOverAfter = std::chrono::minutes(30);
    OrderedQueue queue;
    queue.now = now_;
    queue.pools = &pools_->all();
    queue.openings = openingsOf(pools_->all(), now_);
    queue.counters = rules_->counters();
    queue.demands = demands_.size();
    std::ranges::transform(pools_->all(), std::back_inserter(queue.free), &Pool::capacity);
    std::vector<std::tuple<std::uint32_t, double, const ObservedJob*>> ranked;
    const auto rank = [&](const ObservedJob& job) {
        const PartitionRules* partition = job.ruled.kind.partition;
        ranked.emplace_back(partition != nullptr ? partition->tier : 1,
                            rules_->priorityOf(job.ruled) + job.priorityOffset, &job);
    };
    for (const ObservedJob& job : std::views::values(jobs_)) {
        if (job.start == never) {
            rank(job);
            continue;
        }
        const double elapsed = toSeconds(now_ - job.start);
        const double expected =
            std::max(1.0, job.runTime ? job.runTime->quantileGiven(plannedQuantile, elapsed) - elapsed : elapsed);
        queue.running.push_back({&job.holding, &job.charges,
                                 job.ruled.limit == forever ? 2 * expected : std::max(1.0, job.limit() - elapsed),
                                 expected});
        queue.ownEnds.emplace_back(job.task().user, expected);
        for (const auto& [counter, amount] : job.charges) {
            queue.counters[counter].room -= amount;
        }
    }
    std::ranges::sort(queue.ownEnds);
    addHiddenLoad(queue);
    for (const QueueMoment::Running& job : queue.running) {
        for (const auto& [pool, amounts] : *job.holding) {
            queue.free[pool] -= amounts;
        }
    }
    std::ranges::for_each(imagined, rank);
    const auto order = [](const auto& entry) { return std::pair(std::get<0>(entry), std::get<1>(entry)); };
    if (!std::ranges::is_sorted(ranked, std::greater(), order)) {
        std::ranges::stable_sort(ranked, std::greater(), order);
    }
    for (const auto& [tier, priority, job] : ranked) {
        queue.jobs.push_back(job);
        queue.waiting.push_back({job->demand, &job->charges, job->demand->part.cpus * job->demand->parts, job->limit(),
                                 job->expected(), job->fitted > passedOverAfter});
    }
    return queue;
}

/// Nothing tells when hidden jobs will end, so they are taken to do so evenly over a usual time limit.
void ObservedQueue::addHiddenLoad(OrderedQueue& queue) {
    constexpr int steps = 8;
    static const Charges uncounted;
    if (hiddenLoad_.shares.empty() || pools_->guessed()) {
        return;
    }
    double usualLimit = toSeconds(std::chrono::hours(12));
    for (const PartitionRules& partition : cluster_.rules.partitions) {
        usualLimit = std::min(usualLimit, toSeconds(partition.maxTime));
    }
    hiddenPart_ = pools_->holdingOf({}, hiddenLoad_);
    for (auto& [pool, amounts] : hiddenPart_) {
        amounts = amounts * (1.0 / steps);
    }
    for (int step = 1; step <= steps; ++step) {
        queue.running.push_back({&hiddenPart_, &uncounted, usualLimit * step / steps, usualLimit * step / steps / 2});
    }
}

void ObservedQueue::noteFitting(const OrderedQueue& queue) {
    const Time since = std::exchange(fittingNoted_, now_);
    for (std::size_t index = 0; since < now_ && index < queue.jobs.size(); ++index) {
        if (const Task& task = queue.jobs[index]->task();
            task.arrival <= since && queue.fits(queue.waiting[index], queue.free, 0)) {
            jobs_.at(task.id).fitted += now_ - since;
        }
    }
}

} // namespace signalbox::queue_model
