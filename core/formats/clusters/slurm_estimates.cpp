#include "core/formats/clusters/slurm_estimates.h"

#include "core/formats/text/strings.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace signalbox::formats {
namespace {

Table estimatesTable(const Source& source) {
    Records header(source, {});
    while (header.next() && header.blank()) {
    }
    const TableLayout layout{.headerLine = header.line(), .headings = textsOf(header.cells())};
    if (!layout.has("job askedat estimatedstart")) {
        throw InputError("the header lacks a column", "Begin the file with the line job,asked_at,estimated_start.",
                         source.at(layout.headerLine));
    }
    return {source, layout};
}

/// The tasks of each job id. Its later lives are named as "12#2".
absl::flat_hash_map<std::string, std::vector<TaskId>> livesIn(const Workload& log) {
    absl::flat_hash_map<std::string, std::vector<TaskId>> lives;
    for (const TaskId task : log.recordings.ids()) {
        const std::string name = log.name(task);
        lives[name.substr(0, name.find('#'))].push_back(task);
    }
    return lives;
}

} // namespace

void addSlurmEstimates(const Source& source, ExportClock& clock, Workload& log, LoadNotes& notes) {
    Table table = estimatesTable(source);
    const Column job = table.find("job");
    const Column asked = table.find("askedat");
    const Column estimated = table.find("estimatedstart");
    const auto timeIn = [&](Column column) {
        const std::optional<Time> time = clock.timeOf(table.text(column));
        if (!time) {
            table.refuse(column, "is not a date", "Write it as 2026-03-01T14:30:00, or as seconds since 1970.");
        }
        return *time;
    };
    const auto lives = livesIn(log);
    IdVector<TaskId, Time> firstAsked(log.size(), never);
    std::size_t unmatched = 0;
    while (table.next()) {
        table.checkShape();
        if (table.isAbsent(estimated)) {
            continue;
        }
        const Time askedAt = timeIn(asked);
        const Time estimate = timeIn(estimated);
        const auto found = lives.find(std::string(table.text(job)));
        if (found == lives.end()) {
            ++unmatched;
            continue;
        }
        const auto life = std::ranges::find_if(found->second, [&](TaskId task) {
            return std::min(log.recordings[task].start, log.recordings[task].finish) >= askedAt;
        });
        // The clocks may disagree, so that the last life seems to have started already.
        const TaskId task = life == found->second.end() ? found->second.back() : *life;
        if (askedAt < firstAsked[task]) {
            firstAsked[task] = askedAt;
            log.recordings[task].estimatedStart = estimate;
        }
    }
    if (unmatched > 0) {
        notes.warn(source.at(), fmt::format("skipped {}: the log has no such job.", counted(unmatched, "row")));
    }
}

} // namespace signalbox::formats
