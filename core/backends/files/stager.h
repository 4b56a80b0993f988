#pragma once

#include "core/backends/backend.h"
#include "core/backends/files/copied_files.h"
#include "core/backends/files/file_scanner.h"
#include "core/backends/files/locations.h"
#include "core/backends/process.h"

#include <QObject>

#include <deque>
#include <set>

namespace signalbox {

/// Moves files between this computer and the working folder of one host with rsync, a few transfers at a time. One that
/// fails with the link is tried again for `heartbeat_timeout`.
class Stager {
public:
    /// The context must outlive it.
    Stager(const BackendContext& context, Shell shell);

    /// As EndpointBackend::stageFiles. It copies only the files that have changed since it last copied them. Files at a
    /// third site pass through this computer.
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done);
    /// As EndpointBackend::fetchOutputs. It warns of an output that is older than the job.
    void fetch(const Job& job, FetchDone done);

private:
    using Finished = std::function<void(const ProcessResult&, Duration)>;
    struct Staging;

    void copyChanged(const std::shared_ptr<Staging>& staging);
    /// Fills in the commands that will copy its files. Returns an error, or nothing.
    std::string plan(Staging& staging) const;
    void copyNext(const std::shared_ptr<Staging>& staging);
    void finish(Staging& staging, FilesStaged how);
    void warnOfExtras(std::string_view name);
    void warnOfOldOutputs(const Job& job, std::span<const std::optional<Duration>> ages) const;
    void copyBack(const std::string& names, const Finished& done);
    void run(ProcessSpec spec, Finished done, Time giveUp = never);
    void startWaiting();

    const BackendContext& context_;
    Shell shell_;
    std::string folder_;
    bool copies_;
    bool folderMade_ = false;
    bool warnedOfExtras_ = false;
    CopiedFiles copied_;
    std::set<std::size_t> underWay_;                 ///< By CopiedFiles::keyOf().
    std::vector<std::shared_ptr<Staging>> heldBack_; ///< Each needs a file that is under way.
    FileScanner scanner_;
    std::deque<std::function<void()>> waiting_;
    int running_ = 0;
    QObject owner_;
};

} // namespace signalbox
