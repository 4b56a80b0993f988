#include "core/store/session_lock.h"

#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace signalbox {
namespace {

std::filesystem::path lockPathOf(const std::filesystem::path& session) {
    return canonicalSessionPath(session) += ".lock";
}

/// A holder removes the file when it unlocks, so the file that was just locked may no longer be the one at this path.
bool isStillNamed(int descriptor, const std::filesystem::path& path) {
    struct stat held{};
    struct stat named{};
    return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

/// The process that last took the lock, or 0.
int holderOf(const std::filesystem::path& session) {
    int process = 0;
    std::ifstream(lockPathOf(session)) >> process;
    return process;
}

[[noreturn]] void refuseLock(const std::filesystem::path& session, int error) {
    if (error == EAGAIN) {
        const int process = holderOf(session);
        throw EnvironmentError(fmt::format("{}: the session is locked, because another Signalbox{} is writing it. "
                                           "Wait until that ends, or choose another session file.",
                                           session.string(), process > 0 ? fmt::format(" (process {})", process) : ""));
    }
    const bool readOnly = error == EACCES || error == EROFS || error == EPERM;
    throw EnvironmentError(fmt::format("{}: cannot write a session in this folder ({}). Choose a folder that exists "
                                       "and that you can write to.",
                                       session.string(),
                                       readOnly ? "it is read-only" : std::generic_category().message(error)));
}

} // namespace

std::filesystem::path canonicalSessionPath(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error);
    std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
    return error ? absolute : resolved;
}

SessionLock::SessionLock(const std::filesystem::path& session) : path_(lockPathOf(session)) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    while (true) {
        descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor_ < 0) {
            refuseLock(session, errno);
        }
        struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(descriptor_, F_OFD_SETLK, &whole) != 0) {
            const int error = errno == EACCES ? EAGAIN : errno;
            close(descriptor_);
            // A child that was being started when its parent was killed shares the lock until it runs its program.
            const bool orphaned = error == EAGAIN && kill(holderOf(session), 0) != 0 && errno == ESRCH;
            if (!orphaned || std::chrono::steady_clock::now() > patience) {
                refuseLock(session, error);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            continue;
        }
        if (isStillNamed(descriptor_, path_)) {
            break;
        }
        close(descriptor_);
    }
    // The process id only improves another program's error message, so a failure to write it is ignored.
    dprintf(descriptor_, "%-10d\n", getpid());
}

SessionLock::~SessionLock() {
    unlink(path_.c_str());
    close(descriptor_);
}

bool SessionLock::isHeld(const std::filesystem::path& session) {
    const posix::Fd file(open(lockPathOf(session).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct flock whole{.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return file && fcntl(file.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

} // namespace signalbox
