#pragma once

#include "core/analysis/analysis.h"

#include <mutex>

namespace signalbox {

/// A run's events in compressed blocks, with checkpoints of its analysis, from which any earlier moment is rebuilt.
/// One thread appends while others read.
class History {
public:
    explicit History(const RunInputs& inputs);

    /// `after` is the run's analysis just after this block's last event.
    void append(std::string block, const Analysis& after);

    /// With all events up to and including `time`.
    [[nodiscard]] SnapshotPtr at(Time time) const;

private:
    struct Checkpoint {
        std::size_t blocks = 0; ///< How many blocks the analysis includes.
        Analysis analysis;
    };
    /// Where the last call of at() left off, so that playing forward is cheap.
    struct Cursor {
        Checkpoint reached;
        std::vector<Event> rest; ///< The last block it opened.
        std::size_t next = 0;
    };

    mutable std::mutex mutex_; ///< Guards the next five, and is never held while replaying.
    RunInputs inputs_;
    std::vector<std::shared_ptr<const std::string>> blocks_;
    std::vector<Checkpoint> checkpoints_;
    std::size_t bytesSinceCheckpoint_ = 0;
    std::size_t bytesPerCheckpoint_ = std::size_t{64} << 10U;

    mutable std::mutex cursorMutex_;
    mutable std::optional<Cursor> cursor_;
};

} // namespace signalbox
