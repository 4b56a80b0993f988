#pragma once

// What is asked of Slurm, both for an export and by a watch. Each of these commands only reads.

#include "core/backends/process.h"

namespace signalbox::collect {

struct SlurmQuery {
    std::vector<std::string> words;
    std::vector<std::string> fields; ///< For sacctmgr's `format=`; empty for its usual ones.

    /// Its words and its fields.
    [[nodiscard]] std::vector<std::string> command() const;
};

namespace query {

/// `what` is "config", "node", "partition" or "reservation".
SlurmQuery ofController(std::string_view what);
SlurmQuery qos();
// `cluster` is empty if its name is not known. The times are as SlurmClient::argument() gives them.
SlurmQuery associations(std::string_view cluster);
SlurmQuery nodeEvents(std::string_view cluster, std::string_view from, std::string_view to);
SlurmQuery pastReservations(std::string_view cluster, std::string_view from, std::string_view to);

/// For sacct.
std::vector<std::string> jobFields();

} // namespace query

/// The command is missing or disabled, or this user may not run it so.
bool refusesUs(const ProcessResult& result);
/// sacct might answer for a shorter period.
bool wantsShorterPeriod(const ProcessResult& result);
/// If the command failed for a field that this version of Slurm does not know, takes that one out and returns true.
bool dropUnknownField(const ProcessResult& result, std::vector<std::string>& fields);

} // namespace signalbox::collect
