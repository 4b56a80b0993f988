#include "tests/remote/cluster.h"

#include "core/agent/posix.h"
#include "tests/support/processes.h"

#include <QHostInfo>
#include <QTcpServer>

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

namespace signalbox::test {
namespace {

void killTree(pid_t process) {
    if (process <= 1) {
        return; // A daemon that is not running has the id 0, which to kill() is our whole group.
    }
    ::kill(process, SIGSTOP);
    std::ranges::for_each(childrenOf(process), killTree);
    ::kill(process, SIGKILL);
}

/// slurmd detaches the daemon of each job, which is then known only as the peer of its socket in the node's spool.
std::vector<pid_t> stepDaemonsIn(const std::filesystem::path& spool) {
    std::vector<pid_t> daemons;
    for (const auto& entry : std::filesystem::directory_iterator(spool)) {
        std::error_code gone;
        const agent::Fd socket = entry.is_socket(gone) ? agent::connectTo(entry.path()) : agent::Fd();
        ucred peer{};
        socklen_t size = sizeof peer;
        if (socket && ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 1) {
            daemons.push_back(peer.pid);
        }
    }
    return daemons;
}

/// Slurm listens on the address of this computer's name. Null if that is not a loopback one.
QHostAddress ownLoopback() {
    const QList<QHostAddress> addresses = QHostInfo::fromName(QHostInfo::localHostName()).addresses();
    const auto first = std::ranges::find(addresses, QAbstractSocket::IPv4Protocol, &QHostAddress::protocol);
    return first != addresses.end() && first->isLoopback() ? *first : QHostAddress();
}

} // namespace

std::string Cluster::whyUnavailable() {
    for (const char* program : {"/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/bin/sbatch"}) {
        if (!std::filesystem::exists(program)) {
            return fmt::format("needs {}, from munge, slurmctld, slurmd and slurm-client", program);
        }
    }
    if (::geteuid() != 0) {
        return "needs root, as slurmd does to start jobs";
    }
    if (!std::filesystem::exists("/sys/fs/cgroup")) {
        return "needs /sys/fs/cgroup, without which slurmd does not start";
    }
    return ownLoopback().isNull() ? "needs this computer's name to stand for a loopback address" : "";
}

Cluster::Cluster() : environment_(QProcessEnvironment::systemEnvironment()) {
    namespace fs = std::filesystem;
    environment_.insert("SLURM_CONF", folder_.path("slurm.conf").c_str());
    fs::permissions(folder_.write("munge.key", agent::randomToken() + agent::randomToken()), fs::perms::owner_read);
    for (const char* name : {"state", "spool/n1", "spool/n2"}) {
        fs::create_directories(folder_.path(name));
    }
    writeConfiguration();
    QStringList options{"--foreground", "--force"};
    for (const auto& [option, file] : {std::pair("key-file", "key"), std::pair("socket", "sock"),
                                       std::pair("pid-file", "pid"), std::pair("seed-file", "seed")}) {
        options.append(fmt::format("--{}={}.{}", option, folder_.path("munge").string(), file).c_str());
    }
    startDaemon(munge_, "munged", options);
    eventually([&] { return fs::exists(folder_.path("munge.sock")) || munge_.state() == QProcess::NotRunning; });
    startDaemon(controller_, "slurmctld", {"-D"});
    startDaemon(nodes_[0], "slurmd", {"-D", "-N", "n1"});
    startDaemon(nodes_[1], "slurmd", {"-D", "-N", "n2"});
    const auto idle = [&] { return run("sinfo", {"-h", "-N", "-p", "main", "-o", "%T"}) == "idle\nidle"; };
    if (!eventually([&] { return idle() || controller_.state() == QProcess::NotRunning; }) || !idle()) {
        shutDown();
        throw std::runtime_error("Slurm did not start: " + readFile(folder_.path("daemons.log")));
    }
}

Cluster::~Cluster() {
    shutDown();
}

void Cluster::shutDown() {
    for (const char* spool : {"spool/n1", "spool/n2"}) {
        std::ranges::for_each(stepDaemonsIn(folder_.path(spool)), killTree);
    }
    for (QProcess* daemon : {&nodes_[0], &nodes_[1], &controller_, &munge_}) {
        killTree(static_cast<pid_t>(daemon->processId()));
        daemon->waitForFinished();
    }
}

void Cluster::writeConfiguration() const {
    std::array<QTcpServer, 3> probes;
    for (QTcpServer& probe : probes) {
        probe.listen(QHostAddress::LocalHost);
    }
    const QString host = QHostInfo::localHostName();
    folder_.write("slurm.conf", fmt::format(R"(ClusterName=test
SlurmctldHost={1}({2})
SlurmctldPort={3}
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={0}/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool/%n
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
DefMemPerCPU=100
NodeName=n1 NodeHostname=localhost NodeAddr={2} Port={4} CPUs=4 RealMemory=4000
NodeName=n2 NodeHostname=localhost NodeAddr={2} Port={5} CPUs=4 RealMemory=4000
PartitionName=main Nodes=n1,n2 Default=YES MaxTime=INFINITE State=UP
PartitionName=short Nodes=n2 MaxTime=5 State=UP
)",
                                            folder_.path().string(), host.section('.', 0, 0).toStdString(),
                                            ownLoopback().toString().toStdString(), probes[0].serverPort(),
                                            probes[1].serverPort(), probes[2].serverPort()));
}

void Cluster::startDaemon(QProcess& daemon, const QString& program, const QStringList& arguments) {
    daemon.setProcessEnvironment(environment_);
    daemon.setProcessChannelMode(QProcess::MergedChannels);
    daemon.setStandardOutputFile(folder_.path("daemons.log").c_str(), QIODevice::Append);
    daemon.start("/usr/sbin/" + program, arguments);
    daemon.waitForStarted();
}

Endpoint Cluster::endpoint(const std::string& name) const {
    return {.name = name, .access = {.backend = Backend::Slurm, .env = {{"SLURM_CONF", folder_.path("slurm.conf")}}}};
}

std::string Cluster::run(const QString& program, const QStringList& arguments) const {
    QProcess process;
    process.setProcessEnvironment(environment_);
    process.start(program, arguments);
    process.waitForFinished();
    return process.readAllStandardOutput().trimmed().toStdString();
}

void Cluster::setPartitionUp(bool up) const {
    run("scontrol", {"update", "PartitionName=main", up ? "State=UP" : "State=DOWN"});
}

void Cluster::killNode(std::size_t index) {
    const std::string name = fmt::format("n{}", index + 1);
    killTree(static_cast<pid_t>(nodes_[index].processId()));
    nodes_[index].waitForFinished();
    std::ranges::for_each(stepDaemonsIn(folder_.path("spool") / name), killTree);
    run("scontrol", {"update", ("NodeName=" + name).c_str(), "State=DOWN", "Reason=killed"});
}

} // namespace signalbox::test
