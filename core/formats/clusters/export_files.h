#pragma once

// The names of a cluster export's files, for what reads one and what writes one.

#include <string_view>

namespace signalbox::exportFile {

inline constexpr std::string_view jobs = "sacct.txt";
inline constexpr std::string_view config = "config.txt";
inline constexpr std::string_view slurmConf = "slurm.conf";
inline constexpr std::string_view nodes = "nodes.txt";
inline constexpr std::string_view partitions = "partitions.txt";
inline constexpr std::string_view qos = "qos.txt";
inline constexpr std::string_view associations = "associations.txt";
inline constexpr std::string_view reservations = "reservations.txt";
inline constexpr std::string_view events = "events.txt";
/// The columns job, asked_at and estimated_start.
inline constexpr std::string_view estimates = "slurm-estimates.csv";
/// The lines From=DATE, To=DATE and TimeZone=NAME, each of which may be missing.
inline constexpr std::string_view period = "period.txt";

} // namespace signalbox::exportFile
