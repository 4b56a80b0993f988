// What the pilot back end asks of the login host, and when.

#include "core/backends/agent/agent_program.h"
#include "core/backends/pilot/pilot_backend.h"
#include "core/backends/pilot/pilot_check.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/exits.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::string_view pilotScript =
#include "core/backends/pilot/pilot.sh.inc"
    ;
constexpr std::string_view pilotLoginScript =
#include "core/backends/pilot/pilot_login.sh.inc"
    ;

std::string slurmIsDown(std::string_view complaint) {
    return fmt::format("Slurm cannot be used ({}).", lastLine(complaint));
}

/// A job that is completing has been told to end already.
bool holdsOrWantsNodes(const slurm::QueueRow& row) {
    return slurm::groupOfState(row.state) <= slurm::StateGroup::Active && row.state != "COMPLETING";
}

} // namespace

void PilotBackend::proceed() {
    if (busy_ || finishing_) {
        return;
    }
    const Time now = context_.now();
    Time due = queuePoll_.due();
    if (slurmAnswers_) {
        awaitStarts();
        due = listingDue_ ? now : due;
        for (const PilotJob& pilot : pilots_) {
            due = std::min(due, pilot.due());
        }
    }
    if (due > now) {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(due - now));
    } else {
        prepared_ ? startRound() : prepare();
    }
}

void PilotBackend::prepare() {
    queuePoll_.recordRequest(context_.now());
    const std::string script = fmt::format(
        "store settings {} && store pilot.sh {} || exit\npartitions\ntest ! -f signalbox-agent || echo agent",
        shellQuote(slurm::loginSettings(context_.endpoint)), shellQuote(pilotScript));
    call(script, [this](std::string_view answer) {
        std::map<std::string, std::string> general = slurm::repliesByJob(answer)["-"].lines;
        if (!general.contains("partitions")) {
            noteMissed(slurmIsDown(general["down"]));
            return;
        }
        partitions_ = slurm::partitionsIn(general["partitions"], general["preferred"]);
        try {
            folder_.markOpened();
            general.contains("agent") ? startRound() : copyAgent();
        } catch (const EnvironmentError& error) {
            noteMissed(error.what());
        }
    });
}

void PilotBackend::copyAgent() {
    const ProcessSpec copy = agentInstallation(shellOf(context_.endpoint), folder_.path() + "/signalbox-agent");
    busy_ = true;
    startProcess(timer_, copy, [this](const ProcessResult& result) {
        if (!endCall()) {
            return;
        }
        if (result.ok()) {
            startRound();
        } else {
            noteMissed(fmt::format("The agent cannot be copied to {} ({}).", folder_.path(), result.complaint()));
            proceed();
        }
    });
}

void PilotBackend::startRound() {
    const Time now = context_.now();
    prepared_ = true;
    const bool listing = std::exchange(listingDue_, false) || !slurmAnswers_ || now >= queuePoll_.due();
    std::string orders;
    for (const std::string& name : std::exchange(strays_, {})) {
        orders += fmt::format("seal {0}; cancel {0}\n", name);
    }
    std::string questions;
    std::vector<PilotJob*> asked;
    for (PilotJob& pilot : pilots_) {
        orders += slurmAnswers_ ? pilot.orders([&] { return submission(pilot); }) : "";
        if (pilot.submitted()) {
            questions += pilot.questions();
            asked.push_back(&pilot);
        }
    }
    if (listing) {
        queuePoll_.recordRequest(now);
    }
    if (!orders.empty()) {
        queuePoll_.reset();
    }
    // Records come after squeue, so that a job which it shows as ended has written all that it will.
    call(fmt::format("{}\n{}{}{}", pilotLoginScript, orders, listing ? "queue\n" : "", questions),
         [this, asked](std::string_view answer) { readRound(answer, asked); });
}

std::string PilotBackend::submission(const PilotJob& pilot) const {
    // Even a pilot that the scheduler would keep for ever has to end once its console has gone.
    constexpr Duration longestAlone = std::chrono::hours(1);
    const Duration idle = std::min(context_.endpoint.access.pilot->idle, longestAlone);
    return fmt::format("submit {0} '' {1} --parsable --no-requeue --job-name={2}{0} --chdir=. --output=$(log {0}) "
                       "--error=$(log {0}) --open-mode=append pilot.sh job {0} {3}\n",
                       pilot.intent().name, pilotOptions(context_.endpoint, *partitions_), folder_.prefix(),
                       std::chrono::ceil<std::chrono::seconds>(idle).count());
}

