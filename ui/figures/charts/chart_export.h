#pragma once

// Charts away from the screen, always in the light scheme. These need a QApplication, and its thread, but no display.

#include "ui/figures/charts/chart.h"

#include <QByteArray>
#include <QSize>

#include <filesystem>
#include <functional>

class QMenu;
class QPainter;
class QWidget;

namespace signalbox::ui {

/// Anything that can be drawn at a size in pixels of 1/96 inch, from the painter's origin.
struct Figure {
    QString title;
    QString description; ///< For readers who cannot see it.
    QSize size;
    std::function<void(QPainter&)> paint;
};

/// The font of figures, sized in pixels so that it scales with the drawing on any device.
QFont figureFont();

Figure figureOf(Chart chart, QSize size = {720, 320});

/// A complete SVG document.
QByteArray toSvg(const Figure& figure);
/// At twice the figure's size.
QByteArray toPng(const Figure& figure);

/// Adds "Save as" and "Copy Image" to a context menu.
void addFigureActions(QMenu& menu, const Figure& figure, QWidget* parent);

/// Replaces the file whole or not at all. Throws EnvironmentError.
void writeBytes(const std::filesystem::path& file, const QByteArray& content);

} // namespace signalbox::ui
