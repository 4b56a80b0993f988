// One poll of a real Slurm: what it asks, and in which order it writes the answers into the log.

#include "core/analysis/recorded_states.h"
#include "core/formats/clusters/cluster_export.h"
#include "core/formats/log_parts.h"
#include "core/formats/text/marked_text.h"
#include "core/watch/cluster_source.h"
#include "core/watch/other_cluster.h"
#include "core/watch/slurm/blind_spots.h"
#include "core/watch/slurm/cluster_state.h"
#include "core/watch/slurm/gaps.h"
#include "core/watch/slurm/partition_choice.h"
#include "core/watch/slurm/queue_entries.h"

#include <fmt/format.h>

namespace signalbox {
namespace polling {
namespace {

using collect::SlurmCall;
namespace query = collect::query;

/// What a source keeps from poll to poll, beside the log. Its times count from 1970.
struct SourceState {
    SiteRules site;
    Accounting accounting;
    ArrayThrottles throttles;
    Time polledAt = never; ///< As the log has it, by which it is known.
    Time clock;            ///< When the cluster was last asked.
    Time configReadAt;
    Time partitionsReadAt;
    Time accountsReadAt;
    Time eventsReadUntil;
    bool eventsUnread = false;
    bool othersListed = false;    ///< squeue has shown another user's job.
    bool othersEnded = false;     ///< One that had ended long enough ago for accounting to know it.
    bool othersAccounted = false; ///< sacct has.
};

[[noreturn]] void failPoll(const SlurmCall& call) {
    throw EnvironmentError(fmt::format("Slurm does not answer: {} says \"{}\".", call.words.front(),
                                       call.answer ? call.answer->complaint() : "nothing"));
}

SlurmCall callOf(const collect::SlurmQuery& query) {
    return {.words = query.command()};
}

/// The settings decide what else is asked, so a process begins with them.
SourceState firstState(const collect::SlurmClient& client, const WatchLog& log, Duration history) {
    SlurmCall config = callOf(query::ofController("config"));
    const Time now = client.runTogether(std::array{&config}).began.now;
    if (!config.succeeded() && !(config.answer && collect::refusesUs(*config.answer))) {
        failPoll(config);
    }
    SourceState state{.site = SiteRules(*log.scenario.rules),
                      .accounting = Accounting(log, now, history),
                      .clock = now,
                      .configReadAt = now};
    state.site.takeConfig(config);
    state.eventsReadUntil = now - history;
    return state;
}

class Poll {
public:
    Poll(const collect::SlurmClient& client, SourceState& state, const WatchLog& log, Duration history)
        : client_(client), state_(state), before_(log), history_(history), scenario_(log.scenario) {}

    /// Fills the status but for its login, forecasts and notices.
    std::pair<Scenario, ClusterStatus> run() {
        ask();
        readSite();
        const QueueListing listing = readQueueListing(queue_.answer->out, mark_, facts_.ended);
        const std::vector<SlurmJob> ended = readAccounting();
        noteOtherUsers(listing, ended);
        setClock(listing, ended);
        const std::vector<WaitingTask> waiting = writeJobs(listing, ended);
        state_.eventsUnread |= !describeCluster(scenario_, status_, state_.site, nodes_, times_);
        choosePartitions(*jobs_, waiting, scenario_, status_);
        if (std::shared_ptr<Workload> limited = formats::withPartitionLimits(*scenario_.workload, *scenario_.rules)) {
            scenario_.workload = std::move(limited);
        }
        scenario_.name = status_.name;
        scenario_.strategy = asRecordedName;
        status_.polledAt = state_.polledAt = times_.now;
        writeGaps();
        obstacles_.reservationsUnread = !nodes_.reservations.succeeded();
        obstacles_.eventsUnread = state_.eventsUnread;
        status_.blindSpots = blindSpots(status_, state_.site, state_.accounting, obstacles_);
        return {std::move(scenario_), std::move(status_)};
    }

private:
    [[nodiscard]] bool isDue(Time readAt) const { return state_.clock - readAt >= std::chrono::minutes(10); }

