#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// Remembers which folder a run works in, so that another of the same name is not taken for it.
class WorkFolder {
public:
    void use(const UseFolder& order);
    /// For Launch::folderInode.
    [[nodiscard]] std::uint64_t inodeOf(const std::string& folder) const { return folder == name_ ? inode_ : 0; }

private:
    std::string name_;
    std::uint64_t inode_ = 0;
    posix::Fd held_; ///< Keeps the inode's number from being given to a new folder.
};

/// Replaces a leading "~" with this user's home folder.
std::string expandHome(std::string folder);

/// Changes this process's current folder to the launch's. Throws std::runtime_error.
void enterFolder(const Launch& launch);

} // namespace signalbox::agent
