#include "ui/shell/inspector/inspector.h"

#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/model/quantities.h"
#include "core/run/guesses.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/inspector/facts.h"
#include "ui/shell/inspector/task_details.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QPainter>
#include <QToolButton>

namespace signalbox::ui {
namespace {

QWidget* commandButtons(const PageContext& context, std::initializer_list<Command> commands) {
    auto* holder = new QWidget;
    holder->setLayout(context.buttonRow(commands));
    return holder;
}

std::vector<std::pair<QString, QString>> endpointFacts(const Snapshot& snapshot, EndpointId id) {
    const Catalog& catalog = snapshot.inputs.catalog();
    const EndpointInfo& endpoint = catalog[id];
    const EndpointRecord& record = snapshot[id];
    Resources offered = endpoint.perNode;
    offered.memory = offered.memory.isUnlimited() ? Bytes() : offered.memory;
    offered.bandwidth = offered.bandwidth.isUnlimited() ? BitRate() : offered.bandwidth;
    const bool live = snapshot.inputs.mode() == Mode::Live;
    const Bytes far = endpoint.farMemory + endpoint.farMemoryPerNode * endpoint.nodes;
    const std::optional<PilotSpec>& pilot = endpoint.access.pilot;
    return {{"Pilots",
             pilot ? QString("%1 running, %2 pending; %3")
                         .arg(countText(record.pilotsRunning), countText(record.pilotsPending), pilotSpecText(*pilot))
                   : QString()},
            {"Nodes", countText(pilot ? record.pilotsRunning * pilot->nodes : endpoint.nodes)},
            {"Each has", qs(formatResources(offered)) + (sizeIsGuessed(snapshot.inputs, id) ? " (guessed)" : "")},
            {"Allocated", record.running > 0 ? qs(formatResources(record.held)) : "nothing"},
            {"Far memory", far > Bytes() ? qs(formatBytes(record.farMemory) + " of " + formatBytes(far)) : QString()},
            {"Running", countText(record.running)},
            {"Queued", countText(record.queued)},
            {"Succeeded", countText(record.succeeded)},
            {"Failed", countText(record.failed)},
            {"Blocked for", blockedText(snapshot, id)},
            {"Health", qs(nameOf(record.health)) + ", " + qs(nameOf(record.warmth))},
            {pilot ? "Queue wait" : "Launch time",
             endpoint.launchTime > Duration{} ? qs(formatDuration(endpoint.launchTime)) : QString()},
            {"Group", qs(endpoint.group)},
            {"Site", qs(endpoint.site)},
            {"Partitions", joined(endpoint.partitions)},
            {"Back end", live ? qs(endpoint.access.kind().name) : QString()},
            {"Hosts", live ? firstLine(joined(endpoint.access.hosts)) : QString()}};
}

QString phaseText(const Snapshot& snapshot, TaskId task) {
    const TaskRecord& record = snapshot[task];
    const QString word = capitalised(qs(stateNameOf(snapshot, task)));
    if (isRecorded(snapshot.inputs) && record.start != never) {
        return isWatch(snapshot) ? word : word + ", as the log says";
    }
    if (isHeld(snapshot, task)) {
        return "Held";
    }
    switch (record.phase) {
    case TaskPhase::Future:
        return "Yet to arrive";
    case TaskPhase::Waiting:
        return word + "; arrived " + qs(formatDuration(snapshot.now - record.arrival)) + " ago";
    case TaskPhase::Completed:
        return word + ' ' + qs(formatDuration(record.finish - record.arrival)) + " after it arrived";
    default:
        return record.endpoint ? word + " on " + qs(snapshot.inputs.catalog()[record.endpoint].name) : word;
    }
}

} // namespace

Inspector::Inspector(PageContext& context)
    : context_(context), title_(new ElidedLabel), state_(new ElidedLabel),
      taskButtons_(commandButtons(context, {Command::CancelTask, Command::RetryTask})),
      editButton_(commandButtons(context, {Command::EditAndRetry})),
      endpointButtons_(
          commandButtons(context, {Command::DrainEndpoint, Command::BlockEndpoint, Command::BreakEndpoint})),
      task_(new TaskDetails(context)), endpoint_(new QWidget), whyIdle_(new Explanation("whyIdle")),
      endpointFacts_(new Facts) {
    setObjectName("inspector");
    setAccessibleName("Inspector");
    title_->setObjectName("inspected");
    title_->setFont(scaled(font(), 1.25, QFont::DemiBold));
    state_->setObjectName("inspectedState");
    QToolButton* close = closeButton("Close the inspector", "Close (Esc)", [&context] { context.selectTask({}); });
    close->setShortcut(Qt::Key_Escape);

    column(endpoint_, 0, 12, {whyIdle_, endpointFacts_, emptySpace()});
    auto* details = new QWidget;
    column(details, 0, 8, {task_, endpoint_})->setContentsMargins(0, 6, 8, 8);

    QHBoxLayout* heading = row({{title_, 1}, close});
    QVBoxLayout* layout =
        column(this, 0, 6, {heading, state_, taskButtons_, editButton_, endpointButtons_, scrolling(details)});
    layout->setContentsMargins(12, 8, 4, 0);
    setMinimumWidth(fontMetrics().height() * 18);

    connect(&context, &PageContext::selectionChanged, this, &Inspector::followSelection);
    connect(&context.run(), &RunWatcher::updated, this, &Inspector::refresh);
    hide();
}

QSize Inspector::sizeHint() const {
    return {fontMetrics().height() * 20, 400};
}

void Inspector::setWanted(bool wanted) {
    wanted_ = wanted;
    refresh();
}

void Inspector::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), color(Ink::Surface));
    painter.fillRect(0, 0, 1, height(), color(Ink::Border));
}

