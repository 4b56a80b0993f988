#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

/// A place to run /bin/sh: this computer, or a host through the system's OpenSSH client with the user's configuration.
/// Host keys are checked as that says, and nothing prompts. All calls of one process to one host share a connection:
/// the user's own master connection while there is one. After a refused login they fail without contacting the host
/// for some minutes, unless such a connection is open.
class Shell {
public:
    /// The status with which ssh reports its own failure.
    static constexpr int linkFailed = 255;

    Shell() = default;
    /// An empty host is this computer. Throws InputError for a host that ssh or rsync could take for something else.
    Shell(std::string host, std::string sshConfig);

    [[nodiscard]] bool remote() const { return !host_.empty(); }
    [[nodiscard]] const std::string& host() const { return host_; }

    /// The program and arguments that run the script, whose standard input, output and status are those of the call.
    /// A login script on the host may print before it does: see `marked`.
    [[nodiscard]] std::vector<std::string> command(std::string_view script) const;
    /// A program that stands for ssh to this host, and its options, without the host.
    [[nodiscard]] std::vector<std::string> client() const;

    /// Lets the next call log in even if the last login was refused. For a test that the user has asked for.
    void forgetRefusal() const;
    /// True if this text, from ssh or from explain(), tells of a refused login.
    static bool saysRefused(std::string_view complaint);

    /// A login script may print before ours does. marked() makes a script print a mark first, and unmarked() gives the
    /// output that follows the mark.
    static std::string marked(std::string_view script);
    static std::string_view unmarked(std::string_view output);

    /// A sentence or two, with the remedy, for what ssh printed when it failed.
    [[nodiscard]] std::string explain(std::string_view complaint) const;

private:
    std::string host_;
    std::string config_;
};

} // namespace signalbox
