#include "core/agent/running_job.h"

#include "core/agent/descendants.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <limits>

namespace signalbox::agent {
namespace {

posix::Clock::time_point afterMicros(std::uint64_t micros) {
    constexpr std::uint64_t century = std::uint64_t{3'155'760'000} * 1'000'000;
    return posix::Clock::now() + std::chrono::microseconds(std::min(micros, century));
}

} // namespace

RunningJob::RunningJob(const Launch& launch, JobProcesses& processes, SlotContext& slot, SendQueue request)
    : launch_(launch), processes_(processes), slot_(slot), toJob_(std::move(request)),
      outLog_(makeLog(JobFile::Out, launch.outputCap)), errLog_(makeLog(JobFile::Err, launch.outputCap)),
      began_(launch.call.empty() ? processes.began() : posix::Clock::now()), result_{.key = launch.key} {
    if (!launch.call.empty()) {
        answer_.emplace(makeLog(JobFile::Answer, std::numeric_limits<std::uint64_t>::max()));
    }
    if (launch.limitMicros > 0) {
        deadline_ = afterMicros(launch.limitMicros);
    }
}

OutputLog RunningJob::makeLog(JobFile file, std::uint64_t cap) const {
    const std::string& given = launch_.outputFolder;
    // A console on this machine keeps output beside the agent's folder, so the two move together.
    const std::string spare =
        slot_.agentFolder + (given.empty() ? "/output" : "/../" + given.substr(given.rfind('/') + 1));
    return {given.empty() ? spare : given, spare, launch_.key.fileName(file), cap};
}

Ended RunningJob::finish() {
    toJob_.sendTo(processes_.channel());
    handleAgentMessages();
    while (!over()) {
        waitOnce();
    }
    result_.runMicros = static_cast<std::uint64_t>((posix::Clock::now() - began_) / std::chrono::microseconds(1));
    // A pipe holds at most 1 MiB. The loops are bounded in case a process outside the job still writes to it.
    constexpr int mostRounds = 32;
    for (int round = 0; round < mostRounds && pumpOutput(); ++round) {
    }
    for (int round = 0; round < mostRounds && !processes_.anyLeft() && pumpChannel(); ++round) {
    }
    result_.status = processes_.status();
    result_.peakMemory = processes_.peakMemory();
    if (answer_ && answer_->whole() && result_.cause == Cause::Exited) {
        answer_->moveTo(result_);
    }
    if (result_.status != 0) {
        constexpr std::size_t errorTail = 2048;
        result_.text = errLog_.tail(errorTail);
    }
    result_.outBytes = outLog_.close();
    result_.errBytes = errLog_.close();
    if (const std::string& loss = outLog_.loss().empty() ? errLog_.loss() : outLog_.loss(); !loss.empty()) {
        result_.warnings.push_back("Output of the task was not kept: " + loss + '.');
    }
    return result_;
}

bool RunningJob::over() const {
    return !processes_.anyLeft() || (answer_ && answer_->whole() && !ending_);
}

bool RunningJob::missedCall() const {
    return !processes_.anyLeft() && result_.cause == Cause::Exited && !stopAsked_ && processes_.leftUnread();
}

void RunningJob::waitOnce() {
    const short channelEvents = toJob_.size() == 0 ? POLLIN : POLLIN | POLLOUT;
    std::array<pollfd, 5> fds{{{slot_.childSignals.get(), POLLIN, 0},
                               {agentGone_ ? -1 : slot_.agent.fd(), POLLIN, 0},
                               {processes_.out(), POLLIN, 0},
                               {processes_.err(), POLLIN, 0},
                               {processes_.channel(), channelEvents, 0}}};
    ::poll(fds.data(), fds.size(), posix::millisecondsUntil(deadline_));
    if (fds[4].revents != 0) {
        pumpChannel();
    }
    if (fds[0].revents != 0) {
        reap();
    }
    if (fds[1].revents != 0) {
        agentGone_ = !slot_.agent.receive();
        handleAgentMessages();
    }
    if ((fds[2].revents | fds[3].revents) != 0) {
        pumpOutput();
    }
    if (!over() && posix::Clock::now() >= deadline_) {
        if (ending_) {
            signalDescendants(SIGKILL);
            deadline_ = posix::Clock::now() + std::chrono::milliseconds(20);
        } else if (!processes_.leaderRuns()) {
            stopLeftovers();
        } else {
            beginEnding(Cause::TimedOut);
        }
    }
}

bool RunningJob::pumpOutput() {
    bool ended = false;
    std::size_t moved = 0;
    for (auto [pipe, log] : {std::pair(processes_.out(), &outLog_), std::pair(processes_.err(), &errLog_)}) {
        const std::string_view bytes = posix::readSome(pipe, ended);
        log->write(bytes);
        moved += bytes.size();
    }
    return moved > 0;
}

bool RunningJob::pumpChannel() {
    if (processes_.channel() < 0) {
        return false;
    }
    toJob_.sendTo(processes_.channel());
    bool ended = false;
    const std::string_view bytes = posix::readSome(processes_.channel(), ended);
    if (ended) {
        processes_.closeChannel();
    } else if (answer_) {
        answer_->feed(bytes);
        if (answer_->garbled() && !ending_) {
            result_.warnings.emplace_back("The worker was stopped, since something else wrote to its descriptor 3.");
            beginEnding(Cause::Exited);
        }
    } else if (!bytes.empty()) {
        slot_.agent.sendNow(Data{launch_.key, std::string(bytes)});
    }
    return !bytes.empty();
}

void RunningJob::reap() {
    const bool ran = processes_.leaderRuns();
    processes_.reap();
    if (!ran || processes_.leaderRuns() || ending_) {
        return;
    }
    if (answer_) {
        beginEnding(Cause::Exited); // What a dead worker leaves, such as its pool, would wait for it in vain.
    } else {
        // Processes that remain get the grace period to finish, such as the gzip of `> >(gzip)`.
        deadline_ = std::min(deadline_, afterMicros(launch_.graceMicros));
    }
}

void RunningJob::handleAgentMessages() {
    while (const std::optional<Message> message = slot_.agent.next()) {
        if (const auto* stop = std::get_if<Stop>(&*message); stop != nullptr) {
            stopAsked_ = true;
            if (!over() && !ending_) {
                result_.tag = stop->tag;
                beginEnding(Cause::Stopped);
            }
        } else if (const auto* data = std::get_if<Data>(&*message); data != nullptr && processes_.channel() >= 0) {
            toJob_.add(data->bytes);
        } else if (const auto* limit = std::get_if<Limit>(&*message)) {
            moveLimit(limit->memoryLimit);
        }
    }
    if (agentGone_) {
        beginEnding(Cause::Lost);
        deadline_ = posix::Clock::now();
    }
}

void RunningJob::moveLimit(std::uint64_t limit) {
    try {
        processes_.limitMemory(limit);
    } catch (const std::system_error& error) {
        slot_.agent.sendNow(Warning{launch_.key, error.what()});
    }
}

void RunningJob::stopLeftovers() {
    reap();
    if (processes_.anyLeft()) {
        result_.warnings.push_back(
            "The command left processes running (" + nameDescendants() +
            "), which were stopped before they had finished. End it with `wait`, or raise kill_grace.");
        beginEnding(Cause::Exited);
    }
}

void RunningJob::beginEnding(Cause cause) {
    if (std::exchange(ending_, true)) {
        return;
    }
    result_.cause = cause;
    signalDescendants(SIGTERM);
    deadline_ = afterMicros(launch_.graceMicros);
    if (answer_) {
        ::shutdown(processes_.channel(), SHUT_WR); // A worker whose call catches the signal exits when that returns.
    }
}

} // namespace signalbox::agent
