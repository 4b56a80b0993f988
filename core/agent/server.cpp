#include "core/agent/server.h"

#include "core/agent/descendants.h"
#include "core/agent/slot.h"
#include "core/agent/spawn.h"
#include "core/model/overloaded.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>

namespace signalbox::agent {
namespace {

constexpr auto firstConsoleWait = std::chrono::seconds(10);
/// Leaving loses nothing, for the next agent reads the journal; staying a moment spares a reconnecting console a start.
constexpr auto idleWait = std::chrono::seconds(1);
constexpr std::uint32_t killedStatus = 128 + SIGKILL;

} // namespace

Server::Server(std::filesystem::path folder)
    : folder_(std::move(folder)), journal_(folder_ / "journal", readWhole("/proc/sys/kernel/random/boot_id")),
      listener_(listenAt(socketIn(folder_))), poller_(::epoll_create1(EPOLL_CLOEXEC)) {
    if (!poller_) {
        fail("cannot make an epoll instance");
    }
    makePrivateFolder(folder_ / "output");
    watch(EPOLL_CTL_ADD, listener_.get(), false);
}

void Server::serve() {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (const int signal : {SIGCHLD, SIGHUP, SIGPIPE, SIGXFSZ}) {
        std::signal(signal, SIG_IGN);
    }
    ::getrlimit(RLIMIT_NOFILE, &jobFileLimit_);
    const rlimit raised{jobFileLimit_.rlim_max, jobFileLimit_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &raised);

    leaveAt_ = Clock::now() + firstConsoleWait;
    std::array<epoll_event, 64> events{};
    while (keepTime()) {
        flush();
        const int count = ::epoll_wait(poller_.get(), events.data(), events.size(),
                                       millisecondsUntil(console_ >= 0 ? nextBeat_ : leaveAt_));
        for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
            if (event.data.fd != listener_.get()) {
                hear(event.data.fd);
            } else if (Fd socket = acceptOwnUser(listener_.get())) {
                addPeer(std::move(socket), 0);
            }
        }
    }
    std::error_code ignored;
    std::filesystem::remove_all(finishing_ ? folder_ : socketIn(folder_), ignored);
}

bool Server::keepTime() {
    const Clock::time_point now = Clock::now();
    if (console_ >= 0 && now >= nextBeat_) {
        nextBeat_ = now + beat_;
        outOfMemoryKills_ = countOutOfMemoryKills();
        const Beat beat = meter_.measure();
        if (peers_.at(console_).connection.backlog() == 0) {
            send(console_, beat);
        }
    }
    if (finishing_ && running_.empty()) {
        return false;
    }
    const bool busy = console_ >= 0 || !running_.empty();
    if (!busy && now >= leaveAt_ && journal_.close()) {
        return false;
    }
    if (busy || now >= leaveAt_) {
        leaveAt_ = now + idleWait;
    }
    return true;
}

Server::Peer& Server::addPeer(Fd socket, pid_t slot) {
    const int fd = socket.get();
    watch(EPOLL_CTL_ADD, fd, false);
    return peers_.emplace(fd, Peer{.connection = Connection(std::move(socket)), .slot = slot}).first->second;
}

void Server::watch(int operation, int fd, bool forRoom) const {
    epoll_event event{.events = forRoom ? EPOLLIN | EPOLLOUT : EPOLLIN, .data = {.fd = fd}};
    ::epoll_ctl(poller_.get(), operation, fd, &event);
}

void Server::hear(int fd) {
    const auto found = peers_.find(fd);
    if (found == peers_.end()) {
        return;
    }
    Peer& peer = found->second;
    if (peer.awaitingRoom) {
        unflushed_.insert(fd);
    }
    bool open = peer.connection.receive();
    try {
        while (std::optional<Message> message = peer.connection.next()) {
            if (peer.slot != 0) {
                hearSlot(fd, std::move(*message));
            } else if (fd == console_) {
                obey(std::move(*message));
            } else if (const auto* hello = std::get_if<Hello>(&*message)) {
                greet(fd, *hello);
            }
        }
    } catch (const ProtocolError&) {
        open = false;
    }
    if (!open) {
        drop(fd);
    }
}

void Server::drop(int fd) {
    // A slot that has only just been forked still holds the descriptor, so closing it would not end the watch.
    watch(EPOLL_CTL_DEL, fd, false);
    const std::optional<Key> job = peers_.at(fd).job;
    peers_.erase(fd);
    unflushed_.erase(fd);
    std::erase(idleSlots_, fd);
    if (fd == console_) {
        console_ = -1;
    }
    if (job) {
        killOrphans();
        conclude({.key = *job, .cause = Cause::Lost, .text = "the process that watched it was killed"});
    }
}

void Server::killOrphans() const {
    std::set<pid_t> slots;
    for (const auto& [fd, peer] : peers_) {
        slots.insert(peer.slot);
    }
    // The bound is for a process stuck in the kernel, which will die when it returns.
    for (int round = 0; round < 200 && signalDescendants(SIGKILL, slots) > 0; ++round) {
        ::usleep(5000);
    }
}

