#pragma once

#include "core/formats/text/source.h"
#include "core/model/units.h"

namespace signalbox::formats {

using SlurmPairs = std::vector<std::pair<std::string, std::string>>;

/// One thing that a command of Slurm's describes, such as a partition or a QOS.
struct SlurmRecord {
    SlurmPairs pairs; ///< The keys are as keyOf() spells them.
    Location where;

    /// The last value of any of these blank-separated keys. Empty if there is none, or it is "(null)" or "N/A".
    [[nodiscard]] std::string_view operator[](std::string_view keys) const;
    [[nodiscard]] bool has(std::string_view keys) const;
    /// None if it is empty. Throws InputError unless it is a number of at least 0.
    [[nodiscard]] std::optional<double> number(std::string_view keys) const;
    /// Throws InputError: "'VALUE' is not " and then `kind`.
    [[noreturn]] void refuse(std::string_view keys, std::string_view kind, std::string remedy) const;
};

/// The rows of `sacctmgr -P`. Throws InputError unless the header has one of the blank-separated `needed` keys.
std::vector<SlurmRecord> sacctmgrRecords(const Source& source, std::string_view needed);

/// The records of `scontrol show`, on one line or several, each of which begins with `firstKey` and '='.
std::vector<SlurmRecord> scontrolRecords(const Source& source, std::string_view firstKey);

/// Bare minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S; `forever` for INFINITE and UNLIMITED.
std::optional<Duration> slurmTime(std::string_view text);

/// True for Slurm's many ways to say that an option does nothing, such as NO, "0 sec" or topology/none.
bool saysNoRule(std::string_view value);

} // namespace signalbox::formats
