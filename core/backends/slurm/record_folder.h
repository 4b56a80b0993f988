#pragma once

#include "core/backends/backend.h"
#include "core/backends/backoff.h"
#include "core/backends/process.h"
#include "core/backends/shell.h"

namespace signalbox::slurm {

/// The folder on the cluster in which one endpoint's jobs keep their records, and the scripts that the console runs in
/// it with the functions of login.sh.
class RecordFolder {
public:
    struct Answer {
        enum class Kind : std::uint8_t {
            Given,
            Failed,   ///< Any part of the script may have run.
            Vanished, ///< The folder has been moved or deleted, and the script has not run.
        };
        Kind kind = Kind::Given;
        std::string text; ///< What the script printed, or else a sentence on what is wrong.
    };

    /// The context must outlive it.
    explicit RecordFolder(const BackendContext& context);

    /// Runs a script in the folder, which it makes at first. `answered` is called as by startProcess().
    void call(QObject& owner, std::string_view script, std::function<void(const Answer&)> answered);
    /// For a script that has to run even if the folder has gone.
    [[nodiscard]] ProcessSpec withoutEntering(std::string_view script) const;
    /// Remembers across consoles that the folder exists. It must come before any submission. Throws EnvironmentError.
    void markOpened();

    [[nodiscard]] const std::string& path() const { return path_; }
    /// What the name of each of the run's jobs begins with.
    [[nodiscard]] const std::string& prefix() const { return prefix_; }
    [[nodiscard]] bool opened() const { return opened_; }
    /// The folder had to be made again, so the lack of a record proves nothing.
    [[nodiscard]] bool recreated() const { return recreated_; }

private:
    [[nodiscard]] std::string whatVanished(bool workdir) const;

    const BackendContext& context_;
    Shell shell_;
    std::string path_;
    std::string prefix_;
    std::filesystem::path openedFile_;
    bool opened_;
    bool entered_ = false; ///< This console has been in it.
    bool recreated_ = false;
};

/// For pauses that suit the default heartbeat_timeout. They shrink with it, as a user who shortens it wants news
/// sooner.
Backoff scaledBackoff(const RunEnvironment& place, Duration shortest, Duration longest);

} // namespace signalbox::slurm
