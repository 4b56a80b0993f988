#include "core/run/wait_model.h"

#include "core/store/session_reader.h"
#include "core/store/session_writer.h"
#include "core/store/watch_codec.h"

namespace signalbox {

void saveWaitModel(const std::filesystem::path& session, RunNumber run, std::string_view model) {
    const std::shared_ptr<SessionWriter> writer = SessionWriter::open(session);
    writer->setProperty(run, waitModelKey, encodeWatchModel(model));
    writer->sync().get();
}

std::string latestWaitModel(const std::filesystem::path& session) {
    const SessionReader reader(session);
    const std::vector<SavedRun> runs = reader.runs();
    for (const SavedRun& run : runs | std::views::reverse) {
        if (run.info.recorded && reader.property(run.info.number, waitModelKey)) {
            return reader.watchModel(run.info.number);
        }
    }
    return {};
}

} // namespace signalbox
