#include "core/formats/traces/sacct.h"

#include "core/formats/recorded_states.h"
#include "core/formats/traces/sacct_fields.h"
#include "core/formats/traces/sacct_requests.h"
#include "core/formats/traces/sacct_usage.h"
#include "core/model/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox::formats {
namespace {

bool isUnfinished(RecordedState state) {
    return state == RecordedState::Running || state == RecordedState::Suspended;
}

/// After a run that ended so, `sacct --duplicates` may list another of the same job.
bool mayRunAgain(RecordedState state) {
    using enum RecordedState;
    return state == Requeued || state == Preempted || state == NodeFail || state == BootFail || state == Resizing;
}

/// Applies the setting `cluster` to a log that may have the jobs of several.
class ClusterChoice {
public:
    ClusterChoice(const Table& table, const Reading& reading) : table_(table), notes_(reading.notes) {
        const auto given = reading.options.settings.find("cluster");
        chosen_ = given == reading.options.settings.end() ? "" : given->second;
        if (!chosen_.empty() && !column_) {
            throw InputError("the setting `cluster` is given, but the export has no column Cluster",
                             "Export it with that column, or leave the setting out.", table.header());
        }
    }

    bool takesRow() {
        const std::string_view name = table_.text(column_);
        if (!name.empty() && !seen_.contains(name)) {
            seen_.emplace(name);
        }
        return chosen_.empty() || name == chosen_;
    }

    void report() const {
        constexpr std::size_t mostNamed = 8;
        const Location file{table_.header().file};
        if (!chosen_.empty() && !seen_.contains(chosen_)) {
            throw InputError(fmt::format("the log has no job of the cluster {}", shown(chosen_)),
                             suggestNames(chosen_, textsOf(seen_)), file);
        }
        if (chosen_.empty() && seen_.size() > 1) {
            std::vector<std::string> names = textsOf(seen_, shown);
            names.resize(std::min(names.size(), mostNamed));
            notes_.warn(file, fmt::format("the jobs of {} clusters were read as one cluster's: {}. {}", seen_.size(),
                                          fmt::join(names, ", "), advise(Advice::ChooseCluster)));
        }
    }

private:
    const Table& table_;
    LoadNotes& notes_;
    Column column_ = table_.find("cluster");
    std::string chosen_;
    std::set<std::string, std::less<>> seen_;
};

class SacctReader {
public:
    SacctReader(Table table, const Reading& reading, SlurmJobs kind)
        : table_(std::move(table)), collector_(reading), clusters_(table_, reading), isQueue_(kind == SlurmJobs::Queue),
          wholeLog_(reading.options.wholeLog || isQueue_) {}

    Contents read() {
        if (!elapsed_ && !(start_ && end_)) {
            throw InputError("the export has no run times: it lacks Elapsed, and Start with End", sacctRemedy,
                             table_.header());
        }
        if (!submit_ && !eligible_ && !start_) {
            throw InputError("the export has no arrival times: it lacks Submit, Eligible and Start", sacctRemedy,
                             table_.header());
        }
        collector_.countFrom1970();
        collector_.forEachRow(table_, [this] { readRow(); });
        clusters_.report();
        requests_.markExclusiveJobs();
        endWaitsWithLog();
        const std::shared_ptr<Workload> tasks = collector_.finish();
        if (isQueue_ && tasks->origin) {
            tasks->periodStart = logEnd_ - tasks->origin->since1970;
        }
        return {.tasks = tasks};
    }

private:
    /// The runs so far of a job that may be requeued.
    struct EarlierRuns {
        int count = 0;
        Time end;
    };
    struct StillWaiting {
        TaskId task;
        std::optional<Time> submit;
        bool eligible;
    };

    /// A bare number is seconds since 1970, so a small one is a spreadsheet's count of days, or damage.
    std::optional<Time> time(Column column) {
        constexpr double year1973 = 1e8;
        const std::optional<Time> time = collector_.time(table_, column);
        if (time && toSeconds(*time) < year1973) {
            table_.refuse(column, "is not a date", "Export again, and keep the file out of spreadsheets.");
        }
        return time;
    }

