#pragma once

#include "core/run/history.h"
#include "core/store/event_codec.h"
#include "core/store/session_writer.h"

namespace signalbox {

/// How a run is observed and saved, whether simulated or live.
struct RecordOptions {
    std::filesystem::path session;    ///< Empty saves nothing.
    std::string name;                 ///< Empty means the strategy's.
    std::string command;              ///< See RunInfo::command.
    std::vector<std::string> ignored; ///< See RunInfo::ignored.
    bool rehearsal = false;           ///< See RunInfo::rehearsal.
    /// Only Depth::Full keeps earlier moments. A session raises it to Depth::Curves, or Depth::Tasks for a live run.
    Depth depth = Depth::Full;
    LogLevel logLevel = LogLevel::Warning;
    /// Gets each event of `logLevel` or above as a line, on the thread that records, which may not be the caller's.
    std::function<void(Time, LogLevel, const std::string&)> log;
    bool logsFailures = true; ///< False keeps failed attempts from `log`, for a caller that learns of them otherwise.
};

/// Feeds a run's events to its analysis, its history and its session. One thread uses it.
class Recorder {
public:
    /// Begins a run, under the scenario's strategy, which must be named. Throws if the session cannot be written.
    Recorder(const RunInputs& inputs, RecordOptions options, bool recorded = false);
    /// Resumes a saved live run of `options.session`, after passing its saved events to `replayed`.
    Recorder(RunNumber run, RecordOptions options,
             const std::function<void(const RunInputs&, std::span<const Event>)>& replayed = {});
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    [[nodiscard]] const RunInfo& info() const { return info_; }
    [[nodiscard]] const RunInputs& inputs() const { return analysis_.inputs(); }
    /// For its snapshots and its clock; events go through record().
    [[nodiscard]] Analysis& analysis() { return analysis_; }
    /// Null without a session.
    [[nodiscard]] const std::shared_ptr<SessionWriter>& session() const { return session_; }
    /// Null below Depth::Full, and for a live run, which has SessionHistory. It has the events up to the last flush().
    [[nodiscard]] const std::shared_ptr<History>& history() const { return history_; }

    /// Before any event names what was added.
    void add(const Addition& addition);
    void record(std::span<const Event> events);
    /// Queues all that was recorded for the session, with a summary at most every few seconds. Call it about once a
    /// second, and before SessionWriter::sync() if the events must be durable too.
    void flush();
    /// Flushes if it has not for a second.
    void flushIfDue();
    /// Saves the rest, waits until it is on disk and returns the exact snapshot. Throws EnvironmentError if the session
    /// could not be written. RunProgress::Unfinished leaves the run to be resumed.
    SnapshotPtr finish(RunProgress progress);

private:
    void closeBlock();
    void note(const Event& event);
    void noteTask(TaskId task);
    void saveChangedTasks();

    RecordOptions options_;
    std::shared_ptr<SessionWriter> session_;
    RunInfo info_;
    Analysis analysis_;
    std::shared_ptr<History> history_;
    EventBlockWriter block_;
    std::vector<TaskUpdate> changed_;
    std::chrono::steady_clock::time_point summaryDue_;
    std::chrono::steady_clock::time_point flushDue_;
};

} // namespace signalbox
