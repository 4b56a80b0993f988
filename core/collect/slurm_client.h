#pragma once

#include "core/backends/process.h"
#include "core/backends/shell.h"
#include "core/model/calendar.h"

namespace signalbox::collect {

/// Thrown when the user stops the work.
class Stopped : public std::runtime_error {
public:
    Stopped() : std::runtime_error("collecting was stopped") {}
};

/// The clock where Slurm's commands run. Here, as in all of this folder, a Time counts from 1970.
struct SiteClock {
    Time now;
    std::string zone; ///< By its IANA name; empty if it cannot be told.
};

/// One of several commands that are run together.
struct SlurmCall {
    std::vector<std::string> words;      ///< Empty to leave it out.
    std::string filter;                  ///< A shell command that its output goes through, if any.
    bool needed = false;                 ///< If it fails, the later calls are not run. Nor are they if any call hangs.
    std::optional<ProcessResult> answer; ///< None if it was not run.
    bool hung = false;

    [[nodiscard]] bool succeeded() const { return answer && answer->ok(); }
};

/// What is learned with each batch of calls.
struct BatchFacts {
    SiteClock began;
    Time ended;
    std::string user; ///< Who ran them.
};

/// Runs Slurm's commands, here or on a login host. Each call throws Stopped, or EnvironmentError if the host cannot be
/// reached; a command that fails is left to the caller.
class SlurmClient {
public:
    /// `env` is set for each command.
    SlurmClient(Shell shell, std::function<bool()> stopped, std::map<std::string, std::string> env = {})
        : shell_(std::move(shell)), stopped_(std::move(stopped)), env_(std::move(env)) {}

    /// Also throws EnvironmentError if Slurm's commands are not there.
    [[nodiscard]] SiteClock readClock() const;
    /// Has the commands print local dates in this zone, and not seconds since 1970.
    void useLocalDates(const std::string& zone) { datesZone_ = zone; }
    /// A time as the commands take it.
    [[nodiscard]] std::string argument(Time time) const;

    [[nodiscard]] ProcessResult run(const std::vector<std::string>& words) const;
    /// Adds `option` with the fields. Those that this version of Slurm does not know are taken out of them.
    [[nodiscard]] ProcessResult runWithFields(std::vector<std::string> words, std::string_view option,
                                              std::vector<std::string>& fields) const;
    /// In one round trip, and each with a time limit. Throws as readClock() does.
    BatchFacts runTogether(std::span<SlurmCall* const> calls) const;
    void pause(Duration length) const;

private:
    [[nodiscard]] ProcessResult runScript(std::string_view script, Duration patience = std::chrono::minutes(10)) const;
    [[nodiscard]] SiteClock clockIn(std::string_view text) const;
    /// Shell commands that make Slurm's commands print what the readers expect.
    [[nodiscard]] std::string environment() const;

    Shell shell_;
    std::function<bool()> stopped_;
    std::map<std::string, std::string> env_;
    std::string datesZone_;
};

} // namespace signalbox::collect