    void readRow() {
        const std::string_view id = table_.text(id_);
        if (id.contains('.') || (!id_ && user_ && table_.text(user_).empty())) {
            usage_.addStep(id.substr(0, id.find('.')));
            return collector_.skip(table_.line(), "it is a step, whose job is counted already");
        }
        usage_.endJob();
        if (!clusters_.takesRow()) {
            return collector_.skip(table_.line(), "it is a job of another cluster");
        }
        JobTimes times{time(submit_), time(eligible_), time(start_), time(end_), table_.duration(elapsed_)};
        collector_.settle(times, table_.line());
        if (!times.elapsed && times.start && times.end && *times.end >= *times.start) {
            times.elapsed = *times.end - *times.start;
        }
        const RecordedState state = recordedStateNamed(table_.text(state_));
        const bool tookNoTime = times.elapsed.value_or(Duration{}) == Duration{};
        const bool gotNoNodes = tookNoTime && ((start_ && !times.start) || table_.text(hosts_) == "None assigned");
        if (state != RecordedState::Pending && !gotNoNodes) {
            addRun(times, state);
        } else if (wholeLog_) {
            addUnstarted(times, state);
        } else {
            collector_.skip(table_.line(), "the job never started");
        }
    }

    void addRun(const JobTimes& times, RecordedState state) {
        const std::size_t line = table_.line();
        const std::optional<Time> arrival = times.eligible ? times.eligible : times.submit ? times.submit : times.start;
        if (!times.elapsed && times.start && times.end && !collector_.clock().hasZone()) {
            return collector_.skip(
                line, fmt::format("it ends before it starts; if the clocks were put back, give the log's zone {}",
                                  advise(Advice::SetTimeZone)));
        }
        if (!times.elapsed || !arrival) {
            return collector_.skip(line, times.elapsed ? "it has no submit time" : "it has no run time");
        }
        const Time afterEarlierRun = std::max(*arrival, earlierRuns().end);
        TaskRow row = recordedRow(std::min(afterEarlierRun, times.start.value_or(never)), *times.elapsed);
        requests_.read(row);
        Recording recording{.state = state, .exitCode = isUnfinished(state) ? std::nullopt : exitCode()};
        if (times.start) {
            recording.start = *times.start;
            // A job can be suspended, and the clock can jump, between Start and End. So Elapsed decides.
            recording.finish = *times.start + *times.elapsed;
            recording.host = table_.text(hosts_);
            logEnd_ = std::max(logEnd_, recording.finish);
        }
        if (times.start && times.end && !collector_.clock().hasZone() && table_.text(end_).contains(':') &&
            std::chrono::abs(*times.end - recording.finish) == std::chrono::hours(1)) {
            collector_.note(
                line,
                fmt::format("ran across a change of the clocks, so later times are an hour off; give the log's zone {}",
                            advise(Advice::SetTimeZone)));
        }
        if (isUnfinished(state) && !takesItsLimit(row)) {
            collector_.note(line, "had not ended; the time so far was taken as the run time");
        }
        const TaskId task = add(std::move(row), times, std::move(recording));
        requests_.noteAllocation(task);
        usage_.beginJob(task, table_.text(id_));
    }

    void addUnstarted(const JobTimes& times, RecordedState state) {
        const std::optional<Time> left = state == RecordedState::Pending ? std::nullopt : times.end;
        // A job that never became eligible competed with no other, so it arrives only as it leaves.
        const bool eligible = times.eligible || !eligible_;
        std::optional<Time> arrival = eligible ? times.eligible : left;
        arrival = arrival ? arrival : times.submit ? times.submit : left;
        if (!arrival) {
            return collector_.skip(table_.line(), "it has no submit time");
        }
        TaskRow row = withdrawnRow(std::max(*arrival, earlierRuns().end), left);
        requests_.read(row);
        row.truth.withdrawn = state != RecordedState::Pending || !takesItsLimit(row);
        logEnd_ = std::max(logEnd_, left.value_or(logEnd_));
        const TaskId task = add(std::move(row), times, {.finish = left.value_or(never), .state = state});
        if (!left) {
            stillWaiting_.push_back({task, times.submit, eligible});
        }
    }

