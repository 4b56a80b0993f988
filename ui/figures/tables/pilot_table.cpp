#include "core/model/quantities.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/tables/table_specs.h"

namespace signalbox::ui {
namespace {

template <typename Length>
RecordColumn pilotTimeColumn(const char* title, const char* tip, Length length) {
    return {.title = title,
            .width = 10,
            .numeric = true,
            .text =
                [length](const Snapshot& run, std::size_t pilot) {
                    const std::optional<Duration> time = length(run, run.pilots[pilot]);
                    return time ? qs(formatDuration(*time)) : QString();
                },
            .key = {[length](const Snapshot& run, std::size_t pilot) {
                const std::optional<Duration> time = length(run, run.pilots[pilot]);
                return time ? toSeconds(*time) : noValue;
            }},
            .tip = tip};
}

std::string_view stateOfPilot(const Snapshot& run, std::size_t pilot) {
    return stateWordOf(run.pilots[pilot]);
}

/// Those that have not ended come first, and then the latest.
double placeOfPilot(const Snapshot& run, std::size_t pilot) {
    const bool ended = run.pilots[pilot].phase == PilotPhase::Ended;
    return static_cast<double>(ended ? 2 * run.pilots.size() - pilot : pilot);
}

} // namespace

TableSpec pilotTable() {
    using Run = const Snapshot&;
    RecordColumn state = nameColumn<stateOfPilot>("State", 13);
    state.icon = [](Run run, std::size_t pilot) { return iconOf(badgeOf(run.pilots[pilot])); };
    return {"Pilots",
            [](Run run) { return run.pilots.size(); },
            {{.title = "Nodes",
              .width = 13,
              .text = [](Run run, std::size_t pilot) { return berthText(run, run.pilots[pilot]); },
              .key = {[](Run run, std::size_t pilot) {
                  const PilotRecord& record = run.pilots[pilot];
                  return static_cast<double>(
                      run.inputs.catalog()[record.endpoint].nodesOf(record.berth).front().index());
              }},
              .tip = "What the Timeline and the list of nodes call the nodes that it holds"},
             state,
             {.title = "Slurm job",
              .width = 9,
              .numeric = true,
              .text = [](Run run, std::size_t pilot) { return jobText(run.pilots[pilot]); },
              .applies = [](Run run) { return run.inputs.mode() == Mode::Live; }},
             {.title = "Submitted",
              .width = 10,
              .numeric = true,
              .text = [](Run run, std::size_t pilot) { return momentText(run, run.pilots[pilot].asked); }},
             pilotTimeColumn("Queued", "In the batch system's queue", timeQueued),
             pilotTimeColumn("Ran", "From its start to its end, or so far", timeHeld),
             pilotTimeColumn("Time left", "Until its tasks must have ended", timeLeft),
             {.title = "Tasks",
              .width = 6,
              .numeric = true,
              .text = [](Run run, std::size_t pilot) { return countText(run.pilots[pilot].attempts); },
              .key = {[](Run run, std::size_t pilot) { return static_cast<double>(run.pilots[pilot].attempts); }},
              .tip = "The attempts that have been started in it"},
             {.title = "Details",
              .width = 20,
              .text = [](Run run, std::size_t pilot) { return detailsOf(run, run.pilots[pilot]); },
              .tip = "Why it waits, the hosts that it got, or what went wrong",
              .cuts = true}},
            {placeOfPilot}};
}

} // namespace signalbox::ui
