#pragma once

#include "core/formats/log_clock.h"
#include "core/formats/reading.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox::formats {

/// Gathers the tasks of a trace and does what every reader needs: it counts skipped rows, keeps ids distinct,
/// resolves dependencies and turns dates into times from the first arrival.
class TaskCollector {
public:
    enum class Origin : std::uint8_t {
        Written, ///< By a person, who can correct it: a bad row or a repeated id is an error.
        Logged,  ///< By a machine: a bad row is skipped, and a repeated id is numbered.
    };

    explicit TaskCollector(const Reading& reading, Origin origin = Origin::Logged);

    /// Empty is "task".
    FunctionId function(std::string_view name) {
        return intern(name.empty() ? "task" : name, tasks_->functions, recentFunctions_);
    }
    UserId user(std::string_view name) { return name.empty() ? UserId() : intern(name, tasks_->users, recentUsers_); }
    PartitionId partition(std::string_view name) {
        return name.empty() ? PartitionId() : tasks_->partitions.intern(name);
    }
    /// None for an empty cell. Throws RowError if the trace mixes dates with plain times.
    std::optional<Time> time(Table& table, Column column, double unitSeconds = 1);
    /// None unless the text is a date.
    std::optional<Time> date(std::string_view text);
    /// LogClock::settle(), for the times of a row that time() or date() gave.
    void settle(JobTimes& times, std::size_t line);
    [[nodiscard]] const LogClock& clock() const { return clock_; }
    /// Makes the first arrival time 0, as happens anyway in a trace with dates.
    void startAtFirstArrival() { startsAtFirstArrival_ = true; }
    /// The same, for a trace whose plain times are seconds since 1970.
    void countFrom1970() { startsAtFirstArrival_ = sinceEpoch_ = true; }

    /// Throws InputError if so many are past the limit.
    void expect(std::size_t count, std::size_t line = 0);
    void add(TaskRow row, std::string_view name, std::size_t line, Recording recording = {});
    /// The task that is added next waits for these, which may come later in the file. `detail` is that task's.
    void addAfter(std::shared_ptr<TaskDetail> detail, std::vector<std::string> names);

    /// Those that were added, for what only later rows can tell. Their times are still the file's own.
    Workload& tasks() { return *tasks_; }

    /// `reason` is a clause that is the same for all such rows; `message` may say more of this one.
    void skip(std::size_t line, std::string_view reason, std::string message = {});
    /// Counts a task for one warning: "3 tasks" and then `what`, in the past tense.
    void note(std::size_t line, std::string_view what) { count(notes_, line, what); }

    /// Calls `readRow` at each row. A RowError from it skips the row of a log.
    void forEachRow(Table& table, const std::function<void()>& readRow);
    /// Runs `read`, and if it throws RowError skips this row of a log.
    void tolerate(const std::function<void()>& read);

    /// Throws InputError for an unknown dependency, a cycle, or a file that gave no task.
    std::shared_ptr<Workload> finish();
    /// The same, and then linkFiles().
    std::shared_ptr<Workload> finishAndLink(std::span<const FunctionEntry> functions);

private:
    struct Tally {
        std::string what;
        std::size_t count = 0;
        std::size_t firstLine = 0;
    };
    struct Dependent {
        TaskId task;
        std::shared_ptr<TaskDetail> detail;
        std::vector<std::string> names;
    };

    template <typename Key>
    using Recent = std::array<Key, 1024>;

    /// A few names recur in most rows, and a small cache finds those at a third of the table's cost.
    template <typename Key>
    static Key intern(std::string_view name, NameTable<Key>& table, Recent<Key>& recent) {
        std::size_t hash = 0;
        for (const char letter : name.substr(name.size() - std::min(name.size(), sizeof hash))) {
            hash = hash * 31 + static_cast<unsigned char>(letter);
        }
        Key& key = recent[hash % recent.size()];
        if (!key || table[key] != name) {
            key = table.intern(name);
        }
        return key;
    }

    static std::size_t count(std::vector<Tally>& tallies, std::size_t line, std::string_view what);
    [[nodiscard]] std::string nameOf(TaskId task) const;
    std::string distinctName(std::string_view name, std::size_t line);
    void indexNames();
    /// The slot of this name in the index, which holds no task if the name is free.
    TaskId& slotOf(std::string_view name);
    void resolveAfter();
    [[noreturn]] void refuseCycle(std::span<const TaskId> cycle) const;
    void placeOnCalendar();
    void report() const;

    std::string file_;
    LoadNotes& loadNotes_;
    const SubmissionTarget* target_;
    std::size_t firstId_;
    Origin origin_;
    LogClock clock_;
    std::shared_ptr<Workload> tasks_ = std::make_shared<Workload>();
    Recent<FunctionId> recentFunctions_;
    Recent<UserId> recentUsers_;
    std::vector<std::uint32_t> lines_;
    std::vector<Tally> skips_;
    std::vector<Tally> notes_;
    std::optional<Problem> firstSkip_;
    std::vector<Dependent> dependents_;
    /// While the ids come in rising order none can be a duplicate, so most traces never need `byHash_`.
    std::string lastName_;
    bool named_ = false; ///< Some task has an id other than its number.
    bool indexed_ = false;
    absl::flat_hash_map<std::size_t, TaskId> byHash_;
    absl::flat_hash_map<std::string, std::size_t> repeats_;
    std::optional<bool> dated_;
    bool startsAtFirstArrival_ = false;
    bool sinceEpoch_ = false;
};

/// A job of a log, which holds its resources for this long and completes.
TaskRow recordedRow(Time arrival, Duration duration);
/// A job of a log that never started. If the log does not say when it left the queue, it leaves as it arrives.
TaskRow withdrawnRow(Time arrival, std::optional<Time> left);

/// Of a job that ran so long. It has no times if the log does not say when it started.
inline Recording recordingOf(std::optional<Time> start, Duration duration, RecordedState state) {
    return {.start = start.value_or(never), .finish = start ? *start + duration : never, .state = state};
}

/// The amount in this column, times `scale`. Throws RowError if it is past the limit.
inline std::optional<double> processorsIn(Table& table, Column column, double scale = 1) {
    const std::optional<double> count = table.number(column);
    if (count && *count * scale > limits::processors) {
        table.refuse(column, "is too large", "Give at most a billion.");
    }
    return count ? std::optional(*count * scale) : std::nullopt;
}

/// Throws RowError unless the cell is empty or a whole number up to `most`.
std::optional<std::uint32_t> wholeNumberIn(Table& table, Column column, std::size_t most);

/// The value of a cell that the row cannot do without. Throws RowError if there is none.
template <typename Value>
Value required(std::optional<Value> value, const Table& table, Column column) {
    if (!value) {
        table.refuse(column, "is missing", "Complete the row or remove it.");
    }
    return *value;
}

/// A number of a JSON log; none if it is absent. Throws RowError unless it is from 0 to `most`.
std::optional<double> numberIn(const Node& owner, std::string_view key, double most, const std::string& file);

/// A machine that is one pool of processors.
EndpointEntry poolOf(double cpus);

} // namespace signalbox::formats
