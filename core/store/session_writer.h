#pragma once

#include "core/store/session.h"

#include <future>

namespace signalbox {

struct WatchUpdate;

struct TaskUpdate {
    TaskId id;
    TaskRecord record;
};

/// The one connection that writes a session, on a thread of its own and under a lock file. Any thread may call it.
///
/// Calls that return nothing are queued, in order, and wait only while the queue is full. If a write fails, as on a
/// full disk, the file stays as it was at the last commit, later writes are dropped, problem() says why, and every
/// call that waits throws EnvironmentError.
class SessionWriter {
public:
    /// Creates the file if it is missing. Within one process, all who open a file share its writer.
    static std::shared_ptr<SessionWriter> open(const std::filesystem::path& path);
    /// True if some process, this one included, has the session open for writing.
    static bool isLocked(const std::filesystem::path& path);

    /// Finishes the queued writes.
    ~SessionWriter();

    [[nodiscard]] const std::filesystem::path& path() const;
    [[nodiscard]] std::string problem() const;

    /// From now on a write waits for as long as another program has the session locked, rather than failing. On a
    /// network file system, even a reader locks it.
    void waitForLocks();
    /// How long the present write has waited for such a lock.
    [[nodiscard]] std::chrono::milliseconds lockedFor() const;

    /// Waits until the run and its inputs are on disk.
    RunNumber beginRun(const RunInfo& info, const Scenario& scenario);
    void add(RunNumber run, Addition addition);
    /// A block from EventBlockWriter::take().
    void appendEvents(RunNumber run, std::string block);
    /// Writes or replaces rows of the table of tasks.
    void saveTasks(RunNumber run, RunInputs inputs, std::vector<TaskUpdate> tasks);
    void saveSummary(RunNumber run, RunSummary summary, RunProgress progress);
    /// An intent replaces an earlier one for the same attempt. It is safe to act on only after sync().
    void addIntents(RunNumber run, std::vector<LaunchIntent> intents);
    /// Anything else that a run needs in order to resume.
    void setProperty(RunNumber run, std::string key, std::string value);
    void saveLearnedModels(std::string models);

    /// Ready once all that was queued before it would survive a power cut. Calls close together share one commit.
    /// `done`, if given, is called on the store's thread just after, whether or not it succeeded.
    [[nodiscard]] std::future<void> sync(std::function<void()> done = {});

    /// Saves a poll whole or not at all, and waits until it is on disk. If `info` has no number, it begins the run.
    RunNumber saveWatch(const RunInfo& info, const WatchUpdate& update);

    // These wait, and throw InputError if there is no such run.
    void rename(RunNumber run, const std::string& name);
    void annotate(RunNumber run, const std::string& notes);
    void remove(RunNumber run);

private:
    class Worker;
    explicit SessionWriter(const std::filesystem::path& path);

    std::unique_ptr<Worker> worker_;
};

} // namespace signalbox
