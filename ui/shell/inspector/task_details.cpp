#include "ui/shell/inspector/task_details.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/current_estimates.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"
#include "core/run/guesses.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/inspector/candidate_bars.h"
#include "ui/shell/inspector/facts.h"
#include "ui/shell/inspector/output_view.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>

namespace signalbox::ui {
namespace {

using FactList = std::vector<std::pair<QString, QString>>;

QString estimateText(const Snapshot& snapshot, const Estimate& estimate) {
    const bool ranged = estimate.low != never && estimate.high != never;
    return clockText(snapshot, estimate.expected) +
           (ranged ? "\n" + clockText(snapshot, estimate.low) + " to " + clockText(snapshot, estimate.high)
                   : QString());
}

QString spanText(Time from, Time to) {
    return from == never || to == never || to <= from ? QString() : qs(formatDuration(to - from));
}

QString dependenciesText(const RunInputs& inputs, const std::vector<TaskId>& after) {
    constexpr std::size_t most = 8;
    QStringList names;
    for (const TaskId other : after | std::views::take(most)) {
        names << qs(inputs.taskName(other));
    }
    return names.join(", ") + (after.size() > most ? " and " + countText(after.size() - most) + " more" : QString());
}

/// What only a log can say, of a job of its own run.
FactList loggedFacts(const Snapshot& snapshot, TaskId id) {
    const Recording* recording = isRecorded(snapshot.inputs) ? snapshot.inputs.recording(id) : nullptr;
    if (recording == nullptr) {
        return {};
    }
    const TaskRecord& record = snapshot[id];
    const Time arrival = snapshot.inputs.arrival(id);
    return {{"Logged state", qs(nameOf(recording->state))},
            {"Exit code", recording->exitCode ? QString::number(*recording->exitCode) : QString()},
            {"Nodes", qs(recording->host).left(600)},
            {"Waited", spanText(record.arrival, std::min({record.start, record.finish, snapshot.now}))},
            {"Ran", spanText(record.start, std::min(record.finish, snapshot.now))},
            {"CPU time used", recording->cpuTime < forever ? qs(formatDuration(recording->cpuTime)) : QString()},
            {"Memory used", recording->memoryUsed ? qs(formatBytes(*recording->memoryUsed)) : QString()},
            {"Submitted", recording->held > Duration() ? clockText(snapshot, arrival - recording->held) : QString()}};
}

/// What is expected of a watched job, and what Slurm says of it.
FactList forecastFacts(const Snapshot& snapshot, TaskId id) {
    const JobForecast forecast = forecastFor(snapshot, id);
    const QueueEntry* entry = snapshot.cluster ? snapshot.cluster->entryOf(id) : nullptr;
    FactList facts{{"Start", entry != nullptr ? forecastText(snapshot, forecast.start) : QString()},
                   {"Finish", forecastText(snapshot, forecast.finish)},
                   {"Slurm's start", nearTimeText(snapshot, slurmEstimateFor(snapshot, id))}};
    if (entry != nullptr) {
        facts.insert(facts.end(), {{"Slurm's reason", qs(entry->reason).left(600)},
                                   {"Priority", QString::number(entry->priority, 'g', 12)},
                                   {"Dependency", qs(entry->dependency).left(600)}});
    }
    return facts;
}

FactList timeFacts(const Snapshot& snapshot, TaskId id) {
    const TaskRecord& record = snapshot[id];
    const Task task = snapshot.inputs.task(id);
    const QString zone = snapshot.calendar ? qs(zoneText(*snapshot.calendar)) : QString();
    if (isWatch(snapshot)) {
        const bool held = isHeld(snapshot, id);
        return {{"Arrival", clockText(snapshot, task.arrival)},
                {"Started", clockText(snapshot, record.start)},
                {"Ended", clockText(snapshot, record.finish)},
                {"First forecast", held ? QString() : forecastText(snapshot, record.startEta)},
                {"Its finish", held ? QString() : forecastText(snapshot, record.eta)},
                {"Dates are in", zone}};
    }
    return {{"Arrival", clockText(snapshot, task.arrival)},
            {"Start", clockText(snapshot, record.start)},
            {"Likely start", record.phase == TaskPhase::Waiting && record.latestStartEta.expected >= snapshot.now
                                 ? clockText(snapshot, record.latestStartEta.expected)
                                 : QString()},
            {"Finish", clockText(snapshot, record.finish)},
            {"Deadline", clockText(snapshot, task.deadline()) + (record.missed ? ", missed" : "")},
            {"ETA now", record.ended() || record.latestEta == record.eta
                            ? QString()
                            : estimateText(snapshot, currentEta(snapshot, record))},
            {"First ETA", estimateText(snapshot, record.eta)},
            {"Dates are in", zone}};
}

/// What it runs, and with which values. A pickled call's arguments are not text, and are left out.
FactList workFacts(const RunInputs& inputs, TaskId id) {
    constexpr std::size_t mostValues = 100;
    const Task task = inputs.task(id);
    const Function& function = inputs.catalog()[task.function];
    if (taskKindOf(inputs, id) == TaskKind::Pickled) {
        return {{"Python call", qs(function.name).left(600)}};
    }
    const bool runnable = task.command || function.isRunnable();
    FactList facts{{"Command", runnable ? qs(shownCommand(inputs, id)).left(600) : QString()}};
    const auto values = runnable ? shownValues(inputs, id) : task.details().parameters;
    for (const auto& [name, value] : values | std::views::take(mostValues)) {
        facts.emplace_back('{' + firstLine(qs(name), 16) + '}', value.empty() ? "(empty)" : qs(value).left(600));
    }
    return facts;
}

FactList taskFacts(const Snapshot& snapshot, TaskId id) {
    const Catalog& catalog = snapshot.inputs.catalog();
    const Task task = snapshot.inputs.task(id);
    const Function& function = catalog[task.function];
    const JobOptions& options = catalog[task.jobClass];
    FactList facts{
        {qs(wordsOf(snapshot).function.title), qs(function.name)},
        {"User", task.user ? qs(catalog.users()[task.user]) : QString()},
        {"Request", qs(formatResources(task.request)) + (task.nodes > 1 ? " on " + counted(task.nodes, "node") : "")},
        {"Partition", task.partition ? qs(catalog.partitions()[task.partition]) : QString()},
        {"Account", qs(options.account)},
        {"QOS", qs(options.qos)},
        {"Constraint", qs(options.constraint)},
        {"Reservation", qs(options.reservation)},
        {"Time limit", task.timeLimit < forever ? qs(formatDuration(task.timeLimit)) : QString()},
        {"After", dependenciesText(snapshot.inputs, task.details().after)}};
    for (const TaskFieldInfo& field : taskFields | std::views::filter(&TaskFieldInfo::isShown)) {
        facts.emplace_back(field.title, qs(field.textIn(task.details())).left(600));
    }
    std::ranges::copy(loggedFacts(snapshot, id), std::back_inserter(facts));
    std::ranges::copy(timeFacts(snapshot, id), std::back_inserter(facts));
    return facts;
}

QString nodesText(const Catalog& catalog, const Allocation& allocation) {
    if (allocation.shares.empty()) {
        return {};
    }
    const QString first = qs(catalog.nodeName(allocation.shares.front().node));
    return allocation.shares.size() == 1 ? first : first + " and " + countText(allocation.shares.size() - 1) + " more";
}

FactList attemptFacts(const Snapshot& snapshot, const AttemptRecord& attempt) {
    const auto until = [&](Time time) { return std::min({time, attempt.ended, snapshot.now}); };
    const Allocation& allocation = attempt.allocation;
    const bool trains = allocation.workers() > 0;
    return {{"Node", attempt.pending ? QString() : nodesText(snapshot.inputs.catalog(), allocation)},
            {"Slurm job", attempt.job ? QString::number(attempt.job.index()) : QString()},
            {"Far memory", allocation.farMemory() > Bytes() ? qs(formatBytes(allocation.farMemory())) : QString()},
            {"Size", trains ? counted(static_cast<std::size_t>(allocation.servers()), "server") + ", " +
                                  counted(static_cast<std::size_t>(allocation.workers()), "worker")
                            : QString()},
            {"Transfer", spanText(attempt.bound, attempt.staged)},
            {"Queued", spanText(attempt.staged != never ? attempt.staged : attempt.bound, until(attempt.sent))},
            {allocatedAt(attempt) == attempt.sent ? "Cold start" : "Pending",
             spanText(attempt.sent, until(attempt.started))},
            {"Ran", spanText(attempt.started, until(never))},
            {"Exit code", attempt.exitCode ? QString::number(*attempt.exitCode) : QString()},
            {"Message", qs(snapshot.messageOf(attempt)).left(1000)}};
}

QString attemptTitle(const Snapshot& snapshot, const AttemptRecord& attempt) {
    const char* unended = attempt.sent == never ? "queued" : attempt.pending ? "pending" : "running";
    const QString state = attempt.exit ? qs(nameOf(*attempt.exit)).replace('-', ' ') : unended;
    const QString kind =
        attempt.kind == AttemptKind::First || attempt.id.isProbe() ? QString() : " (" + qs(nameOf(attempt.kind)) + ")";
    return QString(attempt.id.isProbe() ? "Probe %1%2: %3 on %4" : "Attempt %1%2: %3 on %4")
        .arg(QString::number(attempt.id.ordinal()), kind, state, qs(snapshot.inputs.catalog()[attempt.endpoint].name));
}

} // namespace

TaskDetails::TaskDetails(PageContext& context)
    : context_(context), why_(new Explanation("why")), unblock_(new Explanation("unblock")),
      warnings_(new Explanation("warnings")), guess_(new Explanation("guess")), heading_(plainLabel({}, Tone::Heading)),
      forecast_(new Facts), work_(new Facts), facts_(new Facts), attemptPart_(new QWidget),
      attemptChoice_(narrowComboBox("Attempt")), whyHere_(new Explanation("whyHere")), candidates_(new CandidateBars),
      attemptFacts_(new Facts), output_(new OutputView),
      enlargeOutput_(button("Show Output in a Window", "fullscreen", [this] { output_->enlarge(); })) {
    connect(attemptChoice_, &QComboBox::activated, this, &TaskDetails::showAttempt);
    column(attemptPart_, 0, 10, {attemptChoice_, output_, enlargeOutput_, whyHere_, candidates_, attemptFacts_});
    QVBoxLayout* layout =
        column(this, 0, 12, {forecast_, work_, why_, unblock_, warnings_, guess_, attemptPart_, heading_});
    layout->addSpacing(-8);
    layout->addWidget(facts_);
    layout->addStretch(1);
}

void TaskDetails::present(const SnapshotPtr& snapshot, TaskId task) {
    if (std::exchange(task_, task) != task) {
        attemptChoice_->clear();
        const FactList work = workFacts(snapshot->inputs, task);
        work_->setFacts(work);
        work_->setVisible(std::ranges::any_of(work, [](const auto& fact) { return !fact.second.isEmpty(); }));
    }
    snapshot_ = snapshot;
    const WaitExplanation waiting = whyWaiting(*snapshot, task);
    if (waiting.why.empty()) {
        why_->explain("Why it did not complete", messageText(whyEnded(*snapshot, task)));
    } else {
        why_->explain("Why it waits", qs(waiting.why));
    }
    unblock_->explain("What would let it start", qs(waiting.unblock));
    warnings_->explain("Warnings", messageText(qsList(warningsAbout(*snapshot, task)).join('\n').toStdString()));
    guess_->explain("What is guessed", qs(guessAbout(snapshot->inputs, task)));
    heading_->setText("The " + qs(wordsOf(*snapshot).task.one));
    forecast_->setFacts(forecastFacts(*snapshot, task));
    forecast_->setVisible(snapshot->cluster && isActive((*snapshot)[task]));
    facts_->setFacts(taskFacts(*snapshot, task));
    listAttempts();
    showAttempt();
}

void TaskDetails::clear() {
    snapshot_.reset();
    task_ = {};
    output_->follow(nullptr, {}, false);
}

void TaskDetails::listAttempts() {
    const bool onLatest = attemptChoice_->currentIndex() == attemptChoice_->count() - 1;
    // A log tells of no attempts, nor why a job went where it did.
    attempts_ = isRecorded(snapshot_->inputs) ? std::vector<AttemptIndex>() : snapshot_->attemptsOf(task_);
    while (std::cmp_greater(attemptChoice_->count(), attempts_.size())) {
        attemptChoice_->removeItem(attemptChoice_->count() - 1);
    }
    for (int line = 0; const AttemptIndex attempt : attempts_) {
        const QString title = attemptTitle(*snapshot_, (*snapshot_)[attempt]);
        if (line == attemptChoice_->count()) {
            attemptChoice_->addItem(title);
        } else if (attemptChoice_->itemText(line) != title) {
            attemptChoice_->setItemText(line, title);
        }
        ++line;
    }
    if (onLatest) {
        attemptChoice_->setCurrentIndex(attemptChoice_->count() - 1);
    }
}

void TaskDetails::showAttempt() {
    attemptPart_->setVisible(!attempts_.empty());
    if (attempts_.empty()) {
        output_->follow(nullptr, {}, false);
        return;
    }
    const AttemptIndex index = attempts_.at(static_cast<std::size_t>(attemptChoice_->currentIndex()));
    const AttemptRecord& attempt = (*snapshot_)[index];
    const Catalog& catalog = snapshot_->inputs.catalog();
    whyHere_->explain("Why " + qs(catalog[attempt.endpoint].name) + "?", qs(whyHere(*snapshot_, index)));
    candidates_->setChoice(snapshot_->choiceOf(attempt), catalog);
    attemptFacts_->setFacts(attemptFacts(*snapshot_, attempt));

    const RunWatcher& run = context_.run();
    const bool prints = run.live() && attempt.sent != never;
    output_->setVisible(prints);
    enlargeOutput_->setVisible(prints);
    output_->follow(prints ? run.handle() : nullptr, attempt.id, !attempt.exit && run.active(),
                    prints && taskKindOf(snapshot_->inputs, task_) == TaskKind::Pickled);
}

} // namespace signalbox::ui
