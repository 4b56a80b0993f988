#include "tests/remote/cluster.h"

#include "core/posix/posix.h"
#include "tests/support/processes.h"

#include <QHostInfo>
#include <QTcpServer>

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <ranges>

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
        const posix::Fd socket = entry.is_socket(gone) ? posix::connectTo(entry.path()) : posix::Fd();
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

std::string shortHostName() {
    return QHostInfo::localHostName().section('.', 0, 0).toStdString();
}

std::vector<std::uint16_t> freePorts(std::size_t count) {
    std::vector<std::uint16_t> ports;
    for (std::list<QTcpServer> probes(count); QTcpServer & probe : probes) {
        probe.listen(QHostAddress::LocalHost);
        ports.push_back(probe.serverPort());
    }
    return ports;
}

} // namespace

std::string Cluster::whyUnavailable(Kind kind) {
    for (const char* program : {"/usr/sbin/slurmdbd", "/usr/sbin/mariadbd", "/usr/bin/mariadb-install-db"}) {
        if (kind == Kind::Accounting && !std::filesystem::exists(program)) {
            return fmt::format("needs {}, from slurmdbd and mariadb-server", program);
        }
    }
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

Cluster::Cluster(Kind kind, int cpusPerNode) : cpusPerNode_(cpusPerNode) {
    namespace fs = std::filesystem;
    fs::permissions(folder_.write("munge.key", posix::randomToken() + posix::randomToken()), fs::perms::owner_read);
    QStringList options{"--foreground", "--force"};
    for (const auto& [option, file] : {std::pair("key-file", "key"), std::pair("socket", "sock"),
                                       std::pair("pid-file", "pid"), std::pair("seed-file", "seed")}) {
        options.append(fmt::format("--{}={}.{}", option, folder_.path("munge").string(), file).c_str());
    }
    try {
        startDaemon("munged", options);
        await([&] { return fs::exists(folder_.path("munge.sock")); });
        if (kind == Kind::Accounting) {
            startAccounting();
        }
        startCluster("test", {"n1", "n2"});
    } catch (const std::runtime_error&) {
        shutDown();
        throw;
    }
}

Cluster::~Cluster() {
    shutDown();
}

void Cluster::shutDown() {
    for (const std::string& node : nodes_ | std::views::keys) {
        std::ranges::for_each(stepDaemonsIn(folder_.path("spool") / node), killTree);
    }
    for (QProcess& daemon : daemons_) {
        killTree(static_cast<pid_t>(daemon.processId()));
        daemon.waitForFinished();
    }
}

void Cluster::await(const std::function<bool()>& condition) const {
    const auto anyEnded = [&] { return std::ranges::count(daemons_, QProcess::NotRunning, &QProcess::state) > 0; };
    if (!eventually([&] { return anyEnded() || condition(); }) || anyEnded()) {
        throw std::runtime_error("Slurm did not start: " + readFile(folder_.path("daemons.log")));
    }
}

void Cluster::startAccounting() {
    // The data need not outlive the test, so the server is small and never waits for the disk.
    const QStringList options{"--no-defaults",
                              ("--datadir=" + folder_.path("database").string()).c_str(),
                              "--innodb-log-file-size=8M",
                              "--innodb-buffer-pool-size=32M",
                              "--innodb-flush-log-at-trx-commit=0",
                              "--debug-no-sync"};
    run("mariadb-install-db", options + QStringList{"--skip-test-db"});
    const std::filesystem::path socket = folder_.path("mysql.sock");
    startDaemon("mariadbd",
                options + QStringList{"--user=root", "--skip-networking", ("--socket=" + socket.string()).c_str()});
    // slurmdbd would make its database after failing to connect to it, but with MariaDB 11.8.9's client library a
    // connection that failed once can read no result.
    const QString create = "CREATE DATABASE IF NOT EXISTS slurm_acct_db; SELECT 'made'";
    await([&] {
        return run("mariadb", {"--no-defaults", ("--socket=" + socket.string()).c_str(), "-Ne", create}) == "made";
    });

    accountingPort_ = freePorts(1).front();
    const std::string settings = commonSettings() + fmt::format(R"(CommunicationParameters=NoInAddrAny
DbdHost={}
DbdAddr={}
DbdPort={}
PidFile={}
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
)",
                                                                shortHostName(), ownLoopback().toString().toStdString(),
                                                                accountingPort_, folder_.path("dbd.pid").string());
    std::filesystem::permissions(folder_.write("test/slurmdbd.conf", settings),
                                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    startDaemon("slurmdbd", {"-D"});
}

void Cluster::startCluster(const std::string& name, const std::vector<std::string>& nodes) {
    std::filesystem::create_directories(folder_.path(name) / "state");
    writeConfiguration(name, nodes);
    if (accountingPort_ != 0) {
        await([&] {
            run("sacctmgr", {"-i", "add", "cluster", name.c_str()});
            return run("sacctmgr", {"-nP", "list", "cluster", name.c_str(), "format=cluster"}) == name;
        });
    }
    QProcess& controller = startDaemon("slurmctld", {"-D"}, name);
    controller_ = controller_ == nullptr ? &controller : controller_;
    for (const std::string& node : nodes) {
        std::filesystem::create_directories(folder_.path("spool") / node);
        nodes_[node] = &startDaemon("slurmd", {"-D", "-N", node.c_str()}, name);
    }
    const QString conf = ("SLURM_CONF=" + (folder_.path(name) / "slurm.conf").string()).c_str();
    await([&] {
        return run("env", {conf, "sinfo", "-h", "-p", "main", "-o", "%D %T"}) == fmt::format("{} idle", nodes.size());
    });
}

std::string Cluster::commonSettings() const {
    return fmt::format("SlurmUser=root\nAuthType=auth/munge\nAuthInfo=socket={}\n",
                       folder_.path("munge.sock").string());
}

void Cluster::writeConfiguration(const std::string& name, const std::vector<std::string>& nodes) const {
    const std::vector<std::uint16_t> ports = freePorts(nodes.size() + 1);
    const std::string address = ownLoopback().toString().toStdString();
    std::string text =
        commonSettings() + fmt::format(R"(ClusterName={1}
SlurmctldHost={2}({3})
SlurmctldPort={4}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={0}/{1}/state
SlurmdSpoolDir={0}/spool/%n
SlurmctldPidFile={0}/{1}/controller.pid
SlurmdPidFile={0}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
DefMemPerCPU=100
)",
                                       folder_.path().string(), name, shortHostName(), address, ports.back());
    if (accountingPort_ != 0) {
        text += fmt::format(R"(AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost={}
AccountingStoragePort={}
AccountingStoragePass={}
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
GresTypes=gpu
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=1
)",
                            address, accountingPort_, folder_.path("munge.sock").string());
        // Slurm wants a device for each GPU, and never opens it.
        folder_.write(name + "/gres.conf", fmt::format(R"(NodeName={0} Name=gpu Type=a100 File=/dev/null
NodeName={0} Name=gpu Type=a100 File=/dev/zero
NodeName=n2 Name=gpu Type=t4 File=/dev/null
)",
                                                       nodes.front()));
    }
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const char* hardware = index == 0 ? "Features=fast Gres=gpu:a100:2" : "Features=slow Gres=gpu:t4:1";
        text += fmt::format("NodeName={} NodeHostname=localhost NodeAddr={} Port={} CPUs={} RealMemory=4000 {}\n",
                            nodes[index], address, ports[index], cpusPerNode_, accountingPort_ != 0 ? hardware : "");
    }
    text += fmt::format("PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP\n"
                        "PartitionName=short Nodes={} MaxTime=5 State=UP\n",
                        nodes.back());
    folder_.write(name + "/slurm.conf", text);
}

