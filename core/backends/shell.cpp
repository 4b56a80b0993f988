#include "core/backends/shell.h"

#include "core/backends/scripts/command_template.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>

namespace signalbox {
namespace {

constexpr std::string_view outputMark = "signalbox-output-follows";

constexpr const char* sshClientScript =
#include "core/backends/ssh_client.sh.inc"
    ;

/// A folder for ssh's sockets that only this user can enter; empty if there is none. It is looked for each time, since
/// the runtime folder goes when the user logs out.
std::string privateFolder() {
    // ssh adds 17 characters to a path of at most 107, and reads "%" and spaces as syntax.
    constexpr std::size_t longest = 40;
    const char* given = std::getenv("XDG_RUNTIME_DIR");
    const std::string_view runtime = given != nullptr ? given : "";
    std::error_code unknown;
    const bool usable = runtime.starts_with('/') && runtime.size() <= longest &&
                        runtime.find_first_of("%\"' ") == std::string_view::npos &&
                        std::filesystem::is_directory(runtime, unknown);
    for (const std::string_view parent : {usable ? runtime : "/tmp", std::string_view("/tmp")}) {
        try {
            std::string path = fmt::format("{}/signalbox-{}", parent, ::geteuid());
            posix::makePrivateFolder(path);
            return path;
        } catch (const std::system_error&) {
            continue;
        }
    }
    return {};
}

/// Where ssh_client.sh records a refused login.
std::string refusalFile(const std::string& socket) {
    return socket + ".refused";
}

/// The sockets of this process's shared connections. Their records of refused logins go with the process.
class ControlSockets {
public:
    ~ControlSockets() {
        for (const std::string& socket : given_) {
            ::unlink(refusalFile(socket).c_str());
        }
    }

    /// Empty if there is no private place for it.
    std::string pathFor(const std::string& host, const std::string& config) {
        const std::string folder = privateFolder();
        if (folder.empty()) {
            return {};
        }
        const std::size_t hash = std::hash<std::string>()(host + '\n' + config);
        const std::scoped_lock lock(mutex_);
        return *given_.insert(fmt::format("{}/{}-{:x}", folder, ::getpid(), hash)).first;
    }

private:
    std::mutex mutex_;
    std::set<std::string> given_;
};

std::string controlPath(const std::string& host, const std::string& config) {
    static ControlSockets sockets;
    return sockets.pathFor(host, config);
}

} // namespace

Shell::Shell(std::string host, std::string sshConfig) : host_(std::move(host)), config_(std::move(sshConfig)) {
    const auto allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("._-@:%+").contains(static_cast<char>(c));
    };
    if (host_.starts_with('-') || host_.contains("@-") || !std::ranges::all_of(host_, allowed)) {
        throw InputError(fmt::format("'{}' is not the name of a host", host_),
                         "Give a name, an address or user@host; a port and other options belong in ssh_config.");
    }
}

std::vector<std::string> Shell::client() const {
    std::vector<std::string> words{"ssh"};
    if (const std::string socket = controlPath(host_, config_); !socket.empty()) {
        words = {"/bin/sh", "-c", sshClientScript, "ssh", socket, config_, host_};
    } else if (!config_.empty()) {
        words.insert(words.end(), {"-F", config_});
    }
    words.insert(words.end(), {"-T", "-oBatchMode=yes", "-oConnectTimeout=20", "-oServerAliveInterval=5",
                               "-oServerAliveCountMax=4", "-oRemoteCommand=none", "-oClearAllForwardings=yes"});
    return words;
}

void Shell::forgetRefusal() const {
    if (const std::string socket = remote() ? controlPath(host_, config_) : ""; !socket.empty()) {
        ::unlink(refusalFile(socket).c_str());
    }
}

bool Shell::saysRefused(std::string_view complaint) {
    return complaint.contains("before it logs in again");
}

std::vector<std::string> Shell::command(std::string_view script) const {
    if (!remote()) {
        return {"/bin/sh", "-c", std::string(script)};
    }
    std::vector<std::string> words = client();
    // The user's login shell reads this line, and it need not be a Bourne shell.
    words.insert(words.end(), {"--", host_, "exec /bin/sh -c " + shellQuote(script)});
    return words;
}

std::string Shell::marked(std::string_view script) {
    return fmt::format("printf %s {}; {}", outputMark, script);
}

std::string_view Shell::unmarked(std::string_view output) {
    const std::size_t mark = output.find(outputMark);
    return mark == std::string_view::npos ? "" : output.substr(mark + outputMark.size());
}

std::string Shell::explain(std::string_view complaint) const {
    const std::string byHand =
        fmt::format("`ssh {}{}`", config_.empty() ? "" : "-F " + shellQuote(config_) + ' ', host_);
    std::string remedy = fmt::format("Check that {} logs in without a prompt.", byHand);
    if (complaint.contains("Host key verification failed")) {
        remedy = fmt::format("Its host key is unknown or has changed: run {} once and check the key.", byHand);
    } else if (complaint.contains("keyboard-interactive")) {
        remedy = fmt::format("Signalbox cannot answer a prompt. If the site asks for a second factor, give that host "
                             "`ControlMaster auto`, a `ControlPath` and `ControlPersist yes` in your SSH configuration "
                             "and run {} once: Signalbox uses that connection. Otherwise add your key to the host.",
                             byHand);
    } else if (complaint.contains("Permission denied")) {
        remedy = "Signalbox cannot type a password: add your key to the host, and to ssh-agent if it has a passphrase.";
    } else if (complaint.contains("Too many authentication failures")) {
        remedy = "Name the host's key with `IdentityFile` and `IdentitiesOnly yes` in your SSH configuration.";
    } else if (complaint.contains("is not installed")) {
        remedy = "Install openssh-client.";
    } else if (complaint.contains("Could not resolve")) {
        remedy = "Check the spelling of the host.";
    } else if (complaint.contains("refused") || complaint.contains("timed out") || complaint.contains("No route")) {
        remedy = "Check that the host is on, and that sshd listens on that port.";
    }
    return fmt::format("Cannot reach {} ({}). {}", host_, complaint, remedy);
}

} // namespace signalbox
