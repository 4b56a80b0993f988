#pragma once

#include "core/model/task.h"

#include <span>
#include <unordered_map>

namespace signalbox {

/// The version of each file that a host was last given. It is emptied when it grows large, which only makes rsync
/// compare some files again.
class CopiedFiles {
public:
    /// The same for all versions of a file.
    static std::size_t keyOf(const FileRef& file) { return digest(file.site + '\0' + file.path); }

    [[nodiscard]] bool contains(const FileRef& file) const {
        const auto found = versions_.find(keyOf(file));
        return found != versions_.end() && found->second == versionOf(file);
    }

    void add(std::span<const FileRef> files) {
        constexpr std::size_t mostKept = 16'384;
        if (versions_.size() >= std::max(mostKept, 2 * files.size())) {
            versions_.clear();
        }
        for (const FileRef& file : files) {
            versions_[keyOf(file)] = versionOf(file);
        }
    }

private:
    static std::size_t digest(const std::string& text) { return std::hash<std::string>()(text); }
    static std::size_t versionOf(const FileRef& file) {
        return digest(std::to_string(file.size.steps()) + ' ' + std::to_string(file.modified) + ' ' + file.checksum);
    }

    std::unordered_map<std::size_t, std::size_t> versions_;
};

} // namespace signalbox
