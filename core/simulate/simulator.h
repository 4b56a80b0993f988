#pragma once

#include "core/simulate/world.h"

#include <absl/container/flat_hash_map.h>

#include <queue>

namespace signalbox {

/// Carries out commands on a virtual clock. A task is an amount of work, and its allocation sets how fast that goes.
class Simulator : public Executor {
public:
    /// The world must outlive it.
    explicit Simulator(const World& world) : world_(&world) {}

    void execute(Time now, const Command& command) override;
    void collect(Time now, std::vector<Report>& reports) override;
    void poll(Time now, std::vector<Report>& reports) override;

    /// When collect() next has something to do.
    [[nodiscard]] Time nextDue();

    /// Adds the next endpoint of the catalog: cold if it is not warm by `warmAt`, and with these packages loaded.
    void addEndpoint(Time warmAt, std::vector<std::string> loaded = {});
    /// Whatever runs on the endpoint dies, and nothing is heard from it until the outage is over.
    void addOutage(EndpointId endpoint, Time from, Duration length);
    /// Adds a report to the next collect().
    template <typename What>
    void addReport(What&& report) {
        ready_.emplace_back(std::forward<What>(report));
    }

    /// Makes room for the jobs of a run that has so many tasks.
    void reserve(std::size_t tasks);
    /// Takes over an attempt that started at `started`, and has `done` of its task behind it as of `asOf`.
    void adopt(const Launch& launch, Time started, double done, Time asOf);
    /// Takes over an attempt that a batch system will start at `start`.
    void adoptPending(const Launch& launch, Time start);
    /// Takes over a pilot that starts at `start`, or has started, and ends at `until`.
    void adoptPilot(EndpointId endpoint, BerthId berth, Time start, Time until, bool running);
    /// Records that `done` of a task is saved in a checkpoint.
    void setCheckpoint(TaskId task, double done) { checkpoints_[task] = {done}; }

private:
    enum class Due : std::uint8_t { JobStart, JobEnd, Message, Warm, Idle, Down, Up, Pilot };
    struct Alarm {
        Time at;
        std::uint64_t serial = 0; ///< Orders alarms of one instant, and tells a job's present alarm from old ones.
        std::uint32_t subject = 0;
        Due due = Due::JobEnd;

        bool operator>(const Alarm& other) const { return at != other.at ? at > other.at : serial > other.serial; }
    };
    struct Checkpoint {
        double done = 0;
        int epochsReported = 0;
    };
    struct Job {
        Launch launch;
        Work work;
        Checkpoint progress; ///< As of `since`.
        Time since;          ///< In the future while it starts up.
        Time started = never;
        Duration whole{}; ///< The whole task's time at the present rate.
        std::uint64_t alarm = 0;
        EndpointId cutOffBy;        ///< An endpoint of it that is down.
        std::optional<Exit> endsAs; ///< How it will end, once that is decided.
    };
    struct Pilot {
        EndpointId endpoint;
        BerthId berth;
        bool running = false;
        Time until;
        std::uint64_t alarm = 0; ///< For its start, and then for its end; 0 once it has ended.
    };
    struct Machine {
        Time warmAt = never;
        std::vector<std::string> loaded;
        std::uint32_t jobs = 0;
        std::uint32_t outages = 0;
        std::uint64_t idleAlarm = 0;
    };

    // simulator.cpp: jobs.
    std::uint64_t schedule(Time at, Due due, std::uint32_t subject);
    void addReportAt(Time at, Report report);
    std::uint32_t addJob(const Launch& launch);
    void prepare(std::uint32_t slot, Time now);
    void start(std::uint32_t slot, Time now);
    void beginWork(std::uint32_t slot, Time now);
    void stop(const Stop& command, Time now);
    void finish(std::uint32_t slot, Time now);
    void end(std::uint32_t slot, Time now, Exit exit, std::string_view message = {});
    void updateRate(std::uint32_t slot, Time now, double teamIteration = 0);
    void markTeamChanged(TeamId team, Time now);
    void updateTeamRates();
    Progress progressOf(Job& job, Time now);
    static double doneBy(const Job& job, Time now);

    // simulator_endpoints.cpp: warmth and outages.
    void warm(EndpointId endpoint, Time now);
    void leave(EndpointId endpoint, Time now);
    void cool(EndpointId endpoint);
    void goDown(EndpointId endpoint, Time now);
    void comeUp(EndpointId endpoint, Time now);
    [[nodiscard]] absl::InlinedVector<EndpointId, 2> endpointsOf(const Job& job) const;

    // simulator_pilots.cpp.
    void startPilot(const StartPilot& command, Time now);
    void advancePilot(std::uint32_t index, Time now);
    void endPilots(EndpointId endpoint, BerthId only, Time now, PilotEnd why);

    const World* world_;
    std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
    std::uint64_t serial_ = 0;
    std::vector<Job> jobs_;
    std::vector<std::uint32_t> freeSlots_;
    absl::flat_hash_map<AttemptId, std::uint32_t> slotOf_;
    absl::flat_hash_map<TeamId, absl::InlinedVector<std::uint32_t, 4>> teams_;
    /// Teams that have gained or lost members, and when. Each one's rate is set once, after that instant's changes.
    std::vector<std::pair<TeamId, Time>> changedTeams_;
    absl::flat_hash_map<TaskId, Checkpoint> checkpoints_;
    std::map<std::uint64_t, Report> messages_; ///< By alarm.
    IdVector<EndpointId, Machine> machines_;
    std::vector<Pilot> pilots_; ///< One for each berth that has had any.
    std::vector<Report> ready_;
};

} // namespace signalbox
