#include "ui/widgets/job.h"

#include "ui/widgets/text.h"

#include <QCoreApplication>
#include <QFutureWatcher>
#include <QPointer>
#include <QThreadPool>
#include <QtConcurrentRun>

namespace signalbox::ui {
namespace {

/// Qt's global pool has only a thread for each core, and a sort must not wait behind a load or an unresponsive host.
QThreadPool* jobPool() {
    static QPointer<QThreadPool> pool;
    if (pool == nullptr) {
        pool = new QThreadPool(QCoreApplication::instance());
        pool->setMaxThreadCount(32);
    }
    return pool;
}

} // namespace

void startInBackground(std::function<void()> work) {
    jobPool()->start(std::move(work));
}

void discardInBackground(std::shared_ptr<const void> value) {
    startInBackground([value = std::move(value)]() mutable { value.reset(); });
}

void finishBackgroundWork() {
    jobPool()->waitForDone();
}

void Job::cancel() {
    if (control_) {
        control_->cancelled = true;
        control_.reset();
    }
}

void Job::submit(std::function<Callback(Control&)> work, Failed failed) {
    cancel();
    control_ = std::make_shared<Control>();
    auto* watcher = new QFutureWatcher<Callback>(jobPool());
    QObject::connect(watcher, &QFutureWatcherBase::finished, watcher, [this, watcher, control = control_] {
        const Callback callback = watcher->future().takeResult();
        watcher->deleteLater();
        if (!control->cancelled) {
            control_.reset();
            callback();
        }
    });
    auto guarded = [control = control_, work = std::move(work), failed = std::move(failed)]() -> Callback {
        try {
            return work(*control);
        } catch (const std::exception& error) {
            return [failed, problem = errorText(error)] {
                failed ? failed(problem) : qWarning("%s", qPrintable(problem));
            };
        }
    };
    watcher->setFuture(QtConcurrent::run(jobPool(), std::move(guarded)));
}

} // namespace signalbox::ui
