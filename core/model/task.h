#pragma once

#include "core/model/function.h"
#include "core/model/ids.h"

#include <memory>
#include <utility>

namespace signalbox {

/// An input of a task.
struct FileRef {
    std::string site; ///< Where it is; empty for the site of this computer.
    std::string path;
    Bytes size;
    std::int64_t modified = 0; ///< Seconds since 1970, or any number that grows with each version; 0 if not known.
    std::string checksum;      ///< Empty if not known.
    bool produced = false;     ///< An earlier task writes it, so it need not exist yet. The path may be a glob.
    bool inherited = false;    ///< It is one of the function's files.

    bool operator==(const FileRef&) const = default;
};

/// A task's own command. It is apart from TaskDetail because most tasks of a long live queue have nothing else.
struct TaskCommand {
    std::string text;
    /// It came from a list of commands or the command line, not from a table, so its braces need not be a template's.
    bool plain = false;
    /// Its values are filled in already, so all braces in it and in the task's outputs stay as they are.
    bool literal = false;

    bool operator==(const TaskCommand&) const = default;
};

/// Null for an empty text.
inline std::shared_ptr<const TaskCommand> makeCommand(std::string text, bool plain = false, bool literal = false) {
    return text.empty() ? nullptr : std::make_shared<TaskCommand>(std::move(text), plain, literal);
}

/// A task's values in a sweep, as name and text, in the sweep's order. Those without a name go by "1", "2" and so on.
using Parameters = std::vector<std::pair<std::string, std::string>>;

/// The parts of a task that most tasks of a long trace lack. To add one, see task_fields.h.
struct TaskDetail {
    std::string args; ///< JSON.
    std::vector<FileRef> files;
    std::vector<std::string> outputs;
    std::vector<TaskId> after;
    std::optional<double> epochs;
    std::optional<StageProfile> stages;
    /// The extra columns of the task's row, which are no field, as heading and text. They serve command templates.
    std::vector<std::pair<std::string, std::string>> columns;
    Parameters parameters; ///< Whatever its name, a parameter is never a field or a job option.

    bool operator==(const TaskDetail&) const = default;
};

inline const TaskDetail noTaskDetail;

/// A unit of work: all that a strategy may know of it. Its true duration is in TaskTruth.
struct Task {
    TaskId id;
    FunctionId function;
    UserId user;
    PartitionId partition; ///< None means any.
    Time arrival;
    Resources request; ///< Totals over its nodes.
    Duration timeLimit = forever;
    Duration slo = forever;
    float inputSize = 0;
    std::uint32_t nodes = 0; ///< 0 means as few as fit.
    JobClassId jobClass;     ///< None if it has no JobOptions.
    bool repeatable = true;
    /// It is marked as not repeatable, and not just so by default, so it does not even run again after its pilot's end.
    bool onceOnly = false;
    std::shared_ptr<const TaskDetail> detail;
    std::shared_ptr<const TaskCommand> command; ///< Null means the function's.

    [[nodiscard]] Time deadline() const { return after(arrival, slo); }

    [[nodiscard]] bool hasPlainCommand() const { return command && command->plain; }

    [[nodiscard]] const TaskDetail& details() const { return detail ? *detail : noTaskDetail; }
};

/// The task's own command, else its function's, which may be empty.
inline const std::string& commandOf(const Task& task, const Function& function) {
    return task.command ? task.command->text : function.command;
}

/// The task's own stage profile, else its function's, else null.
inline const StageProfile* stagesOf(const Task& task, const Function& function) {
    if (task.details().stages) {
        return &*task.detail->stages;
    }
    return function.stages ? &*function.stages : nullptr;
}

} // namespace signalbox
