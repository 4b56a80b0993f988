#include "core/agent/job_processes.h"

#include "core/agent/spawn.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace signalbox::agent {

JobProcesses::JobProcesses(const Launch& launch, const SlotContext& slot) : slot_(slot) {
    std::vector<std::string> env = launch.env;
    std::string prelude;
    if (!launch.cgroup.empty()) {
        group_.emplace(launch.cgroup, launch.memoryLimit);
        env.push_back("SIGNALBOX_CGROUP_PROCS=" + group_->members().string());
        prelude = "echo $$ >\"$SIGNALBOX_CGROUP_PROCS\" || exit 126\n";
    }
    if (launch.channel) {
        env.push_back("SIGNALBOX_CHANNEL=" + std::to_string(channelFd));
    }
    if (launch.channel || !launch.call.empty()) {
        channel_ = posix::makeSocketPair();
    }
    began_ = posix::Clock::now();
    const ChildFds fds{.out = out_.theirs.get(), .err = err_.theirs.get(), .channel = channel_.theirs.get()};
    leader_ = launch.program.empty() || group_ ? 0 : spawnWithoutShell(launch.program, env, fds);
    if (leader_ == 0) {
        leader_ = spawn(shellArguments(prelude + launch.script, launch.key), env, fds);
    }
}

JobProcesses::~JobProcesses() {
    if (!scriptFile_.empty()) {
        ::unlink(scriptFile_.c_str());
    }
}

std::vector<std::string> JobProcesses::shellArguments(const std::string& script, Key key) {
    constexpr std::size_t longestArgument = 100'000; // Linux allows 128 KiB.
    if (script.size() <= longestArgument) {
        return {"/bin/sh", "-c", script};
    }
    scriptFile_ = std::filesystem::canonical(slot_.agentFolder) / (key.name() + ".sh");
    const posix::Fd file(::open(scriptFile_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file || !posix::writeAll(file.get(), script)) {
        posix::fail("cannot write " + scriptFile_);
    }
    return {"/bin/sh", scriptFile_};
}

void JobProcesses::reap() {
    bool ended = false;
    posix::readSome(slot_.childSignals.get(), ended);
    int status = 0;
    pid_t child = 0;
    while ((child = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (child == leader_) {
            leader_ = 0;
            status_ = static_cast<std::uint32_t>(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
        }
    }
    anyLeft_ = child == 0;
}

bool JobProcesses::leftUnread() const {
    int count = 0;
    return ::ioctl(channel_.theirs.get(), FIONREAD, &count) == 0 && count > 0;
}

void JobProcesses::limitMemory(std::uint64_t limit) const {
    if (group_) {
        group_->setLimit(limit);
    }
}

} // namespace signalbox::agent
