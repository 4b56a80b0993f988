#include "ui/widgets/job.h"

#include "ui/widgets/text.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

namespace signalbox::ui {
namespace {

/// Apart from Qt's pool, which has a thread for each core: a sort must not wait behind a load or a silent host.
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

void Job::submit(std::function<std::function<void()>(Control&)> work, Failed failed) {
    cancel();
    control_ = std::make_shared<Control>();
    QThreadPool* pool = jobPool();
    pool->start([this, pool, control = control_, work = std::move(work), failed = std::move(failed)] {
        std::function<void()> finish;
        try {
            finish = work(*control);
        } catch (const std::exception& error) {
            finish = [failed, problem = errorText(error)] {
                failed ? failed(problem) : qWarning("%s", qPrintable(problem));
            };
        }
        const auto deliver = [this, control, finish = std::move(finish)] {
            if (!control->cancelled) {
                control_.reset();
                finish();
            }
        };
        QMetaObject::invokeMethod(pool, deliver, Qt::QueuedConnection);
    });
}

} // namespace signalbox::ui
