#pragma once

// Helper programs: ssh, rsync, sbatch. Each runs in a session of its own, so that Ctrl-C reaches the console alone, and
// without the console's secrets in its environment.

#include "core/model/units.h"

#include <QProcess>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace signalbox {

struct ProcessSpec {
    std::vector<std::string> argv;
    std::string input;
    Duration timeout = std::chrono::seconds(60); ///< It is killed after this long.
};

struct ProcessResult {
    int status = -1; ///< -1 if it could not start, crashed or timed out; `err` then ends with the reason.
    std::string out;
    std::string err;

    [[nodiscard]] bool ok() const { return status == 0; }
    /// The last few lines of its standard error, joined into one; else its status.
    [[nodiscard]] std::string complaint() const;
};

/// One of Signalbox's own programs: beside the running one, else in $SIGNALBOX_PROGRAMS, else on the PATH. Throws
/// EnvironmentError.
std::filesystem::path findProgram(const std::string& name);

/// Blocks; needs no event loop. It asks `stopped` several times a second, and kills the process once that says so.
ProcessResult runProcess(const ProcessSpec& spec, const std::function<bool()>& stopped = {});

/// Calls `done` from the event loop, never from within this call. If `owner` is destroyed first, the process is killed
/// and `done` is not called.
void startProcess(QObject& owner, const ProcessSpec& spec, std::function<void(ProcessResult)> done);

/// A helper program that the caller will start and talk to. Destroying it kills it.
class HelperProcess : public QProcess {
public:
    explicit HelperProcess(const std::vector<std::string>& argv, QObject* parent = nullptr);
    ~HelperProcess() override;

    /// Kills it with the programs that it has started, such as rsync's ssh.
    void killGroup();
};

/// Starts a program, given by its path, that outlives this one and has its whole environment. What it prints is added
/// to `log`. Throws EnvironmentError.
void startDetached(const std::vector<std::string>& argv, const std::filesystem::path& log);

} // namespace signalbox
