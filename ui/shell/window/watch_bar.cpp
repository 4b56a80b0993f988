#include "core/live/watch/watching.h"
#include "core/model/quantities.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/window/bars.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QPainter>

namespace signalbox::ui {
namespace {

QString watchedClusterText(const ClusterStatus& cluster) {
    if (cluster.simulated) {
        return "This cluster is simulated: its jobs, users and nodes are made up.";
    }
    return QString("%1, %2.").arg(cluster.name.empty() ? "The cluster" : qs(cluster.name),
                                  cluster.login.empty() ? "from this computer" : "through " + qs(cluster.login));
}

QString freshnessText(const RunWatcher& run, const Freshness& freshness) {
    using std::chrono::floor;
    const Duration age = freshness.age.value_or(Duration());
    const QString ago = age < std::chrono::seconds(1)   ? "just now"
                        : age < std::chrono::minutes(2) ? qs(formatDuration(floor<std::chrono::seconds>(age))) + " ago"
                                                        : qs(formatDuration(floor<std::chrono::minutes>(age))) + " ago";
    const QString every = qs(formatDuration(freshness.every));
    if (!run.stale()) {
        return QString("It is read every %1, and was last read %2.").arg(every, ago);
    }
    QString text = "Stale: last read at " + nearTimeText(*run.latest(), run.latest()->now) +
                   (freshness.age ? ", " + ago + ". " : ". ");
    if (!run.active()) {
        return text + "It is not being watched.";
    }
    const QString problem = capitalised(firstLine(messageText(freshness.problem).simplified(), 300));
    text += problem.isEmpty() ? "The cluster is slow to answer." : problem.endsWith('.') ? problem : problem + '.';
    return text + " The next try is within " + every + '.';
}

/// Says which cluster is watched, whether it is simulated, and how fresh all that is shown is.
class WatchBar : public QWidget {
public:
    explicit WatchBar(PageContext& context)
        : run_(context.run()), resume_(buttonFor(context.action(Command::ResumeWatch))) {
        text_->setObjectName("freshness");
        text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        row(this, 0, 8, {icon_, {text_, 1}, resume_})->setContentsMargins(13, 4, 8, 5);
        ageing_.setInterval(1000);
        connect(&ageing_, &QTimer::timeout, this, &WatchBar::refresh);
        connect(&run_, &RunWatcher::updated, this, &WatchBar::refresh);
        refresh();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), blend(color(ink_), color(Ink::Surface), run_.stale() ? 0.25 : 0.1));
        painter.fillRect(0, height() - 1, width(), 1, color(Ink::Border));
    }

private:
    void refresh() {
        const WatchHandlePtr watch = run_.watchHandle();
        const ClusterStatus* cluster = watch ? run_.latest()->cluster.get() : nullptr;
        setVisible(cluster != nullptr);
        if (cluster == nullptr) {
            ageing_.stop();
            return;
        }
        ageing_.start();
        ink_ = run_.stale() ? Ink::Warning : cluster->simulated ? Ink::Accent : Ink::Good;
        icon_->setIcon(run_.stale() ? "warning" : "pulse", ink_);
        const bool elsewhere = run_.active() && !watch->pollsHere();
        text_->setText(watchedClusterText(*cluster) + ' ' + freshnessText(run_, watch->freshness()) +
                       (elsewhere ? " The watch goes on when the window closes." : ""));
        resume_->setVisible(!run_.active());
        update();
    }

    RunWatcher& run_;
    Ink ink_ = Ink::Good;
    IconLabel* icon_ = new IconLabel(16);
    QLabel* text_ = plainLabel();
    QWidget* resume_;
    QTimer ageing_;
};

} // namespace

QWidget* makeWatchBar(PageContext& context) {
    return new WatchBar(context);
}

} // namespace signalbox::ui
