// Running tasks that did not complete again, with corrected commands. Commands are as they were written, with their
// braces not filled in.
#pragma once

#include "core/analysis/snapshot.h"
#include "core/store/session.h"

namespace signalbox {

/// The words that a user changed in one command, which can be changed alike in others.
class CommandEdit {
public:
    CommandEdit(std::string before, std::string after);

    /// Nothing unless the command is the one that was edited, or has the changed words exactly once.
    [[nodiscard]] std::optional<std::string> appliedTo(std::string_view command) const;

private:
    std::string before_;
    std::string after_;
    std::string removed_; ///< Whole words. Where words were only added, it is their neighbour.
    std::string added_;
};

struct EditedCommand {
    TaskId task;
    std::string command;
};

std::string writtenCommand(const RunInputs& inputs, TaskId task);

/// The same edit of each other task that failed, was cancelled or is lost, where it applies. Needs Depth::Tasks.
std::vector<EditedCommand> sameEditOfOthers(const Snapshot& run, const EditedCommand& edited);

/// For a run that is over: all its tasks that failed, were cancelled or are lost, as rerunScenario() gives them.
Scenario rerunWithEdits(const Snapshot& run, std::span<const EditedCommand> edits);
/// For a run that is going, whose own tasks cannot change: a copy of each task, under a new name.
AddedTasks editedCopies(const RunInputs& inputs, std::span<const EditedCommand> edits);

} // namespace signalbox
