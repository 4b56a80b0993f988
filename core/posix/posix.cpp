#include "core/posix/posix.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

namespace signalbox::posix {
namespace {

/// A socket's address holds 107 bytes, so a longer path is reached through an open descriptor of its folder.
class SocketAddress {
public:
    explicit SocketAddress(const std::filesystem::path& socket) {
        std::string path = socket;
        if (path.size() >= sizeof address_.sun_path) {
            folder_ = Fd(::open(socket.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
            path = "/proc/self/fd/" + std::to_string(folder_.get()) + '/' + socket.filename().string();
        }
        path.copy(address_.sun_path, sizeof address_.sun_path - 1);
    }

    [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

private:
    Fd folder_;
    sockaddr_un address_{.sun_family = AF_UNIX, .sun_path = {}};
};

Fd makeSocket() {
    Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!socket) {
        fail("cannot make a socket");
    }
    return socket;
}

FdPair ownPair(const std::array<int, 2>& ends) {
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Fd(ends[0]), Fd(ends[1])};
}

bool peerIsOwnUser(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

} // namespace

Fd::~Fd() {
    if (fd_ >= 0) {
        const int error = errno;
        ::close(fd_);
        errno = error;
    }
}

void fail(const std::string& what) {
    throw std::system_error(errno, std::generic_category(), what);
}

FdPair makePipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        fail("cannot make a pipe");
    }
    return ownPair(ends);
}

FdPair makeSocketPair() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        fail("cannot make a socket");
    }
    return ownPair(ends);
}

void makePrivateFolder(const std::filesystem::path& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder.parent_path(), ignored);
    struct stat status{};
    if ((::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || ::lstat(folder.c_str(), &status) != 0) {
        fail("cannot create " + folder.string());
    }
    if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid()) {
        errno = EPERM;
        fail(folder.string() + " is not a folder of this user's");
    }
    ::chmod(folder.c_str(), S_IRWXU);
}

Fd listenAt(const std::filesystem::path& socket) {
    Fd listener = makeSocket();
    ::unlink(socket.c_str());
    if (::bind(listener.get(), SocketAddress(socket).get(), sizeof(sockaddr_un)) != 0 ||
        ::chmod(socket.c_str(), S_IRUSR | S_IWUSR) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
        fail("cannot listen at " + socket.string());
    }
    return listener;
}

Fd connectTo(const std::filesystem::path& socket) {
    Fd connection = makeSocket();
    const bool connected = ::connect(connection.get(), SocketAddress(socket).get(), sizeof(sockaddr_un)) == 0;
    return connected && peerIsOwnUser(connection.get()) ? std::move(connection) : Fd();
}

Fd acceptOwnUser(int listener) {
    while (Fd connection{::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
        if (peerIsOwnUser(connection.get())) {
            return connection;
        }
    }
    return {};
}

bool writeAll(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(fd, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd wanted{.fd = fd, .events = POLLOUT, .revents = 0};
            ::poll(&wanted, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

std::string_view readSome(int fd, bool& ended) {
    thread_local std::array<char, 1U << 16U> buffer;
    const ssize_t count = ::read(fd, buffer.data(), buffer.size());
    ended = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

std::string readWhole(const std::filesystem::path& file) {
    const Fd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string content;
    for (bool ended = !fd; !ended;) {
        content += readSome(fd.get(), ended);
    }
    return content;
}

bool nearlyFull(const std::filesystem::path& folder) {
    constexpr std::uint64_t reserve = std::uint64_t{256} << 20U;
    struct statvfs disk{};
    return ::statvfs(folder.c_str(), &disk) == 0 &&
           disk.f_bavail * disk.f_frsize < std::min(reserve, disk.f_blocks * disk.f_frsize / 4);
}

std::string randomToken() {
    std::random_device source;
    std::string token(32, '0');
    std::ranges::generate(token, [&] { return "0123456789abcdef"[source() % 16]; });
    return token;
}

int millisecondsUntil(Clock::time_point time) {
    if (time == Clock::time_point::max()) {
        return -1;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()).count();
    return static_cast<int>(std::clamp<std::int64_t>(left, 0, std::numeric_limits<int>::max()));
}

} // namespace signalbox::posix
