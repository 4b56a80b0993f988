#include "core/store/spill_file.h"

#include "core/model/errors.h"
#include "core/posix/posix.h"
#include "core/store/event_codec.h"
#include "core/store/input_codec.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

namespace signalbox {
namespace {

/// One thread appends, and any may read.
class ScratchFile {
public:
    struct Extent {
        off_t offset = 0;
        std::size_t size = 0;
    };

    explicit ScratchFile(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Nothing if it cannot be written, as on a full disk.
    std::optional<Extent> append(std::string_view bytes) {
        if (!file_) {
            std::string name = folder_ / "spill-XXXXXX";
            if (file_ = posix::Fd(::mkostemp(name.data(), O_CLOEXEC)); file_) {
                ::unlink(name.c_str());
            }
        }
        if (::pwrite(file_.get(), bytes.data(), bytes.size(), end_) != std::ssize(bytes)) {
            return std::nullopt;
        }
        return Extent{std::exchange(end_, end_ + std::ssize(bytes)), bytes.size()};
    }

    [[nodiscard]] std::string read(Extent extent) const {
        std::string bytes(extent.size, '\0');
        if (::pread(file_.get(), bytes.data(), bytes.size(), extent.offset) != std::ssize(bytes)) {
            throw EnvironmentError("Cannot read the run's older records from " + folder_.string() +
                                   ". Check the disk.");
        }
        return bytes;
    }

private:
    std::filesystem::path folder_;
    posix::Fd file_;
    off_t end_ = 0;
};

/// Only this process reads them back, so the layout in memory will do.
template <typename Record>
    requires std::is_trivially_copyable_v<Record>
std::string_view bytesOf(std::span<const Record> records) {
    return {reinterpret_cast<const char*>(records.data()), records.size_bytes()};
}

template <typename Record>
std::vector<Record> recordsFromBytes(archive::Decoder& decoder) {
    std::string bytes;
    decoder(bytes);
    std::vector<Record> records(bytes.size() / sizeof(Record));
    std::memcpy(static_cast<void*>(records.data()), bytes.data(), records.size() * sizeof(Record));
    return records;
}

std::string eventBlockOf(const std::vector<Event>& events) {
    EventBlockWriter block;
    block.add(events);
    return block.take();
}

std::vector<Event> eventsFromBlock(archive::Decoder& decoder) {
    std::string block;
    decoder(block);
    return decodeEventBlock(block);
}

class SpillFile final : public Spill {
public:
    explicit SpillFile(std::filesystem::path folder) : file_(std::make_shared<ScratchFile>(std::move(folder))) {}

    ChunkLoader<TaskRecord> put(std::span<const TaskRecord> tasks) override { return putBytes(tasks); }
    ChunkLoader<LaneSpan> put(std::span<const LaneSpan> spans) override { return putBytes(spans); }
    ChunkLoader<Choice> put(std::span<const Choice> choices) override { return putBytes(choices); }

    ChunkLoader<SubmittedTask> put(std::span<const SubmittedTask> tasks) override {
        return store<SubmittedTask>(encodeSubmittedTasks(tasks), decodeSubmittedTasks);
    }

    ChunkLoader<AttemptRecord> put(std::span<const AttemptRecord> attempts) override {
        const std::vector<AttemptFields> fields(attempts.begin(), attempts.end());
        archive::Encoder encoder;
        encoder(bytesOf(std::span(fields)));
        for (const AttemptRecord& attempt : attempts) {
            encoder(attempt.allocation);
        }
        return store<AttemptRecord>(encoder.blob(), [](std::string_view blob) {
            archive::Decoder decoder(blob);
            std::vector<AttemptRecord> records;
            for (const AttemptFields& plain : recordsFromBytes<AttemptFields>(decoder)) {
                static_cast<AttemptFields&>(records.emplace_back()) = plain;
                decoder(records.back().allocation);
            }
            return records;
        });
    }

    ChunkLoader<LogEntry> put(std::span<const LogEntry> entries) override {
        std::vector<Event> events;
        std::ranges::transform(entries, std::back_inserter(events), &LogEntry::event);
        archive::Encoder encoder;
        encoder(eventBlockOf(events));
        for (const LogEntry& entry : entries) {
            encoder(entry.level, entry.task, entry.endpoint);
        }
        return store<LogEntry>(encoder.blob(), [](std::string_view blob) {
            archive::Decoder decoder(blob);
            std::vector<LogEntry> records;
            for (Event& event : eventsFromBlock(decoder)) {
                LogEntry& entry = records.emplace_back(LogEntry{.event = std::move(event)});
                decoder(entry.level, entry.task, entry.endpoint);
            }
            return records;
        });
    }

    ChunkLoader<TimedSample> put(std::span<const TimedSample> samples) override {
        std::vector<Event> events;
        for (const auto& [at, sample] : samples) {
            events.emplace_back(at, sample);
        }
        return store<TimedSample>(eventBlockOf(events), [](std::string_view blob) {
            std::vector<TimedSample> records;
            for (Event& event : decodeEventBlock(blob)) {
                records.push_back({event.at, std::get<PolicySample>(std::move(event.what))});
            }
            return records;
        });
    }

    ChunkLoader<std::string> put(std::span<const std::string> messages) override {
        archive::Encoder encoder;
        encoder(messages);
        return store<std::string>(encoder.blob(), [](std::string_view blob) {
            std::vector<std::string> records;
            archive::Decoder{blob}(records);
            return records;
        });
    }

private:
    template <typename Record>
    ChunkLoader<Record> store(const std::string& blob, std::vector<Record> (*decode)(std::string_view)) {
        const std::optional<ScratchFile::Extent> extent = file_->append(blob);
        if (!extent) {
            return {};
        }
        return [file = file_, extent = *extent, decode] { return decode(file->read(extent)); };
    }

    template <typename Record>
    ChunkLoader<Record> putBytes(std::span<const Record> records) {
        archive::Encoder encoder;
        encoder(bytesOf(records));
        return store<Record>(encoder.blob(), [](std::string_view blob) {
            archive::Decoder decoder(blob);
            return recordsFromBytes<Record>(decoder);
        });
    }

    std::shared_ptr<ScratchFile> file_;
};

} // namespace

std::unique_ptr<Spill> spillToFileIn(std::filesystem::path folder) {
    return std::make_unique<SpillFile>(std::move(folder));
}

} // namespace signalbox
