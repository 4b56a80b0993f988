#include "core/backends/agent/agent_node.h"

#include "core/agent/scope.h"
#include "core/backends/agent/agent_messages.h"
#include "core/backends/agent/memory_limits.h"
#include "core/backends/durable_file.h"
#include "core/backends/files/locations.h"
#include "core/backends/scripts/exits.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace signalbox {
namespace {

/// Hosts may share a home folder, so each node has a name of its own.
std::string agentNameOf(const BackendContext& context, std::size_t index) {
    return fmt::format("agent-{}", context.endpoint.node(index).index());
}

AgentLink::Folder agentFolder(const BackendContext& context, std::size_t index) {
    const std::string name = agentNameOf(context, index);
    return {.name = shellOf(context.endpoint, index).remote() ? fmt::format("{}-{}", context.place.token, name)
                                                              : (context.place.folder / name).string(),
            .inScope = context.place.limitMemory && delegatedCgroup(context.endpoint) == agent::systemdCgroup};
}

} // namespace

AgentNode::AgentNode(const BackendContext& context, std::size_t index)
    : AgentNode(context, index, agentNameOf(context, index), agentFolder(context, index),
                std::make_shared<Stager>(context, shellOf(context.endpoint, index))) {}

AgentNode::AgentNode(const BackendContext& context, std::size_t index, const std::string& name, AgentLink::Route route,
                     std::shared_ptr<Stager> stager)
    : context_(context), index_(index), shell_(shellOf(context.endpoint, index)),
      inPilot_(std::holds_alternative<AgentLink::Relay>(route)), relayed_(inPilot_ || shell_.remote()),
      stager_(std::move(stager)),
      outputFolder_(relayed_ ? ::open(context.place.outputFolder().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC) : -1),
      identityFile_(context.place.folder / (name + ".identity")), knownIdentity_(posix::readWhole(identityFile_)),
      lastHeard_(context.now()), lastTry_(lastHeard_),
      link_(shell_, std::move(route), context.place.heartbeatPeriod(),
            {.heard = [this](agent::Message message) { handle(std::move(message)); },
             .lost = [this](const std::string& why) { noteLinkLost(why); }}) {}

void AgentNode::launch(const Job& job) {
    jobs_[job.id] = {.job = job};
    // The scheduler stages to a site. This host may have been down then, or not share the site's folder.
    stager_->stageFiles(job.task.details().files, context_.place.syncLevel,
                        [this, alive = std::weak_ptr(alive_), id = job.id](const FilesStaged& staged) {
                            if (alive.expired()) {
                                return;
                            }
                            const auto found = jobs_.find(id);
                            if (found == jobs_.end() || found->second.status != Status::Staging) {
                                return;
                            }
                            if (staged.error.empty()) {
                                sendLaunch(found->second);
                            } else {
                                end(id, {.exit = Exit::TransferFailed, .message = staged.error});
                            }
                        });
}

void AgentNode::sendLaunch(Tracked& tracked) {
    tracked.status = Status::Unsent;
    if (link_.up() && identity_ == knownIdentity_) {
        tracked.status = Status::Sent;
        if (tracked.job.call) {
            define(*tracked.job.call);
        }
        link_.send(launchMessage(tracked.job, context_, relayed_));
    }
}

void AgentNode::define(const WorkerCall& call) {
    for (const auto& definition : call.definitions) {
        if (defined_.insert(definition->name).second) {
            link_.send(agent::Define{definition->name, definition->bytes});
        }
    }
}

void AgentNode::reattach(const Job& job) {
    if (knownIdentity_.empty() && !context_.place.recordsLost) {
        noteNeverGiven(job);
        return;
    }
    ask(jobs_[job.id] = {.job = job, .status = Status::Sent, .reattached = true});
}

void AgentNode::ask(const Tracked& tracked) {
    const JobId id = tracked.job.id;
    const bool doubt = identity_ != knownIdentity_ || (tracked.reattached && context_.place.recordsLost);
    if (doubt && link_.up()) {
        inDoubt_.insert(id);
    }
    link_.send(agent::Ask{keyOf(id), doubt});
    if (tracked.stopAs) {
        link_.send(agent::Stop{keyOf(id), std::to_underlying(*tracked.stopAs)});
    }
}

