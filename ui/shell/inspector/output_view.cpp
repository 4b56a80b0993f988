#include "ui/shell/inspector/output_view.h"

#include "core/backends/calls/call_result.h"
#include "core/live/live.h"
#include "core/live/live_record.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text.h"
#include "ui/widgets/window_filling_dialog.h"

#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>

namespace signalbox::ui {
namespace {

/// As a terminal would leave it: without colour codes, and with only the last state of a line that was redrawn.
QString asOnTerminal(const std::string& bytes) {
    static const QRegularExpression noise("\x1b\\[[0-9;?]*[A-Za-z]|^[^\n]*\r(?=[^\r\n])|\r",
                                          QRegularExpression::MultilineOption);
    QString text = qs(bytes).remove(noise);
    text.chop(text.endsWith('\n') ? 1 : 0);
    return text;
}

/// As its worker wrote it: nothing is unpickled. Empty if the call neither returned nor raised.
QString outcomeOfCall(const RunStatus& run, AttemptId attempt, std::size_t mostBytes) {
    const std::optional<CallResult> result =
        readCallResult(LiveRecord::read(run.session, run.info.number).place(), attempt);
    if (!result) {
        return {};
    }
    const std::string text = result->traceback.empty() ? result->summary() : result->traceback;
    return (result->raised ? "[raised]\n" : "[returned]\n") +
           asOnTerminal(text).right(static_cast<qsizetype>(mostBytes));
}

} // namespace

OutputView::OutputView(std::size_t mostBytes) : mostBytes_(mostBytes) {
    setAccessibleName("Output");
    setReadOnly(true);
    setFont(scaled(QFontDatabase::systemFont(QFontDatabase::FixedFont), 0.95));
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setFrameShape(QFrame::NoFrame);
    viewport()->setBackgroundRole(QPalette::Window);
    refetchTimer_.setSingleShot(true);
    refetchTimer_.setInterval(1000);
    connect(&refetchTimer_, &QTimer::timeout, this, &OutputView::fetch);
}

void OutputView::follow(const RunHandlePtr& run, AttemptId attempt, bool running, bool pickled) {
    const bool same = run == run_.lock() && attempt == attempt_;
    if (enlarged_ && same) {
        enlarged_->follow(run, attempt, running, pickled);
    }
    if (same && running == running_) {
        return;
    }
    run_ = run;
    attempt_ = attempt;
    running_ = running;
    pickled_ = pickled;
    if (!same) {
        display({.note = "Fetching…"});
    }
    fetch();
}

void OutputView::enlarge() {
    enlarged_ = new OutputView(8 * mostBytes_);
    enlarged_->follow(run_.lock(), attempt_, running_, pickled_);
    showEnlarged(this, "Output", enlarged_);
}

QSize OutputView::sizeHint() const {
    return QSize(16, 11) * fontMetrics().height();
}

void OutputView::fetch() {
    refetchTimer_.stop();
    fetching_.cancel();
    if (const RunHandlePtr run = run_.lock()) {
        const auto done = [this](const std::pair<TaskOutput, QString>& fetched) {
            display(fetched.first, fetched.second);
            if (running_) {
                refetchTimer_.start();
            }
        };
        fetching_.start(
            [run, attempt = attempt_, most = mostBytes_, answered = pickled_ && !running_](Job::Control&) {
                return std::pair(taskOutput(*run, attempt, most),
                                 answered ? outcomeOfCall(run->status(), attempt, most) : QString());
            },
            done, [done](const QString& problem) { done({{.note = problem.toStdString()}, {}}); });
    }
}

void OutputView::display(const TaskOutput& output, const QString& outcome) {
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
    if (!outcome.isEmpty()) {
        parts << outcome;
    }
    setPlaceholderText(output.note.empty() ? "It has printed nothing." : messageText(output.note));
    if (const QString text = parts.join('\n'); std::exchange(shown_, text) != text) {
        const int position = verticalScrollBar()->value();
        const bool atEnd = position == verticalScrollBar()->maximum();
        setPlainText(text);
        verticalScrollBar()->setValue(atEnd ? verticalScrollBar()->maximum() : position);
    }
}

} // namespace signalbox::ui
