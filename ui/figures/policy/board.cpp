#include "ui/figures/policy/board.h"

#include <QHelpEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace signalbox::ui {
namespace {

constexpr double boardMargin = 12;
constexpr double boardGap = 18;
constexpr double smallPrint = 0.82;

/// Returns the colour for text on it.
QColor paintFill(QPainter& painter, const QRectF& area, Ink ink, Board::Fill fill) {
    const QColor surface = color(Ink::Surface);
    const QColor pale = blend(color(ink), surface, fill == Board::Fill::Empty ? 0.1 : 0.22);
    const QColor background = fill == Board::Fill::Solid ? color(ink) : pale;
    painter.setPen(fill == Board::Fill::Faint || fill == Board::Fill::Hatched ? QPen(color(ink)) : QPen(Qt::NoPen));
    painter.setBrush(background);
    painter.drawRoundedRect(area, 2, 2);
    if (fill == Board::Fill::Hatched) {
        painter.setBrush(QBrush(blend(color(ink), surface, 0.65), Qt::BDiagPattern));
        painter.drawRoundedRect(area, 2, 2);
    }
    return fill == Board::Fill::Empty ? color(Ink::MutedText) : textOn(background);
}

void paintWords(QPainter& painter, const QRectF& area, const QString& text, const QColor& ink,
                Qt::Alignment side = Qt::AlignLeft) {
    painter.setPen(ink);
    drawElided(painter, area, text, side | Qt::AlignVCenter);
}

} // namespace

void paintPiece(QPainter& painter, const QRectF& area, const Board::Piece& piece) {
    painter.setPen(paintFill(painter, area, piece.ink, piece.fill));
    // Leading words are dropped until the rest fits.
    for (QString text = piece.text; !text.isEmpty(); text = text.section(' ', 1)) {
        if (painter.fontMetrics().horizontalAdvance(text) + 2 <= area.width()) {
            painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, text);
            break;
        }
    }
}

BoardView::BoardView(std::function<void(TaskId)> picked) : picked_(std::move(picked)) {}

void BoardView::setBoard(Board board) {
    board_ = std::move(board);
    QStringList rows;
    for (const Board::Row& row : board_.rows) {
        rows << row.label + ": " + row.figure;
    }
    setAccessibleName(board_.title);
    setAccessibleDescription(rows.isEmpty() ? board_.emptyText : rows.join(". "));
    fitHeight();
    update();
}

void BoardView::setSelected(TaskId task) {
    selected_ = task;
    update();
}

int BoardView::columns() const {
    return board_.rowWidth == 0 ? 1 : std::max(1, width() / (board_.rowWidth * fontMetrics().averageCharWidth()));
}

double BoardView::rowHeight() const {
    const double lanes = board_.lanes.isEmpty() ? 1.35 : 0.9 * static_cast<double>(board_.lanes.size());
    return std::round((lanes + 1.45) * fontMetrics().height());
}

double BoardView::laneNamesWidth() const {
    int widest = 0;
    for (const QString& lane : board_.lanes) {
        widest = std::max(widest, fontMetrics().horizontalAdvance(lane));
    }
    return widest;
}

QRectF BoardView::cellOf(std::size_t row) const {
    const auto [line, place] = std::div(static_cast<int>(row), columns());
    const double pitch = (width() - 2 * boardMargin + boardGap) / columns();
    return {boardMargin + place * pitch, boardMargin + 2.8 * fontMetrics().height() + line * rowHeight(),
            pitch - boardGap, rowHeight()};
}

QRectF BoardView::trackOf(std::size_t row) const {
    return cellOf(row).adjusted(laneNamesWidth(), 1.05 * fontMetrics().height(), 0, -0.4 * fontMetrics().height());
}

QRectF BoardView::areaOf(std::size_t row, const Board::Piece& piece) const {
    const QRectF track = trackOf(row);
    return {track.x() + piece.area.x() * track.width(), track.y() + piece.area.y() * track.height(),
            std::max(piece.area.width() * track.width() - 1, 1.0), piece.area.height() * track.height() - 1};
}

