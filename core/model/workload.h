#pragma once

#include "core/model/errors.h"
#include "core/model/names.h"
#include "core/model/recording.h"
#include "core/model/task.h"
#include "core/model/truth.h"

namespace signalbox {

/// A task as its source gave it. What it leaves out comes from its function when a run begins (RunInputs::task).
struct TaskRow {
    /// The value of a resource or a time that was left out.
    static constexpr std::int64_t unset = -1;

    FunctionId function; ///< These three index the tables of the row's own Workload.
    UserId user;
    PartitionId partition;
    std::uint32_t nodes = 0;
    Time arrival;
    Cpus cpus{unset};
    Bytes memory{unset};
    Gpus gpus{unset};
    Duration timeLimit{unset};
    Duration slo{unset};
    float inputSize = unset;
    std::optional<bool> repeatable;
    TaskTruth truth;
    std::shared_ptr<const TaskDetail> detail;
    std::shared_ptr<const TaskCommand> command;

    [[nodiscard]] const TaskDetail& details() const { return detail ? *detail : noTaskDetail; }
};

/// The tasks of a trace, in input order. Arrivals need not be sorted.
class Workload {
public:
    /// An empty name stands for the row's number from 1.
    TaskId add(TaskRow row, std::string_view name = {});

    [[nodiscard]] std::size_t size() const { return rows_.size(); }
    [[nodiscard]] const IdVector<TaskId, TaskRow>& rows() const { return rows_; }
    [[nodiscard]] TaskRow& row(TaskId id) { return rows_[id]; }
    [[nodiscard]] std::string name(TaskId id) const;
    /// Empty if the row goes by its number.
    [[nodiscard]] std::string_view givenName(TaskId id) const;
    void reserve(std::size_t count) { rows_.reserve(count); }

    NameTable<FunctionId> functions;
    NameTable<UserId> users;
    NameTable<PartitionId> partitions;
    /// Empty, or one for each task.
    IdVector<TaskId, Recording> recordings;
    /// Set if the trace has dates.
    std::optional<CalendarOrigin> origin;
    /// Set if the trace covers a period, and also has the jobs that were running or waiting as it began. A replay
    /// starts those that were running when and where the log says, and considers the others from this time on. The
    /// hosts of the former are written out, without ranges.
    std::optional<Time> periodStart;
    /// A line whose encoding had to be guessed, and whose text would reach a command. A live run refuses to start then.
    std::optional<Location> recoded;

private:
    IdVector<TaskId, TaskRow> rows_;
    std::string nameText_;
    std::vector<std::size_t> nameEnds_; ///< Reaches only as far as the last row that has a name.
};

} // namespace signalbox
