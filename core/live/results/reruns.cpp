#include "core/live/results/reruns.h"

#include "core/live/control/task_finder.h"
#include "core/live/live_record.h"

#include <charconv>

namespace signalbox {
namespace {

constexpr const char* rerunKey = "rerun_of";

/// 0 unless the text is that and a number.
RunNumber runNumberAfter(std::string_view start, std::string_view text) {
    RunNumber number = 0;
    const bool whole =
        text.starts_with(start) && std::from_chars(text.begin() + start.size(), text.end(), number).ptr == text.end();
    return whole ? number : 0;
}

/// 0 if it is no rerun. `previous` is the live run before it.
RunNumber runRepeatedBy(const SessionReader& reader, const RunInfo& run, RunNumber previous) {
    if (const std::optional<std::string> noted = reader.property(run.number, rerunKey)) {
        return runNumberAfter("", *noted);
    }
    // In a session of an earlier Signalbox, the name tells. If that was changed, the tasks that it left out still do.
    if (const RunNumber named =
            std::max(runNumberAfter("rerun of ", run.name), runNumberAfter("rest of #", run.name))) {
        return named;
    }
    return previous != 0 && run.command.empty() && !reader.scenario(run.number).completedEarlier.empty() ? previous : 0;
}

} // namespace

void noteRerun(SessionWriter& session, RunNumber run, RunNumber earlier) {
    session.setProperty(run, rerunKey, std::to_string(earlier));
}

std::vector<RunNumber> runAndReruns(const std::filesystem::path& session, RunNumber run) {
    run = LiveRecord::read(session, run).info.number;
    const SessionReader reader(session);
    std::map<RunNumber, RunNumber> origins;
    for (const auto& [info, totals] : reader.runs()) {
        if (info.mode == Mode::Live && !info.recorded) {
            const RunNumber earlier = runRepeatedBy(reader, info, origins.empty() ? 0 : origins.rbegin()->first);
            // A run that has been deleted still joins its reruns to each other.
            const RunNumber origin = origins.contains(earlier) ? origins[earlier] : earlier;
            origins[info.number] = origin == 0 ? info.number : origin;
        }
    }
    std::vector<RunNumber> family;
    for (const auto& [number, origin] : origins) {
        if (origin == origins.at(run)) {
            family.push_back(number);
        }
    }
    return family;
}

std::vector<RunNumber> latestRunsWith(const std::filesystem::path& session, const std::vector<std::string>& tasks) {
    const std::vector<RunNumber> family = runAndReruns(session);
    std::vector<RunNumber> runs(tasks.size(), family.back());
    for (std::size_t next = 0; family.size() > 1 && next < family.size(); ++next) {
        const RunInputs inputs = SessionReader(session).inputs(family[next]);
        TaskFinder finder;
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            runs[index] = finder.find(inputs, tasks[index]) ? family[next] : runs[index];
        }
    }
    return runs;
}

} // namespace signalbox
