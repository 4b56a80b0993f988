// What the Slurm back end asks, and when. slurm_answers.cpp reads the answers, and slurm_pending.cpp reports on jobs
// that wait.

#include "core/backends/slurm/slurm_backend.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/sbatch.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view jobScript =
#include "core/backends/slurm/job.sh.inc"
    ;

/// Keeps a round short, so that a stop never waits long.
constexpr std::size_t mostSubmissionsInRound = 25;

} // namespace

SlurmBackend::SlurmBackend(BackendContext context)
    : EndpointBackend(std::move(context)), stager_(context_, shellOf(context_.endpoint)), health_(context_),
      folder_(context_), recordPoll_(slurm::scaledBackoff(context_.place, 500ms, 5s)),
      queuePoll_(slurm::scaledBackoff(context_.place, 2s, 60s)),
      holdBackoff_(slurm::scaledBackoff(context_.place, 5s, 60s)) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { proceed(); });
    timer_.start(0);
}

void SlurmBackend::launch(const Job& job) {
    jobs_[job.id] = {.job = job, .launchedAt = context_.now()};
    stager_.stageFiles(job.task.details().files, context_.place.syncLevel,
                       [this, id = job.id](const FilesStaged& staged) {
                           const auto found = jobs_.find(id);
                           if (found != jobs_.end() && !staged.error.empty()) {
                               end(id, {.exit = Exit::TransferFailed, .message = staged.error});
                           } else if (found != jobs_.end()) {
                               found->second.status = Status::Unsent;
                               unsent_.push_back(id);
                               timer_.start(0);
                           }
                       });
}

void SlurmBackend::reattach(const Job& job) {
    jobs_[job.id] = {.job = job, .status = Status::Uncertain, .reattached = true, .launchedAt = context_.now()};
    queuePoll_.reset();
    timer_.start(0);
}

void SlurmBackend::stop(JobId job, Exit as) {
    const auto found = jobs_.find(job);
    if (found == jobs_.end()) {
        return;
    }
    slurm::JobFacts& facts = found->second.facts;
    if (found->second.status <= Status::Unsent) {
        end(job, {.exit = as});
    } else if (facts.stopAs.value_or(Exit::Withdrawn) == Exit::Withdrawn && (as != Exit::Withdrawn || !facts.started)) {
        facts.stopAs = as;
        urgent_ = true;
        timer_.start(0);
    }
}

void SlurmBackend::refreshOutput(JobId job) {
    if (const auto found = jobs_.find(job); found != jobs_.end() && found->second.facts.started) {
        found->second.watched = true;
    }
}

void SlurmBackend::wake() {
    health_.wake();
    queuePoll_.reset();
    timer_.start(0);
}

void SlurmBackend::finish() {
    finishing_ = true;
    if (busy_ || std::exchange(cleanedUp_, true)) {
        return;
    }
    std::string script;
    for (const JobId id : jobsWhere([](const Tracked& tracked) { return tracked.status > Status::Unsent; })) {
        script += fmt::format("cancel {}\n", id.name());
    }
    call(script + "cd .. && rm -rf " + shellPath(folder_.path()), [](std::string_view) {});
}

void SlurmBackend::proceed() {
    if (busy_ || finishing_) {
        return;
    }
    if (health_.dead()) {
        // Withdraw the jobs that were never sent, or the scheduler would count them as lost.
        for (const JobId id : jobsWhere([](const Tracked& tracked) { return tracked.status <= Status::Unsent; })) {
            end(id, {.exit = Exit::Withdrawn});
        }
    }
    const std::size_t sent = submittedCount();
    const Time now = context_.now();
    Time due = queuePoll_.due();
    if (sent > 0) {
        due = std::min(due, urgent_ ? now : recordPoll_.due());
    }
    if (health_.up() && folder_.opened() && sent < context_.endpoint.access.maxSubmitted) {
        for (auto next = unsent_.begin(); next != unsent_.end() && due > now; ++next) {
            due = std::min(due, submissionDue(jobs_.at(*next)));
        }
    }
    const bool copyWanted =
        !jobsWhere([](const Tracked& tracked) { return tracked.watched || tracked.status == Status::Over; }).empty();
    // Copies and rounds take turns when both are due.
    if (copyWanted && (!copiedLast_ || (due > now && health_.up()))) {
        copiedLast_ = true;
        copyOutput();
    } else if (due <= now) {
        copiedLast_ = false;
        startRound();
    } else {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(due - now));
    }
}

