#include "core/agent/server.h"

#include "core/agent/cgroup.h"
#include "core/agent/descendants.h"
#include "core/agent/output_log.h"
#include "core/agent/scope.h"
#include "core/agent/slot.h"
#include "core/agent/spawn.h"
#include "core/model/overloaded.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

namespace signalbox::agent {
namespace {

constexpr auto firstConsoleWait = std::chrono::seconds(10);
/// An idle agent may exit, since the next one reads the journal. It stays a moment in case the console reconnects.
constexpr auto idleWait = std::chrono::seconds(1);
constexpr std::uint32_t killedStatus = 128 + SIGKILL;
/// Descriptors that slots may not use. They are for a console that reconnects, reading output and measuring the
/// machine.
constexpr rlim_t spareDescriptors = 6;

} // namespace

Server::Server(std::filesystem::path folder, std::filesystem::path scope)
    : folder_(std::move(folder)), scope_(std::move(scope)),
      journal_(folder_ / "journal", posix::readWhole("/proc/sys/kernel/random/boot_id")),
      listener_(posix::listenAt(socketIn(folder_))), poller_(::epoll_create1(EPOLL_CLOEXEC)) {
    if (!poller_) {
        posix::fail("cannot make an epoll instance");
    }
    posix::makePrivateFolder(folder_ / "output");
    watch(EPOLL_CTL_ADD, listener_.get(), false);
}

void Server::serve() {
    if (::chdir(folder_.c_str()) != 0) {
        posix::fail("cannot enter " + folder_.string());
    }
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (const int signal : {SIGCHLD, SIGHUP, SIGPIPE, SIGXFSZ}) {
        std::signal(signal, SIG_IGN);
    }
    ::getrlimit(RLIMIT_NOFILE, &jobFileLimit_);
    const rlimit raised{jobFileLimit_.rlim_max, jobFileLimit_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &raised);

    leaveAt_ = posix::Clock::now() + firstConsoleWait;
    std::array<epoll_event, 64> events{};
    while (runTimers()) {
        startWaiting();
        flush();
        const int count =
            ::epoll_wait(poller_.get(), events.data(), events.size(), posix::millisecondsUntil(nextTimer()));
        for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
            if (event.data.fd != listener_.get()) {
                readFrom(event.data.fd);
            } else if (posix::Fd socket = posix::acceptOwnUser(listener_.get())) {
                addPeer(std::move(socket), 0);
            }
        }
    }
    ::unlink(socketIn(".").c_str());
    if (std::error_code gone; finishing_) {
        std::filesystem::remove_all(std::filesystem::current_path(gone), gone);
    }
}

void Server::serveInPilot(PilotDuty& duty) {
    pilot_ = &duty;
    serve();
}

posix::Clock::time_point Server::nextTimer() const {
    if (pilot_ != nullptr) {
        return console_ >= 0 ? std::min(nextBeat_, pilot_->nextDue()) : pilot_->nextDue();
    }
    return console_ >= 0 ? nextBeat_ : leaveAt_;
}

bool Server::runPilotTimers() {
    // The console reads of evictions in the journal, once it knows how the pilot ended.
    const bool evicted = PilotDuty::evicted();
    if (evicted && console_ >= 0) {
        drop(console_);
    }
    for (const Ended& ended : pilot_->takeSettled(evicted)) {
        announceEnd(ended);
    }
    if (evicted && std::exchange(listener_, {})) {
        for (const auto& [key, slot] : running_) {
            send(slot, Stop{key});
        }
    }
    // With nobody to hear of them, results have to outlast this machine.
    if (console_ < 0) {
        journal_.sync();
    }
    return evicted ? !running_.empty() : pilot_->goesOn(!running_.empty());
}

