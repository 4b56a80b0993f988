#include "core/backends/files/file_tree.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

namespace signalbox {
namespace {

std::chrono::nanoseconds sinceEpoch(const timespec& time) {
    constexpr std::int64_t mostSeconds = 9'000'000'000;
    return std::chrono::seconds(std::clamp<std::int64_t>(time.tv_sec, -mostSeconds, mostSeconds)) +
           std::chrono::nanoseconds(time.tv_nsec);
}

/// `above` holds the folders on the way here, so that a link back to one is not followed for ever.
void walkTree(const std::string& top, const std::string& path, std::set<std::pair<dev_t, ino_t>>& above,
              std::vector<FileStatus>& found) {
    struct stat status{};
    if (::stat((top + path).c_str(), &status) != 0 || above.contains({status.st_dev, status.st_ino})) {
        return;
    }
    const bool folder = S_ISDIR(status.st_mode);
    found.push_back({path, folder, Bytes(folder ? 0 : status.st_size), sinceEpoch(status.st_mtim),
                     sinceEpoch(status.st_ctim), status.st_ino});
    if (!folder) {
        return;
    }
    above.emplace(status.st_dev, status.st_ino);
    std::error_code error;
    for (std::filesystem::directory_iterator entry(top + path, error); !error && entry != std::filesystem::end(entry);
         entry.increment(error)) {
        walkTree(top, path + '/' + entry->path().filename().native(), above, found);
    }
    above.erase({status.st_dev, status.st_ino});
}

} // namespace

std::size_t FileStatus::version() const {
    using namespace std::chrono_literals;
    if (folder) {
        return std::hash<std::string>()(path); // Its times move with its entries, which have versions of their own.
    }
    // On a file system that keeps whole seconds, a file that was just written may change again without a sign.
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    const bool unsettled = changed % 1s == 0s && std::chrono::abs(now - changed) < 2s;
    return std::hash<std::string>()(fmt::format("{} {} {} {} {}", inode, size.steps(), modified.count(),
                                                (unsettled ? now : changed).count(), path));
}

std::vector<FileStatus> fileTree(const std::filesystem::path& top) {
    std::vector<FileStatus> found;
    std::set<std::pair<dev_t, ino_t>> above;
    walkTree(top, {}, above, found);
    std::ranges::sort(found, {}, &FileStatus::path);
    return found;
}

} // namespace signalbox
