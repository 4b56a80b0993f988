#pragma once

// System calls with ownership and errors. A failure that matters throws std::system_error.

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace signalbox::posix {

using Clock = std::chrono::steady_clock;

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : fd_(fd) {}
    Fd(Fd&& other) noexcept : fd_(other.release()) {}
    Fd& operator=(Fd&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Fd();

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    int release() { return std::exchange(fd_, -1); }

private:
    int fd_ = -1;
};

struct FdPair {
    Fd ours; ///< Never blocks.
    Fd theirs;
};

/// Throws for errno.
[[noreturn]] void fail(const std::string& what);

/// `ours` is the end for reading.
FdPair makePipe();
FdPair makeSocketPair();

/// Creates the folder and its parents. Only this user may enter it; it throws if the folder is another user's.
void makePrivateFolder(const std::filesystem::path& folder);
/// A socket that only this user can open, in place of any that is there. The path may be of any length.
Fd listenAt(const std::filesystem::path& socket);
/// None if nothing listens there. The socket never blocks.
Fd connectTo(const std::filesystem::path& socket);
/// The next connection from this user, if one is waiting. The socket never blocks.
Fd acceptOwnUser(int listener);

/// False, with errno set, unless all was written. Waits for a descriptor that is not ready.
bool writeAll(int fd, std::string_view bytes);
/// What is there to read at once. It is valid until the thread's next call. `ended` is set at the end or on an error.
std::string_view readSome(int fd, bool& ended);
/// Empty if the file cannot be read.
std::string readWhole(const std::filesystem::path& file);

/// True if the disk is so full that task output must be dropped, to leave room for sessions and journals.
bool nearlyFull(const std::filesystem::path& folder);
/// 128 random bits in hexadecimal.
std::string randomToken();
/// For poll(): rounded up, and -1 for Clock::time_point::max().
int millisecondsUntil(Clock::time_point time);

} // namespace signalbox::posix
