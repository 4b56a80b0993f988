#include "core/backends/shell.h"

#include "core/agent/posix.h"
#include "core/backends/command_template.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <unistd.h>

namespace signalbox {
namespace {

constexpr std::string_view outputMark = "signalbox-output-follows";

/// Where this process keeps the socket of its shared connection to a host; empty if there is no private place for it.
std::string controlPath(const std::string& host, const std::string& config) {
    static const std::string folder = []() -> std::string {
        // ssh adds 17 characters to a path of at most 107, and reads "%" and spaces as syntax.
        constexpr std::size_t longest = 40;
        const char* given = std::getenv("XDG_RUNTIME_DIR");
        const std::string_view runtime = given != nullptr ? given : "";
        const bool usable = runtime.starts_with('/') && runtime.size() <= longest &&
                            runtime.find_first_of("%\"' ") == std::string_view::npos;
        for (const std::string_view parent : {usable ? runtime : "/tmp", std::string_view("/tmp")}) {
            try {
                std::string path = fmt::format("{}/signalbox-{}", parent, ::geteuid());
                agent::makePrivateFolder(path);
                return path;
            } catch (const std::system_error&) {
                continue;
            }
        }
        return {};
    }();
    const std::size_t hash = std::hash<std::string>()(host + '\n' + config);
    return folder.empty() ? "" : fmt::format("{}/{}-{:x}", folder, ::getpid(), hash);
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
    std::vector<std::string> words{"ssh",
                                   "-T",
                                   "-oBatchMode=yes",
                                   "-oConnectTimeout=20",
                                   "-oServerAliveInterval=5",
                                   "-oServerAliveCountMax=4",
                                   "-oRemoteCommand=none",
                                   "-oClearAllForwardings=yes"};
    if (const std::string path = controlPath(host_, config_); !path.empty()) {
        words.insert(words.end(), {"-oControlMaster=auto", "-oControlPersist=10", "-oControlPath=" + path});
    }
    if (!config_.empty()) {
        words.insert(words.end(), {"-F", config_});
    }
    return words;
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
    } else if (complaint.contains("Permission denied")) {
        remedy = "Signalbox cannot type a password: add your key to the host, and to ssh-agent if it has a passphrase.";
    } else if (complaint.contains("Could not resolve")) {
        remedy = "Check the spelling of the host.";
    } else if (complaint.contains("refused") || complaint.contains("timed out") || complaint.contains("No route")) {
        remedy = "Check that the host is on, and that sshd listens on that port.";
    }
    return fmt::format("Cannot reach {} ({}). {}", host_, complaint, remedy);
}

} // namespace signalbox
