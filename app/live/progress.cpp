#include "app/live/progress.h"

#include "app/live/asking.h"
#include "app/terminal.h"
#include "core/analysis/current_estimates.h"
#include "core/live/control/json_values.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

/// "45s", "3m05s", "2h10m" or "3d04h".
std::string timeLeftText(Duration left) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(std::max(left, Duration{})).count();
    if (seconds < 60) {
        return fmt::format("{}s", seconds);
    }
    if (seconds < 3600) {
        return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
    }
    return seconds < 86400 ? fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60)
                           : fmt::format("{}d{:02}h", seconds / 86400, seconds / 3600 % 24);
}

/// `to` goes between the ends of the range.
std::string outlookText(const Progress& progress, std::string_view to) {
    const TaskCounts& tasks = progress.tasks;
    if (!progress.going || (tasks.ended() == tasks.total && !progress.paused)) {
        return {};
    }
    if (progress.paused) {
        return "; paused";
    }
    if (!progress.predictsEnd()) {
        return progress.end.expected < progress.now ? "; ETA passed" : "; ETA unknown";
    }
    const auto left = [&](Time time) { return timeLeftText(time - progress.now); };
    return fmt::format(
        "; ETA {}{}", left(progress.end.expected),
        progress.hasRange() ? fmt::format(" ({}{}{})", left(progress.end.low), to, left(progress.end.high)) : "");
}

} // namespace

bool Progress::predictsEnd() const {
    // A prediction covers only the tasks that have arrived.
    const std::size_t unfinished = tasks.waiting + tasks.running;
    return going && !paused && unfinished > 0 && tasks.ended() + unfinished == tasks.total && end.expected != never &&
           end.expected >= now;
}

Progress progressOf(const Snapshot& run, bool paused) {
    return {.tasks = run.totals.tasks, .now = run.now, .end = currentPredictedEnd(run), .paused = paused};
}

Progress progressIn(const QJsonObject& status) {
    const auto count = [&](const char* key) { return static_cast<std::size_t>(status["tasks"][key].toInteger()); };
    return {.tasks = {count("total"), count("completed"), count("failed"), count("rejected"), count("cancelled"),
                      count("lost"), count("waiting"), count("running")},
            .now = timeFromJson(status["now_s"]),
            .end = {timeFromJson(status["predicted_end_s"]), timeFromJson(status["predicted_end_low_s"]),
                    timeFromJson(status["predicted_end_high_s"])},
            .going = isGoing(status),
            .paused = status["state"] == "paused"};
}

std::string progressLine(const Progress& progress, std::size_t width) {
    const TaskCounts& tasks = progress.tasks;
    const std::size_t waiting = tasks.total - tasks.ended() - tasks.running;
    std::string others;
    for (const auto& [word, count] :
         {std::pair("lost", tasks.lost), {"rejected", tasks.rejected}, {"cancelled", tasks.cancelled}}) {
        others += count == 0 ? "" : fmt::format(", {} {}", withCommas(count), word);
    }
    const std::string brief = outlookText(progress, "-");
    const std::array forms{fmt::format("{} of {} done, {} running, {} waiting, {} failed{}{}",
                                       withCommas(tasks.completed), withCommas(tasks.total), withCommas(tasks.running),
                                       withCommas(waiting), withCommas(tasks.failed), others,
                                       outlookText(progress, " to ")),
                           fmt::format("{} done, {} running, {} waiting, {} failed{}{}", tasks.completed, tasks.running,
                                       waiting, tasks.failed, others, brief),
                           fmt::format("{}/{} done, {} failed{}", tasks.completed, tasks.total, tasks.failed, brief),
                           fmt::format("{}/{}{}", tasks.completed, tasks.total, brief)};
    const auto fitting = std::ranges::find_if(forms, [&](const std::string& form) { return form.size() <= width; });
    return fitting == forms.end() ? forms.back() : *fitting;
}

} // namespace signalbox::app