    void ask() {
        const SiteRules& site = state_.site;
        nodes_ = {.nodes = callOf(query::ofController("node")),
                  .reservations = callOf(query::ofController("reservation"))};
        config_ = isDue(state_.configReadAt) ? callOf(query::ofController("config")) : SlurmCall();
        partitions_ = isDue(state_.partitionsReadAt) ? callOf(query::ofController("partition")) : SlurmCall();
        if (site.hasAccounting()) {
            accounting_ = state_.accounting.callsFor(client_, before_);
        }
        if (site.hasAccounting() && isDue(state_.accountsReadAt)) {
            const std::string from = client_.argument(state_.eventsReadUntil - std::chrono::hours(1));
            const std::string to = client_.argument(state_.clock + std::chrono::hours(1));
            qos_ = callOf(query::qos());
            associations_ = callOf(query::associations(site.name()));
            nodes_.pastReservations = callOf(query::pastReservations(site.name(), from, to));
            nodes_.events = callOf(query::nodeEvents(site.name(), from, to));
        }
        // The database comes last, so that the controller's answers do not depend on it.
        facts_ = client_.runTogether(std::array{&queue_, &nodes_.nodes, &nodes_.reservations, &config_, &partitions_,
                                                &accounting_.ended, &accounting_.lookUp, &qos_, &associations_,
                                                &nodes_.pastReservations, &nodes_.events});
        if (!queue_.succeeded()) {
            failPoll(queue_);
        }
        // What the site refuses is a blind spot. Any other failure of the controller's is a failed poll.
        for (const SlurmCall* call : {&nodes_.nodes, &nodes_.reservations, &config_, &partitions_}) {
            if (call->answer && !call->succeeded() && !collect::refusesUs(*call->answer)) {
                failPoll(*call);
            }
        }
        if (nodes_.nodes.succeeded() && !nodes_.nodes.answer->out.contains("NodeName=") &&
            !before_.status.nodes.empty()) {
            throw EnvironmentError("Slurm lists no nodes.");
        }
    }

    void readSite() {
        SiteRules& site = state_.site;
        const Time now = state_.clock = facts_.began.now;
        const bool hidJobs = site.hides("jobs");
        site.takeConfig(config_);
        state_.othersListed &= hidJobs == site.hides("jobs");
        site.takePartitions(partitions_);
        state_.configReadAt = config_.answer ? now : state_.configReadAt;
        state_.partitionsReadAt = partitions_.answer ? now : state_.partitionsReadAt;
        if (!qos_.words.empty()) {
            site.takeAccounts(qos_, associations_);
            state_.accountsReadAt = now;
            state_.eventsUnread = !nodes_.events.succeeded();
            // A period that is too long to read is not tried again.
            state_.eventsReadUntil = nodes_.events.succeeded() || nodes_.events.hung ? now : state_.eventsReadUntil;
        }
        status_.user = facts_.user;
        status_.name = site.name().empty() ? before_.status.name : site.name();
        if (!before_.status.name.empty() && status_.name != before_.status.name) {
            throw OtherCluster(fmt::format("the cluster {}", formats::shown(before_.status.name)),
                               formats::shown(status_.name));
        }
    }

    std::vector<SlurmJob> readAccounting() {
        const Time now = facts_.began.now;
        if (!state_.site.hasAccounting()) {
            state_.accounting.skipTo(now);
            return {};
        }
        const Workload& log = *before_.scenario.workload;
        const Time oldest =
            std::max(now - history_, log.periodStart && log.origin ? *log.periodStart + log.origin->since1970 : Time());
        const bool failed = !state_.accounting.problem().empty();
        std::vector<SlurmJob> ended = state_.accounting.read(client_, accounting_, now, oldest);
        if (failed && state_.accounting.problem().empty()) {
            state_.accountsReadAt = {};
        }
        return ended;
    }

    /// PrivateData hides nothing from operators, and slurmdbd has a setting of its own that users cannot read.
    void noteOtherUsers(const QueueListing& listing, std::span<const SlurmJob> ended) {
        const Time longAgo = facts_.began.now - std::chrono::minutes(1);
        for (const ListedJob& listed : listing.jobs) {
            if (const SlurmJob& job = listed.job; job.user != facts_.user) {
                state_.othersListed = true;
                state_.othersEnded |= !isUnfinished(job.recording) && job.recording.finish < longAgo;
            }
        }
        state_.othersAccounted |=
            std::ranges::any_of(ended, [&](const SlurmJob& job) { return job.user != facts_.user; });
        status_.othersHidden = state_.site.hides("jobs") && !state_.othersListed && facts_.user != "root";
        obstacles_.accountingHidesOthers =
            state_.accounting.refusesOthersJobs() || (state_.othersEnded && !state_.othersAccounted);
    }

