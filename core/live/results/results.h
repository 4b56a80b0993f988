#pragma once

// One table of what a live run and its reruns made of each task.

#include "core/live/results/run_so_far.h"
#include "core/live/results/task_facts.h"

namespace signalbox {

/// A task as it was in the latest run that had it.
struct TaskResult {
    RunNumber run = 0;
    TaskId task; ///< In that run.
    std::string id;
    std::vector<std::optional<std::string>> parameters; ///< By position in Results::parameters().
    std::string command;
    TaskPhase state = TaskPhase::Future;
    std::optional<int> exitCode;
    std::string error;
    std::optional<Duration> runTime; ///< Of the attempt that decided it.
    std::string endpoint;
    TaskKind kind = TaskKind::Command;
    std::optional<AttemptId> attempt; ///< That one, if it has started.
    std::filesystem::path folder;     ///< LiveRecord::folder() of its run.
};

/// A Python function's value, or what a command printed.
struct ResultContent {
    std::string text;
    bool json = false; ///< It is a value, and valid JSON.
    bool cut = false;  ///< The text is only the start, and ends with a line that says so.
};

/// It never changes, so any thread may read it. A row is made when it is asked for.
class Results {
public:
    /// Of runAndReruns(). It blocks while it reads them. Throws InputError if there is no such live run.
    explicit Results(const std::filesystem::path& session, RunNumber run = 0);

    [[nodiscard]] std::size_t size() const { return rows_.size(); }
    /// In the order of the first run's tasks. Those that a rerun added come last.
    [[nodiscard]] TaskResult row(std::size_t index) const;
    /// Oldest first.
    [[nodiscard]] const std::vector<RunSoFar>& runs() const { return runs_; }
    /// The names of all tasks' parameters, extra columns and arguments.
    [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

    /// id, each parameter, command, state, exit_code, error, run_s, endpoint, then value, output or both, and after a
    /// rerun session_run. A parameter that is named like any of those is headed matrix.NAME.
    [[nodiscard]] std::vector<std::string> headings() const;
    /// A text for each heading.
    [[nodiscard]] std::vector<std::string> cells(const TaskResult& row, std::string content) const;
    /// Sentences on what the table lacks, such as output that has been deleted.
    [[nodiscard]] std::vector<std::string> caveats() const;

private:
    struct Place {
        std::size_t run = 0; ///< In `runs_`.
        TaskId task;
    };

    void mergeLatestRun();
    void findColumns();

    std::vector<RunSoFar> runs_;
    std::vector<Place> rows_;
    std::vector<std::string> parameters_;
    bool hasValues_ = false;
    bool hasOutputs_ = false;
};

/// A pickled value is given as the text that its worker made of it, and is never unpickled. Output loses its final line
/// break, and is cut after `mostBytes`. This reads a file.
ResultContent contentOf(const TaskResult& row, std::size_t mostBytes = std::size_t{64} << 10U);

/// The value in what a task of TaskKind::Python left as its standard output; no text if there is none.
ResultContent pythonValueIn(std::string_view output);

} // namespace signalbox
