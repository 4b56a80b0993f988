#include "ui/shell/inspector/candidate_bars.h"

#include "core/model/quantities.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

struct CandidatePart {
    const char* name;
    Candidate::Seconds Candidate::* length;
    Ink ink;
    Qt::BrushStyle pattern;
};

constexpr CandidatePart candidateParts[] = {{"cold start", &Candidate::coldStart, Ink::Sky, Qt::BDiagPattern},
                                            {"queue", &Candidate::queue, Ink::Orange, Qt::NoBrush},
                                            {"transfer", &Candidate::transfer, Ink::Pink, Qt::Dense6Pattern},
                                            {"run", &Candidate::run, Ink::Blue, Qt::NoBrush}};

QString predictedText(Candidate::Seconds length) {
    return length.count() < 0 ? "not known" : qs(formatDuration(fromSeconds(length.count())));
}

void fillPart(QPainter& painter, const QRectF& area, const CandidatePart& part) {
    painter.fillRect(area, color(part.ink));
    painter.fillRect(area, QBrush(color(Ink::Surface), part.pattern));
}

/// Queue and transfer overlap in time, so where there are both they share a stretch, one above the other.
void paintCandidate(QPainter& painter, const QRectF& track, const Candidate& candidate, double pixelsPerSecond) {
    const auto stretch = [&](Candidate::Seconds from, Candidate::Seconds length) {
        return QRectF(track.left() + from.count() * pixelsPerSecond, track.top(),
                      std::max(0.0F, length.count()) * pixelsPerSecond, track.height());
    };
    const double half = candidate.queue.count() > 0 && candidate.transfer.count() > 0 ? track.height() / 2 : 0;
    fillPart(painter, stretch({}, candidate.coldStart), candidateParts[0]);
    fillPart(painter, stretch(candidate.coldStart, candidate.queue).adjusted(0, 0, 0, -half), candidateParts[1]);
    fillPart(painter, stretch(candidate.coldStart, candidate.transfer).adjusted(0, half, 0, 0), candidateParts[2]);
    fillPart(painter, stretch(candidate.coldStart + std::max(candidate.queue, candidate.transfer), candidate.run),
             candidateParts[3]);
}

} // namespace

CandidateBars::CandidateBars() {
    setAccessibleName("Predicted time on each candidate");
    hide();
}

void CandidateBars::setChoice(const Choice& choice, const Catalog& catalog) {
    candidates_.clear();
    QStringList lines;
    for (const Candidate& candidate : choice.candidates()) {
        candidates_.emplace_back(qs(catalog[candidate.endpoint].name), candidate);
        QStringList parts;
        for (const CandidatePart& part : candidateParts) {
            parts << QString(part.name) + ' ' + predictedText(candidate.*part.length);
        }
        lines << candidates_.back().first + ": " + parts.join(", ");
    }
    setAccessibleDescription(lines.join('\n'));
    setToolTip(literalRichText(lines.join('\n')));
    setFixedHeight(static_cast<int>(candidates_.size()) * rowHeight() + fontMetrics().height() + 2);
    setVisible(!candidates_.empty());
    update();
}

void CandidateBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    float longest = 1e-6F;
    for (const auto& [name, candidate] : candidates_) {
        longest = std::max(longest, candidate.total().count());
    }
    QRect line(0, 0, width(), fontMetrics().height());
    for (const auto& [name, candidate] : candidates_) {
        const QString total = candidate.run.count() < 0 ? "not measured" : predictedText(candidate.total());
        painter.setFont(scaled(font(), 1, line.top() == 0 ? QFont::DemiBold : QFont::Normal));
        painter.setPen(color(Ink::Text));
        drawElided(painter, line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(total) - 8, 0), name,
                   Qt::AlignLeft);
        painter.drawText(line, Qt::AlignRight, total);
        const QRectF track(0, line.bottom() + 2, width(), 10);
        painter.fillRect(track, color(Ink::Grid));
        paintCandidate(painter, track, candidate, width() / static_cast<double>(longest));
        line.translate(0, rowHeight());
    }
    painter.setFont(scaled(font(), 0.88));
    painter.setPen(color(Ink::MutedText));
    for (const CandidatePart& part : candidateParts) {
        fillPart(painter, QRectF(line.left(), line.center().y() - 4, 10, 10), part);
        painter.drawText(line.adjusted(13, 0, 0, 0), Qt::AlignVCenter, part.name);
        line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(part.name) + 21);
    }
}

} // namespace signalbox::ui
