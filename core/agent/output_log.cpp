#include "core/agent/output_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace signalbox::agent {
namespace {

constexpr std::size_t keptTail = std::size_t{64} << 10U;
constexpr std::string_view folderGone = "its folder has been deleted";

} // namespace

void OutputLog::write(std::string_view bytes) {
    seen_ += bytes.size();
    if (tail_.size() > 2 * keptTail) {
        tail_.erase(0, tail_.size() - keptTail);
    }
    tail_ += bytes;
    if (bytes.empty() || !loss_.empty()) {
        return;
    }
    if (!file_ && ::access(folder_.c_str(), F_OK) != 0) {
        folder_ = spareFolder_;
    }
    if (stored_ >= cap_) {
        return;
    }
    if (stored_ >= nextSpaceCheck_) {
        nextSpaceCheck_ = stored_ + (std::uint64_t{1} << 20U);
        if (posix::nearlyFull(folder_)) {
            loss_ = "the disk is nearly full";
            return;
        }
    }
    store(bytes.substr(0, cap_ - stored_));
}

void OutputLog::store(std::string_view bytes) {
    if (!file_) {
        file_ = posix::Fd(
            ::open((folder_ + '/' + name_).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    }
    if (file_ && posix::writeAll(file_.get(), bytes)) {
        stored_ += bytes.size();
    } else if (const int error = errno; loss_.empty()) {
        loss_ = error == ENOENT ? std::string(folderGone) : std::generic_category().message(error);
    }
}

std::uint64_t OutputLog::close() {
    if (seen_ > stored_) {
        // The little that is written to a nearly full disk comes out of the room kept for sessions.
        constexpr std::size_t shortTail = 2048;
        const std::string_view end =
            tail(std::min<std::uint64_t>(seen_ - stored_, loss_.empty() ? keptTail : shortTail));
        if (const std::uint64_t dropped = seen_ - stored_ - end.size(); dropped == 0) {
            loss_.clear();
        } else {
            store("\n[signalbox: " + std::to_string(dropped) +
                  " bytes left out: " + (loss_.empty() ? "the output is over max_output" : loss_) + "]\n");
        }
        store(end);
    }
    if (struct stat status{}; file_ && ::fstat(file_.get(), &status) == 0 && status.st_nlink == 0) {
        loss_ = "its file has been deleted";
    }
    file_ = posix::Fd();
    return stored_;
}

std::string_view OutputLog::tail(std::size_t most) const {
    return std::string_view(tail_).substr(tail_.size() - std::min(most, tail_.size()));
}

Chunk readChunk(const Read& read) {
    constexpr std::size_t chunkSize = std::size_t{256} << 10U;
    const posix::Fd file(::open(("output/" + read.key.fileName(read.file)).c_str(), O_RDONLY | O_CLOEXEC));
    std::string bytes(file ? chunkSize : 0, '\0');
    const ssize_t count = ::pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(read.offset));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return {read.key, read.file, std::move(bytes)};
}

} // namespace signalbox::agent
