#pragma once

#include "core/collect/kept_table.h"
#include "core/collect/slurm_client.h"

#include <QLockFile>

namespace signalbox::collect {

/// What a log covers without a gap.
struct Period {
    std::optional<Time> from; ///< None if the log was made by hand, and does not say.
    Time to;
};

/// The folder that is collected into, with the log that it has so far. One process at a time may hold it.
class ExportFolder {
public:
    /// Creates it if need be. `zone` is the cluster's, unless the export names another. Throws InputError or
    /// EnvironmentError.
    ExportFolder(std::filesystem::path path, std::string zone);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const std::string& zone() const { return zone_; }
    /// Of seconds since 1970, or of a date in the cluster's zone.
    [[nodiscard]] std::optional<Time> timeOf(std::string_view text) const;
    [[nodiscard]] std::string textOf(Time time) const { return Calendar({}, zone_).text(time, "%Y-%m-%d %H:%M"); }
    /// Its log has local dates, and not seconds since 1970.
    [[nodiscard]] bool hasLocalDates() const;

    /// None if it is missing or empty.
    [[nodiscard]] std::optional<formats::Source> read(std::string_view name) const;
    /// Replaces the file whole, or not at all.
    void write(std::string_view name, std::string_view text) const;
    /// Writes the log and its period.
    void saveLog() const;

    KeptTable log{{"submit", "jobidraw jobid"}};
    std::optional<Period> period; ///< None while it has no log.

private:
    void readLog();

    std::filesystem::path path_;
    std::string zone_;
    QLockFile lock_;
};

} // namespace signalbox::collect
