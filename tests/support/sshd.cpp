#include "tests/support/sshd.h"

#include "tests/support/processes.h"

#include <QTcpServer>

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace signalbox::test {
namespace {

constexpr const char* sshdProgram = "/usr/sbin/sshd";

void killSessions(pid_t parent) {
    for (const pid_t child : childrenOf(parent)) {
        const std::vector<std::string> name = linesOf(fmt::format("/proc/{}/comm", child));
        if (!name.empty() && name.front().starts_with("sshd")) {
            killSessions(child);
            ::kill(child, SIGKILL);
        }
    }
}

} // namespace

bool Sshd::available() {
    std::error_code ignored;
    if (::geteuid() == 0) {
        std::filesystem::create_directories("/run/sshd", ignored);
    }
    return std::filesystem::exists(sshdProgram, ignored);
}

Sshd::Sshd(const std::string& settings) {
    for (const char* key : {"host_key", "user_key"}) {
        QProcess::execute("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", folder_.path(key).c_str()});
    }
    QTcpServer probe;
    probe.listen(QHostAddress::LocalHost);
    port_ = probe.serverPort();
    probe.close();

    folder_.write("home/.bashrc",
                  "echo Welcome to the test host\nexport DBUS_SYSTEM_BUS_ADDRESS=unix:path=$HOME/no-bus\n");
    folder_.write(
        "sshd_config",
        settings +
            fmt::format("\nLogLevel VERBOSE\nListenAddress 127.0.0.1\nPort {0}\nHostKey {1}/host_key\nPidFile none\n"
                        "AuthorizedKeysFile {1}/authorized\nStrictModes no\nUsePAM no\nPermitUserRC no\n"
                        "PasswordAuthentication no\nKexAlgorithms curve25519-sha256\nSetEnv HOME={1}/home\n",
                        port_, folder_.path().string()));
    folder_.write("known_hosts", fmt::format("[127.0.0.1]:{} {}", port_, readFile(folder_.path("host_key.pub"))));
    folder_.write("ssh_config", clientEntry("*"));
    acceptKey(true);
    start();
}

Sshd::~Sshd() {
    stop();
}

void Sshd::start() {
    const std::filesystem::path log = folder_.write("log", "");
    server_.start(sshdProgram, {"-D", "-f", folder_.path("sshd_config").c_str(), "-E", log.c_str()});
    const auto listening = [&] { return readFile(log).contains("Server listening"); };
    if (!eventually([&] { return listening() || server_.state() == QProcess::NotRunning; }) || !listening()) {
        throw std::runtime_error("sshd did not start: " + readFile(log));
    }
}

void Sshd::dropConnections() {
    if (server_.processId() > 0) {
        killSessions(static_cast<pid_t>(server_.processId()));
    }
}

void Sshd::stop() {
    if (server_.processId() > 0) {
        ::kill(static_cast<pid_t>(server_.processId()), SIGSTOP);
        dropConnections();
        server_.kill();
        server_.waitForFinished();
    }
}

void Sshd::acceptKey(bool accepted) {
    folder_.write("authorized", accepted ? readFile(folder_.path("user_key.pub")) : "");
}

std::string Sshd::clientEntry(const std::string& host) const {
    return fmt::format("Host {}\nHostName 127.0.0.1\nPort {}\nIdentityFile {}\nIdentitiesOnly yes\nIdentityAgent none\n"
                       "UserKnownHostsFile {}\nGlobalKnownHostsFile none\n",
                       host, port_, folder_.path("user_key").string(), knownHosts().string());
}

int Sshd::logins() const {
    return static_cast<int>(QByteArray::fromStdString(log()).count("Accepted publickey"));
}

int Sshd::connections() const {
    return static_cast<int>(QByteArray::fromStdString(log()).count("Connection from "));
}

Endpoint Sshd::endpoint(const std::string& name, int cpus) const {
    Endpoint made{.name = name,
                  .cpusGiven = true,
                  .access = {.backend = backendNamed("ssh"), .hosts = {name}, .sshConfig = clientConfig()}};
    made.perNode.cpus = Cpus::of(cpus);
    return made;
}

} // namespace signalbox::test