void PilotBackend::readRound(std::string_view answer, const std::vector<PilotJob*>& asked) {
    std::map<std::string, slurm::JobReply> replies = slurm::repliesByJob(answer);
    std::map<std::string, std::string>& general = replies["-"].lines;
    const auto listedAt = general.contains("listed") ? slurm::wallTimeIn(general["listed"]) : std::nullopt;
    for (PilotJob* pilot : asked) {
        const bool awaitedListing = pilot->awaitsListing();
        pilot->read(replies[pilot->intent().name], listedAt);
        listingDue_ = listingDue_ || (pilot->awaitsListing() && !awaitedListing);
    }
    for (const auto& [name, reply] : replies) {
        const auto wanted = [&name](const PilotJob* pilot) { return pilot->intent().name == name && !pilot->ended(); };
        if (ledger_.couldName(name) && std::ranges::any_of(reply.queued, holdsOrWantsNodes) &&
            std::ranges::none_of(berths_ | std::views::values, wanted)) {
            strays_.insert(name);
            queuePoll_.reset();
        }
    }
    if (general.contains("down")) {
        noteMissed(slurmIsDown(general["down"]));
    } else if (listedAt) {
        slurmAnswers_ = true;
        reportHealth();
    }
}

void PilotBackend::awaitStarts() {
    std::string names;
    for (const PilotJob* pilot : berths_ | std::views::values) {
        names += pilot->awaitsStart() ? ' ' + pilot->intent().name : "";
    }
    if (std::exchange(awaited_, names) == names) {
        return;
    }
    watcher_ = std::make_unique<QObject>();
    if (names.empty()) {
        return;
    }
    const std::string script =
        fmt::format("{}\ncd {} && await_start{}", pilotLoginScript, shellPath(folder_.path()), names);
    startProcess(*watcher_, folder_.withoutEntering(script), [this](const ProcessResult& result) {
        // After a failure, the next round starts another.
        watcherEnded_ = true;
        if (result.ok()) {
            listingDue_ = true;
            proceed();
        }
    });
}

void PilotBackend::call(const std::string& script, std::function<void(std::string_view)> answered) {
    using Answer = slurm::RecordFolder::Answer;
    busy_ = true;
    folder_.call(timer_, script, [this, answered = std::move(answered)](const Answer& answer) {
        if (!endCall()) {
            return;
        }
        if (std::exchange(watcherEnded_, false)) {
            awaited_.clear();
        }
        if (answer.kind == Answer::Kind::Given) {
            answered(answer.text);
        } else if (answer.kind == Answer::Kind::Failed) {
            noteMissed(answer.text);
        } else if (health_.up() && std::ranges::all_of(pilots_, &PilotJob::gone)) {
            slurmAnswers_ = false; // The folder may be back before it is needed.
        } else {
            context_.listener.halt(answer.text);
            return;
        }
        proceed();
    });
}

bool PilotBackend::endCall() {
    busy_ = false;
    if (finishing_) {
        cleanUp(); // The call may have submitted a pilot, or made the folder, since the first time.
    }
    return !finishing_;
}

void PilotBackend::cleanUp() {
    std::string script;
    for (PilotJob& pilot : pilots_) {
        // One that has ended but is not gone may still wait for its scancel.
        if (pilot.submitted() || strays_.contains(pilot.intent().name)) {
            script += fmt::format("cancel {} &\n", pilot.intent().name);
        }
        pilot.agents().close();
    }
    // A network file system keeps the folder for as long as a node has a file in it open.
    script +=
        fmt::format("wait\nrm -rf {0} || {{ (sleep 60; rm -rf {0}) >/dev/null 2>&1 & }}", shellPath(folder_.path()));
    ++cleanUps_;
    startProcess(timer_, folder_.withoutEntering(script), [this](const ProcessResult&) { --cleanUps_; });
}

} // namespace signalbox
