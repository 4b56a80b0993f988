#include "ui/pages/compare/race_board.h"

#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

/// Up to this many tasks can be followed by eye from one racer to the next, so each gets a colour of its own.
constexpr std::size_t mostFollowedTasks = 40;
constexpr std::size_t mostChips = 60;

} // namespace

RaceBoard::RaceBoard() {
    setAccessibleName("Race");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(QSize(26, 16) * fontMetrics().height());
}

void RaceBoard::setRace(std::shared_ptr<const Race> race) {
    race_ = std::move(race);
    std::vector<const Snapshot*> runs;
    inks_.clear();
    for (const Racer& racer : race_->racers) {
        const Snapshot& run = racer.run();
        runs.push_back(&run);
        inks_.emplace_back(run.tasks.size() <= mostFollowedTasks ? ColourBy::Task : BarInks::bestFor(run));
    }
    lanes_ = Lanes(LaneKind::ByNode, runs);
    setTime(race_->begin());
}

void RaceBoard::setTime(Time time) {
    time_ = time;
    QStringList standings;
    for (const Racer& racer : race_->racers) {
        standings << racer.label() + ": " + standingText(racer).join(", ");
    }
    setAccessibleDescription(standings.join(". "));
    update();
}

QStringList RaceBoard::standingText(const Racer& racer) const {
    const Totals& totals = racer.run().totals;
    const Racer::Standing standing = racer.standingAt(time_);
    QStringList lines{QString("%1 of %2 done").arg(countText(standing.completed), countText(totals.tasks.total))};
    if (time_ < racer.finish()) {
        lines << QString("%1 waited in all").arg(secondsText(standing.waited))
              << QString("%1 waiting").arg(countText(standing.waiting));
        return lines;
    }
    lines.front() += QString(" in %1").arg(secondsText(totals.makespan.value_or(0)));
    if (totals.wait && totals.jct) {
        lines << QString("Mean wait %1").arg(secondsText(totals.wait->mean))
              << QString("Mean JCT %1").arg(secondsText(totals.jct->mean));
    }
    return lines;
}

void RaceBoard::paintEvent(QPaintEvent* /*event*/) {
    if (!race_) {
        return;
    }
    const auto count = static_cast<int>(race_->racers.size());
    const int pitch = (height() + 6) / count;
    QFont type = font();
    type.setPixelSize(std::max(fontInfo().pixelSize(), std::min(width() / 66, pitch / 9)));
    const double line = QFontMetricsF(type).height();
    const double panel = std::min(13 * line, width() * 0.3);
    const Range times{toSeconds(race_->begin()), toSeconds(std::max(race_->end(), race_->begin() + Duration(1000)))};

    QPainter painter(this);
    for (std::size_t index = 0; index < race_->racers.size(); ++index) {
        const Racer& racer = race_->racers[index];
        const QRect card(0, static_cast<int>(index) * pitch, width(), pitch - 6);
        paintCard(painter, card);
        paintStanding(painter, index,
                      QRectF(card.left(), card.top(), panel, card.height()).adjusted(0.6 * line, 0.45 * line, 0, -4),
                      type);
        const TimelinePicture picture(
            racer.run(), lanes_, QRectF(card).adjusted(panel, 0, 0, 0), scaled(type, 0.94),
            {.times = times, .rows = Range{0, std::max(lanes_.rows(), 1.0)}, .until = time_, .legend = false});
        paintTimeline(painter, picture, inks_[index], currentScheme());
        const double now = picture.x.clampedPixel(toSeconds(std::min(time_, racer.finish())));
        painter.fillRect(QRectF(now - 1, picture.plot.top(), 2, picture.plot.height()), color(Ink::Text));
    }
}

void RaceBoard::paintStanding(QPainter& painter, std::size_t index, QRectF area, const QFont& font) {
    const Racer& racer = race_->racers[index];
    const double line = QFontMetricsF(font).height();
    const auto write = [&](const QString& text, const QFont& type, double indent) {
        const QFontMetricsF metrics(type);
        if (area.height() >= metrics.height()) {
            painter.setFont(type);
            drawElided(painter, area.adjusted(indent, 0, 0, 0), text, Qt::AlignLeft, Qt::ElideMiddle);
        }
        area.setTop(area.top() + 1.05 * metrics.height());
    };
    painter.fillRect(QRectF(area.left(), area.top() + 0.25 * line, 0.8 * line, 0.8 * line), color(racer.ink()));
    painter.setPen(color(Ink::Text));
    write(racer.label(), scaled(font, racer.label().size() > 16 ? 1 : 1.3, QFont::Bold), 1.2 * line);
    for (const QString& text : standingText(racer)) {
        write(text, font, 0);
    }
    paintQueue(painter, index, area.adjusted(0, 2, 0, 0), line);
}

/// A chip for each waiting task, as many as fit.
void RaceBoard::paintQueue(QPainter& painter, std::size_t index, const QRectF& area, double line) {
    const Racer& racer = race_->racers[index];
    QRectF chip(area.topLeft(), QSizeF(0, 1.1 * line));
    for (const TaskId task : racer.waitingAt(time_, mostChips)) {
        const QString name =
            painter.fontMetrics().elidedText(qs(racer.run().inputs.taskName(task)), Qt::ElideMiddle, qRound(5 * line));
        chip.setWidth(std::max(painter.fontMetrics().horizontalAdvance(name) + 0.4 * line, 1.1 * line));
        if (chip.right() > area.right()) {
            chip.moveTopLeft({area.left(), chip.bottom() + 3});
        }
        if (chip.bottom() > area.bottom()) {
            return;
        }
        const QColor fill = color(inks_[index].of(racer.run(), task));
        painter.fillRect(chip, fill);
        painter.setPen(textOn(fill));
        painter.drawText(chip, Qt::AlignCenter | Qt::TextSingleLine, name);
        chip.moveLeft(chip.right() + 3);
    }
}

} // namespace signalbox::ui
