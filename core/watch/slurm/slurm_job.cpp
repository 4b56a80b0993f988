#include "core/watch/slurm/slurm_job.h"

#include "core/formats/traces/sacct.h"

namespace signalbox::polling {
namespace {

/// So that job 9 comes before job 10.
auto submissionOrder(const SlurmJob& job) {
    const std::size_t digits = std::min(job.id.find_first_of("_+"), job.id.size());
    const std::string_view id = job.id;
    return std::tuple(job.submit(), digits, id.substr(0, digits), id.contains('['), id.size(), id);
}

} // namespace

Time SlurmJob::latest() const {
    return recording.finish == never ? row.arrival : std::max(row.arrival, recording.finish);
}

SlurmJobs readJobRows(std::vector<std::string> headings, std::size_t count,
                      const std::function<void(std::size_t index, std::vector<std::string>& cells)>& fill) {
    // The reader goes by the rows' numbers, since it would rename a job that has several.
    std::vector<std::string> ids(count);
    const auto numbered = [&](std::size_t index, std::vector<std::string>& cells) {
        fill(index, cells);
        ids[index] = std::exchange(cells.front(), std::to_string(index + 1));
        return index + 1;
    };
    LoadNotes notes;
    const std::shared_ptr<Workload> log =
        formats::readWholeSlurmLog({"Slurm", std::move(headings), count, numbered}, notes);
    log->recordings.resize(log->size());
    const Duration origin = log->origin.value_or(CalendarOrigin()).since1970;

    SlurmJobs read{.problem = notes.problems.empty() ? "" : notes.problems.front().message};
    read.jobs.reserve(log->size());
    for (const TaskId task : log->rows().ids()) {
        const std::size_t index = std::stoul(log->name(task)) - 1;
        const TaskRow& row = log->rows()[task];
        SlurmJob& job =
            read.jobs.emplace_back(SlurmJob{.id = std::move(ids[index]),
                                            .name = log->functions[row.function],
                                            .user = row.user ? log->users[row.user] : "",
                                            .partition = row.partition ? log->partitions[row.partition] : "",
                                            .row = row,
                                            .recording = std::move(log->recordings[task]),
                                            .rowIndex = index});
        for (Time* time : {&job.row.arrival, &job.recording.start, &job.recording.finish}) {
            *time = *time == never ? never : *time + origin;
        }
    }
    std::ranges::sort(read.jobs, {}, submissionOrder);
    return read;
}

void moveArrival(TaskRow& row, Recording& recording, Time arrival) {
    const Duration delay = arrival - std::exchange(row.arrival, arrival);
    recording.held += delay;
    if (row.truth.withdrawn) {
        row.truth.duration = std::max(row.truth.duration - delay, Duration{});
    }
}

} // namespace signalbox::polling
