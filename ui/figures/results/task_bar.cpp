#include "ui/figures/results/task_bar.h"

#include "core/analysis/recorded_states.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

#include <QPainter>
#include <QPainterPath>

namespace signalbox::ui {
namespace {

using PhaseCount = std::pair<TaskPhase, std::size_t>;

std::vector<PhaseCount> phaseCounts(const TaskCounts& counts) {
    std::vector<PhaseCount> parts{
        {TaskPhase::Completed, counts.completed},
        {TaskPhase::Failed, counts.failed},
        {TaskPhase::Rejected, counts.rejected},
        {TaskPhase::Lost, counts.lost},
        {TaskPhase::Cancelled, counts.cancelled},
        {TaskPhase::Running, counts.running},
        {TaskPhase::Waiting, counts.waiting},
        {TaskPhase::Future, counts.total - std::min(counts.total, counts.ended() + counts.running + counts.waiting)}};
    std::erase_if(parts, [](const PhaseCount& part) { return part.second == 0; });
    return parts;
}

std::vector<std::pair<TaskPhase, QString>> taskLegendOf(const Snapshot& run) {
    const bool recorded = isRecorded(run.inputs);
    std::vector<std::pair<TaskPhase, QString>> legend;
    for (const EndingCount& entry : recorded ? endingCounts(run.totals) : std::vector<EndingCount>()) {
        legend.emplace_back(entry.state.phase, countText(entry.count) + ' ' + qs(entry.state.word));
    }
    for (const auto& [phase, count] : phaseCounts(run.totals.tasks)) {
        if (!recorded || phase == TaskPhase::Future) {
            legend.emplace_back(phase,
                                countText(count) + ' ' + (phase == TaskPhase::Future ? "to come" : qs(nameOf(phase))));
        }
    }
    return legend;
}

} // namespace

void paintTaskBar(QPainter& painter, const QRectF& area, const TaskCounts& counts) {
    QPainterPath outline;
    outline.addRoundedRect(area, area.height() / 2, area.height() / 2);
    // A gradient with hard stops, because a clip would leave the round ends jagged.
    QLinearGradient parts(area.topLeft(), area.topRight());
    const QColor empty = blend(color(Ink::Border), color(Ink::Window), 0.7);
    parts.setColorAt(0, empty);
    double from = 0;
    for (const auto& [phase, count] : phaseCounts(counts)) {
        const double to = std::min(1.0, from + static_cast<double>(count) / static_cast<double>(counts.total));
        const QColor fill = phase == TaskPhase::Future    ? empty
                            : phase == TaskPhase::Waiting ? color(Ink::Orange)
                                                          : color(badgeOf(phase).ink);
        parts.setColorAt(from, fill);
        parts.setColorAt(std::max(from, to - 1e-6), fill);
        from = to;
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(outline, parts);
    painter.restore();
}

TaskBar::TaskBar() {
    setAccessibleName("Tasks by state");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QSize TaskBar::sizeHint() const {
    return {0, fontMetrics().height() + 14};
}

void TaskBar::present(const Snapshot& run) {
    counts_ = shownCounts(run.totals);
    if (auto legend = taskLegendOf(run); legend != legend_) {
        legend_ = std::move(legend);
        QStringList parts;
        std::ranges::copy(legend_ | std::views::values, std::back_inserter(parts));
        setAccessibleDescription(parts.join(", "));
        setToolTip(parts.join('\n'));
        update();
    }
}

void TaskBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintTaskBar(painter, QRectF(0, 0, width(), 9), counts_);
    painter.setPen(color(Ink::Text));
    QRect place(0, 13, 16, fontMetrics().height());
    for (const auto& [phase, text] : legend_) {
        iconOf(badgeOf(phase)).paint(&painter, place);
        painter.drawText(place.adjusted(20, 0, width(), 0), Qt::AlignVCenter, text);
        place.translate(fontMetrics().horizontalAdvance(text) + 38, 0);
    }
}

} // namespace signalbox::ui
