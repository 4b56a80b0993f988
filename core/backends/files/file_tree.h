#pragma once

#include "core/model/units.h"

#include <filesystem>
#include <vector>

namespace signalbox {

/// A file or folder on this computer, as it is now. Times are since 1970.
struct FileStatus {
    std::string path; ///< What follows the top's own path: empty, or "/name".
    bool folder = false;
    Bytes size;
    std::chrono::nanoseconds modified{};
    std::chrono::nanoseconds changed{}; ///< Moves with every write, and no program can set it back.
    std::uint64_t inode = 0;

    /// Differs whenever the content may.
    [[nodiscard]] std::size_t version() const;
};

/// The path and all below it, in order and through symbolic links; nothing if it is missing.
std::vector<FileStatus> fileTree(const std::filesystem::path& top);

} // namespace signalbox