bool Server::runTimers() {
    const posix::Clock::time_point now = posix::Clock::now();
    if (console_ >= 0 && now >= nextBeat_) {
        nextBeat_ = now + beat_;
        outOfMemoryKills_ = countOutOfMemoryKills();
        machineUse_ = meter_.measure();
        if (peers_.at(console_).connection.backlog() == 0) {
            sendBeat();
        }
        for (const Warning& warning : farMeter_.takeWarnings()) {
            send(console_, warning);
        }
    }
    if (finishing_) {
        dismiss(idleSlots_.takeAllWithWorkers());
        if (running_.empty() && dismissed_.empty()) {
            return false;
        }
    }
    if (pilot_ != nullptr) {
        return runPilotTimers();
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

void Server::sendBeat() {
    if (console_ >= 0) {
        Beat beat = machineUse_ ? *machineUse_ : machineUse_.emplace(meter_.measure());
        farMeter_.fill(beat);
        send(console_, beat);
    }
}

Server::Peer& Server::addPeer(posix::Fd socket, pid_t slot) {
    const int fd = socket.get();
    watch(EPOLL_CTL_ADD, fd, false);
    return peers_.emplace(fd, Peer{.connection = Connection(std::move(socket)), .slot = slot}).first->second;
}

void Server::watch(int operation, int fd, bool forWriting) const {
    epoll_event event{.events = forWriting ? EPOLLIN | EPOLLOUT : EPOLLIN, .data = {.fd = fd}};
    ::epoll_ctl(poller_.get(), operation, fd, &event);
}

void Server::readFrom(int fd) {
    const auto found = peers_.find(fd);
    if (found == peers_.end()) {
        return;
    }
    Peer& peer = found->second;
    if (peer.awaitingWritable) {
        unflushed_.insert(fd);
    }
    bool open = peer.connection.receive();
    try {
        while (std::optional<Message> message = peer.connection.next()) {
            if (peer.slot != 0) {
                handleSlotMessage(fd, std::move(*message));
            } else if (fd == console_) {
                handleConsoleMessage(std::move(*message));
            } else if (const auto* hello = std::get_if<Hello>(&*message)) {
                acceptConsole(fd, *hello);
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
    const bool leftWorker = dismissed_.erase(fd) == 0 && peers_.at(fd).worker;
    peers_.erase(fd);
    unflushed_.erase(fd);
    idleSlots_.remove(fd);
    if (fd == console_) {
        console_ = -1;
        waiting_.clear();
    }
    if (job || leftWorker) {
        killOrphans();
    }
    if (job) {
        recordEnd({.key = *job, .cause = Cause::Lost, .text = "the process that watched it was killed"});
    }
}

void Server::killOrphans() const {
    std::set<pid_t> slots;
    for (const auto& [fd, peer] : peers_) {
        slots.insert(peer.slot);
    }
    // The loop is bounded, since a process that is stuck in the kernel dies only when it returns from there.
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
        if (std::exchange(peer.awaitingWritable, behind) != behind) {
            watch(EPOLL_CTL_MOD, fd, behind);
        }
    }
}

void Server::acceptConsole(int fd, const Hello& hello) {
    send(fd, Welcome{.identity = journal_.identity()});
    if (hello.version != protocolVersion) {
        return;
    }
    if (console_ >= 0) {
        drop(console_);
    }
    console_ = fd;
    beat_ = std::chrono::microseconds(std::clamp<std::uint64_t>(hello.beatMicros, 10'000, 60'000'000));
    nextBeat_ = posix::Clock::now() + beat_;
    if (farMeter_.used()) {
        sendBeat(); // The run may be over before the next.
    }
}

void Server::handleConsoleMessage(Message message) {
    if (pilot_ != nullptr) {
        pilot_->noteUse();
    }
    std::visit(Overloaded{
                   [&](Launch& given) { launch(std::move(given)); },
                   [&](Ask& ask) { answer(ask); },
                   [&](Read& given) { send(console_, readChunk(given)); },
                   [&](Stop& given) { stop(given); },
                   [&](Limit& given) { limit(given); },
                   [&](UseFolder& order) { workFolder_.use(order); },
                   [&](Define& given) { definitions_[given.name] = std::move(given.bytes); },
                   [&](Data& data) { forward(data.key, message); },
                   [&](Finish&) {
                       finishing_ = true;
                       waiting_.clear();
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
    if (const Message status = journal_.status(key); !std::holds_alternative<Unknown>(status)) {
        send(console_, status);
        return;
    }
    if (launch.cgroup == systemdCgroup) {
        if (scope_.empty()) {
            recordEnd({.key = key, .cause = Cause::NotStarted, .text = "its agent has no cgroup in which to limit it"});
            return;
        }
        launch.cgroup = scope_;
    }
    if (findWaiting(key) == nullptr && (!waiting_.empty() || !tryToStart(launch))) {
        waiting_.push_back(std::move(launch));
    }
}

void Server::startWaiting() {
    while (!waiting_.empty() && (!idleSlots_.empty() || running_.empty()) && tryToStart(waiting_.front())) {
        waiting_.pop_front();
    }
}

Launch* Server::findWaiting(Key key) {
    const auto found = std::ranges::find(waiting_, key, &Launch::key);
    return found == waiting_.end() ? nullptr : &*found;
}

void Server::stop(const Stop& stop) {
    if (std::erase_if(waiting_, [&](const Launch& launch) { return launch.key == stop.key; }) > 0) {
        send(console_, Unknown{stop.key});
    }
    forward(stop.key, stop);
}

void Server::limit(const Limit& limit) {
    if (Launch* launch = findWaiting(limit.key)) {
        launch->memoryLimit = limit.memoryLimit;
    }
    forward(limit.key, limit);
}

bool Server::tryToStart(Launch& launch) {
    const Key key = launch.key;
    launch.folderInode = workFolder_.inodeOf(launch.folder);
    std::optional<std::string> devices;
    try {
        devices = devices_.claim(launch);
    } catch (const std::runtime_error& error) {
        recordEnd({.key = key, .cause = Cause::NotStarted, .text = error.what()});
        return true;
    }
    WorkerKind worker = WorkerKind::of(launch, devices.value_or(""));
    int slot = -1;
    try {
        slot = takeSlot(worker);
        journal_.accept(key);
    } catch (const std::runtime_error& error) {
        if (slot >= 0) {
            idleSlots_.add(slot, peers_.at(slot).worker);
        } else if (!running_.empty()) {
            devices_.release(key);
            if (!std::exchange(warnedOfWaiting_, true)) {
                send(console_,
                     Warning{key, "Only " + std::to_string(running_.size()) +
                                      " tasks can run at once on its machine (" + error.what() +
                                      "), so the others wait. `ulimit -Hn` and `ulimit -u` give the limits."});
            }
            return false;
        }
        recordEnd({.key = key, .cause = Cause::NotStarted, .text = error.what()});
        return true;
    }
    if (devices) {
        launch.env.push_back("CUDA_VISIBLE_DEVICES=" + *devices);
    }
    dismiss(idleSlots_.takeRivalsOf(worker));
    handOver(slot, std::move(launch), std::move(worker));
    send(console_, Started{key});
    return true;
}

void Server::handOver(int slot, Launch launch, WorkerKind worker) {
    Peer& peer = peers_.at(slot);
    peer.job = launch.key;
    peer.worker = std::move(worker);
    peer.killsBefore = outOfMemoryKills_;
    running_[launch.key] = slot;
    if (!launch.cgroup.empty()) {
        const bool first = !farMeter_.used();
        farMeter_.watch(launch.key, MemoryGroup::folderOf(launch.cgroup, peer.slot));
        if (first) {
            sendBeat(); // Rates are counted from here.
        }
    }
    for (const std::string& name : launch.definitions) {
        if (const auto known = definitions_.find(name);
            known != definitions_.end() && peer.defined.insert(name).second) {
            send(slot, Define{name, known->second});
        }
    }
    send(slot, std::move(launch));
}

void Server::dismiss(const std::vector<int>& slots) {
    for (const int slot : slots) {
        dismissed_.insert(slot);
        send(slot, Finish{});
    }
}

void Server::answer(const Ask& ask) {
    if (findWaiting(ask.key) != nullptr) {
        return; // Started is the answer, in time.
    }
    const Message status = journal_.status(ask.key);
    if (ask.doubt && std::holds_alternative<Unknown>(status)) {
        recordEnd({.key = ask.key, .cause = Cause::Lost, .text = "the agent's records were lost; it may have run"});
    } else {
        send(console_, status);
    }
}

void Server::forward(Key key, const Message& message) {
    if (const auto job = running_.find(key); job != running_.end()) {
        send(job->second, message);
    }
}

int Server::takeSlot(const WorkerKind& wanted) {
    if (const std::optional<int> slot = idleSlots_.takeFor(wanted)) {
        return *slot;
    }
    try {
        return forkSlot();
    } catch (const std::system_error&) {
        if (idleSlots_.empty()) {
            throw;
        }
        return idleSlots_.takeOldest();
    }
}

int Server::forkSlot() {
    posix::FdPair sockets = posix::makeSocketPair();
    // Descriptors are given out from the lowest, so all below this one are in use.
    if (!running_.empty() && static_cast<rlim_t>(sockets.theirs.get()) + spareDescriptors > jobFileLimit_.rlim_max) {
        errno = EMFILE;
        posix::fail("cannot make a socket");
    }
    const pid_t child = ::fork();
    if (child < 0) {
        posix::fail("cannot start a process");
    }
    if (child == 0) {
        constexpr int socket = channelFd + 1;
        ::dup2(sockets.theirs.get(), socket);
        ::fcntl(socket, F_SETFD, FD_CLOEXEC);
        ::close(channelFd);
        ::closefrom(socket + 1);
        ::setrlimit(RLIMIT_NOFILE, &jobFileLimit_);
        try {
            runSlot(posix::Fd(socket));
        } catch (const std::exception&) {
            ::_exit(1); // The agent sees the socket close, kills what is left and calls the job lost.
        }
        ::_exit(0);
    }
    return addPeer(std::move(sockets.ours), child).connection.fd();
}

void Server::handleSlotMessage(int fd, Message message) {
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
    idleSlots_.add(fd, peer.worker);
    recordEnd(*ended);
}

void Server::recordEnd(const Ended& ended) {
    running_.erase(ended.key);
    devices_.release(ended.key);
    if (farMeter_.forget(ended.key)) {
        sendBeat(); // The run may be over before the next.
    }
    if (pilot_ == nullptr || !pilot_->holdsBack(ended)) {
        announceEnd(ended);
    }
}

void Server::announceEnd(const Ended& ended) {
    journal_.end(ended);
    send(console_, ended);
}

} // namespace signalbox::agent
