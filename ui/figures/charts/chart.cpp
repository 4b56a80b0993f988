#include "ui/figures/charts/chart.h"

#include "core/analysis/time_range.h"
#include "core/model/quantities.h"
#include "ui/widgets/text.h"

#include <QLocale>

namespace signalbox::ui {
namespace {

QString rowName(const Chart& chart, const QPointF& bar) {
    const bool named = bar.y() >= 0 && bar.y() < static_cast<double>(chart.y.categories.size());
    return named ? chart.y.categories.value(qRound(bar.y())) : QString();
}

QString describeSeries(const Chart& chart, const Series& series) {
    const QString name = series.name.isEmpty() ? chart.y.title : series.name;
    if (series.mark == Mark::Bars) {
        QStringList bars;
        for (const QPointF& bar : series.points) {
            bars << rowName(chart, bar) + ' ' + formatValue(bar.x(), chart.x.unit);
        }
        return (name.isEmpty() ? name : name + ": ") + bars.join(", ") + '.';
    }
    const auto [least, most] = std::ranges::minmax(series.points, {}, &QPointF::y);
    const auto say = [&](const QPointF& point) { return formatValue(point.y(), chart.y.unit); };
    const QString tail = series.mark == Mark::Scatter
                             ? formatValue(static_cast<double>(series.points.size()), Unit::Count) + " points"
                             : "ending at " + say(series.points.back());
    return name + ": from " + say(least) + " to " + say(most) + ", " + tail + '.';
}

/// Keeps a name in its cell, and keeps a spreadsheet from reading it as a formula.
QString spreadsheetCell(const QString& text) {
    const QString plain = text.simplified();
    return !plain.isEmpty() && QStringView(u"=+-@\"").contains(plain.front()) ? '\'' + plain : plain;
}

} // namespace

bool Chart::empty() const {
    return std::ranges::all_of(series, [](const Series& one) { return one.points.empty(); });
}

QString formatValue(double value, Unit unit) {
    if (!std::isfinite(value)) {
        return "–";
    }
    if (value < 0) {
        return "−" + formatValue(-value, unit);
    }
    const QLocale english(QLocale::English);
    switch (unit) {
    case Unit::Seconds:
        return qs(formatDuration(fromSeconds(value)));
    case Unit::Bytes:
        return qs(formatBytes(Bytes::of(value)));
    case Unit::Share: {
        // Neither "0%" for something nor "100%" for not quite all.
        const bool fine = (value > 0 && value < 0.095) || (value > 0.995 && value < 0.9995);
        return english.toString(value * 100, 'f', fine ? 1 : 0) + '%';
    }
    case Unit::Count:
    case Unit::Number:
        break;
    }
    return value >= 100 ? english.toString(value, 'f', 0) : english.toString(value, 'g', 3);
}

QString describe(const Chart& chart) {
    if (chart.empty()) {
        return chart.emptyText;
    }
    QStringList sentences;
    if (!chart.note.isEmpty()) {
        sentences << chart.note + '.';
    }
    for (const Series& series : chart.series) {
        if (!series.points.empty()) {
            sentences << describeSeries(chart, series);
        }
    }
    for (const Shading& shading : chart.shadings) {
        sentences << shading.name + ": " + counted(shading.periods.size(), "period") + '.';
    }
    return sentences.join(' ');
}

QString tabulate(const Chart& chart) {
    const auto heading = [](const Axis& axis, const QString& fallback) {
        const char* suffix = axis.unit == Unit::Seconds ? " (s)" : axis.unit == Unit::Bytes ? " (bytes)" : "";
        return spreadsheetCell(axis.title.isEmpty() ? fallback : axis.title) + suffix;
    };
    const auto number = [](double value) { return QString::number(value, 'g', 12); };
    QString text = "series\t" + heading(chart.x, "x") + '\t' + heading(chart.y, "y") + "\tlow\thigh";
    const Calendar* calendar = chart.x.calendar.get();
    text += calendar != nullptr ? "\tdate (" + qs(zoneText(*calendar)) + ")\n" : QString("\n");
    for (const Series& series : chart.series) {
        const QString name = spreadsheetCell(series.name);
        for (std::size_t i = 0; i < series.points.size(); ++i) {
            const QPointF& point = series.points[i];
            text += name + '\t' + number(point.x()) + '\t';
            text += series.mark == Mark::Bars ? spreadsheetCell(rowName(chart, point)) : number(point.y());
            text += series.low.empty() ? QString("\t\t") : '\t' + number(series.low[i]) + '\t' + number(series.high[i]);
            text += calendar != nullptr ? '\t' + qs(calendar->text(timeAt(point.x()))) + '\n' : QString("\n");
        }
    }
    return text;
}

} // namespace signalbox::ui
