#pragma once

#include "ui/widgets/job.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace signalbox::ui {

/// Runs what the user is waiting for, one thing at a time, and shows its progress and a Cancel button meanwhile.
class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    ProgressStrip();

    /// Cancels the work under way; see Job::start(). `doing` is such as "Reading kth.swf". If the work throws, a
    /// message titled `failure` says why.
    template <typename Work, typename Done>
    void start(const QString& doing, const QString& failure, Work work, Done done) {
        job_.start(
            std::move(work),
            [this, done = std::move(done)](auto&&... result) {
                end();
                done(std::forward<decltype(result)>(result)...);
            },
            [this, failure](const QString& problem) { fail(failure, problem); });
        begin(doing);
    }

    void cancel();
    [[nodiscard]] bool busy() const { return job_.busy(); }

Q_SIGNALS:
    void busyChanged();

private:
    void begin(const QString& doing);
    void end();
    void fail(const QString& title, const QString& problem);
    void showProgress();

    Job job_;
    QTimer timer_;
    QLabel* doing_;
    QProgressBar* progress_;
};

} // namespace signalbox::ui