void Server::send(int fd, const Message& message) {
    if (fd >= 0) {
        peers_.at(fd).connection.queue(message);
        unflushed_.insert(fd);
    }
}

void Server::flush() {
    for (const int fd : std::exchange(unflushed_, {})) {
        Peer& peer = peers_.at(fd);
        peer.connection.flush();
        const bool behind = peer.connection.backlog() > 0;
        if (std::exchange(peer.awaitingRoom, behind) != behind) {
            watch(EPOLL_CTL_MOD, fd, behind);
        }
    }
}

void Server::greet(int fd, const Hello& hello) {
    send(fd, Welcome{.identity = journal_.identity()});
    if (hello.version != protocolVersion) {
        return;
    }
    if (console_ >= 0) {
        drop(console_);
    }
    console_ = fd;
    beat_ = std::chrono::microseconds(std::clamp<std::uint64_t>(hello.beatMicros, 10'000, 60'000'000));
    nextBeat_ = Clock::now() + beat_;
}

void Server::obey(Message message) {
    std::visit(Overloaded{
                   [&](Launch& given) { launch(std::move(given)); },
                   [&](Ask& ask) { answer(ask); },
                   [&](Read& given) { read(given); },
                   [&](Stop& stop) { forward(stop.key, message); },
                   [&](Limit& limit) { forward(limit.key, message); },
                   [&](Data& data) { forward(data.key, message); },
                   [&](Finish&) {
                       finishing_ = true;
                       for (const auto& [key, slot] : running_) {
                           send(slot, Stop{key});
                       }
                   },
                   [](auto&) {},
               },
               message);
}

void Server::launch(Launch launch) {
    const Key key = launch.key;
    if (const Message fate = journal_.fate(key); !std::holds_alternative<Unknown>(fate)) {
        send(console_, fate);
        return;
    }
    int slot = -1;
    try {
        journal_.accept(key);
        slot = takeSlot();
    } catch (const std::system_error& error) {
        conclude({.key = key, .cause = Cause::NotStarted, .text = error.what()});
        return;
    }
    if (launch.outputFolder.empty()) {
        launch.outputFolder = folder_ / "output";
    }
    if (!launch.devices.empty()) {
        launch.env.push_back("CUDA_VISIBLE_DEVICES=" + devices_.claim(launch));
    }
    Peer& peer = peers_.at(slot);
    peer.job = key;
    peer.killsBefore = outOfMemoryKills_;
    running_[key] = slot;
    send(slot, std::move(launch));
    send(console_, Started{key});
}

void Server::answer(const Ask& ask) {
    const Message fate = journal_.fate(ask.key);
    if (ask.doubt && std::holds_alternative<Unknown>(fate)) {
        conclude({.key = ask.key, .cause = Cause::Lost, .text = "the agent's records were lost; it may have run"});
    } else {
        send(console_, fate);
    }
}

void Server::read(const Read& read) {
    constexpr std::size_t chunkSize = std::size_t{256} << 10U;
    const Fd file(::open((folder_ / "output" / read.key.outputName(read.error)).c_str(), O_RDONLY | O_CLOEXEC));
    std::string bytes(file ? chunkSize : 0, '\0');
    const ssize_t count = ::pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(read.offset));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    send(console_, Chunk{read.key, read.error, std::move(bytes)});
}

void Server::forward(Key key, const Message& message) {
    if (const auto job = running_.find(key); job != running_.end()) {
        send(job->second, message);
    }
}

int Server::takeSlot() {
    if (!idleSlots_.empty()) {
        const int slot = idleSlots_.back();
        idleSlots_.pop_back();
        return slot;
    }
    FdPair sockets = makeSocketPair();
    const pid_t child = ::fork();
    if (child < 0) {
        fail("cannot start a process");
    }
    if (child == 0) {
        constexpr int socket = channelFd + 1;
        ::dup2(sockets.theirs.get(), socket);
        ::fcntl(socket, F_SETFD, FD_CLOEXEC);
        ::close(channelFd);
        ::closefrom(socket + 1);
        ::setrlimit(RLIMIT_NOFILE, &jobFileLimit_);
        try {
            runSlot(Fd(socket), folder_);
        } catch (const std::exception&) {
            ::_exit(1); // The agent sees the socket close, kills what is left and calls the job lost.
        }
        ::_exit(0);
    }
    return addPeer(std::move(sockets.ours), child).connection.fd();
}

void Server::hearSlot(int fd, Message message) {
    auto* ended = std::get_if<Ended>(&message);
    if (ended == nullptr) {
        if (console_ >= 0 && peers_.at(console_).connection.backlog() < largestFrame) {
            send(console_, message);
        }
        return;
    }
    Peer& peer = peers_.at(fd);
    if (ended->cause == Cause::Exited && ended->status == killedStatus) {
        outOfMemoryKills_ = countOutOfMemoryKills();
        ended->outOfMemory = outOfMemoryKills_ > peer.killsBefore;
    }
    peer.job.reset();
    idleSlots_.push_back(fd);
    conclude(*ended);
}

void Server::conclude(const Ended& ended) {
    running_.erase(ended.key);
    devices_.release(ended.key);
    journal_.end(ended);
    send(console_, ended);
}

} // namespace signalbox::agent
