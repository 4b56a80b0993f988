#pragma once

#include "ui/figures/tables/snapshot_model.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

inline constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

inline double secondsOrNone(Time time) {
    return time == never ? noValue : toSeconds(time);
}

/// A column that shows a name and sorts by it.
template <std::string_view (*Name)(const Snapshot&, std::size_t)>
RecordColumn nameColumn(const char* title, int width, Noun Vocabulary::* noun = nullptr) {
    return {.title = title,
            .width = width,
            .text = [](const Snapshot& run, std::size_t record) { return qs(Name(run, record)); },
            .key = {.name = Name},
            .noun = noun};
}

TableSpec taskTable();
TableSpec endpointTable();
TableSpec nodeTable();
TableSpec pilotTable();
TableSpec logTable();

// For a watched cluster. The first has the columns that suit one user's jobs, and lists first what happens next; it
// does not filter them.
TableSpec myJobTable();
TableSpec jobTable();
TableSpec watchedNodeTable();

} // namespace signalbox::ui