void AgentNode::stop(JobId id, Exit as) {
    Tracked& tracked = jobs_.at(id);
    if (tracked.status < Status::Sent) {
        end(id, {.exit = as});
    } else if (!tracked.stopAs && as != Exit::Withdrawn) {
        tracked.stopAs = as;
        link_.send(agent::Stop{keyOf(id), std::to_underlying(as)});
    }
}

void AgentNode::resize(JobId id, const Allocation& allocation) {
    Job& job = jobs_.at(id).job;
    job.allocation = allocation;
    link_.send(agent::Limit{keyOf(id), memoryLimitOf(job)});
}

void AgentNode::send(JobId id, std::string_view bytes) {
    link_.send(agent::Data{keyOf(id), std::string(bytes)});
}

void AgentNode::refreshOutput(JobId id) {
    if (Tracked& tracked = jobs_.at(id); tracked.reading == 0) {
        copyOutput(tracked);
    }
}

void AgentNode::handle(agent::Message message) {
    const bool wasResponsive = responsive();
    lastHeard_ = lastTry_ = context_.now();
    const auto about = [this](agent::Key key, const auto& act) {
        const auto job = jobs_.find(jobOf(key));
        if (job != jobs_.end() && job->second.status >= Status::Sent) {
            act(job->second);
        }
        if (inDoubt_.erase(jobOf(key)) > 0) {
            rememberIdentity();
        }
    };
    const auto aboutEnded = [&](agent::Key key, const auto& act) {
        abandoned_.erase(jobOf(key));
        about(key, act);
    };
    std::visit(Overloaded{
                   [&](agent::Welcome& given) { welcome(given); },
                   [&](agent::Started& given) { about(given.key, [&](Tracked& job) { noteStarted(job); }); },
                   [&](agent::Ended& given) { aboutEnded(given.key, [&](Tracked& job) { noteEnded(job, given); }); },
                   [&](agent::Unknown& given) { aboutEnded(given.key, [&](Tracked& job) { noteUnknown(job); }); },
                   [&](agent::Chunk& given) { about(given.key, [&](Tracked& job) { noteChunk(job, given); }); },
                   [&](agent::Data& given) { context_.listener.received(jobOf(given.key), given.bytes); },
                   [&](agent::Warning& given) {
                       about(given.key,
                             [&](Tracked& job) { context_.note(LogLevel::Warning, given.text, job.job.task.id); });
                   },
                   [&](agent::Beat& beat) {
                       // It tells of the whole machine, of which a pilot may have only a part.
                       if (!inPilot_) {
                           context_.listener.report(measurement(context_.endpoint.node(index_), beat));
                       }
                   },
                   [](auto&) {},
               },
               message);
    if (!wasResponsive || std::holds_alternative<agent::Welcome>(message)) {
        changed();
    }
}

void AgentNode::welcome(const agent::Welcome& welcome) {
    if (!std::exchange(lastError_, {}).empty()) {
        context_.note(inPilot_ ? LogLevel::Debug : LogLevel::Info, "Connected again.");
    }
    tried_ = true;
    sendWorkFolder();
    identity_ = welcome.identity;
    inDoubt_.clear();
    defined_.clear();
    for (const JobId id : abandoned_) {
        link_.send(agent::Stop{keyOf(id), std::to_underlying(Exit::Lost)});
        link_.send(agent::Ask{keyOf(id)});
    }
    for (auto& [id, tracked] : jobs_) {
        tracked.reading = 0;
        if (tracked.status >= Status::Sent) {
            tracked.ended.reset();
            ask(tracked);
        }
        if (tracked.status >= Status::Sent && !tracked.reattached && context_.place.limitMemory) {
            link_.send(agent::Limit{keyOf(id), memoryLimitOf(tracked.job)});
        }
    }
    rememberIdentity();
}