void Inspector::followSelection() {
    explaining_.cancel();
    whyIdle_->explain({}, {});
    refresh();
}

void Inspector::refresh() {
    const SnapshotPtr snapshot = context_.run().shown();
    const TaskId task = snapshot ? context_.selection().in(*snapshot) : TaskId();
    const EndpointId endpoint = context_.selectedEndpoint();
    // At the cursor, the selected task or endpoint may not have joined the run yet.
    const bool showsTask = wanted_ && snapshot && task && task.index() < snapshot->tasks.size();
    const bool showsEndpoint = wanted_ && snapshot && endpoint && endpoint.index() < snapshot->endpoints.size();
    task_->setVisible(showsTask);
    taskButtons_->setVisible(showsTask && context_.run().active() && !context_.run().watched());
    editButton_->setVisible(showsTask && context_.run().live() && canBeRetried((*snapshot)[task].phase));
    endpoint_->setVisible(showsEndpoint);
    endpointButtons_->setVisible(showsEndpoint && context_.run().active());
    showsTask ? showTask(snapshot, task) : task_->clear();
    if (showsEndpoint) {
        showEndpoint(snapshot, endpoint);
    }
    setVisible(showsTask || showsEndpoint);
}

void Inspector::showTask(const SnapshotPtr& snapshot, TaskId task) {
    const Badge mark = badgeOf(shownState(snapshot->inputs, task, (*snapshot)[task]).phase);
    title_->setText(qs(wordsOf(*snapshot).task.title) + ' ' + qs(snapshot->inputs.taskName(task)));
    state_->setText(mark.glyph + ' ' + phaseText(*snapshot, task));
    state_->setInk(mark.ink == Ink::Neutral ? Ink::MutedText : mark.ink);
    task_->present(snapshot, task);
}

void Inspector::showEndpoint(const SnapshotPtr& snapshot, EndpointId endpoint) {
    const auto [word, mark] = stateOf((*snapshot)[endpoint]);
    title_->setText(qs(snapshot->inputs.catalog()[endpoint].name));
    state_->setText(mark.glyph + ' ' + capitalised(qs(word)));
    state_->setInk(mark.ink == Ink::Neutral ? Ink::MutedText : mark.ink);
    endpointFacts_->setFacts(endpointFacts(*snapshot, endpoint));
    if (!explaining_.busy()) {
        explaining_.start([snapshot, endpoint](Job::Control&) { return whyIdle(*snapshot, endpoint); },
                          [this, snapshot](const std::string& why) {
                              whyIdle_->explain("Why it is idle", qs(why));
                              if (snapshot != context_.run().shown() &&
                                  context_.run().status().state != RunState::Running) {
                                  refresh();
                              }
                          });
    }
}

} // namespace signalbox::ui
