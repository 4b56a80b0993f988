#include "core/live/watch/watch_saver.h"

namespace signalbox {

WatchSaver::WatchSaver(const std::filesystem::path& session)
    : session_(session), unused_(!std::filesystem::exists(session)), writer_(SessionWriter::open(session)) {}

WatchSaver::~WatchSaver() {
    const bool remove = unused_ && writer_.use_count() == 1;
    writer_.reset();
    if (std::error_code ignored; remove) {
        std::filesystem::remove(session_, ignored);
    }
}

void WatchSaver::save(WatchRecord& record, const WatchLog& log, SnapshotPtr snapshot, std::string_view model) {
    // A writer that has failed once drops all later writes.
    if (!writer_ || !writer_->problem().empty()) {
        writer_.reset();
        writer_ = SessionWriter::open(session_);
    }
    WatchChanges changes = std::exchange(changes_, {});
    WatchUpdate update = changes.next(log, std::move(snapshot), model);
    update.record = record.text();
    record.info.number = writer_->saveWatch(record.info, update);
    changes_ = std::move(changes);
    unused_ = false;
}

} // namespace signalbox
