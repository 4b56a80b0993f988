#include "core/agent/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace signalbox::agent {
namespace {

constexpr std::size_t checksumSize = 4;

/// FNV-1a.
std::string checksumOf(std::string_view frame) {
    std::uint32_t hash = 2166136261U;
    for (const char byte : frame) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    }
    return {static_cast<char>(hash), static_cast<char>(hash >> 8U), static_cast<char>(hash >> 16U),
            static_cast<char>(hash >> 24U)};
}

/// Removes the first record from `bytes`; nothing if it is cut short or damaged.
std::optional<Message> takeRecord(std::string_view& bytes) {
    try {
        const std::optional<std::size_t> size = frameSize(bytes);
        if (!size || bytes.substr(*size, checksumSize) != checksumOf(bytes.substr(0, *size))) {
            return std::nullopt;
        }
        Message record = decodeFrame(bytes.substr(0, *size)).value_or(Unknown{});
        bytes.remove_prefix(*size + checksumSize);
        return record;
    } catch (const ProtocolError&) {
        return std::nullopt;
    }
}

} // namespace

Journal::Journal(const std::filesystem::path& file, const std::string& boot)
    : file_(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (!file_) {
        fail("cannot open " + file.string());
    }
    if (!load(readWhole(file), boot)) {
        identity_ = randomToken();
    }
    if (::ftruncate(file_.get(), static_cast<off_t>(size_)) != 0 || !append(Opened{identity_, boot}) ||
        ::fdatasync(file_.get()) != 0) {
        fail("cannot write " + file.string());
    }
    for (const auto& [key, ended] : jobs_) {
        if (!ended) {
            end({.key = key, .cause = Cause::Lost, .text = "its agent or its machine went down while it ran"});
        }
    }
}

bool Journal::load(std::string_view bytes, const std::string& boot) {
    const std::size_t whole = bytes.size();
    bool complete = false;
    while (std::optional<Message> record = takeRecord(bytes)) {
        if (const auto* opened = std::get_if<Opened>(&*record)) {
            identity_ = opened->identity;
            complete = opened->boot == boot;
        } else if (const auto* started = std::get_if<Started>(&*record)) {
            jobs_[started->key];
        } else if (const auto* ended = std::get_if<Ended>(&*record)) {
            jobs_[ended->key] = *ended;
        } else if (std::holds_alternative<Closed>(*record)) {
            complete = true;
        }
    }
    size_ = whole - bytes.size();
    return complete && bytes.empty();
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
    if (writeAll(file_.get(), record)) {
        size_ += record.size();
        return true;
    }
    const int error = errno;
    std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(size_));
    errno = error;
    return false;
}

Message Journal::fate(Key key) const {
    const auto job = jobs_.find(key);
    if (job == jobs_.end()) {
        return Unknown{key};
    }
    return job->second ? Message(*job->second) : Started{key};
}

void Journal::accept(Key key) {
    if (!append(Started{key})) {
        fail("cannot write the agent's journal");
    }
    jobs_[key];
}

void Journal::end(const Ended& ended) {
    jobs_[ended.key] = ended;
    if (!append(ended)) {
        unwritten_.push_back(ended.key);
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

} // namespace signalbox::agent