void SlurmBackend::startRound() {
    const Time now = context_.now();
    std::string script = submissions();
    const std::vector<JobId> asked = jobsWhere([](const Tracked& tracked) {
        return tracked.status == Status::Uncertain || tracked.status == Status::Submitted;
    });
    const bool listing = now >= queuePoll_.due();
    std::string names;
    for (const JobId id : asked) {
        script += controlCommands(jobs_.at(id), listing);
        names += ' ' + id.name();
    }
    if (listing) {
        queuePoll_.recordRequest(now);
        script += partitions_ ? "queue\n" : "partitions; queue\n";
    }
    // After squeue, so that a job which it shows as ended has written all that it will.
    script += "records" + names;
    recordPoll_.recordRequest(now);
    urgent_ = false;
    call(script, [this, asked](std::string_view answer) { readRound(answer, asked); });
}

const std::string& SlurmBackend::partitionOf(Tracked& tracked) const {
    if (!tracked.partition) {
        const PartitionId own = tracked.job.task.partition;
        tracked.partition = slurm::partitionFor(own ? context_.listener.catalog().partitions()[own] : "",
                                                context_.endpoint, *partitions_);
    }
    return *tracked.partition;
}

Time SlurmBackend::submissionDue(Tracked& tracked) const {
    const auto hold = holds_.find(partitionOf(tracked));
    return hold == holds_.end() ? Time(-forever) : hold->second.backoff.due();
}

std::size_t SlurmBackend::submittedCount() const {
    return jobsWhere([](const Tracked& tracked) { return tracked.status > Status::Unsent; }).size();
}

std::string SlurmBackend::submissions() {
    if (!health_.up() || !folder_.opened()) {
        return {};
    }
    const Time now = context_.now();
    const std::size_t sent = submittedCount();
    const std::size_t most =
        std::min<std::size_t>(sent + mostSubmissionsInRound, context_.endpoint.access.maxSubmitted);
    std::string script;
    for (auto next = unsent_.begin(); next != unsent_.end() && sent + submitting_.size() < most;) {
        Tracked& tracked = jobs_.at(*next);
        if (submissionDue(tracked) > now) {
            ++next;
            continue;
        }
        tracked.status = Status::Uncertain;
        script += submission(tracked);
        submitting_.push_back(*next);
        next = unsent_.erase(next);
    }
    return script.empty() ? "" : fmt::format("store job.sh {}\n{}", shellQuote(jobScript), script);
}

std::string SlurmBackend::submission(Tracked& tracked) {
    const Job& job = tracked.job;
    const Function& function = context_.listener.catalog()[job.task.function];
    slurm::Request request = slurm::requestOf(job.task, function, context_.endpoint);
    request.partition = partitionOf(tracked);
    request.nodes = std::max<std::int64_t>(std::ssize(job.allocation.shares), 1);
    for (const Share& share : job.allocation.shares) {
        request.each = eachMax(request.each, share.held);
    }
    for (const std::string& unmet : slurm::unmetRequests(job.task, function, request, context_.endpoint)) {
        constexpr std::size_t mostWarnings = 100;
        if (warned_.size() < mostWarnings && warned_.insert(unmet).second) {
            context_.note(LogLevel::Warning, unmet, job.task.id);
        }
    }
    // Slurm chooses the nodes, so the scheduler's names for them would mislead.
    std::map<std::string, std::string> env = job.env;
    env.erase("SIGNALBOX_NODES");
    return fmt::format("submit {0} {1} {2} --parsable --no-requeue --job-name={3}{0} --chdir=. --output=$(log {0}) "
                       "--error=$(log {0}) --open-mode=append job.sh {0} {4} {5} {6}\n",
                       job.id.name(), shellQuote(slurm::exports(env) + job.script),
                       slurm::sbatchOptions(request, context_.endpoint), folder_.prefix(),
                       request.timeLimit < forever ? std::max(request.timeLimit, Duration(1)).count() : 0,
                       std::max<Duration>(context_.place.grace, 1ms).count(), context_.place.outputCap.steps());
}

