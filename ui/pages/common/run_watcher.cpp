#include "ui/pages/common/run_watcher.h"

#include "core/analysis/cut.h"
#include "core/live/watch/watching.h"
#include "core/run/dated.h"
#include "ui/widgets/text.h"

#include <QCoreApplication>

namespace signalbox::ui {

RunWatcher::RunWatcher() {
    timer_.setInterval(100);
    connect(&timer_, &QTimer::timeout, this, &RunWatcher::poll);
}

void RunWatcher::watch(RunHandlePtr run) {
    seeking_.cancel();
    cutting_.cancel();
    auto previous = std::make_shared<std::pair<RunHandlePtr, std::array<SnapshotPtr, 4>>>(
        std::exchange(run_, std::move(run)),
        std::array{std::move(published_), std::move(latest_), std::move(past_), std::move(cut_)});
    range_.reset();
    cursor_.reset();
    labels_.reset();
    answers_.clear();
    status_ = run_ ? run_->status() : RunStatus{};
    published_ = run_ ? run_->snapshot() : nullptr;
    latest_ = run_ ? prepared(published_) : nullptr;
    stale_ = isStaleNow();
    timer_.start();
    Q_EMIT replaced();
    Q_EMIT updated();
    discardInBackground(std::move(previous));
}

std::shared_ptr<WatchHandle> RunWatcher::watchHandle() const {
    return std::dynamic_pointer_cast<WatchHandle>(run_);
}

bool RunWatcher::isStaleNow() const {
    const std::shared_ptr<WatchHandle> watch = watchHandle();
    return watched() && (!watch || !status_.active() || watch->freshness().stale);
}

SnapshotPtr RunWatcher::prepared(SnapshotPtr snapshot) const {
    snapshot = dated(std::move(snapshot), status_.info, zone_);
    if (!watched()) {
        return snapshot;
    }
    // A watch's snapshots share little, so freeing one is slow. Whichever page lets go of it last must not do that.
    const Snapshot* const pointer = snapshot.get();
    return {pointer, [owner = std::move(snapshot)](const Snapshot*) mutable {
                QCoreApplication::closingDown() ? owner.reset() : discardInBackground(std::move(owner));
            }};
}

void RunWatcher::relabel(const std::string& name, const std::string& notes) {
    labels_ = {name, notes};
    std::tie(status_.info.name, status_.info.notes) = *labels_;
    Q_EMIT updated();
}

void RunWatcher::send(RunRequest request) {
    if (run_) {
        answers_.push_back(run_->send(std::move(request)));
        timer_.start();
    }
}

void RunWatcher::poll() {
    if (!run_) {
        timer_.stop();
        return;
    }
    // The status is read first: if it says that the run is over, the snapshot is then the final one.
    RunStatus status = run_->status();
    SnapshotPtr snapshot = run_->snapshot();
    if (labels_) {
        std::tie(status.info.name, status.info.notes) = *labels_;
    }
    bool changed = snapshot != published_ || status.state != status_.state || status.speed != status_.speed ||
                   status.problem != status_.problem;
    status_ = std::move(status);
    if (snapshot != published_) {
        published_ = std::move(snapshot);
        latest_ = prepared(published_);
    }
    const bool stale = isStaleNow();
    changed = std::exchange(stale_, stale) != stale || changed;
    if (!status_.active() && status_.state != RunState::Loading && answers_.empty()) {
        timer_.stop();
    }
    if (changed) {
        announce();
    }
    collectAnswers();
}

void RunWatcher::collectAnswers() {
    QString refusal;
    std::erase_if(answers_, [&](std::future<void>& answer) {
        if (answer.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            return false;
        }
        try {
            answer.get();
        } catch (const std::exception& error) {
            refusal = errorText(error);
        }
        return true;
    });
    if (!refusal.isEmpty()) {
        Q_EMIT refused(refusal);
    }
}

void RunWatcher::setCursor(std::optional<Time> cursor) {
    cursor_ = cursor;
    if (!cursor_ || !run_) {
        seeking_.cancel();
        if (std::exchange(past_, nullptr)) {
            announce();
        }
    } else if (!seeking_.busy()) {
        seek();
    }
}

void RunWatcher::setRange(std::optional<TimeRange> range) {
    cutting_.cancel();
    cut_.reset();
    range_ = run_ ? range : std::nullopt;
    announce();
}

void RunWatcher::setZone(std::string zone) {
    zone_ = std::move(zone);
    if (run_) {
        latest_ = prepared(published_);
        setCursor(cursor_);
        setRange(range_);
    }
}

void RunWatcher::announce() {
    if (range_ && !cutting_.busy()) {
        cut();
    }
    Q_EMIT updated();
}

void RunWatcher::cut() {
    cutting_.start([whole = shown(), range = *range_](Job::Control&) { return cutTo(*whole, range); },
                   [this, whole = shown()](SnapshotPtr part) {
                       discardInBackground(std::exchange(cut_, std::move(part)));
                       if (whole != shown()) {
                           cut();
                       }
                       Q_EMIT updated();
                   },
                   [this](const QString& problem) { Q_EMIT refused(problem); });
}

void RunWatcher::seek() {
    // Each seek finishes and is shown before the next starts. Cancelling it for a newer one would show nothing until
    // the user stopped dragging.
    seeking_.start([run = run_, time = *cursor_](Job::Control&) { return run->snapshotAt(time); },
                   [this, time = *cursor_](SnapshotPtr snapshot) {
                       past_ = prepared(std::move(snapshot));
                       if (cursor_ != time) {
                           seek();
                       }
                       announce();
                   },
                   [this](const QString& problem) { Q_EMIT refused(problem); });
}

} // namespace signalbox::ui

#include "moc_run_watcher.cpp"