void BoardView::fitHeight() {
    const int needed =
        static_cast<int>(cellOf(std::max<std::size_t>(board_.rows.size(), 1) - 1).bottom() + boardMargin / 2);
    // A board of teams never shrinks as teams end, so that the charts below it do not jump.
    setFixedHeight(board_.lanes.isEmpty() || board_.rows.empty() ? needed : std::max(needed, minimumHeight()));
}

void BoardView::resizeEvent(QResizeEvent* event) {
    if (event->oldSize().width() != event->size().width()) {
        setMinimumHeight(0);
        fitHeight();
    }
}

void BoardView::paintHeading(QPainter& painter) const {
    const double line = fontMetrics().height();
    QRectF area(boardMargin, boardMargin - 2, width() - 2 * boardMargin, line);
    painter.setFont(scaled(font(), 1, QFont::DemiBold));
    paintWords(painter, area, board_.title, color(Ink::Text));
    const double titleWidth = painter.fontMetrics().horizontalAdvance(board_.title);
    painter.setFont(scaled(font(), 0.92));
    paintWords(painter, area.adjusted(titleWidth + boardMargin, 0, 0, 0), board_.note, color(Ink::MutedText));

    area.translate(0, 1.35 * line);
    for (const Board::Key& key : board_.legend) {
        const double keyWidth = line + painter.fontMetrics().horizontalAdvance(key.name) + boardMargin;
        if (keyWidth > area.width()) {
            break;
        }
        paintFill(painter, {area.x(), area.y() + 0.15 * line, 0.7 * line, 0.7 * line}, key.ink, key.fill);
        paintWords(painter, area.adjusted(line, 0, 0, 0), key.name, color(Ink::MutedText));
        area.setLeft(area.left() + keyWidth);
    }
}

void BoardView::paintRow(QPainter& painter, std::size_t index) const {
    const Board::Row& row = board_.rows[index];
    const QRectF cell = cellOf(index);
    const QRectF track = trackOf(index);
    const QRectF caption(cell.topLeft(), QSizeF(cell.width(), fontMetrics().height()));
    painter.setFont(scaled(font(), 0.92));
    paintWords(painter, caption, row.figure, color(Ink::MutedText), Qt::AlignRight);
    paintWords(painter, caption.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(row.figure) - 6, 0), row.label,
               color(Ink::Text));

    painter.setFont(scaled(font(), smallPrint));
    const double laneHeight = track.height() / static_cast<double>(std::max<qsizetype>(board_.lanes.size(), 1));
    for (double top = track.top(); const QString& lane : board_.lanes) {
        paintWords(painter, {cell.left(), top, laneNamesWidth(), laneHeight}, lane, color(Ink::MutedText));
        top += laneHeight;
    }
    for (const Board::Piece& piece : row.pieces) {
        const QRectF area = areaOf(index, piece);
        paintPiece(painter, area, piece);
        if (piece.task && piece.task == selected_) {
            painter.setPen(QPen(color(Ink::Text), 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(area, 2, 2);
        }
    }
}

void BoardView::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    paintCard(painter, rect());
    painter.setRenderHint(QPainter::Antialiasing);
    paintHeading(painter);
    if (board_.rows.empty()) {
        paintWords(painter, cellOf(0).united(cellOf(static_cast<std::size_t>(columns() - 1))), board_.emptyText,
                   color(Ink::MutedText), Qt::AlignHCenter);
    }
    for (std::size_t row = 0; row < board_.rows.size(); ++row) {
        if (cellOf(row).intersects(event->rect())) {
            paintRow(painter, row);
        }
    }
}

const Board::Piece* BoardView::pieceAt(QPointF point) const {
    const Board::Piece* top = nullptr;
    for (std::size_t row = 0; row < board_.rows.size(); ++row) {
        if (cellOf(row).contains(point)) {
            for (const Board::Piece& piece : board_.rows[row].pieces) {
                top = areaOf(row, piece).contains(point) ? &piece : top;
            }
        }
    }
    return top;
}

bool BoardView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const Board::Piece* piece = pieceAt(help->pos());
    QToolTip::showText(help->globalPos(), piece != nullptr && piece->task ? literalRichText(piece->tip) : QString(),
                       this);
    return true;
}

void BoardView::mousePressEvent(QMouseEvent* event) {
    if (const Board::Piece* piece = pieceAt(event->position()); piece != nullptr && piece->task) {
        picked_(piece->task);
    }
}

} // namespace signalbox::ui
