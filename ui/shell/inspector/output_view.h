#pragma once

#include "core/run/run_handle.h"
#include "ui/widgets/job.h"

#include <QPlainTextEdit>
#include <QPointer>
#include <QTimer>

namespace signalbox::ui {

/// The end of what an attempt has printed, fetched in the background, and again every second while it runs.
class OutputView : public QPlainTextEdit {
public:
    /// `mostBytes` is for each stream.
    explicit OutputView(std::size_t mostBytes = std::size_t{32} * 1024);

    /// A null run shows nothing. A pickled call's output is followed by the text of its value or exception.
    void follow(const RunHandlePtr& run, AttemptId attempt, bool running, bool pickled = false);

    /// Shows more of it in a large dialog, which goes on following the attempt.
    void enlarge();

    [[nodiscard]] QSize sizeHint() const override;

private:
    void fetch();
    void display(const TaskOutput& output, const QString& outcome = {});

    std::size_t mostBytes_;
    QPointer<OutputView> enlarged_;
    std::weak_ptr<RunHandle> run_;
    AttemptId attempt_;
    bool running_ = false;
    bool pickled_ = false;
    QString shown_;
    Job fetching_;
    QTimer refetchTimer_;
};

} // namespace signalbox::ui