std::string SlurmBackend::controlCommands(const Tracked& tracked, bool listing) {
    const slurm::JobFacts& facts = tracked.facts;
    const std::string name = tracked.job.id.name();
    const std::string cancel = fmt::format("cancel {} {}\n", name, tracked.slurmId);
    if (tracked.goneAt != never) {
        const bool ask = slurm::needsAccounting(facts) &&
                         (!tracked.askedAccounting || (listing && (!facts.record || facts.accounting.lagging())));
        return (facts.started ? "" : fmt::format("seal {}\n", name)) +
               (ask ? fmt::format("past {} {}\n", name, tracked.slurmId) : "");
    }
    if (facts.stopAs == Exit::Withdrawn) {
        return fmt::format("seal {} && {}", name, cancel);
    }
    return (facts.stopAs || facts.requeued) && !tracked.cancelled ? fmt::format("seal {}; {}", name, cancel) : "";
}

void SlurmBackend::call(const std::string& script, std::function<void(std::string_view)> answered) {
    using Answer = slurm::RecordFolder::Answer;
    busy_ = true;
    folder_.call(timer_, script, [this, answered = std::move(answered)](const Answer& answer) {
        busy_ = false;
        if (finishing_) {
            finish();
            return;
        }
        if (answer.kind == Answer::Kind::Vanished) {
            noteVanished(answer.text);
            return;
        }
        submitting_.clear();
        const bool failed = answer.kind == Answer::Kind::Failed;
        if (std::exchange(linkFailed_, failed) != failed) {
            queuePoll_.reset();
        }
        failed ? health_.missed(answer.text) : answered(answer.text);
        proceed();
    });
}

void SlurmBackend::noteVanished(const std::string& why) {
    if (jobs_.empty() && health_.up()) {
        proceed(); // It may be back before it is needed.
        return;
    }
    context_.listener.halt(why);
    std::vector<JobId> unsent = jobsWhere([](const Tracked& tracked) { return tracked.status <= Status::Unsent; });
    std::ranges::copy(std::exchange(submitting_, {}), std::back_inserter(unsent));
    for (const JobId id : unsent) {
        end(id, {.exit = Exit::Withdrawn});
    }
}

void SlurmBackend::end(JobId id, Exited how) {
    if (Tracked& tracked = jobs_.at(id); tracked.facts.started) {
        reportStart(tracked);
        // It has made room under a limit on submitted jobs.
        for (auto& [partition, hold] : holds_) {
            hold.backoff.reset();
        }
    }
    jobs_.erase(id);
    std::erase(unsent_, id);
    if (jobs_.empty() && context_.endpoint.launchTime > Duration{}) {
        context_.listener.report(WarmthChanged{context_.id, Warmth::Cold});
    }
    context_.listener.ended(id, std::move(how));
    reportStarts();
}

std::vector<JobId> SlurmBackend::jobsWhere(const std::function<bool(const Tracked&)>& wanted) const {
    std::vector<JobId> found;
    for (const auto& [id, tracked] : jobs_) {
        if (wanted(tracked)) {
            found.push_back(id);
        }
    }
    return found;
}

BackendFactory slurmFactory() {
    return {checkSlurmEndpoint, makeBackend<SlurmBackend>};
}

} // namespace signalbox
