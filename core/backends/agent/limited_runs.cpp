#include "core/backends/agent/limited_runs.h"

#include "core/agent/scope.h"
#include "core/backends/agent/agent_messages.h"
#include "core/backends/agent/memory_limits.h"
#include "core/backends/files/locations.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"
#include "core/posix/posix.h"

#include <QCoreApplication>

namespace signalbox {
namespace {

/// Each beat samples what the command has in swap.
constexpr auto samplingPeriod = std::chrono::milliseconds(250);
constexpr auto longestOutage = std::chrono::seconds(30);
constexpr auto stoppingGrace = std::chrono::seconds(2);

} // namespace

LimitedRuns::LimitedRuns(Endpoint endpoint, const std::filesystem::path& startFolder)
    : endpoint_(std::move(endpoint)), workFolder_(workFolder(endpoint_, startFolder)),
      link_(shellOf(endpoint_), agentFolder(), samplingPeriod,
            {.heard = [this](const agent::Message& message) { handle(message); },
             .lost = [this](const std::string& why) { lastError_ = why; }}) {
    tick_.start(std::chrono::milliseconds(100));
}

LimitedRuns::~LimitedRuns() {
    link_.finish();
    const posix::Clock::time_point giveUp = posix::Clock::now() + 2 * stoppingGrace;
    while (link_.up() && posix::Clock::now() < giveUp) {
        waitForEvents();
    }
}

AgentLink::Folder LimitedRuns::agentFolder() const {
    if (!scratch_.isValid()) {
        throw EnvironmentError("A temporary folder cannot be made: " + scratch_.errorString().toStdString());
    }
    return {.name = isRemote(endpoint_) ? posix::randomToken() : scratch_.filePath("agent").toStdString(),
            .inScope = delegatedCgroup(endpoint_) == agent::systemdCgroup};
}

void LimitedRuns::waitForEvents() {
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

LimitedRun LimitedRuns::run(const std::string& command, Bytes memory, Duration timeLimit,
                            const std::function<bool()>& stopped) {
    const auto micros = [](Duration duration) { return static_cast<std::uint64_t>(duration.count()); };
    result_ = {};
    job_.task.timeLimit = timeLimit;
    launch_ = {.key = {.task = ++launches_, .attempt = 1},
               .script = scriptFor(endpoint_.access.shell, endpoint_.access.setup, command),
               .folder = workFolder_,
               .limitMicros = timeLimit < forever ? std::max<std::uint64_t>(micros(timeLimit), 1) : 0,
               .graceMicros = micros(stoppingGrace),
               .cgroup = delegatedCgroup(endpoint_),
               .memoryLimit = static_cast<std::uint64_t>(memory.steps())};
    link_.send(*launch_);
    for (posix::Clock::time_point lastUp = posix::Clock::now(); launch_; waitForEvents()) {
        if (link_.up()) {
            lastUp = posix::Clock::now();
            if (stopped()) {
                link_.send(agent::Stop{launch_->key});
            }
        } else if (stopped()) {
            return {.exited = {.exit = Exit::Cancelled}};
        } else if (!lastError_.empty() && posix::Clock::now() - lastUp > longestOutage) {
            throw EnvironmentError(lastError_);
        }
    }
    return result_;
}

void LimitedRuns::handle(const agent::Message& message) {
    if (!launch_) {
        return;
    }
    std::visit(Overloaded{
                   // An agent starts each job once, however often it is sent.
                   [&](const agent::Welcome&) { link_.send(*launch_); },
                   [&](const agent::Warning& warning) { result_.warnings.push_back(warning.text); },
                   [&](const agent::Beat& beat) {
                       const FarMeasured far = farUseOf(beat).value_or(FarMeasured());
                       result_.peakFar = std::max(result_.peakFar, far.held);
                       result_.in += far.in;
                       result_.out += far.out;
                   },
                   [&](const agent::Ended& ended) {
                       result_.exited = exitOf(ended, job_);
                       result_.peakMemory = Bytes::of(static_cast<double>(ended.peakMemory));
                       std::ranges::copy(ended.warnings, std::back_inserter(result_.warnings));
                       launch_.reset();
                   },
                   [](const auto&) {},
               },
               message);
}

} // namespace signalbox
