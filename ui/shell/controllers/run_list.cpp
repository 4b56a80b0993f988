#include "ui/shell/controllers/run_list.h"

#include "ui/figures/results/status_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/job.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

RunState savedState(RunProgress progress) {
    return std::array{RunState::Interrupted, RunState::Finished, RunState::Stopped, RunState::Failed}.at(
        static_cast<std::size_t>(progress));
}

} // namespace

bool isStillLive(const RunInfo& info, RunState state) {
    const bool over = state == RunState::Finished || state == RunState::Stopped || state == RunState::Failed;
    return info.mode == Mode::Live && !over && info.progress == RunProgress::Unfinished;
}

QString presentModeWord(const RunInfo& info, RunState state, const Snapshot* run) {
    if (info.mode == Mode::Live && !isStillLive(info, state)) {
        return "was live";
    }
    return run != nullptr ? modeWord(info, *run) : modeWord(info);
}

QString ListedRun::title() const {
    return numberPrefix(info).replace(' ', "  ") + firstLine(qs(info.name.empty() ? info.strategy : info.name));
}

QString ListedRun::progressText() const {
    if (info.mode == Mode::Watched) {
        return state == RunState::Running ? "watching" : "saved";
    }
    if (state == RunState::Running) {
        return QString::number(100 * tasks.ended() / std::max<std::size_t>(tasks.total, 1)) + '%';
    }
    if (state == RunState::Finished && tasks.completed < tasks.total) {
        // The sidebar has no room for two long numbers.
        return "✗ " + countText(tasks.total - tasks.completed) +
               (tasks.total < 100 ? " of " + countText(tasks.total) : QString());
    }
    // Without a handle, an interrupted run looks the same as one that another process drives.
    return state == RunState::Interrupted ? "unfinished" : qs(nameOf(state));
}

RunList::RunList() {
    timer_.setInterval(200);
    connect(&timer_, &QTimer::timeout, this, &RunList::poll);
}

void RunList::setSaved(const std::vector<SavedRun>& saved) {
    for (int line = rowCount() - 1; line >= 0; --line) {
        const auto run = runs_.begin() + line;
        if (!run->handle &&
            std::ranges::none_of(saved, [&](const SavedRun& each) { return each.info.number == run->info.number; })) {
            beginRemoveRows({}, line, line);
            runs_.erase(run);
            endRemoveRows();
        }
    }
    for (const SavedRun& each : saved) {
        ListedRun run{each.info, savedState(each.info.progress), shownCounts(each.totals)};
        if (const int line = rowOf(each.info.number); line >= 0) {
            // The session may have been read before a run's last figures were saved.
            const ListedRun& known = runs_[static_cast<std::size_t>(line)];
            if (known.handle || (run.state == RunState::Interrupted && known.state != RunState::Interrupted)) {
                run = {each.info, known.state, known.tasks, known.handle};
            }
        }
        place(std::move(run));
    }
}

void RunList::adopt(const RunHandlePtr& handle) {
    place({handle->status().info, RunState::Running, shownCounts(handle->snapshot()->totals), handle});
    if (!timer_.isActive()) {
        timer_.start();
    }
}

void RunList::clear() {
    beginResetModel();
    discardInBackground(std::make_shared<std::vector<ListedRun>>(std::exchange(runs_, {})));
    endResetModel();
}

void RunList::place(ListedRun run) {
    const auto position =
        std::ranges::find_if(runs_, [&](const ListedRun& each) { return each.info.number <= run.info.number; });
    const int line = static_cast<int>(position - runs_.begin());
    if (position != runs_.end() && position->info.number == run.info.number) {
        *position = std::move(run);
        Q_EMIT dataChanged(index(line), index(line));
    } else {
        beginInsertRows({}, line, line);
        runs_.insert(position, std::move(run));
        endInsertRows();
    }
}

void RunList::poll() {
    std::vector<std::pair<RunStatus, TaskCounts>> endings;
    for (int line = 0; line < rowCount(); ++line) {
        ListedRun& run = runs_[static_cast<std::size_t>(line)];
        if (!run.handle) {
            continue;
        }
        const RunStatus status = run.handle->status();
        run.state = status.state;
        run.tasks = shownCounts(run.handle->snapshot()->totals);
        if (!status.active() && status.state != RunState::Loading) {
            endings.emplace_back(status, run.tasks).first.info = run.info;
            discardInBackground(std::move(run.handle));
        }
        Q_EMIT dataChanged(index(line), index(line));
    }
    // A run that is not saved, as the demo's watch is not, cannot be shown again once it has ended.
    if (const int line = rowOf(0); line >= 0 && !runs_[static_cast<std::size_t>(line)].handle) {
        beginRemoveRows({}, line, line);
        runs_.erase(runs_.begin() + line);
        endRemoveRows();
    }
    if (std::ranges::none_of(runs_, [](const ListedRun& run) { return run.handle != nullptr; })) {
        timer_.stop();
    }
    for (const auto& [status, tasks] : endings | std::views::reverse) {
        Q_EMIT ended(status, tasks);
    }
}

int RunList::rowOf(RunNumber number) const {
    const auto found = std::ranges::find(runs_, number, [](const ListedRun& run) { return run.info.number; });
    return found == runs_.end() ? -1 : static_cast<int>(found - runs_.begin());
}

std::vector<RunHandlePtr> RunList::active(Mode mode) const {
    std::vector<RunHandlePtr> handles;
    for (const ListedRun& run : runs_) {
        if (run.handle && run.info.mode == mode && run.handle->status().active()) {
            handles.push_back(run.handle);
        }
    }
    return handles;
}

int RunList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(runs_.size());
}

QVariant RunList::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const ListedRun& run = runs_[static_cast<std::size_t>(index.row())];
    const auto summary = [&] {
        return QString("%1\n%2%3, %4\n%5\n%6")
            .arg(run.title(), capitalised(modeWord(run.info)),
                 run.info.mode == Mode::Watched ? QString() : " under " + qs(run.info.strategy), run.progressText(),
                 outcomesText(run.tasks), qs(run.info.notes).left(1000))
            .trimmed();
    };
    switch (role) {
    case Qt::DisplayRole:
        return run.title();
    case Qt::AccessibleDescriptionRole:
        return summary();
    case Qt::ToolTipRole:
        return literalRichText(summary());
    default:
        return {};
    }
}

} // namespace signalbox::ui

#include "moc_run_list.cpp"