void AgentNode::sendWorkFolder() {
    // Only a run's first contact with a host creates the folder. If it is missing later, files have been lost with it.
    const std::string folder = workFolder(context_.endpoint, context_.place.startFolder);
    const bool firstContact = knownIdentity_.empty() && !context_.place.recordsLost;
    std::error_code unknown;
    const bool mayCreate = shell_.remote() || std::filesystem::is_directory(context_.place.startFolder, unknown);
    link_.send(agent::UseFolder{
        .folder = folder, .create = firstContact && mayCreate, .again = !firstContact && !identity_.empty()});
}

void AgentNode::rememberIdentity() {
    if (!inDoubt_.empty()) {
        return;
    }
    try {
        if (identity_ != knownIdentity_) {
            writeDurably(identityFile_, identity_);
            knownIdentity_ = identity_;
        }
    } catch (const EnvironmentError& error) {
        if (std::exchange(lastError_, error.what()) != error.what()) {
            context_.note(LogLevel::Error, error.what());
        }
    }
    for (auto& [id, tracked] : jobs_) {
        if (tracked.status == Status::Unsent) {
            sendLaunch(tracked);
        }
    }
}

void AgentNode::noteLinkLost(const std::string& why) {
    tried_ = true;
    lastTry_ = context_.now();
    if (const std::string before = std::exchange(lastError_, why);
        before.empty() || (Shell::saysRefused(why) && why != before)) {
        // A link to a pilot is lost whenever the pilot ends.
        context_.note(inPilot_ ? LogLevel::Debug : LogLevel::Warning, why + " Trying again.");
    }
    changed();
}

void AgentNode::noteStarted(Tracked& tracked) {
    if (std::exchange(tracked.status, Status::Started) != Status::Started) {
        context_.listener.started(tracked.job.id);
    }
}

void AgentNode::noteUnknown(Tracked& tracked) {
    const JobId id = tracked.job.id;
    if (tracked.stopAs) {
        end(id, {.exit = *tracked.stopAs});
    } else if (retired_ && tracked.status == Status::Started) {
        // The record of its start went down with the machine.
        end(id, exitOf({.cause = agent::Cause::Evicted}, tracked.job));
    } else if (tracked.reattached) {
        noteNeverGiven(jobs_.extract(id).mapped().job);
    } else if (retired_) {
        end(id, {.exit = Exit::Withdrawn});
    } else {
        sendLaunch(tracked);
    }
}

void AgentNode::noteNeverGiven(const Job& job) {
    passOn ? passOn(job) : context_.listener.ended(job.id, {.exit = Exit::Withdrawn});
}

void AgentNode::noteEnded(Tracked& tracked, agent::Ended ended) {
    if (ended.cause != agent::Cause::NotStarted && ended.cause != agent::Cause::Lost) {
        noteStarted(tracked);
    }
    if (!relayed_ || ended.outBytes + ended.errBytes + ended.answerBytes == 0) {
        reportEnd(tracked, ended);
        return;
    }
    tracked.ended = std::move(ended);
    if (tracked.reading == 0) {
        copyOutput(tracked);
    }
}

void AgentNode::copyOutput(Tracked& tracked) {
    if (relayed_ && link_.up() && tracked.status >= Status::Sent) {
        tracked.readingFinal = tracked.ended.has_value();
        for (const agent::JobFile file : {agent::JobFile::Out, agent::JobFile::Err, agent::JobFile::Answer}) {
            if (file != agent::JobFile::Answer || (tracked.ended && tracked.ended->answerBytes > 0)) {
                ++tracked.reading;
                link_.send(agent::Read{keyOf(tracked.job.id), file, tracked.copied[std::to_underlying(file)]});
            }
        }
    }
}

std::string AgentNode::storeChunk(const agent::Chunk& chunk, bool first) const {
    if (posix::nearlyFull(fmt::format("/proc/self/fd/{}", outputFolder_.get()))) {
        return "the disk is nearly full";
    }
    const posix::Fd file(::openat(outputFolder_.get(), chunk.key.fileName(chunk.file).c_str(),
                                  O_WRONLY | O_CLOEXEC | (first ? O_CREAT | O_TRUNC : O_APPEND), S_IRUSR | S_IWUSR));
    if (file && posix::writeAll(file.get(), chunk.bytes)) {
        return {};
    }
    return errno == ENOENT ? "its folder has been deleted" : std::generic_category().message(errno);
}

