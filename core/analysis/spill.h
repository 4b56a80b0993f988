#pragma once

#include "core/analysis/records.h"
#include "core/model/run_inputs.h"

namespace signalbox {

/// Where an analysis puts records that are unlikely to change again, so that a long run's memory stays bounded.
/// Each call returns how to read them back, or an empty loader if they could not be stored.
class Spill {
public:
    Spill() = default;
    Spill(const Spill&) = delete;
    Spill& operator=(const Spill&) = delete;
    virtual ~Spill() = default;

    virtual ChunkLoader<SubmittedTask> put(std::span<const SubmittedTask> tasks) = 0;
    virtual ChunkLoader<TaskRecord> put(std::span<const TaskRecord> tasks) = 0;
    virtual ChunkLoader<AttemptRecord> put(std::span<const AttemptRecord> attempts) = 0;
    virtual ChunkLoader<LaneSpan> put(std::span<const LaneSpan> spans) = 0;
    virtual ChunkLoader<LogEntry> put(std::span<const LogEntry> entries) = 0;
    virtual ChunkLoader<TimedSample> put(std::span<const TimedSample> samples) = 0;
    virtual ChunkLoader<Choice> put(std::span<const Choice> choices) = 0;
    virtual ChunkLoader<std::string> put(std::span<const std::string> messages) = 0;

    /// Spills each chunk in which `settled` holds for every record.
    template <typename Record, typename Predicate>
    void putSettled(SharedVector<Record>& records, Predicate settled) {
        records.spill([&](std::span<const Record> chunk) {
            return std::ranges::all_of(chunk, settled) ? put(chunk) : ChunkLoader<Record>();
        });
    }
};

} // namespace signalbox