    bool takesItsLimit(TaskRow& row) {
        if (!isQueue_ || row.timeLimit <= Duration{}) {
            return false;
        }
        row.truth.duration = std::max(row.truth.duration, row.timeLimit);
        collector_.note(table_.line(), "had not ended; the time limit was taken as the run time");
        return true;
    }

    [[nodiscard]] EarlierRuns earlierRuns() const {
        const auto found = requeued_.find(table_.text(id_));
        return found == requeued_.end() ? EarlierRuns() : found->second;
    }

    TaskId add(TaskRow row, const JobTimes& times, Recording recording) {
        const std::size_t line = table_.line();
        std::string id(table_.text(id_));
        if (id.contains('[')) {
            collector_.note(line, "stood for a range of array tasks, and counted as one");
        }
        const EarlierRuns earlier = earlierRuns();
        requeued_.erase(id);
        if (!id.empty() && mayRunAgain(recording.state)) {
            requeued_[id] = {earlier.count + 1, times.end.value_or(row.arrival)};
        }
        if (earlier.count > 0) {
            id = fmt::format("{}#{}", id, earlier.count + 1);
            collector_.note(line, "continued a requeued or resized job, and got #2, #3 and so on after its id");
        }
        const std::string_view partition = table_.text(partition_);
        row.function = collector_.function(table_.text(name_).empty() ? "job" : table_.text(name_));
        row.user = collector_.user(table_.text(user_));
        row.partition = collector_.partition(partition.substr(0, partition.find(',')));
        recording.held = std::max(Duration{}, row.arrival - std::max(times.submit.value_or(row.arrival), earlier.end));
        logEnd_ = std::max(logEnd_, times.submit.value_or(row.arrival));
        const TaskId task(collector_.tasks().size());
        collector_.add(std::move(row), id, line, std::move(recording));
        return task;
    }

    /// A job that was still waiting leaves a replay when the log ends, as nobody knows how long it ran.
    void endWaitsWithLog() {
        Workload& tasks = collector_.tasks();
        for (const auto& [task, submit, eligible] : stillWaiting_) {
            TaskRow& row = tasks.row(task);
            row.arrival = eligible ? std::min(row.arrival, logEnd_) : logEnd_;
            row.truth.duration = row.truth.withdrawn ? logEnd_ - row.arrival : row.truth.duration;
            tasks.recordings[task].held = std::max(Duration{}, row.arrival - submit.value_or(row.arrival));
        }
    }

    /// sacct writes CODE:SIGNAL.
    [[nodiscard]] std::optional<std::uint8_t> exitCode() const {
        const std::string_view cell = table_.text(exitCode_);
        const std::size_t colon = std::min(cell.find(':'), cell.size());
        return exitCodeOf(quickNumber(cell.substr(0, colon)),
                          quickNumber(cell.substr(std::min(colon + 1, cell.size()))));
    }

    Table table_;
    TaskCollector collector_;
    ClusterChoice clusters_;
    SacctRequests requests_{table_, collector_};
    SacctUsage usage_{table_, collector_.tasks()};
    bool isQueue_;
    bool wholeLog_;
    Time logEnd_; ///< The latest time that is known to have passed.
    std::map<std::string, EarlierRuns, std::less<>> requeued_;
    std::vector<StillWaiting> stillWaiting_;
    Column id_ = table_.find("jobid jobidraw");
    Column name_ = table_.find("jobname");
    Column user_ = table_.find("user uid");
    Column partition_ = table_.find("partition");
    Column state_ = table_.find("state");
    Column submit_ = table_.find("submit");
    Column eligible_ = table_.find("eligible");
    Column start_ = table_.find("start");
    Column end_ = table_.find("end");
    Column elapsed_ = table_.find("elapsedraw elapsed");
    Column hosts_ = table_.find("nodelist");
    Column exitCode_ = table_.find("exitcode");
};

} // namespace

Contents readSlurmJobs(Table table, const Reading& reading, SlurmJobs kind) {
    return SacctReader(std::move(table), reading, kind).read();
}

std::shared_ptr<Workload> readWholeSlurmLog(Table table, LoadNotes& notes) {
    Input noFile(Source::fromBytes({}, table.header().file));
    return readSlurmJobs(std::move(table), {noFile, {.wholeLog = true}, notes}).tasks;
}

} // namespace signalbox::formats
