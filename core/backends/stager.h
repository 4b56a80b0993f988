#pragma once

#include "core/backends/backend.h"
#include "core/backends/process.h"
#include "core/backends/workplace.h"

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

    /// Copies those of the files that it has not copied yet, by way of this computer if they are at a third site. The
    /// answer has no ticket. It may come from within the call.
    void stage(const std::vector<FileRef>& files, SyncLevel level, std::function<void(Staged)> done);
    /// As EndpointBackend::fetchOutputs.
    void fetch(const Job& job, FetchDone done);

private:
    using Finished = std::function<void(const ProcessResult&, Duration)>;
    struct Staging;

    void copyNext(const std::shared_ptr<Staging>& staging);
    void bringBack(const std::string& names, const Finished& done);
    void run(ProcessSpec spec, Finished done, Time giveUp = never);
    void startWaiting();

    const BackendContext& context_;
    Shell shell_;
    std::string folder_;
    bool copies_;
    std::set<std::string> present_;
    std::deque<std::function<void()>> waiting_;
    int running_ = 0;
    QObject owner_;
};

} // namespace signalbox
