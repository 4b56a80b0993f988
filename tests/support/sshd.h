#pragma once

#include "core/model/endpoint.h"
#include "tests/support/files.h"

#include <QProcess>

namespace signalbox::test {

/// A real sshd on a free loopback port, with its own keys and home folder. Its client configuration makes every host
/// name lead to it, and logins print a greeting first, as some do. Throws if it cannot start.
class Sshd {
public:
    /// The lines go before those of its own configuration, and so override them.
    explicit Sshd(const std::string& settings = {});
    ~Sshd();

    /// False if sshd is not installed, or cannot run for this user.
    static bool available();

    void start();
    /// Cuts every connection, and goes on listening.
    void dropConnections();
    /// Cuts every connection, and refuses new ones.
    void stop();
    /// Whether the client's key is good for new logins.
    void acceptKey(bool accepted);

    [[nodiscard]] std::filesystem::path home() const { return folder_.path("home"); }
    [[nodiscard]] std::filesystem::path clientConfig() const { return folder_.path("ssh_config"); }
    [[nodiscard]] std::filesystem::path knownHosts() const { return folder_.path("known_hosts"); }
    /// Client configuration that leads one host name, or pattern, here.
    [[nodiscard]] std::string clientEntry(const std::string& host) const;
    /// How many times a client has logged in.
    [[nodiscard]] int logins() const;
    /// How many connections have been made, with or without a login.
    [[nodiscard]] int connections() const;
    [[nodiscard]] std::string log() const { return readFile(folder_.path("log")); }
    [[nodiscard]] int port() const { return port_; }
    /// With one host, also called `name`.
    [[nodiscard]] Endpoint endpoint(const std::string& name, int cpus = 2) const;

private:
    Scratch folder_;
    int port_ = 0;
    QProcess server_;
};

} // namespace signalbox::test

#define REQUIRE_SSHD()                                                                                                 \
    do {                                                                                                               \
        if (!::signalbox::test::Sshd::available()) {                                                                   \
            QSKIP("needs /usr/sbin/sshd, from openssh-server");                                                        \
        }                                                                                                              \
    } while (false)
