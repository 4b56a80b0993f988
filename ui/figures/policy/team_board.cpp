#include "ui/figures/policy/team_board.h"

#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

constexpr double stageLane = 1.0 / cycleSlots;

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
            pieces.push_back({{start, static_cast<double>(stage) * stageLane, seconds, stageLane},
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

Board::Row emptyTeamRow(const Snapshot& run, const Team& team) {
    const Allocation& allocation = team.front()->allocation;
    const double gpus = allocation.held().gpus.value();
    Board::Row row{QString("%1 on %2 %3 of %4")
                       .arg(team.size() > 1 ? counted(team.size(), "job")
                                            : "Job " + qs(run.inputs.taskName(team.front()->id.task)),
                            QString::number(gpus), gpus == 1 ? "GPU" : "GPUs",
                            qs(run.inputs.catalog().nodeName(allocation.shares.front().node)))};
    for (std::size_t lane = 0; lane < cycleSlots; ++lane) {
        row.pieces.push_back(
            {.area = {0, static_cast<double>(lane) * stageLane, 1, stageLane}, .fill = Board::Fill::Empty});
    }
    return row;
}

/// Fills a row whose stages are not known.
Board::Piece stagelessPiece(const Snapshot& run, TaskId task, QString why) {
    return {{0, 0, 1, 1},
            functionInk(run.inputs.task(task).function),
            Board::Fill::Faint,
            std::move(why),
            "Job " + jobTitle(run, task),
            task};
}

QString throughputText(double factor) {
    return QString("%1× the throughput").arg(factor, 0, 'f', 2);
}

Board::Row simulatedTeamRow(const Snapshot& run, const Team& team) {
    Board::Row row = emptyTeamRow(run, team);
    std::vector<StageProfile> profiles;
    double inTurn = 0;
    for (const AttemptRecord* member : team) {
        const Task task = run.inputs.task(member->id.task);
        const StageProfile* stages = stagesOf(task, run.inputs.catalog()[task.function]);
        if (stages == nullptr || profiles.size() == cycleSlots) {
            row.pieces.push_back(stagelessPiece(run, task.id, "no stage times"));
            return row;
        }
        inTurn += toSeconds(profiles.emplace_back(*stages).iteration);
    }
    std::vector<const StageProfile*> members;
    std::ranges::transform(profiles, std::back_inserter(members), [](const StageProfile& profile) { return &profile; });
    row.figure = team.size() > 1 ? throughputText(inTurn / interleave(members).iteration) : "alone";
    std::ranges::move(stagePieces(run, team, profiles), std::back_inserter(row.pieces));
    return row;
}

/// The latest speed of the job with no team mate, if it has run so. Its iterations in a team say nothing of that:
/// mates that compete for a resource slow each other's own work.
std::optional<double> stepsPerSecondAlone(const Snapshot& run, TaskId task, const TrainerPaces& paces) {
    for (AttemptIndex index = run[task].lastAttempt; index; index = run[index].previous) {
        if (const auto found = paces.find(run[index].id); found != paces.end() && !run[index].allocation.team) {
            return 1 / toSeconds(found->second.back().measured.profile.iteration);
        }
    }
    return std::nullopt;
}

QString measuredTeamFigure(const Snapshot& run, const Team& team, const TrainerPaces& paces) {
    if (team.size() == 1) {
        return "alone";
    }
    double atWork = 0;
    double throughput = 0;
    bool allRanAlone = true;
    for (const AttemptRecord* member : team) {
        const auto found = paces.find(member->id);
        if (found == paces.end()) {
            return "speed not measured";
        }
        const TrainerPace& pace = found->second.back();
        const std::optional<double> alone = stepsPerSecondAlone(run, member->id.task, paces);
        atWork += pace.shareOf(toSeconds(pace.measured.profile.iteration));
        throughput += alone ? pace.stepsPerSecond / *alone : 0;
        allRanAlone = allRanAlone && alone;
    }
    return allRanAlone ? throughputText(throughput) : QString("%1 at work at once").arg(atWork, 0, 'f', 1);
}

/// In each lane, the members' shares of the time lie side by side.
Board::Row measuredTeamRow(const Snapshot& run, const Team& team, const TrainerPaces& paces) {
    Board::Row row = emptyTeamRow(run, team);
    row.figure = measuredTeamFigure(run, team, paces);
    std::array<double, cycleSlots> taken{};
    for (const AttemptRecord* member : team) {
        const auto found = paces.find(member->id);
        if (found == paces.end()) {
            continue;
        }
        const TaskId task = member->id.task;
        const TrainerPace& pace = found->second.back();
        const std::array<double, cycleSlots> seconds = stageSeconds(pace.measured.profile);
        for (std::size_t stage = 0; stage < cycleSlots; ++stage) {
            if (const double share = std::min(pace.shareOf(seconds[stage]), 1 - taken[stage]); share > 0) {
                row.pieces.push_back({{taken[stage], static_cast<double>(stage) * stageLane, share, stageLane},
                                      functionInk(run.inputs.task(task).function),
                                      Board::Fill::Solid,
                                      qs(run.inputs.taskName(task)),
                                      QString("Job %1\n%2 ms of %3 in each iteration, at %4 iterations a second")
                                          .arg(jobTitle(run, task), QString::number(1000 * seconds[stage], 'f', 1),
                                               stageNames[stage], QString::number(pace.stepsPerSecond, 'f', 2)),
                                      task});
                taken[stage] += share;
            }
        }
    }
    if (std::ranges::max(taken) == 0) {
        row.pieces.push_back(stagelessPiece(run, team.front()->id.task, "no stages measured"));
    }
    return row;
}

} // namespace

Board teamBoard(const Snapshot& run, const TrainerPaces& paces) {
    constexpr std::size_t mostTeams = 12;
    const bool simulated = run.inputs.mode() == Mode::Simulated;
    const std::vector<Team> teams = runningTeams(run);
    const QString which = teams.size() > mostTeams
                              ? QString("the %1 largest of %2").arg(mostTeams).arg(counted(teams.size(), "team"))
                              : "each team";
    Board board{.title = "Stages on shared GPUs",
                .note = (simulated ? "two simulated iterations of " : "measured shares of the time of ") + which,
                .lanes = {stageNames.begin(), stageNames.end()},
                .rowWidth = 52};
    if (simulated) {
        board.legend.push_back({"starting", Ink::Neutral, Board::Fill::Faint});
    }
    for (const Team& team : teams | std::views::take(mostTeams)) {
        board.rows.push_back(simulated ? simulatedTeamRow(run, team) : measuredTeamRow(run, team, paces));
    }
    return board;
}

} // namespace signalbox::ui