    /// Gives a new log its origin, any log its period, and the poll its times.
    void setClock(const QueueListing& listing, std::span<const SlurmJob> ended) {
        // The clocks of a cluster's machines may differ by as much as munge allows.
        constexpr std::chrono::minutes skew(5);
        const Time asked = facts_.began.now;
        Time first = asked - skew;
        Time now = asked;
        const auto cover = [&](const SlurmJob& job) {
            first = std::min(first, job.submit());
            now = job.latest() <= facts_.ended + skew ? std::max(now, job.latest()) : now;
        };
        std::ranges::for_each(listing.jobs, cover, &ListedJob::job);
        std::ranges::for_each(ended, cover);

        const Accounting& accounting = state_.accounting;
        if (!jobs_->origin) {
            // Accounting that does not answer now may yet give the history.
            const Time zero = state_.site.hasAccounting() ? std::min(first, accounting.wantedFrom()) : first;
            jobs_->origin = {.since1970 = zero.time_since_epoch(), .zone = facts_.began.zone};
        }
        const Duration origin = jobs_->origin->since1970;
        const Duration memory = state_.site.jobMemory();
        if (!jobs_->periodStart || accounting.filledFrom() != never) {
            // Before its first job, accounting may have been purged, or not have existed.
            const Time from = std::max(std::min(asked - std::min(memory, history_), accounting.filledFrom()), first);
            jobs_->periodStart = std::max(std::min(from - origin, jobs_->periodStart.value_or(never)), Time());
        }
        const Time previous = before_.status.polledAt;
        times_ = {previous, asked - origin, std::max(now - origin, previous == never ? Time() : previous), memory};
    }

    std::vector<WaitingTask> writeJobs(const QueueListing& listing, std::span<const SlurmJob> ended) {
        JobLedger ledger(*jobs_, times_);
        std::vector<WaitingTask> waiting = ledger.take(ended, listing);
        status_.queue = queueEntries(*jobs_, listing, waiting, before_.status, state_.throttles);
        beginPeriod(*jobs_, *jobs_->periodStart);
        scenario_.workload = jobs_;
        obstacles_.tasksLeftOut = ledger.leftOut();
        obstacles_.rowProblem = listing.problem;
        return waiting;
    }

    void writeGaps() {
        status_.gaps = before_.status.gaps;
        if (!times_.unbroken()) {
            addPeriod(status_.gaps, {times_.previous, times_.now});
        }
        if (!obstacles_.accountingHidesOthers || status_.othersHidden) {
            status_.gaps = unfilledGaps(status_.gaps, state_.accounting.unread(), *scenario_.workload, times_.now);
        }
    }

    const collect::SlurmClient& client_;
    SourceState& state_;
    const WatchLog& before_;
    Duration history_;

    std::string mark_ = formats::MarkedRows::randomMark();
    SlurmCall queue_ = queueCall(mark_);
    NodeCalls nodes_;
    SlurmCall config_;
    SlurmCall partitions_;
    Accounting::Calls accounting_;
    SlurmCall qos_;
    SlurmCall associations_;
    collect::BatchFacts facts_;

    PollTimes times_;
    Obstacles obstacles_;
    std::shared_ptr<Workload> jobs_ = std::make_shared<Workload>(*before_.scenario.workload);
    Scenario scenario_;
    ClusterStatus status_;
};

class SlurmSource final : public ClusterSource {
public:
    explicit SlurmSource(SlurmAccess access) : access_(std::move(access)), shell_(access_.login, access_.sshConfig) {}

    void poll(WatchLog& log, Duration history, const std::function<bool()>& stopped) override {
        constexpr std::chrono::days longestHistory(366);
        history = std::min<Duration>(history, longestHistory);
        try {
            const collect::SlurmClient client(shell_, [&] { return stopped && stopped(); }, access_.env);
            SourceState state =
                state_ && state_->polledAt == log.status.polledAt ? *state_ : firstState(client, log, history);
            auto [scenario, status] = Poll(client, state, log, history).run();
            status.login = access_.login;
            status.forecasts = std::move(log.status.forecasts);
            status.notices = std::move(log.status.notices);
            log.scenario = std::move(scenario);
            log.status = std::move(status);
            state_ = std::move(state);
        } catch (const collect::Stopped&) {
            throw EnvironmentError("The poll was stopped.");
        } catch (const OtherCluster&) {
            throw;
        } catch (const InputError& error) {
            throw EnvironmentError(fmt::format("Slurm's answer cannot be read: {}.", error.cause()));
        }
    }

private:
    SlurmAccess access_;
    Shell shell_;
    std::optional<SourceState> state_;
};

} // namespace
} // namespace polling

std::unique_ptr<ClusterSource> slurmSource(SlurmAccess access) {
    return std::make_unique<polling::SlurmSource>(std::move(access));
}

} // namespace signalbox
