#include "core/agent/output_log.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace signalbox::agent {
namespace {

constexpr std::size_t keptTail = std::size_t{64} << 10U;

} // namespace

void OutputLog::write(std::string_view bytes) {
    seen_ += bytes.size();
    if (tail_.size() > 2 * keptTail) {
        tail_.erase(0, tail_.size() - keptTail);
    }
    tail_ += bytes;
    if (bytes.empty() || diskFull_ || stored_ >= cap_) {
        return;
    }
    if (stored_ >= nextSpaceCheck_) {
        nextSpaceCheck_ = stored_ + (std::uint64_t{1} << 20U);
        diskFull_ = nearlyFull(std::filesystem::path(path_).parent_path());
    }
    diskFull_ = diskFull_ || !store(bytes.substr(0, cap_ - stored_));
}

bool OutputLog::store(std::string_view bytes) {
    if (!file_) {
        file_ = Fd(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    }
    if (!file_ || !writeAll(file_.get(), bytes)) {
        return false;
    }
    stored_ += bytes.size();
    return true;
}

std::uint64_t OutputLog::close() {
    if (seen_ > stored_) {
        // The little that is written to a nearly full disk comes out of the room kept for sessions.
        constexpr std::size_t shortTail = 2048;
        const std::string_view end = tail(std::min<std::uint64_t>(seen_ - stored_, diskFull_ ? shortTail : keptTail));
        if (const std::uint64_t dropped = seen_ - stored_ - end.size(); dropped > 0) {
            store("\n[signalbox: " + std::to_string(dropped) + " bytes left out: " +
                  (diskFull_ ? "the disk is nearly full" : "the output is over max_output") + "]\n");
        }
        store(end);
    }
    file_ = Fd();
    return stored_;
}

std::string_view OutputLog::tail(std::size_t most) const {
    return std::string_view(tail_).substr(tail_.size() - std::min(most, tail_.size()));
}

} // namespace signalbox::agent
