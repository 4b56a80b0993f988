#pragma once

#include "core/formats/notes.h"
#include "core/model/run_inputs.h"

#include <filesystem>

namespace signalbox {

struct IncompleteTask {
    TaskId id;
    bool ended = false;
};

/// The run that tasks are being added to. The defaults stand for an empty one, as for pasted commands.
struct SubmissionTarget {
    std::size_t taskCount = 0; ///< The new tasks' ids follow on from this.
    /// The run's task of that name, or none. It resolves `after`, and a name that it finds is refused as a duplicate.
    std::function<TaskId(std::string_view name)> findTask;
    std::filesystem::path folder; ///< For relative paths in `files`; empty is the working folder.
    std::string source;           ///< What errors call the text.
    bool plain = false;           ///< See TaskCommand::plain.
    /// For its functions' `files` and `outputs`, and those of its tasks.
    const RunInputs* run = nullptr;
    /// The run's tasks that have not completed, in order; without this, all are taken to be under way. It is asked only
    /// if a new task has input files.
    std::function<std::vector<IncompleteTask>()> incomplete;
};

/// Ready for RunInputs::addTasks(). Arrivals are as written, 0 by default.
struct Submission {
    std::shared_ptr<Workload> tasks;
    std::vector<FunctionEntry> functions; ///< Those that the text defines, and the built-in ones that it names.
    LoadNotes notes;
};

/// Reads a task table, a list of commands, or YAML or JSON: one task, a list of them, or `tasks` and `functions`.
/// `format` may name "tasks" or "commands"; empty recognises it. Throws InputError for any bad row, skipping none.
Submission parseSubmission(std::string_view text, const SubmissionTarget& target = {}, std::string_view format = {});

/// One task as pairs of a column of the task table and its text.
using TaskCells = std::vector<std::pair<std::string, std::string>>;

Submission parseSubmission(std::span<const TaskCells> tasks, const SubmissionTarget& target = {});

} // namespace signalbox
