#include "core/agent/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace signalbox::agent {
namespace {

constexpr std::size_t checksumSize = 4;

/// A power of two, so that no row is written across two blocks, of which a full disk might take one.
constexpr off_t indexRowSize = 32;
static_assert(sizeof(JournalIndex::Row) <= indexRowSize);

/// FNV-1a.
std::string checksumOf(std::string_view frame) {
    std::uint32_t hash = 2166136261U;
    for (const char byte : frame) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    }
    return {static_cast<char>(hash), static_cast<char>(hash >> 8U), static_cast<char>(hash >> 16U),
            static_cast<char>(hash >> 24U)};
}

/// Removes the first record from `bytes`; nothing if it is cut short. Throws ProtocolError if it is damaged.
std::optional<Message> takeRecord(std::string_view& bytes) {
    const std::optional<std::size_t> size = frameSize(bytes);
    if (!size || bytes.size() < *size + checksumSize) {
        return std::nullopt;
    }
    if (bytes.substr(*size, checksumSize) != checksumOf(bytes.substr(0, *size))) {
        throw ProtocolError("a record is damaged");
    }
    Message record = decodeFrame(bytes.substr(0, *size)).value_or(Unknown{});
    bytes.remove_prefix(*size + checksumSize);
    return record;
}

} // namespace

JournalIndex::JournalIndex(const std::filesystem::path& file)
    : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}

bool JournalIndex::add(Key key, std::uint64_t begin, std::uint64_t end) {
    const std::optional<Row> before = find(key.task);
    if (!before) {
        return false;
    }
    const Row row{.begin = before->end == 0 ? begin : before->begin,
                  .end = end,
                  .lastAttempt = std::max<std::uint64_t>(before->lastAttempt, key.attempt)};
    if (::pwrite(file_.get(), &row, sizeof row, key.task * indexRowSize) != sizeof row) {
        return false;
    }
    lastTask_ = std::max(lastTask_.value_or(0), key.task);
    return true;
}

std::optional<JournalIndex::Row> JournalIndex::find(std::uint32_t task) const {
    Row row;
    if (task <= lastTask_ && ::pread(file_.get(), &row, sizeof row, task * indexRowSize) != sizeof row) {
        return std::nullopt;
    }
    return row;
}

Journal::Journal(const std::filesystem::path& file, const std::string& boot)
    : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)),
      index_(file.string() + ".index") {
    if (!file_) {
        posix::fail("cannot open " + file.string());
    }
    if (!load(boot)) {
        identity_ = posix::randomToken();
    }
    if (::ftruncate(file_.get(), static_cast<off_t>(size_)) != 0 || !append(Opened{identity_, boot}) ||
        ::fdatasync(file_.get()) != 0) {
        posix::fail("cannot write " + file.string());
    }
    for (const auto& [key, ended] : std::map(jobs_)) {
        if (!ended) {
            end({.key = key, .cause = Cause::Lost, .text = "its agent or its machine went down while it ran"});
        }
    }
}

std::uint64_t Journal::scan(std::uint64_t from, std::uint64_t to, const Visitor& visit) const {
    constexpr std::uint64_t chunkSize = std::uint64_t{64} << 10U;
    std::string buffer; // What has been read from `from` on.
    while (from + buffer.size() < to) {
        const std::size_t held = buffer.size();
        buffer.resize(std::min(held + chunkSize, to - from));
        const ssize_t count =
            ::pread(file_.get(), &buffer[held], buffer.size() - held, static_cast<off_t>(from + held));
        if (count <= 0) {
            break;
        }
        buffer.resize(held + static_cast<std::size_t>(count));
        std::string_view rest = buffer;
        const std::uint64_t bufferEnd = from + buffer.size();
        try {
            while (const std::optional<Message> record = takeRecord(rest)) {
                const std::uint64_t begin = std::exchange(from, bufferEnd - rest.size());
                visit(*record, begin, from);
            }
        } catch (const ProtocolError&) {
            break;
        }
        buffer.erase(0, buffer.size() - rest.size());
    }
    return from;
}

bool Journal::load(const std::string& boot) {
    const auto whole = static_cast<std::uint64_t>(std::max<off_t>(::lseek(file_.get(), 0, SEEK_END), 0));
    bool complete = false;
    size_ = scan(0, whole, [&](const Message& record, std::uint64_t begin, std::uint64_t end) {
        if (const auto* opened = std::get_if<Opened>(&record)) {
            identity_ = opened->identity;
            complete = opened->boot == boot;
        } else if (const auto* started = std::get_if<Started>(&record)) {
            jobs_[started->key];
        } else if (const auto* ended = std::get_if<Ended>(&record)) {
            index(*ended, begin, end);
        } else if (std::holds_alternative<Closed>(record)) {
            complete = true;
        }
    });
    return complete && size_ == whole;
}

void Journal::index(const Ended& ended, std::uint64_t begin, std::uint64_t end) {
    if (index_.add(ended.key, begin, end)) {
        jobs_.erase(ended.key);
    } else {
        jobs_[ended.key] = ended;
    }
}

bool Journal::append(const Message& message) {
    // Blocks claimed ahead let running jobs record their ends on a disk that has filled up since they began.
    constexpr std::size_t headroom = std::size_t{256} << 10U;
    if (size_ + headroom > reserved_) {
        reserved_ = size_ + 2 * headroom;
        ::fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(reserved_));
    }
    std::string record;
    appendFrame(record, message);
    record += checksumOf(record);
    if (posix::writeAll(file_.get(), record)) {
        size_ += record.size();
        return true;
    }
    const int error = errno;
    std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(size_));
    errno = error;
    return false;
}

Message Journal::status(Key key) const {
    if (const auto job = jobs_.find(key); job != jobs_.end()) {
        return job->second ? Message(*job->second) : Started{key};
    }
    Message found = Unknown{key};
    const auto match = [&](const Message& record, std::uint64_t /*begin*/, std::uint64_t /*end*/) {
        if (const auto* ended = std::get_if<Ended>(&record); ended != nullptr && ended->key == key) {
            found = record;
        }
    };
    const std::optional<JournalIndex::Row> row = index_.find(key.task);
    if (!row || (key.attempt <= row->lastAttempt && scan(row->begin, row->end, match) != row->end)) {
        return Ended{.key = key, .cause = Cause::Lost, .text = "the agent's records cannot be read; it may have run"};
    }
    return found;
}

void Journal::accept(Key key) {
    if (!append(Started{key})) {
        posix::fail("cannot write the agent's journal");
    }
    jobs_[key];
}

void Journal::end(const Ended& ended) {
    if (const std::uint64_t begin = size_; append(ended)) {
        index(ended, begin, size_);
    } else {
        jobs_[ended.key] = ended;
        unwritten_.push_back(ended.key);
    }
}

void Journal::sync() {
    if (std::exchange(synced_, size_) != size_) {
        ::fdatasync(file_.get());
    }
}

bool Journal::close() {
    std::erase_if(unwritten_, [this](Key key) { return append(*jobs_[key]); });
    if (!unwritten_.empty()) {
        return false;
    }
    if (::fdatasync(file_.get()) == 0 && append(Closed{})) {
        ::fdatasync(file_.get());
    }
    return true;
}

bool readJournal(const std::filesystem::path& file, const std::function<void(Message)>& visit) {
    const std::string whole = posix::readWhole(file);
    std::string_view rest = whole;
    try {
        while (std::optional<Message> record = takeRecord(rest)) {
            visit(std::move(*record));
        }
    } catch (const ProtocolError&) {
        return false;
    }
    return !whole.empty() && rest.empty();
}

} // namespace signalbox::agent
