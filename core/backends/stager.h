#pragma once

#include "core/backends/backend.h"
#include "core/backends/process.h"
#include "core/backends/shell.h"

#include <QObject>

#include <deque>
#include <set>

namespace signalbox {

/// Where an endpoint's commands run: absolute, or beginning with "~/". By default the start folder on this computer or
/// with a shared file system, and ~/signalbox-work elsewhere.
std::string workFolder(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// False if the endpoint sees this computer's files where they are, so that nothing is copied either way.
bool needsStaging(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// The path by which a command on this endpoint finds an input. A staged file keeps its path from the start folder, or
/// its whole path if it lies outside, below the working folder.
std::string inputPath(const FileRef& file, const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// Moves files between this computer and the working folder of one host with rsync, a few transfers at a time.
class Stager {
public:
    /// The context must outlive it.
    Stager(const BackendContext& context, Shell shell);

    /// Copies those of the files that it has not copied yet, by way of this computer if they are at a third site. The
    /// answer has no ticket. It may come from within the call.
    void stage(const std::vector<FileRef>& files, SyncLevel level, std::function<void(Staged)> done);
    /// As EndpointBackend::fetchOutputs. A transfer that fails with the link is tried again for `heartbeat_timeout`.
    void fetch(const std::vector<std::string>& outputs, FetchDone done);

private:
    using Finished = std::function<void(ProcessResult)>;
    struct Copy;
    struct Staging;

    void copyNext(const std::shared_ptr<Staging>& staging);
    void run(ProcessSpec spec, Finished done, Time giveUp = never);
    void startWaiting();

    const BackendContext& context_;
    Shell shell_;
    std::string folder_;
    std::set<std::string> present_;
    std::deque<std::function<void()>> waiting_;
    int running_ = 0;
    QObject owner_;
};

} // namespace signalbox
