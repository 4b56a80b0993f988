#pragma once

#include "core/agent/connection.h"
#include "core/agent/devices.h"
#include "core/agent/far_meter.h"
#include "core/agent/idle_slots.h"
#include "core/agent/journal.h"
#include "core/agent/machine.h"
#include "core/agent/pilot_duty.h"
#include "core/agent/work_folder.h"

#include <sys/resource.h>

#include <deque>
#include <set>

namespace signalbox::agent {

/// The agent of one run on one node: it serves a console, hands jobs to slots (see slot.h) and records their starts and
/// ends in the journal. It needs one descriptor and one process for each running job; a job for which it has none waits
/// until another ends.
class Server {
public:
    /// Opens the journal and the socket in the folder, whose lock the caller holds. Throws std::system_error.
    /// `scope` is the cgroup that systemd has delegated to this agent, if any.
    explicit Server(std::filesystem::path folder, std::filesystem::path scope = {});

    /// Returns after Finish, or when it has been a while without a console or a job and all results are on disk.
    /// It works from within the folder, which may therefore be moved.
    void serve();
    /// The same in a pilot job, for as long as `duty` says.
    void serveInPilot(PilotDuty& duty);

    static std::filesystem::path socketIn(const std::filesystem::path& folder) { return folder / "socket"; }

private:
    struct Peer {
        Connection connection;
        pid_t slot = 0; ///< 0 for a console.
        std::optional<Key> job;
        WorkerKind worker;             ///< That of its latest job.
        std::set<std::string> defined; ///< The definitions that it has been sent.
        std::uint64_t killsBefore = 0;
        bool awaitingWritable = false;
    };

    Peer& addPeer(posix::Fd socket, pid_t slot);
    void watch(int operation, int fd, bool forWriting) const;
    void readFrom(int fd);
    void drop(int fd);
    void send(int fd, const Message& message);
    void flush();
    /// Returns false when it is time to exit.
    bool runTimers();
    bool runPilotTimers();
    /// The latest measurement of the machine, with the use of far memory up to now.
    void sendBeat();
    [[nodiscard]] posix::Clock::time_point nextTimer() const;

    void acceptConsole(int fd, const Hello& hello);
    void handleConsoleMessage(Message message);
    void launch(Launch launch);
    void startWaiting();
    /// False if the job has to wait for a free slot.
    bool tryToStart(Launch& launch);
    void stop(const Stop& stop);
    void limit(const Limit& limit);
    Launch* findWaiting(Key key);
    void answer(const Ask& ask);
    void forward(Key key, const Message& message);

    int takeSlot(const WorkerKind& wanted);
    int forkSlot();
    void handOver(int slot, Launch launch, WorkerKind worker);
    void dismiss(const std::vector<int>& slots);
    void handleSlotMessage(int fd, Message message);
    void recordEnd(const Ended& ended);
    void announceEnd(const Ended& ended);
    void killOrphans() const;

    std::filesystem::path folder_;
    std::filesystem::path scope_;
    Journal journal_;
    posix::Fd listener_;
    posix::Fd poller_;
    rlimit jobFileLimit_{};
    std::map<int, Peer> peers_;
    std::set<int> unflushed_;
    int console_ = -1;
    IdleSlots idleSlots_;
    std::set<int> dismissed_; ///< Slots that are ending their workers.
    Definitions definitions_;
    std::map<Key, int> running_;
    std::deque<Launch> waiting_; ///< Not in the journal.
    bool warnedOfWaiting_ = false;
    WorkFolder workFolder_;
    DevicePool devices_;
    UsageMeter meter_;
    std::optional<Beat> machineUse_;
    FarMeter farMeter_;
    std::uint64_t outOfMemoryKills_ = countOutOfMemoryKills();
    posix::Clock::duration beat_{};
    posix::Clock::time_point nextBeat_;
    posix::Clock::time_point leaveAt_;
    bool finishing_ = false;
    PilotDuty* pilot_ = nullptr;
};

} // namespace signalbox::agent
