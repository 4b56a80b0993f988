#include "core/collect/export_folder.h"

#include "core/backends/durable_file.h"
#include "core/formats/clusters/cluster_export.h"
#include "core/formats/clusters/export_files.h"
#include "core/formats/clusters/slurm_closures.h"

#include <QFile>

#include <fmt/format.h>

namespace signalbox::collect {

using namespace formats;

ExportFolder::ExportFolder(std::filesystem::path path, std::string zone)
    : path_(std::move(path)), zone_(std::move(zone)), lock_(QFile::decodeName((path_ / ".collecting").c_str())) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error) {
        throw EnvironmentError(fmt::format("Cannot make the folder {}: {}.", path_.string(), error.message()));
    }
    lock_.setStaleLockTime(0); // Only the end of its process makes it stale.
    if (!lock_.tryLock()) {
        throw EnvironmentError(lock_.error() == QLockFile::LockFailedError
                                   ? fmt::format("Another Signalbox is collecting into {}.", path_.string())
                                   : fmt::format("Cannot write in the folder {}.", path_.string()));
    }
    readLog();
}

void ExportFolder::readLog() {
    const ClusterExport old(path_);
    zone_ = old.zone().empty() ? zone_ : old.zone();
    const std::optional<Source> source = read(exportFile::jobs);
    if (!source) {
        return;
    }
    log.merge(*source);
    ExportClock clock({}, zone_);
    std::optional<Time> to = clock.timeIn(old.period(), "to");
    for (const KeptTable::Entry& job : log.entries() | std::views::values | std::views::reverse) {
        if (to) {
            break;
        }
        to = clock.timeOf(job.time);
    }
    if (to) {
        period = {clock.timeIn(old.period(), "from"), *to};
    }
}

std::optional<Time> ExportFolder::timeOf(std::string_view text) const {
    return ExportClock({}, zone_).timeOf(text);
}

bool ExportFolder::hasLocalDates() const {
    return std::ranges::any_of(log.entries() | std::views::values,
                               [](const KeptTable::Entry& job) { return job.time.contains('T'); });
}

std::optional<Source> ExportFolder::read(std::string_view name) const {
    return ClusterExport(path_).open(name);
}

void ExportFolder::write(std::string_view name, std::string_view text) const {
    writeDurably(path_ / name, text);
}

void ExportFolder::saveLog() const {
    if (!period) {
        return;
    }
    const auto line = [calendar = Calendar({}, zone_)](std::string_view key, std::optional<Time> time) {
        return time ? fmt::format("{}={}\n", key, calendar.text(*time, "%Y-%m-%dT%H:%M:%S%Ez")) : "";
    };
    // In this order, so that the period never claims days that the log lacks.
    write(exportFile::jobs, log.text());
    write(exportFile::period,
          fmt::format("{}{}TimeZone={}\n", line("From", period->from), line("To", period->to), zone_));
}

} // namespace signalbox::collect