void AgentNode::noteChunk(Tracked& tracked, const agent::Chunk& chunk) {
    std::uint64_t& copied = tracked.copied[std::to_underlying(chunk.file)];
    if (!chunk.bytes.empty()) {
        const std::string loss = storeChunk(chunk, copied == 0);
        if (loss.empty()) {
            copied += chunk.bytes.size();
            link_.send(agent::Read{chunk.key, chunk.file, copied});
            return;
        }
        // Until the job has ended, the next copy may succeed.
        const std::string warning = fmt::format("Output of the task was not kept: {}.", loss);
        if (tracked.readingFinal && tracked.ended && std::ranges::count(tracked.ended->warnings, warning) == 0) {
            tracked.ended->warnings.push_back(warning);
        }
    }
    if (--tracked.reading == 0 && tracked.ended) {
        tracked.readingFinal ? reportEnd(tracked, *tracked.ended) : copyOutput(tracked);
    }
}

void AgentNode::reportEnd(Tracked& tracked, const agent::Ended& ended) {
    for (const std::string& warning : ended.warnings) {
        context_.note(LogLevel::Warning, warning, tracked.job.task.id);
    }
    // For a reattached job the earlier console has halted already, and the folder may have been put back since.
    if (ended.noFolder && !tracked.reattached) {
        const std::string host = shell_.remote() ? shell_.host() : "this computer";
        context_.listener.halt(fmt::format("On {}, {}. If it was moved or deleted, put it back.",
                                           inPilot_ ? "a pilot's node" : host, lastLine(ended.text)));
    }
    if (!ended.answer.empty()) {
        context_.listener.received(tracked.job.id, ended.answer);
    }
    end(tracked.job.id, exitOf(ended, tracked.job));
}

void AgentNode::end(JobId id, Exited how) {
    jobs_.erase(id);
    context_.listener.ended(id, std::move(how));
}

bool AgentNode::responsive() const {
    return link_.up() && context_.now() - lastHeard_ <= 4 * context_.place.heartbeatPeriod();
}

void AgentNode::checkHeartbeat() {
    if (inPilot_) {
        link_.send(agent::Beat{}); // See PilotDuty.
    }
    // A link can hang without closing. A first contact may have to copy the agent, and gets longer.
    const Duration timeout = link_.up() ? Duration(std::chrono::seconds(20)) : Duration(std::chrono::minutes(6));
    if (const Time now = context_.now(); now - lastTry_ > timeout) {
        lastTry_ = now;
        link_.reconnect();
    } else if (link_.up() && identity_ != knownIdentity_) {
        rememberIdentity();
    }
}

void AgentNode::wake() {
    lastHeard_ = lastTry_ = context_.now();
    if (!link_.up()) {
        link_.reconnect();
    }
}

Resources AgentNode::held() const {
    Resources total;
    for (const auto& [id, tracked] : jobs_) {
        total += heldBy(tracked.job);
    }
    return total;
}

std::optional<Job> AgentNode::takeUnsent(const std::function<bool(const Job&)>& wanted) {
    const auto found = std::ranges::find_if(
        jobs_, [&](const auto& entry) { return entry.second.status < Status::Sent && wanted(entry.second.job); });
    return found == jobs_.end() ? std::nullopt : std::optional(std::move(jobs_.extract(found).mapped().job));
}

void AgentNode::withdrawUnsent() {
    while (const std::optional<Job> job = takeUnsent([](const Job&) { return true; })) {
        context_.listener.ended(job->id, {.exit = Exit::Withdrawn});
    }
}

void AgentNode::retire() {
    retired_ = true;
    link_.reconnect();
    withdrawUnsent();
}

void AgentNode::abandonSent() {
    const auto sent = [](const auto& entry) { return entry.second.status >= Status::Sent; };
    for (auto job = std::ranges::find_if(jobs_, sent); job != jobs_.end(); job = std::ranges::find_if(jobs_, sent)) {
        if (job->second.job.task.repeatable || job->second.stopAs) {
            abandoned_.insert(job->first);
        }
        end(job->first, {.exit = job->second.stopAs.value_or(Exit::Lost),
                         .message = fmt::format("{} stopped answering", shell_.host())});
    }
}

} // namespace signalbox
