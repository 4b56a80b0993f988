#include "ui/figures/charts/chart_export.h"

#include "core/export/exports.h"
#include "ui/figures/charts/chart_painter.h"
#include "ui/figures/charts/date_ticks.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QMenu>
#include <QPainter>
#include <QSvgGenerator>

#include <ostream>

namespace signalbox::ui {
namespace {

void paintOnWhite(const Figure& figure, QPaintDevice& device) {
    QPainter painter(&device);
    painter.fillRect(QRect(QPoint(), figure.size), Qt::white);
    figure.paint(painter);
}

QImage imageOf(const Figure& figure) {
    QImage image(figure.size * 2, QImage::Format_RGB32);
    image.setDevicePixelRatio(2);
    paintOnWhite(figure, image);
    return image;
}

/// Qt writes a group for every change of pen or font, and most of them hold nothing.
QByteArray withoutEmptyGroups(const QByteArray& svg) {
    QByteArray kept;
    qsizetype from = 0;
    for (qsizetype open = svg.indexOf("<g "); open >= 0; open = svg.indexOf("<g ", open + 1)) {
        const qsizetype inside = svg.indexOf('>', open) + 1;
        const qsizetype next = svg.indexOf('<', inside);
        if (svg.mid(next, 4) == "</g>") {
            kept += svg.mid(from, open - from).trimmed();
            from = next + 4;
        }
    }
    return kept + svg.mid(from);
}

void saveFigureAs(const Figure& figure, QWidget* parent) {
    const auto save = [figure, parent](const std::filesystem::path& file) {
        const bool png = pathText(file).endsWith(".png", Qt::CaseInsensitive);
        tryOrShowProblem(parent, "Save Chart", [&] { writeBytes(file, png ? toPng(figure) : toSvg(figure)); });
    };
    chooseFileToSave(parent, "Save Chart", "SVG drawing (*.svg);;PNG image (*.png)",
                     figure.title.toLower().replace(' ', '-').replace('/', '-') + ".svg", save);
}

} // namespace

QFont figureFont() {
    QFont font("DejaVu Sans");
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(12);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

Figure figureOf(Chart chart, QSize size) {
    if (chart.x.calendar && chart.x.title.isEmpty()) {
        chart.x.title = dateCaption(ChartLayout(chart, size, figureFont(), {}).extent, *chart.x.calendar);
    }
    const auto shared = std::make_shared<const Chart>(std::move(chart));
    return {shared->title, describe(*shared), size, [shared, size](QPainter& painter) {
                SeriesScene scene;
                paintChart(painter, *shared, ChartLayout(*shared, size, figureFont(), {}), Scheme::Light, scene);
            }};
}

QByteArray toSvg(const Figure& figure) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(figure.size);
    generator.setViewBox(QRect(QPoint(), figure.size));
    // Qt 6.4 does not escape the title and description and later versions do, so they are put in afterwards.
    generator.setTitle("TITLE");
    generator.setDescription("DESCRIPTION");
    paintOnWhite(figure, generator);
    QByteArray svg = withoutEmptyGroups(buffer.data());
    svg.replace("<title>TITLE<", "<title>" + figure.title.toHtmlEscaped().toUtf8() + '<');
    svg.replace("<desc>DESCRIPTION<", "<desc>" + figure.description.toHtmlEscaped().toUtf8() + '<');
    svg.replace("font-family=\"DejaVu Sans\"", "font-family=\"DejaVu Sans,Verdana,sans-serif\"");
    // Lines are to scale with the drawing, and XML forbids the control characters that a name may hold.
    svg.replace(" vector-effect=\"non-scaling-stroke\"", "").replace(" vector-effect=\"none\"", "");
    std::ranges::replace_if(svg, [](char byte) { return static_cast<unsigned char>(byte) < ' ' && byte != '\n'; }, ' ');
    return svg;
}

QByteArray toPng(const Figure& figure) {
    QBuffer buffer;
    imageOf(figure).save(&buffer, "PNG");
    return buffer.data();
}

void addFigureActions(QMenu& menu, const Figure& figure, QWidget* parent) {
    menu.addAction("&Save as SVG or PNG…", parent, [figure, parent] { saveFigureAs(figure, parent); });
    menu.addAction("&Copy Image", parent, [figure] { QApplication::clipboard()->setImage(imageOf(figure)); });
}

void writeBytes(const std::filesystem::path& file, const QByteArray& content) {
    writeFile(file, [&](std::ostream& out) { out.write(content.constData(), content.size()); });
}

} // namespace signalbox::ui
