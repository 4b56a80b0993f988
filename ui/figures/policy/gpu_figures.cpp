#include "core/model/interleave.h"
#include "core/model/policy_samples.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <unordered_map>

namespace signalbox::ui {
namespace {

constexpr std::array<const char*, cycleSlots> stageNames{"storage", "CPU", "GPU", "network"};

using Team = std::vector<const AttemptRecord*>;

/// A job on its own is a team of one. The largest come first.
std::vector<Team> runningTeams(const Snapshot& run) {
    std::vector<Team> teams;
    std::map<TeamId, std::size_t> places;
    for (NodeId node(0); node.index() < run.nodes.size(); node = NodeId(node.index() + 1)) {
        for (const AttemptIndex index : run.attemptsOn(node)) {
            const AttemptRecord& attempt = run[index];
            if (attempt.allocation.shares.front().node != node) {
                continue;
            }
            const TeamId team = attempt.allocation.team;
            const std::size_t place = team ? places.try_emplace(team, teams.size()).first->second : teams.size();
            teams.resize(std::max(teams.size(), place + 1));
            teams[place].push_back(&attempt);
        }
    }
    std::ranges::stable_sort(teams, std::greater(), &Team::size);
    return teams;
}

/// Simulates the team's cycle, each stage starting when its job and its resource are free, and returns two rounds from
/// after it has reached a steady state.
std::vector<Board::Piece> stagePieces(const Snapshot& run, const Team& team,
                                      const std::vector<StageProfile>& profiles) {
    constexpr std::size_t firstRound = 3;
    constexpr std::size_t roundsShown = 2;
    constexpr double laneHeight = 1.0 / cycleSlots;
    std::vector<Board::Piece> pieces;
    std::array<double, cycleSlots> resourceFree{};
    std::vector<double> jobFree(team.size());
    std::vector<double> roundEnds;
    for (std::size_t slot = 0; slot < (firstRound + roundsShown + 3) * cycleSlots; ++slot) {
        for (std::size_t member = 0; member < team.size(); ++member) {
            const std::size_t stage = (slot + cycleSlots - team[member]->allocation.position % cycleSlots) % cycleSlots;
            const double seconds = stageSeconds(profiles[member])[stage];
            const double start = std::max(jobFree[member], resourceFree[stage]);
            jobFree[member] = resourceFree[stage] = start + seconds;
            const TaskId task = team[member]->id.task;
            pieces.push_back({{start, static_cast<double>(stage) * laneHeight, seconds, laneHeight},
                              functionInk(run.inputs.task(task).function),
                              startingUp(run, *team[member]) ? Board::Fill::Faint : Board::Fill::Solid,
                              qs(run.inputs.taskName(task)),
                              QString("Job %1\n%2 ms of %3 in each iteration")
                                  .arg(jobTitle(run, task), QString::number(1000 * seconds), stageNames[stage]),
                              task});
        }
        if (slot % cycleSlots == 0) {
            roundEnds.push_back(jobFree.front());
        }
    }
    const double from = roundEnds[firstRound];
    const double span = roundEnds[firstRound + roundsShown] - from;
    std::erase_if(pieces, [&](Board::Piece& piece) {
        const double right = std::min((piece.area.right() - from) / span, 1.0);
        piece.area.setLeft(std::max((piece.area.left() - from) / span, 0.0));
        piece.area.setRight(right);
        return !(piece.area.width() > 0.002);
    });
    return pieces;
}

Board::Row teamRow(const Snapshot& run, const Team& team) {
    const Allocation& allocation = team.front()->allocation;
    const double gpus = allocation.held().gpus.value();
    Board::Row row{QString("%1 on %2 %3 of %4")
                       .arg(team.size() > 1 ? counted(team.size(), "job")
                                            : "Job " + qs(run.inputs.taskName(team.front()->id.task)),
                            QString::number(gpus), gpus == 1 ? "GPU" : "GPUs",
                            qs(run.inputs.catalog().nodeName(allocation.shares.front().node)))};
    for (std::size_t lane = 0; lane < cycleSlots; ++lane) {
        row.pieces.push_back(
            {.area = {0, static_cast<double>(lane) / cycleSlots, 1, 1.0 / cycleSlots}, .fill = Board::Fill::Empty});
    }
    std::vector<StageProfile> profiles;
    double inTurn = 0;
    for (const AttemptRecord* member : team) {
        const Task task = run.inputs.task(member->id.task);
        const StageProfile* stages = stagesOf(task, run.inputs.catalog()[task.function]);
        if (stages == nullptr || profiles.size() == cycleSlots) {
            row.pieces.push_back({{0, 0, 1, 1},
                                  functionInk(task.function),
                                  Board::Fill::Faint,
                                  "no stage times",
                                  "Job " + jobTitle(run, task.id),
                                  task.id});
            return row;
        }
        inTurn += toSeconds(profiles.emplace_back(*stages).iteration);
    }
    std::vector<const StageProfile*> members;
    std::ranges::transform(profiles, std::back_inserter(members), [](const StageProfile& profile) { return &profile; });
    row.figure = team.size() > 1 ? QString("%1× the throughput").arg(inTurn / interleave(members).iteration, 0, 'f', 2)
                                 : "alone";
    std::ranges::move(stagePieces(run, team, profiles), std::back_inserter(row.pieces));
    return row;
}

Board teamBoard(const Snapshot& run) {
    constexpr std::size_t mostTeams = 12;
    const std::vector<Team> teams = runningTeams(run);
    Board board{
        .title = "Stages on shared GPUs",
        .note =
            teams.size() > mostTeams
                ? QString("two iterations of the %1 largest of %2").arg(mostTeams).arg(counted(teams.size(), "team"))
                : "two iterations of each team",
        .lanes = {stageNames.begin(), stageNames.end()},
        .legend = {{"starting", Ink::Neutral, Board::Fill::Faint}},
        .rowWidth = 52};
    for (const Team& team : teams | std::views::take(mostTeams)) {
        board.rows.push_back(teamRow(run, team));
    }
    return board;
}

Chart stageUseChart(const Snapshot& run) {
    constexpr std::array inks{Ink::Olive, Ink::Blue, Ink::Green, Ink::Pink};
    constexpr std::array strokes{Qt::DashLine, Qt::SolidLine, Qt::SolidLine, Qt::DotLine};
    Chart chart = chartOverTime(run, "Time that each resource is busy", {.unit = Unit::Share, .max = 1},
                                "This fills in when a GPU sharing strategy runs jobs with stage times.");
    std::array<LevelSeries, cycleSlots> levels;
    for (const auto& [time, sample] : run.policySamples) {
        for (std::size_t stage = 0;
             sample.name == samples::stageUse && stage < std::min(sample.values.size(), cycleSlots); ++stage) {
            levels[stage].set(time, sample.values[stage]);
        }
    }
    for (std::size_t stage = 0; stage < cycleSlots; ++stage) {
        chart.series.push_back(
            levelSeries(levels[stage].until(run.now), stageNames[stage], inks[stage], Mark::Steps, false));
        chart.series.back().stroke = strokes[stage];
    }
    return chart;
}

Chart teamSizeChart(const Snapshot& run) {
    Chart chart =
        chartOverTime(run, "Running jobs by size of team", {.unit = Unit::Count}, "This fills in once a job starts.");
    chart.note = "the size when the team was formed";
    chart.stacked = true;
    chart.series = {{.name = "alone", .ink = Ink::Neutral},
                    {.name = "two", .ink = Ink::Sky},
                    {.name = "three", .ink = Ink::Blue},
                    {.name = "four", .ink = Ink::Indigo}};
    std::unordered_map<TeamId, std::size_t> sizes;
    for (const AttemptRecord& attempt : run.attempts) {
        ++sizes[attempt.allocation.team];
    }
    sizes[TeamId()] = 1;
    StackBuilder stack;
    for (const AttemptRecord& attempt : run.attempts) {
        stack.add(attempt, std::min(sizes[attempt.allocation.team], cycleSlots) - 1, 1);
    }
    stack.fill(run, chart.series);
    return chart;
}

} // namespace

PolicyFigures gpuSharingFigures(const Snapshot& run) {
    return {"GPU sharing",
            {{"Preemptions", countText(run.totals.attempts.preemptions)},
             {"Starting and restarting", secondsText(run.totals.attempts.startupSeconds)}},
            teamBoard(run),
            {stageUseChart(run), teamSizeChart(run)}};
}

} // namespace signalbox::ui
