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

/// Runs Slurm's commands, here or on a login host. Each call throws Stopped, or EnvironmentError if the host cannot be
/// reached; a command that fails is left to the caller.
class SlurmClient {
public:
    SlurmClient(Shell shell, std::function<bool()> stopped) : shell_(std::move(shell)), stopped_(std::move(stopped)) {}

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
    void pause(Duration length) const;

private:
    [[nodiscard]] ProcessResult runScript(std::string_view script) const;

    Shell shell_;
    std::function<bool()> stopped_;
    std::string datesZone_;
};

} // namespace signalbox::collect
