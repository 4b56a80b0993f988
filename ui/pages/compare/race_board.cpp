#include "ui/pages/compare/race_board.h"

#include "ui/figures/charts/date_ticks.h"
#include "ui/pages/compare/scene_painter.h"
#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

/// The most room that queues get, as a share of the timeline's, in a race that can be followed by eye and in another.
constexpr double smallRaceQueueShare = 1.2;
constexpr double largeRaceQueueShare = 0.25;

/// Wraps the text, in the largest type up to `font` in which it fits. What still does not fit is left off, with a mark.
void drawFitted(QPainter& painter, const QRectF& area, QString text, QFont font) {
    const int smallest = font.pixelSize() / 2;
    const auto fits = [&] {
        return QFontMetricsF(font).boundingRect(area, Qt::TextWordWrap, text).height() <= area.height();
    };
    while (!fits() && font.pixelSize() > smallest) {
        font.setPixelSize(font.pixelSize() - 1);
    }
    for (qsizetype kept = text.size(); !fits() && kept > 0;) {
        kept = std::max<qsizetype>(text.lastIndexOf(' ', kept * 9 / 10), 0);
        text = text.left(kept) + " …";
    }
    painter.setFont(font);
    painter.drawText(area, Qt::TextWordWrap, text);
}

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
        inks_.emplace_back(race_->followable() ? ColourBy::Task : BarInks::bestFor(run));
    }
    lanes_ = Lanes(LaneKind::ByNode, runs);
    times_ = {toSeconds(race_->begin()), toSeconds(std::max(race_->end(), race_->begin() + Duration(1000)))};
    queueSeconds_ = race_->followable() ? std::min(widestQueue(), smallRaceQueueShare * times_.length())
                                        : largeRaceQueueShare * times_.length();
    scenes_.assign(runs.size(), {});
    setTime(race_->begin());
}

double RaceBoard::widestQueue() const {
    // A few jobs can be resized at very many moments, of which the first tell enough.
    constexpr std::size_t mostMoments = 100;
    double widest = 0;
    for (const Racer& racer : race_->racers) {
        for (const Time moment : racer.moments() | std::views::take(mostMoments)) {
            for (const QRectF& place : stackInColumns(racer.sceneAt(moment, measureOf(racer)).queue, lanes_.rows())) {
                widest = std::max(widest, place.right());
            }
        }
    }
    return widest;
}

void RaceBoard::setTime(Time time) {
    time_ = time;
    QStringList standings;
    for (std::size_t index = 0; const Racer& racer : race_->racers) {
        RaceScene& scene = scenes_[index++];
        if (scene.at == never || scene.at != racer.momentAt(time)) {
            scene = racer.sceneAt(time, measureOf(racer));
        }
        standings << racer.label() + ": " + standingText(racer).join(", ") + ". " + scene.caption;
    }
    setAccessibleDescription(standings.join('\n'));
    setToolTip(literalRichText(accessibleDescription()));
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
    type.setPixelSize(std::max(fontInfo().pixelSize(), std::min(width() / 64, pitch / 10)));
    const double line = QFontMetricsF(type).height();

    QPainter painter(this);
    for (std::size_t index = 0; index < race_->racers.size(); ++index) {
        const QRectF card(0, static_cast<int>(index) * pitch, width(), pitch - 6);
        paintCard(painter, card);
        const double words = 0.3 * card.width();
        paintWords(painter, index, card.adjusted(0.6 * line, 0.3 * line, words - card.width() - 0.3 * line, -4), type);
        QRectF picture = card.adjusted(words, 0, 0, 0);
        if (const RaceScene& scene = scenes_[index]; !scene.board.title.isEmpty() && card.height() > 9 * line) {
            picture.setHeight(0.54 * card.height());
            paintSceneBoard(painter,
                            QRectF(picture.bottomLeft(), card.bottomRight()).adjusted(0.7 * line, 0, -0.6 * line, -6),
                            scaled(type, 0.76), scene, inks_[index]);
        }
        paintSchedule(painter, index, picture, scaled(type, 0.94));
    }
}

void RaceBoard::paintWords(QPainter& painter, std::size_t index, QRectF area, const QFont& font) const {
    const Racer& racer = race_->racers[index];
    const double line = QFontMetricsF(font).height();
    const auto write = [&](const QString& text, const QFont& type, double indent) {
        painter.setFont(type);
        drawElided(painter, area.adjusted(indent, 0, 0, 0), text, Qt::AlignLeft, Qt::ElideMiddle);
        area.setTop(area.top() + QFontMetricsF(type).height());
    };
    painter.fillRect(QRectF(area.left(), area.top() + 0.25 * line, 0.8 * line, 0.8 * line), color(racer.ink()));
    painter.setPen(color(Ink::Text));
    write(racer.label(), scaled(font, racer.label().size() > 16 ? 1 : 1.25, QFont::Bold), 1.2 * line);
    const QStringList standing = standingText(racer);
    painter.setPen(color(Ink::MutedText));
    write(standing.front(), scaled(font, 0.8, QFont::DemiBold), 0);
    write(standing.mid(1).join(", "), scaled(font, 0.8), 0);

    // A racer in which nothing happened at this step keeps its last caption, with its time.
    const RaceScene& scene = scenes_[index];
    const bool current = scene.at == never || scene.at >= race_->momentBefore(time_ + Duration(1));
    painter.setPen(color(current ? Ink::Text : Ink::MutedText));
    drawFitted(
        painter, area.adjusted(0, 0.3 * line, 0, 0),
        current
            ? scene.caption
            : QString("At %1: %2").arg(formatMoment(toSeconds(scene.at), racer.run().calendar.get()), scene.caption),
        scaled(font, 1.2));
}

void RaceBoard::paintSchedule(QPainter& painter, std::size_t index, const QRectF& area, const QFont& font) {
    const Racer& racer = race_->racers[index];
    const RaceScene& scene = scenes_[index];
    const TimelinePicture::Options options{
        .times = times_, .rows = Range{0, std::max(lanes_.rows(), 1.0)}, .until = time_, .legend = false};
    // The timeline and the queue share the width, so that both have one scale.
    const TimelinePicture whole(racer.run(), lanes_, area, font, options);
    const double queueWidth =
        queueSeconds_ > 0
            ? std::max((whole.plot.width() - 2 * whole.line) * queueSeconds_ / (queueSeconds_ + times_.length()),
                       7 * whole.line) +
                  2 * whole.line
            : 0;
    const TimelinePicture picture(racer.run(), lanes_, area.adjusted(0, 0, -queueWidth, 0), font, options);
    paintTimeline(painter, picture, inks_[index], currentScheme());
    if (scene.run) {
        paintFuture(painter, picture, scene, inks_[index]);
    }
    if (queueWidth > 0) {
        paintQueue(painter, picture,
                   QRectF(QPointF(picture.frame.right() + whole.line, area.top()), whole.plot.bottomRight()), scene,
                   scene.run ? scene.queue.size() : racer.standingAt(time_).waiting, inks_[index]);
    }
    const double now = picture.x.clampedPixel(toSeconds(std::min(time_, racer.finish())));
    painter.fillRect(QRectF(now - 1, picture.plot.top(), 2, picture.plot.height()), color(Ink::Text));
}

} // namespace signalbox::ui
