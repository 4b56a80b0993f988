#include "ui/widgets/progress_strip.h"

#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QProgressBar>

namespace signalbox::ui {

ProgressStrip::ProgressStrip() : doing_(new ElidedLabel), progress_(new QProgressBar) {
    progress_->setAccessibleName("Progress");
    progress_->setFixedSize(140, fontMetrics().height() - 3);
    progress_->setTextVisible(false);
    QPushButton* stop = button("Cancel", {}, [this] { cancel(); });
    stop->setFixedHeight(fontMetrics().height() + 4);
    row(this, 0, 8, {doing_, progress_, stop});
    // It stays hidden until the first tick, so that it does not flash for work that ends at once.
    timer_.setInterval(150);
    connect(&timer_, &QTimer::timeout, this, &ProgressStrip::showProgress);
    hide();
}

void ProgressStrip::cancel() {
    job_.cancel();
    end();
}

void ProgressStrip::begin(const QString& doing) {
    doing_->setText(firstLine(doing, 60));
    timer_.start();
    Q_EMIT busyChanged();
}

void ProgressStrip::end() {
    timer_.stop();
    hide();
    Q_EMIT busyChanged();
}

void ProgressStrip::fail(const QString& title, const QString& problem) {
    end();
    showProblem(window(), title, problem);
}

void ProgressStrip::showProgress() {
    constexpr int steps = 1000;
    const double progress = job_.progress();
    progress_->setRange(0, progress < 0 ? 0 : steps);
    progress_->setValue(qRound(std::max(progress, 0.0) * steps));
    show();
}

} // namespace signalbox::ui

#include "moc_progress_strip.cpp"
