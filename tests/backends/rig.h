#pragma once

#include "core/backends/live_executor.h"
#include "tests/support/files.h"
#include "tests/support/processes.h"

#include <fmt/format.h>

namespace signalbox::test {

/// Text that a careless shell would split, expand or run.
inline const std::string awkward = "a b 'c' \"d\" $(touch hacked) `touch hacked` \\ *\n-é;";

/// Waits until the file "go" appears in the working folder.
inline const std::string awaitGo = "while test ! -e go; do sleep 0.02; done";

/// What a task is to do.
struct Work {
    std::string command;
    std::string args;
    std::vector<FileRef> files;
    std::vector<std::string> outputs;
    decltype(TaskDetail::columns) columns;
};

/// A LiveExecutor without a scheduler: the test launches attempts by hand.
class Rig {
public:
    /// Without an endpoint, this computer.
    explicit Rig(Endpoint endpoint = {.name = "here"}, std::vector<FunctionEntry> functions = {});
    ~Rig();

    /// Adds a task, and returns its first launch on the first node.
    Launch prepare(Work work, const std::string& function = "task", const std::string& name = {});
    Launch command(const std::string& text) { return prepare({.command = text}); }
    AttemptId start(const Launch& launch);
    /// Throws if it does not end.
    Exited await(AttemptId attempt);
    Exited run(const Launch& launch) { return await(start(launch)); }
    FilesStaged stage(const std::vector<FileRef>& files, SyncLevel level);
    [[nodiscard]] std::string output(AttemptId attempt, Stream stream = Stream::Out) const;

    /// Made on first use, from `place`.
    LiveExecutor& executor();
    /// Drops the executor without a word to its back ends.
    void crash();

    /// All reports of one kind so far.
    template <typename Kind>
    std::vector<Kind> seen() {
        executor().collect({}, reports_);
        std::vector<Kind> found;
        for (const Report& report : reports_) {
            if (const Kind* kind = std::get_if<Kind>(&report)) {
                found.push_back(*kind);
            }
        }
        return found;
    }

    /// The texts of the warnings about a task, a line for each.
    std::string warnings(AttemptId attempt);

    Scratch scratch;
    RunEnvironment place;

private:
    RunInputs inputs_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::unique_ptr<LiveExecutor> executor_;
    std::vector<Report> reports_;
};

} // namespace signalbox::test
