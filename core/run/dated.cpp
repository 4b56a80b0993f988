#include "core/run/dated.h"

namespace signalbox {

SnapshotPtr dated(SnapshotPtr run, const RunInfo& info, std::string_view zone) {
    const Scenario& scenario = run->inputs.scenario();
    const bool launched = info.mode == Mode::Live && info.startedAt > 0;
    if (zone.empty() ? !launched || run->calendar : !launched && !run->calendar) {
        return run;
    }
    const auto copy = std::make_shared<Snapshot>(*run);
    copy->calendar = calendarFor(launched ? CalendarOrigin{.since1970 = std::chrono::milliseconds(info.startedAt)}
                                          : *scenario.workload->origin,
                                 scenario.settings, zone);
    return copy;
}

} // namespace signalbox
