#include "ui/pages/compare/race_scene.h"

#include "core/compare/captions.h"
#include "core/compare/start_captions.h"
#include "core/run/history.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

void listWaiting(const Snapshot& whole, Resource measure, RaceScene& scene) {
    const Snapshot& run = *scene.run;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskRecord& task = run.tasks[index];
        if (task.phase != TaskPhase::Waiting) {
            continue;
        }
        JobBlock block = blockOf(whole, TaskId(index), measure);
        block.from = reservedFrom(run, block.task);
        if (task.lastAttempt && !run[task.lastAttempt].exit && run[task.lastAttempt].eta != never) {
            const AttemptRecord& queued = run[task.lastAttempt];
            if (const Choice choice = run.choiceOf(queued); choice.count > 0 && choice.ranked[0].run.count() > 0) {
                block.seconds = choice.ranked[0].run.count();
                block.from = queued.eta - fromSeconds(block.seconds);
                block.endpoint = queued.endpoint;
            }
        }
        (block.from == never ? scene.queue : scene.planned).push_back(block);
    }
    std::ranges::stable_sort(scene.planned, {}, &JobBlock::from);
    std::ranges::stable_sort(scene.queue, {}, [&](const JobBlock& block) { return run[block.task].arrival; });
}

/// The predictions from which the latest task's endpoint was chosen.
Board predictionBoard(const Snapshot& run) {
    Board board{.title = "Predicted finishes", .emptyText = "none yet"};
    std::size_t count = run.attempts.size();
    while (count > 0 && run.choiceOf(run.attempts[count - 1]).count == 0) {
        --count;
    }
    if (count == 0) {
        return board;
    }
    const AttemptRecord& latest = run.attempts[count - 1];
    const TaskId task = latest.id.task;
    const Choice choice = run.choiceOf(latest);
    board.title = QString("Predicted for %1 when it was placed").arg(qs(run.inputs.taskName(task)));
    double longest = 1e-9;
    for (const Candidate& candidate : choice.candidates()) {
        longest = std::max<double>(longest, candidate.total().count());
    }
    std::vector<Candidate> candidates(choice.candidates().begin(), choice.candidates().end());
    std::ranges::sort(candidates, {}, &Candidate::endpoint);
    for (const Candidate& candidate : candidates) {
        Board::Row& row = board.rows.emplace_back(qs(run.inputs.catalog()[candidate.endpoint].name));
        const double total = candidate.total().count();
        const double running = candidate.run.count();
        if (running < 0) {
            row.figure = "not timed here yet";
            continue;
        }
        const bool chosen = candidate.endpoint == latest.endpoint;
        row.figure = "done in " + secondsText(total) + (chosen ? " ✓" : "");
        const double start = (total - running) / longest;
        row.pieces = {{.area = {0, 0, start, 1}, .fill = Board::Fill::Empty, .text = "waiting"},
                      {.area = {start, 0, running / longest, 1},
                       .fill = chosen ? Board::Fill::Solid : Board::Fill::Faint,
                       .text = "running",
                       .task = task}};
    }
    return board;
}

/// Names the memory by task, and adds a row of what the waiting tasks ask for, on the same scale.
void addWaitingMemory(RaceScene& scene) {
    const RunInputs& inputs = scene.run->inputs;
    for (Board::Row& row : scene.board.rows) {
        for (Board::Piece& piece : row.pieces | std::views::filter([](const auto& it) { return bool(it.task); })) {
            const Allocation& held = (*scene.run)[(*scene.run)[piece.task].lastAttempt].allocation;
            piece.text = qs(inputs.taskName(piece.task));
            if (piece.fill == Board::Fill::Solid && localPercent(held) < 100) {
                piece.text += QString(": %1% local").arg(localPercent(held)).replace(' ', QChar::Nbsp);
            }
        }
    }
    const Bytes whole = inputs.catalog()[EndpointId(0)].perNode.memory;
    if (scene.board.rows.empty() || whole.isUnlimited()) {
        return;
    }
    const double widthOfByte = scene.board.rows.front().pieces.front().area.width() / whole.value();
    Board::Row waiting{"waiting"};
    Resources asked;
    for (const JobBlock& block : scene.queue) {
        const Bytes memory = inputs.task(block.task).request.memory;
        const QRectF area(asked.memory.value() * widthOfByte, 0, memory.value() * widthOfByte, 1);
        if (area.right() <= 1) {
            waiting.pieces.push_back({.area = area,
                                      .fill = Board::Fill::Faint,
                                      .text = qs(inputs.taskName(block.task)),
                                      .task = block.task});
        }
        asked.memory += memory;
    }
    waiting.figure = scene.queue.empty() ? "none" : formatValue(asked.memory.value(), Unit::Bytes) + " asked for";
    scene.board.rows.push_back(std::move(waiting));
}

} // namespace

RaceScene sceneOf(const Snapshot& whole, const History& history, Time moment, Time next, Resource measure) {
    const SnapshotPtr before = history.at(moment - Duration(1));
    RaceScene scene{.at = moment, .run = history.at(moment)};
    scene.caption = qs(captionOf(*before, *scene.run));
    listWaiting(whole, measure, scene);
    if (const std::optional<PolicyKind> kind = policyKindOf(whole)) {
        // The same jobs hold the same resources at the scene's end, and are no longer pale from starting up.
        scene.board = policyFigures(*history.at(std::max(moment, next - Duration(1))), *kind).board;
        scene.board.emptyText = "no job is running";
        if (kind == PolicyKind::FarMemory) {
            addWaitingMemory(scene);
        }
    } else if (whole.inputs.catalog().endpoints().size() > 1 &&
               std::ranges::any_of(whole.choices, [](const Choice& choice) { return choice.count > 0; })) {
        scene.board = predictionBoard(*scene.run);
    }
    return scene;
}

JobBlock blockOf(const Snapshot& whole, TaskId task, Resource measure) {
    const Task asked = whole.inputs.task(task);
    return {task, asked.request[measure], toSeconds(asked.timeLimit != forever ? asked.timeLimit : whole[task].ran)};
}

std::vector<QRectF> stackInColumns(std::span<const JobBlock> blocks, double height) {
    std::vector<QRectF> places;
    places.reserve(blocks.size());
    QPointF next;
    double right = 0;
    for (const JobBlock& block : blocks) {
        const double units = std::min(block.units, height);
        if (next.y() + units > height) {
            next = {right, 0};
        }
        right = std::max(right, places.emplace_back(next, QSizeF(block.seconds, units)).right());
        next.ry() += units;
    }
    return places;
}

} // namespace signalbox::ui
