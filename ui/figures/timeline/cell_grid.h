#pragma once

#include <QImage>
#include <QRect>

class QPainter;

namespace signalbox::ui {

/// Takes the bars that are too small or too many to paint one by one. A frame can have a million of them, and QPainter
/// spends longer preparing a rectangle than filling it.
class CellGrid {
public:
    /// The cells are pixels on a screen, and twice that size in a drawing, which must keep its shapes few.
    CellGrid(const QRectF& area, const QPainter& painter);

    /// The cells whose middles lie in `area`, so that on average a bar gets just its size. It may be empty.
    [[nodiscard]] QRect cellsIn(const QRectF& area) const {
        const int left = column(area.left());
        const int top = row(area.top());
        return {left, top, column(area.right()) - left, row(area.bottom()) - top};
    }
    /// Makes it one cell wide and one high, at least.
    [[nodiscard]] QRect atLeastOne(const QRect& cells) const {
        return {std::min(cells.left(), columns_ - 1), std::min(cells.top(), rows_ - 1), std::max(cells.width(), 1),
                std::max(cells.height(), 1)};
    }

    /// `shade` is opaque.
    void fill(const QRect& cells, QRgb shade) {
        for (int line = cells.top(); line <= cells.bottom(); ++line) {
            std::fill_n(&cell(cells.left(), line), cells.width(), shade);
        }
    }
    /// Clears each filled cell that has filled cells on all four sides.
    void keepOutlines();

    void paint(QPainter& painter) const;

private:
    [[nodiscard]] int column(double x) const { return std::clamp(qRound((x - origin_.x()) * perPixel_), 0, columns_); }
    [[nodiscard]] int row(double y) const { return std::clamp(qRound((y - origin_.y()) * perPixel_), 0, rows_); }
    [[nodiscard]] std::size_t indexOf(int across, int down) const {
        return static_cast<std::size_t>(down) * static_cast<std::size_t>(columns_) + static_cast<std::size_t>(across);
    }
    QRgb& cell(int across, int down) { return cells_[indexOf(across, down)]; }
    void paintAsRectangles(QPainter& painter) const;

    QPointF origin_;
    bool onScreen_;
    double perPixel_;
    int columns_;
    int rows_;
    std::vector<QRgb> cells_; ///< 0 where nothing is drawn.
};

} // namespace signalbox::ui
