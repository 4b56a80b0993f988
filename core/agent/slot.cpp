#include "core/agent/slot.h"

#include "core/agent/cgroup.h"
#include "core/agent/connection.h"
#include "core/agent/descendants.h"
#include "core/agent/output_log.h"
#include "core/agent/spawn.h"
#include "core/agent/work_folder.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace signalbox::agent {
namespace {

posix::Clock::time_point afterMicros(std::uint64_t micros) {
    constexpr std::uint64_t century = std::uint64_t{3'155'760'000} * 1'000'000;
    return posix::Clock::now() + std::chrono::microseconds(std::min(micros, century));
}

void sendTo(const Connection& agent, const Message& message) {
    std::string frame;
    appendFrame(frame, message);
    posix::writeAll(agent.fd(), frame);
}

/// One job, from its start until none of its processes is left.
class RunningJob {
public:
    /// `agentFolder` leads to that folder even after it has been moved.
    RunningJob(Launch launch, Connection& agent, int childSignals, const std::string& agentFolder)
        : launch_(std::move(launch)), agent_(agent), childSignals_(childSignals), agentFolder_(agentFolder),
          outLog_(makeLog(false)), errLog_(makeLog(true)), result_{.key = launch_.key} {}

    /// Throws std::system_error if nothing was started.
    void start() {
        if (!launch_.cgroup.empty()) {
            group_.emplace(launch_.cgroup, launch_.memoryLimit);
            launch_.env.push_back("SIGNALBOX_CGROUP_PROCS=" + group_->members().string());
            launch_.script.insert(0, "echo $$ >\"$SIGNALBOX_CGROUP_PROCS\" || exit 126\n");
            launch_.program.clear();
        }
        if (launch_.channel) {
            channel_ = posix::makeSocketPair();
            launch_.env.push_back("SIGNALBOX_CHANNEL=" + std::to_string(channelFd));
        }
        began_ = posix::Clock::now();
        const ChildFds fds{.out = out_.theirs.get(), .err = err_.theirs.get(), .channel = channel_.theirs.get()};
        shell_ = launch_.program.empty() ? 0 : spawnWithoutShell(launch_.program, launch_.env, fds);
        if (shell_ == 0) {
            shell_ = spawn(shellArguments(), launch_.env, fds);
        }
        if (launch_.limitMicros > 0) {
            deadline_ = afterMicros(launch_.limitMicros);
        }
    }

    Ended finish() {
        handleAgentMessages();
        while (!childless_) {
            waitOnce();
        }
        result_.runMicros = static_cast<std::uint64_t>((posix::Clock::now() - began_) / std::chrono::microseconds(1));
        // A pipe holds at most 1 MiB. The loop is bounded in case a process outside the job still writes to it.
        for (int round = 0; round < 32 && pump(); ++round) {
        }
        if (!scriptFile_.empty()) {
            ::unlink(scriptFile_.c_str());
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

private:
    [[nodiscard]] OutputLog makeLog(bool error) const {
        const std::string& given = launch_.outputFolder;
        // A console on this machine keeps output beside the agent's folder, so the two move together.
        const std::string spare =
            agentFolder_ + (given.empty() ? "/output" : "/../" + given.substr(given.rfind('/') + 1));
        return {given.empty() ? spare : given, spare, launch_.key.outputName(error), launch_.outputCap};
    }

    std::vector<std::string> shellArguments() {
        constexpr std::size_t longestArgument = 100'000; // Linux allows 128 KiB.
        if (launch_.script.size() <= longestArgument) {
            return {"/bin/sh", "-c", launch_.script};
        }
        scriptFile_ = std::filesystem::canonical(agentFolder_) / (launch_.key.name() + ".sh");
        const posix::Fd file(::open(scriptFile_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
        if (!file || !posix::writeAll(file.get(), launch_.script)) {
            posix::fail("cannot write " + scriptFile_);
        }
        return {"/bin/sh", scriptFile_};
    }

    void waitOnce() {
        const short channelEvents = toJob_.empty() ? POLLIN : POLLIN | POLLOUT;
        std::array<pollfd, 5> fds{{{childSignals_, POLLIN, 0},
                                   {agentGone_ ? -1 : agent_.fd(), POLLIN, 0},
                                   {out_.ours.get(), POLLIN, 0},
                                   {err_.ours.get(), POLLIN, 0},
                                   {channel_.ours.get(), channelEvents, 0}}};
        ::poll(fds.data(), fds.size(), posix::millisecondsUntil(deadline_));
        if (fds[0].revents != 0) {
            reap();
        }
        if (fds[1].revents != 0) {
            agentGone_ = !agent_.receive();
            handleAgentMessages();
        }
        if ((fds[2].revents | fds[3].revents | fds[4].revents) != 0) {
            pump();
        }
        if (!childless_ && posix::Clock::now() >= deadline_) {
            if (ending_) {
                signalDescendants(SIGKILL);
                deadline_ = posix::Clock::now() + std::chrono::milliseconds(20);
            } else if (shell_ == 0) {
                stopLeftovers();
            } else {
                beginEnding(Cause::TimedOut);
            }
        }
    }

    /// Moves the job's output and its channel's bytes along. Returns whether there were any.
    bool pump() {
        bool ended = false;
        std::size_t moved = 0;
        for (auto [pipe, log] : {std::pair(&out_, &outLog_), std::pair(&err_, &errLog_)}) {
            const std::string_view bytes = posix::readSome(pipe->ours.get(), ended);
            log->write(bytes);
            moved += bytes.size();
        }
        if (channel_.ours) {
            sendSome(channel_.ours.get(), toJob_);
            if (const std::string_view bytes = posix::readSome(channel_.ours.get(), ended); !bytes.empty()) {
                moved += bytes.size();
                sendTo(agent_, Data{launch_.key, std::string(bytes)});
            } else if (ended) {
                channel_ = {};
            }
        }
        return moved > 0;
    }

    void reap() {
        bool ended = false;
        posix::readSome(childSignals_, ended);
        int status = 0;
        pid_t child = 0;
        while ((child = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
            if (child == shell_) {
                shell_ = 0;
                result_.status =
                    static_cast<std::uint32_t>(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
                if (!ending_) {
                    // Processes that remain get the grace period to finish, such as the gzip of `> >(gzip)`.
                    deadline_ = std::min(deadline_, afterMicros(launch_.graceMicros));
                }
            }
        }
        childless_ = child < 0;
    }

    void handleAgentMessages() {
        while (const std::optional<Message> message = agent_.next()) {
            if (const auto* stop = std::get_if<Stop>(&*message); stop != nullptr && !childless_ && !ending_) {
                result_.tag = stop->tag;
                beginEnding(Cause::Stopped);
            } else if (const auto* data = std::get_if<Data>(&*message); data != nullptr && channel_.ours) {
                toJob_ += data->bytes;
            } else if (const auto* limit = std::get_if<Limit>(&*message); limit != nullptr && group_) {
                moveLimit(limit->memoryLimit);
            }
        }
        if (agentGone_) {
            beginEnding(Cause::Lost);
            deadline_ = posix::Clock::now();
        }
    }

    void moveLimit(std::uint64_t limit) {
        try {
            group_->setLimit(limit);
        } catch (const std::system_error& error) {
            sendTo(agent_, Warning{launch_.key, error.what()});
        }
    }

    void stopLeftovers() {
        reap();
        if (!childless_) {
            result_.warnings.push_back(
                "The command left processes running (" + nameDescendants() +
                "), which were stopped before they had finished. End it with `wait`, or raise kill_grace.");
            beginEnding(Cause::Exited);
        }
    }

    void beginEnding(Cause cause) {
        if (!std::exchange(ending_, true)) {
            result_.cause = cause;
            signalDescendants(SIGTERM);
            deadline_ = afterMicros(launch_.graceMicros);
        }
    }

    Launch launch_;
    Connection& agent_;
    int childSignals_;
    const std::string& agentFolder_;
    // We keep the job's ends open too, which spares a wake-up for their closing just before its exit.
    posix::FdPair out_ = posix::makePipe();
    posix::FdPair err_ = posix::makePipe();
    posix::FdPair channel_;
    OutputLog outLog_;
    OutputLog errLog_;
    std::string toJob_;
    std::string scriptFile_;
    std::optional<MemoryGroup> group_;
    pid_t shell_ = 0;
    posix::Clock::time_point began_;
    posix::Clock::time_point deadline_ = posix::Clock::time_point::max(); ///< For TERM, and once ending, for KILL.
    bool ending_ = false;
    bool childless_ = false;
    bool agentGone_ = false;
    Ended result_;
};

Ended runJob(Launch launch, Connection& agent, int childSignals, const std::string& agentFolder) {
    const Key key = launch.key;
    std::optional<RunningJob> job;
    bool entered = false;
    try {
        enterFolder(launch);
        entered = true;
        job.emplace(std::move(launch), agent, childSignals, agentFolder).start();
    } catch (const std::runtime_error& error) {
        return {.key = key, .cause = Cause::NotStarted, .text = error.what(), .noFolder = !entered};
    }
    return job->finish();
}

} // namespace

void runSlot(posix::Fd socket) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    // A slot blocks every signal and exits only when the agent does, so that a signal sent to all of Signalbox's
    // processes cannot leave a job unwatched.
    sigset_t signals;
    ::sigfillset(&signals);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    const posix::Fd childSignals(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!childSignals) {
        posix::fail("cannot watch for the ends of processes");
    }

    const posix::Fd home(::open(".", O_PATH | O_DIRECTORY | O_CLOEXEC));
    const std::string agentFolder = "/proc/self/fd/" + std::to_string(home.get());

    Connection agent(std::move(socket));
    while (agent.receive()) {
        while (std::optional<Message> message = agent.next()) {
            if (auto* launch = std::get_if<Launch>(&*message)) {
                sendTo(agent, runJob(std::move(*launch), agent, childSignals.get(), agentFolder));
            }
        }
    }
}

} // namespace signalbox::agent
