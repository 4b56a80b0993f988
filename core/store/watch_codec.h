#pragma once

// A watch's log as a list of parts, most of which a poll leaves as they were: the cluster's description, its nodes'
// states, its queue, and then pages of jobs. A session has a row of `inputs` for each.

#include "core/model/watch_log.h"

#include <span>

namespace signalbox {

// Keys in the table of properties.
inline constexpr const char* watchRecordKey = "watch";
inline constexpr const char* waitModelKey = "model";

struct WatchPart {
    std::size_t position = 0;
    std::string blob;
};

class WatchLogEncoder {
public:
    /// The parts that differ from those of the last call.
    [[nodiscard]] std::vector<WatchPart> changedParts(const WatchLog& log);
    /// How many the last log had.
    [[nodiscard]] std::size_t partCount() const { return digests_.size(); }

private:
    std::vector<std::size_t> digests_;
};

/// From all its parts in order. Throws InputError if one is damaged or missing.
WatchLog decodeWatchLog(std::span<const std::string> parts);
/// From the first part alone: the scenario without its jobs.
Scenario decodeWatchedCluster(std::string_view part);

/// For LogForecaster::save(), which gains a checksum.
std::string encodeWatchModel(std::string_view model);
std::string decodeWatchModel(std::string_view blob);

} // namespace signalbox
