#pragma once

#include "core/run/run_handle.h"
#include "ui/widgets/job.h"

#include <QPlainTextEdit>
#include <QTimer>

namespace signalbox::ui {

/// The end of what an attempt has printed, fetched in the background, and again every second while it runs.
class OutputView : public QPlainTextEdit {
public:
    OutputView();

    /// A null run shows nothing. A pickled call's output is followed by the text of its value or exception.
    void follow(const RunHandlePtr& run, AttemptId attempt, bool running, bool pickled = false);

private:
    void fetch();
    void display(const TaskOutput& output, const QString& outcome = {});

    std::weak_ptr<RunHandle> run_;
    AttemptId attempt_;
    bool running_ = false;
    bool pickled_ = false;
    QString shown_;
    Job fetching_;
    QTimer refetchTimer_;
};

} // namespace signalbox::ui
