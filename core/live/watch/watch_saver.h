#pragma once

#include "core/live/watch/watch_record.h"
#include "core/store/watch_update.h"

namespace signalbox {

/// Keeps a watch's session up to date, and holds its lock. One thread uses it at a time.
class WatchSaver {
public:
    /// Throws if the session cannot be written.
    explicit WatchSaver(const std::filesystem::path& session);
    WatchSaver(const WatchSaver&) = delete;
    WatchSaver& operator=(const WatchSaver&) = delete;
    /// If it made the file and nothing was saved there, it removes it.
    ~WatchSaver();

    /// The first save of a new watch gives the record its run number. If one throws, as on a full disk, the next
    /// starts afresh and writes everything.
    void save(WatchRecord& record, const WatchLog& log, SnapshotPtr snapshot, std::string_view model);

private:
    std::filesystem::path session_;
    bool unused_;
    std::shared_ptr<SessionWriter> writer_;
    WatchChanges changes_;
};

} // namespace signalbox
