#include "ui/figures/timeline/timeline_legend.h"

#include "core/analysis/recorded_states.h"
#include "ui/figures/charts/date_ticks.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

class LegendLine {
public:
    LegendLine(QPainter& painter, const TimelinePicture& picture, Scheme scheme, int number)
        : painter_(painter), picture_(picture), scheme_(scheme), parts_(painter, picture, scheme),
          at_(picture.legend.topLeft() + QPointF(0, 1.15 * picture.line * number)) {}

    void add(const QString& name, std::optional<BarPart> part = {}, Ink ink = Ink::Neutral) {
        const double line = picture_.line;
        const double key = part ? 1.4 * line : 0;
        const double width = key + QFontMetricsF(picture_.font).horizontalAdvance(name);
        if (at_.x() + width <= picture_.legend.right()) {
            if (part) {
                const QRectF sample(at_.x(), at_.y() + 0.1 * line, 1.1 * line, 0.8 * line);
                parts_.part(*part, sample.toRect(), color(ink, scheme_));
            }
            write(at_.x() + key, name);
        } else if (at_.x() < picture_.legend.right()) {
            write(at_.x(), "…");
        }
        at_.rx() += width + 0.8 * line;
    }

private:
    void write(double left, const QString& words) {
        painter_.setPen(color(Ink::MutedText, scheme_));
        painter_.drawText(QRectF(left, at_.y(), picture_.line, picture_.line),
                          Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, words);
    }

    QPainter& painter_;
    const TimelinePicture& picture_;
    Scheme scheme_;
    BarPainter parts_;
    QPointF at_;
};

bool anyPilotEnded(const Snapshot& run, std::initializer_list<PilotEnd> ends) {
    return std::ranges::any_of(run.pilots, [&](const PilotRecord& pilot) {
        return pilot.phase == PilotPhase::Ended && std::ranges::count(ends, pilot.end) > 0;
    });
}

void explainShapes(LegendLine line, const TimelinePicture& picture, const BarInks& inks) {
    const Snapshot& run = picture.run;
    const Totals& totals = run.totals;
    const bool byNode = picture.lanes.laneKind() == LaneKind::ByNode;
    const bool recorded = isRecorded(run.inputs);
    const auto closes = [&](NodeClosure::Kind kind) {
        return byNode && std::ranges::any_of(run.inputs.catalog().closures(),
                                             [&](const ClosureInfo& it) { return it.declared->kind == kind; });
    };
    const bool failures = std::ranges::any_of(run.endpoints, [](const EndpointRecord& it) { return it.failed > 0; });
    const std::tuple<BarPart, const char*, bool> entries[] = {
        {BarPart::Wait, "Wait", !recorded || !byNode || looksAhead(run)},
        {BarPart::Transfer, "Transfer", !recorded},
        {BarPart::ColdStart, "Cold start", !recorded},
        // The key to states has its own grey bar, which means something else.
        {BarPart::Run, "Run", inks.by() != ColourBy::State},
        {BarPart::Forecast, "Forecast", looksAhead(run)},
        {BarPart::StartRange, "80% range of start", looksAhead(run)},
        {BarPart::FinishRange, "and of finish", looksAhead(run)},
        {BarPart::Gap, "Not watched", run.cluster && !run.cluster->gaps.empty()},
        {BarPart::Backup, "Backup", totals.attempts.backups > 0},
        {BarPart::Preempted, "Preempted", totals.attempts.preemptions > 0},
        {BarPart::Evicted, "Evicted", anyPilotEnded(run, {PilotEnd::TimeLimit, PilotEnd::Interrupted})},
        {BarPart::Failed, "Failed", failures || anyPilotEnded(run, {PilotEnd::Interrupted, PilotEnd::Failed})},
        {BarPart::Outage, "Outage", byNode && !run.outages.empty()},
        {BarPart::Reserved, "Reserved", closes(NodeClosure::Kind::Reservation)},
        {BarPart::Down, "Down or drained", closes(NodeClosure::Kind::Down)},
        {BarPart::Overlay, "Overlaid run", picture.overlay != nullptr},
    };
    for (const auto& [part, name, applies] : entries) {
        if (applies) {
            line.add(name, part);
        }
    }
    if (totals.attempts.probeSeconds > 0) {
        line.add("Pale bars are probes, or work that was lost.");
    }
    if (byNode) {
        const bool gpus = picture.lanes.barsOf(run).measure() == Resource::Gpu;
        line.add(gpus ? "Height is GPUs held." : "Height is CPUs held.");
    }
    if (run.calendar) {
        line.add(dateCaption(picture.x.values(), *run.calendar) + '.');
    }
    if (std::ranges::any_of(picture.strips, &Strip::sampled)) {
        line.add("Lanes too thin to draw are sampled.");
    }
}

void explainColours(LegendLine line, const TimelinePicture& picture, const BarInks& inks) {
    if (picture.run.cluster && picture.run.cluster->simulated) {
        line.add("A simulated cluster.");
    }
    if (!picture.run.pilots.empty() && picture.lanes.laneKind() == LaneKind::ByNode) {
        line.add("Pilot queued", BarPart::PilotQueued);
        line.add("running", BarPart::PilotHeld);
        if (anyPilotEnded(picture.run, {PilotEnd::TimeLimit})) {
            line.add("at its time limit", BarPart::PilotLimit);
        }
    }
    if (inks.filters() && picture.lanes.laneKind() == LaneKind::ByNode) {
        line.add("Filtered out", BarPart::Run, BarInks::filteredOut);
    }
    const auto key = inks.key(picture.run);
    if (!key) {
        line.add(QStringLiteral("Each %1 has a colour, and the colours repeat.")
                     .arg(BarInks::nounFor(inks.by(), picture.run)));
        return;
    }
    for (const auto& [name, ink] : *key) {
        line.add(QFontMetricsF(picture.font).elidedText(name, Qt::ElideMiddle, 16 * picture.line), BarPart::Run, ink);
    }
}

} // namespace

void paintTimelineLegend(QPainter& painter, const TimelinePicture& picture, const BarInks& inks, Scheme scheme) {
    explainShapes({painter, picture, scheme, 0}, picture, inks);
    explainColours({painter, picture, scheme, 1}, picture, inks);
}

} // namespace signalbox::ui
