// How the pilot back end gives jobs to pilots, and judges the endpoint's health. pilot_rounds.cpp talks to Slurm.

#include "core/backends/pilot/pilot_backend.h"

#include "core/backends/agent/agent_messages.h"
#include "core/backends/pilot/pilot_check.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

using namespace std::chrono_literals;

PilotBackend::PilotBackend(BackendContext context)
    : EndpointBackend(std::move(context)), health_(context_), folder_(context_), ledger_(context_),
      site_{.context = context_,
            .folder = folder_.path(),
            .stager = std::make_shared<Stager>(context_, shellOf(context_.endpoint)),
            .linkChanged = [this](bool up) { noteLink(up); },
            .notGiven =
                [this](const std::string& name, const Job& job) {
                    const auto named = [&](const PilotJob& pilot) { return pilot.intent().name == name; };
                    reattachBefore(std::ranges::find_if(pilots_, named), job);
                }},
      queuePoll_(slurm::scaledBackoff(context_.place, 2s, 60s)) {
    for (const PilotIntent& intent : ledger_.intents() | std::views::reverse) {
        const bool latest = !berths_.contains(intent.berth);
        pilots_.emplace_front(site_, intent, latest ? PilotJob::Origin::Inherited : PilotJob::Origin::Replaced);
        berths_.try_emplace(intent.berth, &pilots_.front());
    }
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { proceed(); });
    timer_.start(0);
    heartbeat_.callOnTimeout([this] { checkHeartbeats(); });
    heartbeat_.start(std::chrono::ceil<std::chrono::milliseconds>(context_.place.heartbeatPeriod()));
}

void PilotBackend::startPilot(BerthId berth) {
    if (const auto held = berths_.find(berth); held != berths_.end() && !held->second->ended()) {
        return;
    }
    try {
        berths_[berth] = &pilots_.emplace_back(site_, ledger_.add(berth), PilotJob::Origin::New);
        timer_.start(0);
    } catch (const EnvironmentError& error) {
        context_.listener.report(PilotChanged{.endpoint = context_.id,
                                              .berth = berth,
                                              .phase = PilotPhase::Ended,
                                              .end = PilotEnd::Failed,
                                              .message = error.what()});
    }
}

void PilotBackend::endPilot(BerthId berth) {
    if (const auto held = berths_.find(berth); held != berths_.end()) {
        held->second->release();
        timer_.start(0);
    }
}

PilotJob* PilotBackend::pilotOn(NodeId node) const {
    const auto held = berths_.find(context_.endpoint.berthOf(node));
    return held != berths_.end() && held->second->running() ? held->second : nullptr;
}

std::string PilotBackend::hostOf(NodeId node) const {
    const PilotJob* pilot = pilotOn(node);
    return pilot != nullptr ? pilot->agents().address(node) : "";
}

void PilotBackend::launch(const Job& job) {
    if (PilotJob* pilot = pilotOn(nodeOf(job))) {
        pilot->agents().agentFor(job).launch(withSlurmSettings(job));
    } else {
        context_.listener.ended(job.id, {.exit = Exit::Withdrawn});
    }
}

Job PilotBackend::withSlurmSettings(Job job) const {
    job.task.timeLimit = slurm::timeLimitOf(job.task, context_.endpoint);
    // Programs size themselves by these, as they would in a job of their own.
    const std::string cpus = fmt::format("{}", std::max(1.0, std::ceil(heldBy(job).cpus.value())));
    const std::string nodes = std::to_string(job.allocation.shares.size());
    job.env.insert({{"SLURM_CPUS_PER_TASK", cpus},
                    {"SRUN_CPUS_PER_TASK", cpus},
                    {"SLURM_CPUS_ON_NODE", cpus},
                    {"SLURM_NTASKS", nodes},
                    {"SLURM_JOB_NUM_NODES", nodes}});
    if (const auto named = job.env.find("SIGNALBOX_NODES"); named != job.env.end()) {
        const Catalog& catalog = context_.listener.catalog();
        std::vector<std::string> names;
        for (const Share& share : job.allocation.shares) {
            const PilotJob* pilot = catalog.endpointOf(share.node) == context_.id ? pilotOn(share.node) : nullptr;
            names.push_back(pilot != nullptr ? pilot->agents().nodeName(share.node) : catalog.nodeName(share.node));
        }
        named->second = fmt::format("{}", fmt::join(names, ","));
    }
    return job;
}

/// The session knows a job's berth but not its pilot, so each pilot of that berth is asked in turn, the latest first.
void PilotBackend::reattachBefore(Pilots::iterator later, const Job& job) {
    const BerthId berth = context_.endpoint.berthOf(nodeOf(job));
    for (PilotJob& pilot : std::ranges::subrange(pilots_.begin(), later) | std::views::reverse) {
        if (pilot.intent().berth == berth) {
            Job limited = job;
            limited.task.timeLimit = slurm::timeLimitOf(job.task, context_.endpoint);
            pilot.agents().agentFor(job).reattach(limited);
            return;
        }
    }
    context_.listener.ended(job.id, context_.place.recordsLost
                                        ? Exited{.exit = Exit::Lost, .message = "the records of its pilot were lost"}
                                        : Exited{.exit = Exit::Withdrawn});
}

void PilotBackend::noteLink(bool up) {
    if (finishing_) {
        return;
    }
    if (!up) {
        queuePoll_.reset(); // The pilot has probably ended.
        timer_.start(0);
    }
    std::ranges::for_each(berths_ | std::views::values, &PilotJob::review);
    reportHealth();
}

void PilotBackend::checkHeartbeats() {
    for (PilotJob& pilot : pilots_) {
        pilot.agents().checkHeartbeats();
        pilot.review();
        if (health_.dead()) {
            // Or the scheduler would count them as lost.
            pilot.agents().withdrawUnsent();
        }
    }
    reportHealth();
}

void PilotBackend::reportHealth() {
    if (slurmAnswers_ && std::ranges::none_of(berths_ | std::views::values, &PilotJob::unannounced)) {
        health_.heard();
    }
}

void PilotBackend::noteMissed(const std::string& why) {
    if (std::exchange(slurmAnswers_, false)) {
        queuePoll_.reset();
    }
    std::ranges::for_each(pilots_, &PilotJob::forgiveSilence);
    // Tasks need no controller once their pilot runs, and must not be given up for lost with it.
    if (!health_.up() ||
        std::ranges::none_of(pilots_, [](const PilotJob& pilot) { return pilot.agents().anyAnswers(); })) {
        health_.missed(why);
    }
}

void PilotBackend::wake() {
    health_.wake();
    for (PilotJob& pilot : pilots_) {
        pilot.forgiveSilence();
        pilot.agents().wake();
    }
    queuePoll_.reset();
    timer_.start(0);
}

void PilotBackend::finish() {
    if (!std::exchange(finishing_, true)) {
        heartbeat_.stop();
        watcher_.reset();
        cleanUp();
    }
}

bool PilotBackend::finished() const {
    // If srun is killed before its step has ended, Slurm holds the nodes for seconds while it tries to tell srun.
    return !busy_ && cleanUps_ == 0 &&
           std::ranges::none_of(pilots_, [](const PilotJob& pilot) { return pilot.agents().hasStep(); });
}

BackendFactory pilotFactory() {
    return {checkPilotEndpoint, makeBackend<PilotBackend>};
}

} // namespace signalbox