QProcessEnvironment Cluster::environmentOf(const std::string& cluster) const {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("SLURM_CONF", (folder_.path(cluster) / "slurm.conf").c_str());
    environment.insert("MYSQL_UNIX_PORT", folder_.path("mysql.sock").c_str());
    return environment;
}

QProcess& Cluster::startDaemon(const QString& program, const QStringList& arguments, const std::string& cluster) {
    QProcess& daemon = daemons_.emplace_front();
    daemon.setProcessEnvironment(environmentOf(cluster));
    daemon.setProcessChannelMode(QProcess::MergedChannels);
    daemon.setStandardOutputFile(folder_.path("daemons.log").c_str(), QIODevice::Append);
    daemon.start("/usr/sbin/" + program, arguments);
    daemon.waitForStarted();
    return daemon;
}

Endpoint Cluster::endpoint(const std::string& name) const {
    return {.name = name,
            .access = {.backend = backendNamed("slurm"), .env = {{"SLURM_CONF", folder_.path("test/slurm.conf")}}}};
}

std::string Cluster::fields() const {
    return fmt::format("backend: slurm, env: {{SLURM_CONF: '{}'}}", folder_.path("test/slurm.conf").string());
}

std::string Cluster::run(const QString& program, const QStringList& arguments) const {
    QProcess process;
    process.setProcessEnvironment(environmentOf("test"));
    process.start(program, arguments);
    process.waitForFinished(120'000);
    return process.readAllStandardOutput().trimmed().toStdString();
}

void Cluster::setPartitionState(const QString& state) const {
    run("scontrol", {"update", "PartitionName=main", "State=" + state});
}

void Cluster::addSetting(const std::string& line) const {
    folder_.write("test/slurm.conf", readFile(folder_.path("test/slurm.conf")) + line + '\n');
}

void Cluster::configure(const std::string& line) const {
    addSetting(line);
    run("scontrol", {"reconfigure"});
}

void Cluster::killNode(std::size_t index) {
    const std::string name = fmt::format("n{}", index + 1);
    killTree(static_cast<pid_t>(nodes_.at(name)->processId()));
    nodes_.at(name)->waitForFinished();
    std::ranges::for_each(stepDaemonsIn(folder_.path("spool") / name), killTree);
    run("scontrol", {"update", ("NodeName=" + name).c_str(), "State=DOWN", "Reason=killed"});
}

void Cluster::restartController(const std::function<void()>& meanwhile) {
    controller_->terminate();
    controller_->waitForFinished(120'000);
    if (meanwhile) {
        meanwhile();
    }
    controller_->start();
    await([&] { return run("scontrol", {"ping"}).contains("is UP"); });
}

void Cluster::admit(const QString& user) const {
    using enum std::filesystem::perms;
    std::filesystem::permissions(folder_.path(), group_exec | others_exec, std::filesystem::perm_options::add);
    if (accountingPort_ != 0) {
        run("sacctmgr", {"-i", "add", "user", user, "account=root"});
        await([&] {
            return run("scontrol", {"show", "assoc_mgr", "flags=assoc"})
                .contains(fmt::format("UserName={}(", user.toStdString()));
        });
    }
}

void Cluster::addQos(const QString& name, const QStringList& limits) const {
    run("sacctmgr", QStringList{"-i", "add", "qos", name} + limits);
    run("sacctmgr", {"-i", "modify", "user", "root", "set", "qos+=" + name});
    // slurmdbd tells the controller in its own time.
    await([&] {
        return !run("sh", {"-c", R"(sbatch --test-only --qos="$0" --wrap=true 2>&1)", name}).contains("Invalid qos");
    });
}

void Cluster::addSecondCluster() {
    startCluster("other", {"m1"});
    await([&] { return run("sinfo", {"-h", "--clusters=other", "-p", "main", "-o", "%N"}).contains("m1"); });
}

} // namespace signalbox::test
