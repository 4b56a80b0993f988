#include "ui/figures/charts/chart_export.h"

#include "core/model/errors.h"
#include "ui/figures/charts/chart_painter.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QSaveFile>
#include <QSvgGenerator>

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

} // namespace

QFont figureFont() {
    QFont font("DejaVu Sans");
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(12);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

Figure figureOf(Chart chart, QSize size) {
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

void saveFigureAs(const Figure& figure, QWidget* parent) {
    QFileDialog dialog(parent, QObject::tr("Save Chart"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({QObject::tr("SVG drawing (*.svg)"), QObject::tr("PNG image (*.png)")});
    dialog.setDefaultSuffix("svg");
    dialog.selectFile(figure.title.toLower().replace(' ', '-').replace('/', '-'));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&](const QString& filter) { dialog.setDefaultSuffix(filter.contains("*.png") ? "png" : "svg"); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    const QString path = dialog.selectedFiles().front();
    try {
        writeFile(path, path.endsWith(".png", Qt::CaseInsensitive) ? toPng(figure) : toSvg(figure));
    } catch (const EnvironmentError& error) {
        QMessageBox box(QMessageBox::Warning, QObject::tr("Save Chart"), error.what(), QMessageBox::Ok, parent);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

void addFigureActions(QMenu& menu, const Figure& figure, QWidget* parent) {
    menu.addAction(QObject::tr("&Save as SVG or PNG…"), parent,
                   [figure, parent] { saveFigureAs(Figure(figure), parent); });
    menu.addAction(QObject::tr("&Copy Image"), parent,
                   [figure] { QApplication::clipboard()->setImage(imageOf(figure)); });
}

void writeFile(const QString& path, const QByteArray& content) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.commit()) {
        throw EnvironmentError(
            QObject::tr("cannot write %1: %2. Choose a folder that exists and that you may write to.")
                .arg(path, file.errorString())
                .toStdString());
    }
}

} // namespace signalbox::ui
