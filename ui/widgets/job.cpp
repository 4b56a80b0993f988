#include "ui/widgets/job.h"

#include "ui/widgets/text.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

#include <mutex>
#include <queue>

namespace signalbox::ui {
namespace {

/// Carries calls to another thread. Qt's own queues would do, but ThreadSanitizer cannot see their locks.
class CallQueue {
public:
    void push(std::function<void()> call) {
        const std::scoped_lock lock(mutex_);
        calls_.push(std::move(call));
    }

    void callNext() {
        std::unique_lock lock(mutex_);
        const std::function<void()> call = std::move(calls_.front());
        calls_.pop();
        lock.unlock();
        call();
    }

private:
    std::mutex mutex_;
    std::queue<std::function<void()>> calls_;
};

/// Apart from Qt's pool, which has a thread for each core: a sort must not wait behind a load or a silent host.
class JobPool : public QThreadPool {
public:
    JobPool() : QThreadPool(QCoreApplication::instance()) { setMaxThreadCount(32); }
    ~JobPool() override { waitForDone(); }

    CallQueue toWorkers;
    CallQueue toWindow;
};

JobPool* jobPool() {
    static QPointer<JobPool> pool;
    if (pool == nullptr) {
        pool = new JobPool;
    }
    return pool;
}

} // namespace

void startInBackground(std::function<void()> work) {
    JobPool* pool = jobPool();
    pool->toWorkers.push(std::move(work));
    pool->start([pool] { pool->toWorkers.callNext(); });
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
    JobPool* pool = jobPool();
    startInBackground([this, pool, control = control_, work = std::move(work), failed = std::move(failed)] {
        std::function<void()> finish;
        try {
            finish = work(*control);
        } catch (const std::exception& error) {
            finish = [failed, problem = errorText(error)] {
                failed ? failed(problem) : qWarning("%s", qPrintable(problem));
            };
        }
        pool->toWindow.push([this, control, finish = std::move(finish)] {
            if (!control->cancelled) {
                control_.reset();
                finish();
            }
        });
        QMetaObject::invokeMethod(pool, [pool] { pool->toWindow.callNext(); }, Qt::QueuedConnection);
    });
}

} // namespace signalbox::ui
