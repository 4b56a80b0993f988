#include "core/simulate/simulator.h"

#include "core/model/interleave.h"
#include "core/model/overloaded.h"
#include "core/simulate/world.h"
#include "core/strategy/replicas.h"

namespace signalbox {

std::uint64_t Simulator::schedule(Time at, Due due, std::uint32_t subject) {
    if (at != never) {
        alarms_.push({at, serial_ + 1, subject, due});
    }
    return ++serial_;
}

void Simulator::addReportAt(Time at, Report report) {
    messages_.emplace(schedule(at, Due::Message, 0), std::move(report));
}

void Simulator::execute(Time now, const Command& command) {
    std::visit(Overloaded{
                   [&](const Launch& launch) { prepare(addJob(launch), now); },
                   [&](const Stop& request) { stop(request, now); },
                   [&](const Resize& resize) {
                       if (const auto slot = slotOf_.find(resize.attempt); slot != slotOf_.end()) {
                           jobs_[slot->second].launch.allocation = resize.allocation;
                           updateRate(slot->second, now);
                       }
                   },
                   [&](const StageFiles& stage) {
                       const TransferSample sample{totalSize(stage.files), world_->transferTime(stage)};
                       addReportAt(after(now, sample.time), FilesStaged{.ticket = stage.ticket, .measured = sample});
                   },
                   [&](const Warm& request) { warm(request.endpoint, now); },
                   [&](const StartPilot& start) { startPilot(start, now); },
                   [&](const EndPilot& end) { endPilots(end.endpoint, end.berth, now, PilotEnd::Released); },
               },
               command);
}

Time Simulator::nextDue() {
    if (!changedTeams_.empty()) {
        updateTeamRates();
    }
    if (!ready_.empty()) {
        return Time::min();
    }
    while (!alarms_.empty() && alarms_.top().due <= Due::JobEnd &&
           jobs_[alarms_.top().subject].alarm != alarms_.top().serial) {
        alarms_.pop();
    }
    return alarms_.empty() ? never : alarms_.top().at;
}

void Simulator::collect(Time now, std::vector<Report>& reports) {
    if (!changedTeams_.empty()) {
        updateTeamRates();
    }
    while (!alarms_.empty() && alarms_.top().at <= now) {
        const Alarm alarm = alarms_.top();
        alarms_.pop();
        const EndpointId endpoint(alarm.subject);
        switch (alarm.due) {
        case Due::JobStart:
        case Due::JobEnd:
            if (jobs_[alarm.subject].alarm == alarm.serial) {
                alarm.due == Due::JobStart ? start(alarm.subject, alarm.at) : finish(alarm.subject, alarm.at);
            }
            break;
        case Due::Message:
            addReport(std::move(messages_.extract(alarm.serial).mapped()));
            break;
        case Due::Warm:
            if (machines_[endpoint].warmAt == alarm.at && machines_[endpoint].outages == 0) {
                addReport(WarmthChanged{endpoint, Warmth::Warm});
            }
            break;
        case Due::Idle:
            if (machines_[endpoint].idleAlarm == alarm.serial) {
                cool(endpoint);
            }
            break;
        case Due::Down:
            goDown(endpoint, alarm.at);
            break;
        case Due::Up:
            comeUp(endpoint, alarm.at);
            break;
        case Due::Pilot:
            if (pilots_[alarm.subject].alarm == alarm.serial) {
                advancePilot(alarm.subject, alarm.at);
            }
            break;
        }
        if (!changedTeams_.empty() && (alarms_.empty() || alarms_.top().at > alarm.at)) {
            updateTeamRates();
        }
    }
    if (reports.empty()) {
        reports.swap(ready_);
    } else {
        std::ranges::move(ready_, std::back_inserter(reports));
        ready_.clear();
    }
}

void Simulator::poll(Time now, std::vector<Report>& reports) {
    for (Job& job : jobs_) {
        if (job.started != never && !job.cutOffBy && !job.launch.attempt.isProbe()) {
            reports.emplace_back(progressOf(job, now));
        }
    }
}

Progress Simulator::progressOf(Job& job, Time now) {
    const Task& task = job.launch.task;
    const double steps = world_->steps(task);
    Progress progress{.attempt = job.launch.attempt, .steps = steps * doneBy(job, now)};
    if (now > job.since && job.whole > Duration{}) {
        progress.stepsPerSecond = steps / toSeconds(job.whole);
    }
    if (const std::optional<TrainingProfile>& training = world_->catalog()[task.function].training) {
        while ((job.progress.epochsReported + 1) * training->stepsPerEpoch <= progress.steps) {
            if (const std::optional<double> loss = world_->loss(task, ++job.progress.epochsReported)) {
                progress.losses.push_back(*loss);
            }
        }
        if (job.work.stragglerSpeed < 1 && now > job.since) {
            progress.workerSpeeds = RelativeSpeeds::withStraggler(
                static_cast<std::size_t>(job.launch.allocation.workers()), job.work.stragglerSpeed);
        }
    }
    return progress;
}

std::uint32_t Simulator::addJob(const Launch& launch) {
    if (freeSlots_.empty()) {
        freeSlots_.push_back(static_cast<std::uint32_t>(jobs_.size()));
        jobs_.emplace_back();
    }
    const std::uint32_t slot = freeSlots_.back();
    freeSlots_.pop_back();
    slotOf_.emplace(launch.attempt, slot);
    Job& job = jobs_[slot];
    job.launch = launch;
    job.work = launch.attempt.isProbe() ? Work() : world_->work(launch);
    const auto saved = launch.resume ? checkpoints_.find(launch.attempt.task) : checkpoints_.end();
    job.progress = saved == checkpoints_.end() ? Checkpoint{} : saved->second;
    for (const EndpointId endpoint : endpointsOf(job)) {
        ++machines_[endpoint].jobs;
        machines_[endpoint].idleAlarm = 0;
    }
    return slot;
}

void Simulator::reserve(std::size_t tasks) {
    constexpr std::size_t mostWorthReserving = 256;
    jobs_.reserve(std::min(tasks, mostWorthReserving));
    slotOf_.reserve(jobs_.capacity());
}

void Simulator::adopt(const Launch& launch, Time started, double done, Time asOf) {
    const std::uint32_t slot = addJob(launch);
    Job& job = jobs_[slot];
    job.progress.done = done;
    job.started = started;
    job.since = asOf;
    beginWork(slot, asOf);
}

void Simulator::adoptPending(const Launch& launch, Time start) {
    const std::uint32_t slot = addJob(launch);
    jobs_[slot].alarm = schedule(start, Due::JobStart, slot);
}

void Simulator::prepare(std::uint32_t slot, Time now) {
    Job& job = jobs_[slot];
    Time ready = now;
    for (const EndpointId endpoint : endpointsOf(job)) {
        Machine& machine = machines_[endpoint];
        if (machine.outages > 0) {
            job.cutOffBy = endpoint;
            return;
        }
        warm(endpoint, now);
        const Time sent = std::max(now, machine.warmAt);
        Time here = after(sent, world_->latencyOf(job.launch.task, endpoint, sent));
        for (const std::string& package : world_->catalog()[job.launch.task.function].imports) {
            const std::optional<Duration> time = world_->importTime(endpoint, package);
            if (!time) {
                job.endsAs = Exit::MissingModule;
            } else if (std::ranges::find(machine.loaded, package) == machine.loaded.end()) {
                machine.loaded.push_back(package);
                here = after(here, *time);
                addReportAt(here, Imported{endpoint, package, *time});
            }
        }
        ready = std::max(ready, here);
    }
    if (ready == now) {
        start(slot, now);
    } else {
        job.alarm = schedule(ready, Due::JobStart, slot);
    }
}

void Simulator::start(std::uint32_t slot, Time now) {
    Job& job = jobs_[slot];
    addReport(Started{job.launch.attempt});
    job.started = now;
    job.since = after(now, job.launch.startup);
    if (job.endsAs) {
        end(slot, now, *job.endsAs, "a package that the function imports is missing on this endpoint");
    } else {
        beginWork(slot, now);
    }
}

void Simulator::beginWork(std::uint32_t slot, Time now) {
    jobs_[slot].whole = {};
    if (Job& job = jobs_[slot]; job.launch.attempt.isProbe()) {
        job.whole = job.launch.probeLength;
        job.endsAs = Exit::Measured;
        job.alarm =
            schedule(std::max(now, after(after(job.started, job.launch.startup), job.whole)), Due::JobEnd, slot);
    } else if (const TeamId team = jobs_[slot].launch.allocation.team) {
        teams_[team].push_back(slot);
        markTeamChanged(team, now);
    } else {
        updateRate(slot, now);
    }
}

double Simulator::doneBy(const Job& job, Time now) {
    if (now <= job.since || job.whole <= Duration{}) {
        return job.progress.done;
    }
    return std::min(1.0, job.progress.done + toSeconds(now - job.since) / toSeconds(job.whole));
}

void Simulator::updateRate(std::uint32_t slot, Time now, double teamIteration) {
    Job& job = jobs_[slot];
    if (job.started == never || job.cutOffBy) {
        return;
    }
    const double stretch = stretchOf(*world_, job.launch.task, job.launch.allocation, teamIteration);
    job.progress.done = doneBy(job, now);
    job.since = std::max(job.since, now);
    job.whole = stretch == 1 ? job.work.alone : fromSeconds(toSeconds(job.work.alone) * stretch);
    const Duration left =
        job.progress.done == 0 ? job.whole : fromSeconds((1 - job.progress.done) * toSeconds(job.whole));
    const Time finish = after(job.since, left);
    const Time limit = job.work.ignoresLimit ? never : after(job.started, job.launch.task.timeLimit);
    job.endsAs = finish > limit ? Exit::TimedOut : (job.work.exitCode == 0 ? Exit::Succeeded : Exit::Failed);
    job.alarm = schedule(std::max(now, std::min(finish, limit)), Due::JobEnd, slot);
}

void Simulator::markTeamChanged(TeamId team, Time now) {
    if (changedTeams_.empty() || changedTeams_.back() != std::pair(team, now)) {
        changedTeams_.emplace_back(team, now);
    }
}

void Simulator::updateTeamRates() {
    for (const auto& [id, when] : changedTeams_) {
        const auto team = teams_.find(id);
        if (team == teams_.end()) {
            continue;
        }
        absl::InlinedVector<const StageProfile*, cycleSlots> profiles;
        for (const std::uint32_t member : team->second) {
            const Task& task = jobs_[member].launch.task;
            const StageProfile* stages = stagesOf(task, world_->catalog()[task.function]);
            if (stages != nullptr && profiles.size() < cycleSlots) {
                profiles.push_back(stages);
            }
        }
        const double iteration = profiles.size() > 1 ? interleave(profiles).iteration : 0;
        for (const std::uint32_t member : team->second) {
            updateRate(member, when, iteration);
        }
    }
    changedTeams_.clear();
}

void Simulator::finish(std::uint32_t slot, Time now) {
    if (jobs_[slot].launch.attempt.isProbe()) {
        end(slot, now, Exit::Measured);
        return;
    }
    if (Job& job = jobs_[slot]; world_->catalog()[job.launch.task.function].training) {
        addReport(progressOf(job, now));
    }
    if (!checkpoints_.empty()) {
        checkpoints_.erase(jobs_[slot].launch.attempt.task);
    }
    end(slot, now, *jobs_[slot].endsAs);
}

void Simulator::stop(const Stop& command, Time now) {
    const auto found = slotOf_.find(command.attempt);
    if (found == slotOf_.end()) {
        return;
    }
    const std::uint32_t slot = found->second;
    Job& job = jobs_[slot];
    if (command.as == Exit::Withdrawn && job.started != never) {
        return;
    }
    if (job.cutOffBy) {
        job.endsAs = command.as;
        return;
    }
    if (command.as == Exit::Preempted && job.started != never) {
        checkpoints_[command.attempt.task] = {doneBy(job, now), job.progress.epochsReported};
    }
    end(slot, now, command.as);
}

void Simulator::end(std::uint32_t slot, Time now, Exit exit, std::string_view message) {
    Job& job = jobs_[slot];
    auto& exited = std::get<Exited>(ready_.emplace_back(std::in_place_type<Exited>));
    exited.attempt = job.launch.attempt;
    exited.exit = exit;
    exited.runTime = job.started == never ? Duration{} : now - job.started;
    if (exit == Exit::Measured) {
        exited.stepsPerSecond = 1 / world_->probedSeconds(job.launch);
    }
    if (!message.empty()) {
        exited.message = message;
    }
    if (exit == Exit::Succeeded || exit == Exit::Failed || exit == Exit::MissingModule) {
        exited.exitCode = exit == Exit::MissingModule ? 1 : job.work.exitCode;
    }
    for (const EndpointId endpoint : endpointsOf(job)) {
        leave(endpoint, now);
    }
    slotOf_.erase(job.launch.attempt);
    freeSlots_.push_back(slot);
    job.launch.attempt = {};
    job.started = never;
    job.alarm = 0;
    job.cutOffBy = {};
    job.endsAs.reset();
    if (const auto team = job.launch.allocation.team ? teams_.find(job.launch.allocation.team) : teams_.end();
        team != teams_.end()) {
        team->second.erase(std::ranges::remove(team->second, slot).begin(), team->second.end());
        if (team->second.empty()) {
            teams_.erase(team);
        } else {
            markTeamChanged(team->first, now);
        }
    }
}

} // namespace signalbox
