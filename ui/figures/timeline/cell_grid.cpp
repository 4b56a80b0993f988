#include "ui/figures/timeline/cell_grid.h"

#include <QPaintEngine>
#include <QPainter>

#include <map>

namespace signalbox::ui {

CellGrid::CellGrid(const QRectF& area, const QPainter& painter)
    : origin_(area.topLeft()), onScreen_(painter.paintEngine()->type() == QPaintEngine::Raster),
      perPixel_(onScreen_ ? 1 : 0.5), columns_(std::max(qRound(area.width() * perPixel_), 1)),
      rows_(std::max(qRound(area.height() * perPixel_), 1)), cells_(indexOf(0, rows_)) {}

void CellGrid::keepOutlines() {
    const std::vector<QRgb> whole = cells_;
    const auto filled = [&](int across, int down) { return whole[indexOf(across, down)] != 0; };
    for (int down = 1; down + 1 < rows_; ++down) {
        for (int across = 1; across + 1 < columns_; ++across) {
            if (filled(across - 1, down) && filled(across + 1, down) && filled(across, down - 1) &&
                filled(across, down + 1)) {
                cell(across, down) = 0;
            }
        }
    }
}

void CellGrid::paint(QPainter& painter) const {
    if (!onScreen_) {
        paintAsRectangles(painter);
        return;
    }
    painter.drawImage(origin_, QImage(reinterpret_cast<const uchar*>(cells_.data()), columns_, rows_,
                                      QImage::Format_ARGB32_Premultiplied));
}

void CellGrid::paintAsRectangles(QPainter& painter) const {
    std::vector<QRgb> left = cells_;
    const auto runOf = [&](int across, int down, QRgb shade) {
        const auto from = left.begin() + static_cast<std::ptrdiff_t>(indexOf(across, down));
        const auto other = std::find_if(from, from + (columns_ - across), [&](QRgb it) { return it != shade; });
        return static_cast<int>(other - from);
    };
    std::map<QRgb, QList<QRectF>> rectangles;
    for (int down = 0; down < rows_; ++down) {
        for (int across = 0; across < columns_; ++across) {
            const QRgb shade = left[indexOf(across, down)];
            if (shade == 0) {
                continue;
            }
            const int width = runOf(across, down, shade);
            int height = 0;
            for (; down + height < rows_ && runOf(across, down + height, shade) >= width; ++height) {
                std::fill_n(&left[indexOf(across, down + height)], width, 0);
            }
            rectangles[shade].append(
                QRectF(origin_ + QPointF(across, down) / perPixel_, QSizeF(width, height) / perPixel_));
        }
    }
    painter.setPen(Qt::NoPen);
    for (const auto& [shade, all] : rectangles) {
        painter.setBrush(QColor(shade));
        painter.drawRects(all);
    }
}

} // namespace signalbox::ui
