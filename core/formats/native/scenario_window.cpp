#include "core/formats/native/scenario_window.h"

#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/calendar.h"

namespace signalbox::formats {
namespace {

/// A time such as 1-12:00:00 has at most one dash.
bool isWindowDate(const Node& end) {
    return std::ranges::count(end.text, '-') > 1;
}

Time windowDate(const Node& end, const Scenario& scenario) {
    const std::optional<Calendar> calendar = calendarOf(scenario);
    if (!calendar) {
        refuseNode(end, "a time of this trace, which has no dates", "Give a time after the first arrival, such as 2h.");
    }
    const std::optional<Time> time = calendar->parse(end.asText());
    if (!time) {
        refuseNode(end, "a date", "Write it as 2026-03-01 or 2026-03-01T14:30.");
    }
    return *time;
}

} // namespace

TimeWindow ScenarioWindow::offsets() const {
    if (isWindowDate(from) || isWindowDate(to)) {
        return {};
    }
    return {from ? timeFrom(from) : Duration{}, to ? limitFrom(to) : forever};
}

std::shared_ptr<const Workload> ScenarioWindow::cut(const Scenario& scenario, bool wholeLog) const {
    const Workload& tasks = *scenario.workload;
    if (!from && !to) {
        return scenario.workload;
    }
    const Time origin = windowOrigin(tasks);
    const Duration begin = isWindowDate(from) ? windowDate(from, scenario) - origin
                           : from             ? timeFrom(from)
                                              : Duration{};
    const Duration end = isWindowDate(to) ? windowDate(to, scenario) - origin : to ? limitFrom(to) : forever;
    if (begin <= Duration{} && end == forever) {
        return scenario.workload;
    }
    if (wholeLog && !tasks.recordings.empty() && begin > Duration{}) {
        return cutPeriod(tasks, after(origin, begin), after(origin, end));
    }
    return cutWindow(tasks, std::max(begin, Duration{}), end);
}

} // namespace signalbox::formats
