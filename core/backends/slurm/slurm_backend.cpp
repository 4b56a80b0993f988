// What the Slurm back end asks, and when. slurm_answers.cpp has what it makes of the answers.

#include "core/backends/slurm/slurm_backend.h"

#include "core/backends/command_template.h"
#include "core/backends/slurm/sbatch.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view jobScript =
#include "core/backends/slurm/job.sh.inc"
    ;
constexpr std::string_view loginScript =
#include "core/backends/slurm/login.sh.inc"
    ;

/// Keeps a round short, so that a stop never waits long.
constexpr std::size_t mostSubmissionsInRound = 25;

Pace paceWithin(const RunPlace& place, Duration shortest, Duration longest) {
    // The figures suit the default timeout. An operator who shortens it wants news sooner.
    const double scale = std::clamp(place.heartbeatTimeout / std::chrono::duration<double>(75), 0.1, 1.0);
    return {fromSeconds(toSeconds(shortest) * scale), fromSeconds(toSeconds(longest) * scale)};
}

} // namespace

SlurmBackend::SlurmBackend(BackendContext context)
    : context_(std::move(context)), shell_(shellOf(context_.endpoint)), stager_(context_, shell_), contact_(context_),
      folder_(fmt::format("{}/.signalbox-{}-{}", workFolder(context_.endpoint, context_.place.startFolder),
                          context_.place.token, context_.id.index())),
      prefix_(fmt::format("signalbox-{}-", context_.place.token.substr(0, 8))),
      openedFile_(context_.place.folder / fmt::format("slurm-{}.opened", context_.id.index())),
      opened_(std::filesystem::exists(openedFile_)), records_(paceWithin(context_.place, 500ms, 5s)),
      queue_(paceWithin(context_.place, 2s, 60s)), refusals_(paceWithin(context_.place, 5s, 5min)) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { proceed(); });
    timer_.start(0);
}

void SlurmBackend::launch(const Job& job) {
    jobs_[job.id] = {.job = job};
    stager_.stage(job.task.more().files, context_.place.syncLevel, [this, id = job.id](const Staged& staged) {
        const auto found = jobs_.find(id);
        if (found != jobs_.end() && !staged.error.empty()) {
            end(id, {.exit = Exit::TransferFailed, .message = staged.error});
        } else if (found != jobs_.end()) {
            found->second.phase = Phase::Unsent;
            line_.push_back(id);
            timer_.start(0);
        }
    });
}

void SlurmBackend::reattach(const Job& job) {
    jobs_[job.id] = {.job = job, .phase = Phase::Uncertain, .inherited = true};
    queue_.hurry();
    timer_.start(0);
}

void SlurmBackend::stop(JobId job, Exit as) {
    const auto found = jobs_.find(job);
    if (found == jobs_.end()) {
        return;
    }
    slurm::Evidence& evidence = found->second.evidence;
    if (found->second.phase <= Phase::Unsent) {
        end(job, {.exit = as});
    } else if (evidence.stopAs.value_or(Exit::Withdrawn) == Exit::Withdrawn &&
               (as != Exit::Withdrawn || !evidence.started)) {
        evidence.stopAs = as;
        urgent_ = true;
        timer_.start(0);
    }
}

void SlurmBackend::stage(const Stage& stage) {
    stager_.stage(stage.files, stage.level, [this, ticket = stage.ticket](Staged staged) {
        staged.ticket = ticket;
        context_.listener.report(std::move(staged));
    });
}

void SlurmBackend::refreshOutput(JobId job) {
    if (const auto found = jobs_.find(job); found != jobs_.end() && found->second.evidence.started) {
        found->second.watched = true;
    }
}

void SlurmBackend::wake() {
    contact_.wake();
    queue_.hurry();
    timer_.start(0);
}

void SlurmBackend::finish() {
    finishing_ = true;
    if (busy_ || std::exchange(cleanedUp_, true)) {
        return;
    }
    std::string script;
    for (const JobId id : jobsWhere([](const Tracked& tracked) { return tracked.phase > Phase::Unsent; })) {
        script += fmt::format("cancel {}\n", id.name());
    }
    call(script + "cd .. && rm -rf " + shellPath(folder_), [](std::string_view) {});
}

void SlurmBackend::proceed() {
    if (busy_ || finishing_) {
        return;
    }
    if (contact_.dead()) {
        // The scheduler cannot tell that these never left this computer.
        for (const JobId id : jobsWhere([](const Tracked& tracked) { return tracked.phase <= Phase::Unsent; })) {
            end(id, {.exit = Exit::Withdrawn});
        }
    }
    const std::size_t sent = jobsWhere([](const Tracked& tracked) { return tracked.phase > Phase::Unsent; }).size();
    const Time now = context_.listener.now();
    Time due = queue_.due();
    if (sent > 0) {
        due = std::min(due, urgent_ ? now : records_.due());
    }
    if (contact_.up() && opened_ && !line_.empty() && sent < context_.endpoint.access.maxSubmitted) {
        due = std::min(due, refused_ ? refusals_.due() : now);
    }
    const bool copyWanted =
        !jobsWhere([](const Tracked& tracked) { return tracked.watched || tracked.phase == Phase::Over; }).empty();
    // Copies and rounds take turns when both are due.
    if (copyWanted && (!copiedLast_ || (due > now && contact_.up()))) {
        copiedLast_ = true;
        copyOutput();
    } else if (due <= now) {
        copiedLast_ = false;
        talk();
    } else {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(due - now));
    }
}

