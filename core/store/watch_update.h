#pragma once

#include "core/store/session_writer.h"
#include "core/store/watch_codec.h"

namespace signalbox {

/// What one poll changes in a watch's session.
struct WatchUpdate {
    SnapshotPtr snapshot;          ///< Of the whole log, at Depth::Tasks or more.
    std::vector<WatchPart> parts;  ///< Those that changed.
    std::size_t partCount = 0;     ///< Any beyond are removed.
    std::vector<TaskUpdate> tasks; ///< Those whose rows changed.
    std::optional<std::string> model;
    std::string record; ///< How to carry the watch on.
};

/// Finds what has changed since the last poll that was saved. After a save that failed, begin with a new one.
class WatchChanges {
public:
    /// `model` is from LogForecaster::save(). The result has no `record` yet.
    [[nodiscard]] WatchUpdate next(const WatchLog& log, SnapshotPtr snapshot, std::string_view model);

private:
    WatchLogEncoder encoder_;
    std::vector<std::size_t> rowDigests_;
    std::optional<std::size_t> modelDigest_;
};

} // namespace signalbox
