#include "ui/shell/inspector/output_view.h"

#include "core/live/live.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text.h"

#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>

namespace signalbox::ui {
namespace {

constexpr std::size_t mostOutputBytes = std::size_t{32} * 1024;

/// As a terminal would leave it: without colour codes, and with only the last state of a line that was redrawn.
QString asOnTerminal(const std::string& bytes) {
    static const QRegularExpression noise("\x1b\\[[0-9;?]*[A-Za-z]|^[^\n]*\r(?=[^\r\n])|\r",
                                          QRegularExpression::MultilineOption);
    QString text = qs(bytes).remove(noise);
    text.chop(text.endsWith('\n') ? 1 : 0);
    return text;
}

} // namespace

OutputView::OutputView() {
    setAccessibleName("Output");
    setReadOnly(true);
    setFont(scaled(QFontDatabase::systemFont(QFontDatabase::FixedFont), 0.95));
    setWordWrapMode(QTextOption::WrapAnywhere);
    setFixedHeight(fontMetrics().height() * 11);
    setFrameShape(QFrame::NoFrame);
    viewport()->setBackgroundRole(QPalette::Window);
    refetchTimer_.setSingleShot(true);
    refetchTimer_.setInterval(1000);
    connect(&refetchTimer_, &QTimer::timeout, this, &OutputView::fetch);
}

void OutputView::follow(const RunHandlePtr& run, AttemptId attempt, bool running) {
    const bool same = run == run_.lock() && attempt == attempt_;
    if (same && running == running_) {
        return;
    }
    run_ = run;
    attempt_ = attempt;
    running_ = running;
    if (!same) {
        display({.note = "Fetching…"});
    }
    fetch();
}

void OutputView::fetch() {
    refetchTimer_.stop();
    fetching_.cancel();
    if (const RunHandlePtr run = run_.lock()) {
        const auto done = [this](const TaskOutput& output) {
            display(output);
            if (running_) {
                refetchTimer_.start();
            }
        };
        fetching_.start([run, attempt = attempt_](Job::Control&) { return taskOutput(*run, attempt, mostOutputBytes); },
                        done, [done](const QString& problem) { done({.note = problem.toStdString()}); });
    }
}

void OutputView::display(const TaskOutput& output) {
    QStringList parts;
    if (output.truncated) {
        parts << "[only the end is shown]";
    }
    if (!output.out.empty()) {
        parts << asOnTerminal(output.out);
    }
    if (!output.err.empty()) {
        parts << "[standard error]" << asOnTerminal(output.err);
    }
    setPlaceholderText(output.note.empty() ? "It has printed nothing." : qs(output.note));
    if (const QString text = parts.join('\n'); std::exchange(shown_, text) != text) {
        const int position = verticalScrollBar()->value();
        const bool atEnd = position == verticalScrollBar()->maximum();
        setPlainText(text);
        verticalScrollBar()->setValue(atEnd ? verticalScrollBar()->maximum() : position);
    }
}

} // namespace signalbox::ui
