#include "tests/formats/loading.h"

#include "core/model/quantities.h"

#include <fmt/ranges.h>
#include <zlib.h>

namespace signalbox::test {

LoadedScenario loadText(std::string_view text, std::vector<std::string> overrides, std::string_view name) {
    const Scratch scratch;
    return loadScenario({.scenario = scratch.write(name, text), .overrides = std::move(overrides)});
}

QString tableOf(const LoadedScenario& loaded) {
    Workload tasks = *loaded.scenario.workload;
    tasks.origin.reset();
    tasks.periodStart.reset();
    for (const TaskId id : tasks.recordings.ids()) {
        Recording& recording = tasks.recordings[id];
        recording = {recording.start, recording.finish, recording.host};
        tasks.row(id).truth.withdrawn = false;
    }
    return QString::fromStdString(taskTableCsv(tasks));
}

QString outcomesOf(const LoadedScenario& loaded) {
    const Workload& tasks = *loaded.scenario.workload;
    std::string text;
    for (const TaskId id : tasks.recordings.ids()) {
        const Recording& recording = tasks.recordings[id];
        const TaskTruth& truth = tasks.rows()[id].truth;
        text += fmt::format("{} {} {} {} {}{}\n", tasks.name(id),
                            recording.state == RecordedState::Unknown ? "-" : nameOf(recording.state),
                            recording.exitCode ? std::to_string(*recording.exitCode) : "-",
                            recording.cpuTime == forever ? "-" : fmt::format("{}", toSeconds(recording.cpuTime)),
                            recording.memoryUsed ? formatBytes(*recording.memoryUsed) : "-",
                            truth.withdrawn ? fmt::format(" withdrawn {}", toSeconds(truth.duration)) : "");
    }
    return QString::fromStdString(text);
}

QString originOf(const LoadedScenario& loaded) {
    const std::optional<CalendarOrigin>& origin = loaded.scenario.workload->origin;
    return origin ? QString::fromStdString(fmt::format("{} {}", toSeconds(origin->since1970),
                                                       origin->zoneless ? "zoneless" : origin->zone))
                        .trimmed()
                  : "none";
}

QString warningsOf(const LoadedScenario& loaded) {
    return QString::fromStdString(fmt::format("{}", fmt::join(loaded.notes.warnings, "\n")));
}

QString refusalOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.remedy().empty() ? "(no remedy)" : error.what();
    }
    return "(accepted)";
}

std::string gzipped(std::string_view text) {
    const Scratch scratch;
    gzFile file = gzopen(scratch.path("packed").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return readFile(scratch.path("packed"));
}

} // namespace signalbox::test