void SlurmBackend::talk() {
    const Time now = context_.listener.now();
    std::string script = submissions();
    const std::vector<JobId> asked = jobsWhere(
        [](const Tracked& tracked) { return tracked.phase == Phase::Uncertain || tracked.phase == Phase::Submitted; });
    std::string names;
    for (const JobId id : asked) {
        script += interventions(jobs_.at(id));
        names += ' ' + id.name();
    }
    if (now >= queue_.due()) {
        queue_.asked(now);
        script += partitions_ ? "queue\n" : "partitions; queue\n";
    }
    // After squeue, so that a job which it shows as ended has written all that it will.
    script += "records" + names;
    records_.asked(now);
    urgent_ = false;
    call(script, [this, asked](std::string_view answer) { digest(answer, asked); });
}

std::string SlurmBackend::submissions() {
    const Time now = context_.listener.now();
    if (!contact_.up() || !opened_ || (refused_ && now < refusals_.due())) {
        return {};
    }
    std::string script;
    const std::size_t sent = jobsWhere([](const Tracked& tracked) { return tracked.phase > Phase::Unsent; }).size();
    const std::size_t most =
        std::min<std::size_t>(sent + mostSubmissionsInRound, context_.endpoint.access.maxSubmitted);
    for (std::size_t count = sent; count < most && !line_.empty(); ++count, line_.pop_front()) {
        Tracked& tracked = jobs_.at(line_.front());
        tracked.phase = Phase::Uncertain;
        script += submission(tracked);
    }
    return script.empty() ? "" : fmt::format("store job.sh {}\n{}", shellQuote(jobScript), script);
}

std::string SlurmBackend::submission(const Tracked& tracked) const {
    const Job& job = tracked.job;
    std::vector<std::string> partitions = slurm::partitionsOf(context_.endpoint, *partitions_);
    if (job.task.partition) {
        if (const std::string& own = context_.listener.catalog().partitions()[job.task.partition];
            partitions_->contains(own)) {
            partitions = {own};
        }
    }
    // Slurm chooses the nodes, so the scheduler's names for them would mislead.
    std::map<std::string, std::string> env = job.env;
    env.erase("SIGNALBOX_NODES");
    const Duration limit = slurm::timeLimitOf(job.task, context_.endpoint);
    return fmt::format("submit {0} {1} {2} --parsable --no-requeue --job-name={3}{0} --chdir=. --output=$(log {0}) "
                       "--error=$(log {0}) --open-mode=append job.sh {0} {4:.6f} {5:.3f} {6}\n",
                       job.id.name(), shellQuote(slurm::exports(env) + job.script),
                       slurm::sbatchOptions(job, context_.endpoint, partitions), prefix_,
                       limit < forever ? toSeconds(std::max(limit, Duration(1))) : 0.0,
                       std::max(toSeconds(context_.place.grace), 0.001), context_.place.outputCap.steps());
}

std::string SlurmBackend::interventions(const Tracked& tracked) {
    const slurm::Evidence& evidence = tracked.evidence;
    const std::string name = tracked.job.id.name();
    const std::string cancel = fmt::format("cancel {} {}\n", name, tracked.slurmId);
    if (tracked.goneAt != never) {
        return (evidence.started ? "" : fmt::format("seal {}\n", name)) +
               (evidence.state.empty() && !tracked.askedPast ? fmt::format("past {} {}\n", name, tracked.slurmId) : "");
    }
    if (evidence.stopAs == Exit::Withdrawn) {
        return fmt::format("seal {} && {}", name, cancel);
    }
    return (evidence.stopAs || evidence.requeued) && !tracked.cancelled ? fmt::format("seal {}; {}", name, cancel) : "";
}

void SlurmBackend::call(const std::string& script, std::function<void(std::string_view)> answered) {
    constexpr std::string_view mark = "entered\n";
    ProcessSpec spec = slurm::onLoginHost(
        context_.endpoint, fmt::format("prefix={}\n{}\nenter {} {}\nprintf '{}'\n{}\nexit 0", prefix_, loginScript,
                                       shellPath(folder_), opened_ || context_.place.recordsLost, mark, script));
    spec.timeout = 5min;
    busy_ = true;
    startProcess(timer_, spec, [this, mark, answered = std::move(answered)](const ProcessResult& result) {
        busy_ = false;
        const std::string_view answer = Shell::unmarked(result.out);
        if (finishing_) {
            finish();
            return;
        }
        const std::size_t at = answer.find(mark);
        const bool failed = !result.ok() || at == std::string_view::npos;
        if (std::exchange(linkFailed_, failed) != failed) {
            queue_.hurry();
        }
        if (!failed) {
            recordsDoubted_ = answer.starts_with("recreated");
            answered(answer.substr(at + mark.size()));
        } else {
            contact_.missed(shell_.remote() && result.status == Shell::linkFailed
                                ? shell_.explain(result.complaint())
                                : fmt::format("Cannot use {} ({}).", folder_, result.complaint()));
        }
        proceed();
    });
}

void SlurmBackend::end(JobId id, Exited how) {
    jobs_.erase(id);
    std::erase(line_, id);
    if (jobs_.empty() && context_.endpoint.launchTime > Duration{}) {
        context_.listener.report(WarmthChanged{context_.id, Warmth::Cold});
    }
    how.attempt = id.attempt;
    context_.listener.ended(id, std::move(how));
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

} // namespace signalbox
