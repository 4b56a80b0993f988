#pragma once

// A picture of one moment as plain data: rows of blocks, for nodes or teams. Every string is plain text.

#include "ui/theme/theme.h"

#include <QWidget>

#include <functional>
#include <vector>

namespace signalbox::ui {

struct Board {
    enum class Fill : std::uint8_t { Solid, Hatched, Faint, Empty };

    struct Piece {
        QRectF area; ///< In fractions of its row.
        Ink ink = Ink::Neutral;
        Fill fill = Fill::Solid;
        QString text;
        QString tip;
        TaskId task;
    };
    struct Row {
        QString label;
        QString figure;
        std::vector<Piece> pieces; ///< Later ones lie on top.
    };
    struct Key {
        QString name;
        Ink ink = Ink::Neutral;
        Fill fill = Fill::Solid;
    };

    /// The most rows that are worth drawing.
    static constexpr std::size_t mostRows = 96;

    QString title;
    QString note;
    QStringList lanes; ///< The names of the equal bands of each row, if it has several.
    std::vector<Key> legend;
    std::vector<Row> rows;
    int rowWidth = 0; ///< In characters: rows stand side by side where there is this much room for each. 0 for never.
    QString emptyText;
};

/// Its fill, and as much of its text as fits, in the painter's font.
void paintPiece(QPainter& painter, const QRectF& area, const Board::Piece& piece);

/// Shows a Board as a card. Hovering over a piece explains it, and clicking picks its task.
class BoardView : public QWidget {
public:
    explicit BoardView(std::function<void(TaskId)> picked);

    void setBoard(Board board);
    [[nodiscard]] const Board& board() const { return board_; }
    void setSelected(TaskId task);

    /// Where a piece is drawn.
    [[nodiscard]] QRectF areaOf(std::size_t row, const Board::Piece& piece) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] int columns() const;
    [[nodiscard]] double rowHeight() const;
    [[nodiscard]] double laneNamesWidth() const;
    [[nodiscard]] QRectF cellOf(std::size_t row) const;
    [[nodiscard]] QRectF trackOf(std::size_t row) const;
    [[nodiscard]] const Board::Piece* pieceAt(QPointF point) const;
    void fitHeight();
    void paintHeading(QPainter& painter) const;
    void paintRow(QPainter& painter, std::size_t index) const;

    Board board_;
    TaskId selected_;
    std::function<void(TaskId)> picked_;
};

} // namespace signalbox::ui
