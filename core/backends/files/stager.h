#pragma once

#include "core/backends/backend.h"
#include "core/backends/files/copied_files.h"
#include "core/backends/files/file_scanner.h"
#include "core/backends/files/workplace.h"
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

    /// Copies those of the files that have changed since it last did, by way of this computer if they are at a third
    /// site. The answer has no ticket. It may come from within the call.
    void stage(const std::vector<FileRef>& files, SyncLevel level, StagingDone done);
    /// As EndpointBackend::fetchOutputs. It warns of an output that is older than the job.
    void fetch(const Job& job, FetchDone done);

private:
    using Finished = std::function<void(const ProcessResult&, Duration)>;
    struct Staging;

    void compare(const std::shared_ptr<Staging>& staging);
    /// Gives it its steps, or returns why there can be none.
    std::string plan(Staging& staging) const;
    void copyNext(const std::shared_ptr<Staging>& staging);
    void conclude(Staging& staging, FilesStaged how);
    void warnOfExtras(std::string_view name);
    void warnOfOldOutputs(const Job& job, std::span<const std::optional<Duration>> ages) const;
    void bringBack(const std::string& names, const Finished& done);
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
