#include "core/agent/work_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <limits>

namespace signalbox::agent {
namespace {

constexpr std::uint64_t inodeOfNoFolder = std::numeric_limits<std::uint64_t>::max();

} // namespace

std::string expandHome(std::string folder) {
    if (folder == "~" || folder.starts_with("~/")) {
        const char* home = std::getenv("HOME");
        folder.replace(0, 1, home != nullptr ? home : "/");
    }
    return folder;
}

void WorkFolder::use(const UseFolder& order) {
    if (order.again && order.folder == name_) {
        return;
    }
    name_ = order.folder;
    const std::string path = expandHome(name_);
    if (std::error_code ignored; order.create) {
        std::filesystem::create_directories(path, ignored);
    }
    held_ = posix::Fd(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    struct stat status{};
    inode_ = held_ && ::fstat(held_.get(), &status) == 0 ? status.st_ino : inodeOfNoFolder;
}

void enterFolder(const Launch& launch) {
    const std::string path = expandHome(launch.folder);
    if (std::error_code ignored; launch.folderInode == 0) {
        std::filesystem::create_directories(path, ignored);
    }
    struct stat status{};
    if (::chdir(path.c_str()) != 0 || ::stat(".", &status) != 0) {
        posix::fail("cannot enter the working folder " + path);
    }
    if (launch.folderInode != 0 && status.st_ino != launch.folderInode) {
        throw std::runtime_error("another folder has taken the place of the working folder " + path);
    }
}

} // namespace signalbox::agent
