#include "ui/reports/document.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextLayout>

#include <numeric>

namespace signalbox::ui {
namespace {

constexpr double pageWidth = Document::width;
constexpr double footerHeight = 30;
constexpr double cellPadding = 5;
constexpr double swatchRoom = 14;

QColor printed(Ink ink) {
    return color(ink, Scheme::Light);
}

QFont printFont(int pixels, QFont::Weight weight = QFont::Normal) {
    QFont font = figureFont();
    font.setPixelSize(pixels);
    font.setWeight(weight);
    return font;
}

/// The text broken into lines that fit, within a word if it must be.
QStringList wrapped(QString text, const QFont& font, double width) {
    QTextLayout layout(text.remove('\r').replace('\n', QChar::LineSeparator), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines;
}

/// A piece that is never split between pages. It paints from the origin.
struct Piece {
    double height = 0;
    std::function<void(QPainter&)> paint; ///< Empty for a gap, which is dropped at the top of a page.
    bool keepWithNext = false;
    std::shared_ptr<const Piece> header; ///< Put above it if it comes first on a page.
};

/// Turns blocks into pieces.
class Typesetter {
public:
    std::vector<Piece> pieces;

    void text(const QString& words, const QFont& font, Ink ink, bool keep = false, double indent = 0) {
        for (const QString& line : wrapped(words, font, pageWidth - 2 * indent)) {
            pieces.push_back({font.pixelSize() * 1.45,
                              [=](QPainter& painter) { write(painter, {indent, 0}, line, font, ink); }, keep});
        }
    }

    void gap(double height, bool keep = false) { pieces.push_back({.height = height, .keepWithNext = keep}); }

    void operator()(const block::Heading& heading) {
        gap(18);
        text(heading.text, printFont(17, QFont::Bold), Ink::Text, true);
        pieces.push_back({10, [](QPainter& painter) { rule(painter, 1, Ink::Border); }, true});
    }

    void operator()(const block::Paragraph& paragraph) {
        static constexpr std::array sizes{15, 13, 11};
        text(paragraph.text, printFont(sizes[static_cast<std::size_t>(paragraph.weight)]),
             paragraph.weight == block::Paragraph::Weight::Aside ? Ink::MutedText : Ink::Text);
        gap(8);
    }

    void operator()(const block::Bullets& bullets) {
        for (const QString& item : bullets.items) {
            pieces.push_back(
                {0, [](QPainter& painter) { write(painter, {5, 0}, "•", printFont(13), Ink::Text); }, true});
            text(item, printFont(13), Ink::Text, false, 20);
        }
        gap(8);
    }

    void operator()(const block::Code& code) {
        QFont font = printFont(12);
        font.setFamily("DejaVu Sans Mono");
        font.setStyleHint(QFont::Monospace);
        text(code.text, font, Ink::Text, true, 12);
        gap(8);
    }

    void operator()(const block::Tiles& row) {
        const double pitch = (pageWidth + 8) / static_cast<double>(row.tiles.size());
        pieces.push_back({68, [=](QPainter& painter) {
                              for (const block::Tile& tile : row.tiles) {
                                  painter.setPen(printed(Ink::Border));
                                  painter.drawRoundedRect(QRectF(0, 4, pitch - 8, 54), 5, 5);
                                  int size = 17;
                                  while (size > 9 && widthOf(tile.value, printFont(size, QFont::Bold)) > pitch - 26) {
                                      --size;
                                  }
                                  write(painter, {9, 10}, tile.label, printFont(11), Ink::MutedText);
                                  write(painter, {9, 45.0 - size}, tile.value, printFont(size, QFont::Bold), Ink::Text);
                                  painter.translate(pitch, 0);
                              }
                          }});
    }

    void operator()(const block::Figures& row) {
        double height = 0;
        for (const Figure& figure : row.figures) {
            height = std::max<double>(height, figure.size.height());
        }
        pieces.push_back({height, [=](QPainter& painter) {
                              for (const Figure& figure : row.figures) {
                                  figure.paint(painter);
                                  painter.translate(figure.size.width(), 0);
                              }
                          }});
        gap(8);
    }

    void operator()(const Table& table) {
        const std::vector<double> widths = columnWidths(table);
        std::vector<Cell> titles(table.columns.size());
        std::ranges::transform(table.columns, titles.begin(), [](const Column& column) { return Cell{column.title}; });
        const auto header = std::make_shared<const Piece>(tableRow(table, widths, titles, true));
        pieces.push_back(*header);
        for (const std::vector<Cell>& cells : table.rows) {
            pieces.push_back(tableRow(table, widths, cells, false));
            pieces.back().header = header;
            pieces.back().keepWithNext = table.rows.size() <= 6 && &cells != &table.rows.back();
        }
        gap(12);
    }

    static void write(QPainter& painter, QPointF corner, const QString& words, const QFont& font, Ink ink) {
        painter.setFont(font);
        painter.setPen(printed(ink));
        painter.drawText(corner + QPointF(0, font.pixelSize() * 1.05), words);
    }

    static double widthOf(const QString& words, const QFont& font) {
        return QFontMetricsF(font).horizontalAdvance(words);
    }

private:
    static void rule(QPainter& painter, double y, Ink ink) {
        painter.fillRect(QRectF(0, y, pageWidth, 0.8), printed(ink));
    }

    static QFont cellFont(const Cell& cell) { return printFont(11, cell.strong ? QFont::Bold : QFont::Normal); }

    /// Room for a swatch, and a gap where text would otherwise run on from a number.
    static double indentOf(const std::vector<Column>& columns, std::size_t column, const Cell& cell) {
        const bool afterNumber = column > 0 && columns[column - 1].numeric && !columns[column].numeric;
        return (cell.swatch ? swatchRoom : 0) + (afterNumber ? 2 * cellPadding : 0);
    }

    /// Where the natural widths do not fit, the widest columns are narrowed, and their text wraps.
    static std::vector<double> columnWidths(const Table& table) {
        std::vector<double> widths;
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            double width = 0;
            for (const QString& word : table.columns[column].title.split(' ')) {
                width = std::max(width, widthOf(word, cellFont({})) + indentOf(table.columns, column, {}));
            }
            for (const std::vector<Cell>& row : table.rows) {
                const Cell& cell = row[column];
                width = std::max(width, widthOf(cell.text, cellFont(cell)) + indentOf(table.columns, column, cell));
            }
            widths.push_back(std::min(width + 2 * cellPadding + 2, pageWidth));
        }
        const auto spare = [&] { return pageWidth - std::reduce(widths.begin(), widths.end()); };
        while (spare() < 0) {
            *std::ranges::max_element(widths) -= 2;
        }
        const double share = spare() / static_cast<double>(widths.size());
        std::ranges::for_each(widths, [&](double& width) { width += share; });
        return widths;
    }

    static Piece tableRow(const Table& table, const std::vector<double>& widths, const std::vector<Cell>& cells,
                          bool header) {
        constexpr double pitch = 14;
        constexpr qsizetype mostLines = 12;
        std::vector<QStringList> lines;
        qsizetype tallest = 1;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const Cell& cell = cells[column];
            lines.push_back(wrapped(cell.text, cellFont(cell),
                                    widths[column] - 2 * cellPadding - indentOf(table.columns, column, cell)));
            if (lines.back().size() > mostLines) {
                lines.back().resize(mostLines);
                lines.back().back() = "…";
            }
            tallest = std::max(tallest, lines.back().size());
        }
        const double height = static_cast<double>(tallest) * pitch + 8;
        const auto paint = [=, columns = table.columns](QPainter& painter) {
            rule(painter, height - 1, header ? Ink::MutedText : Ink::Grid);
            for (std::size_t column = 0; column < cells.size(); ++column) {
                const Cell& cell = cells[column];
                if (cell.swatch) {
                    painter.fillRect(QRectF(cellPadding + indentOf(columns, column, {}), 7, 9, 9),
                                     printed(*cell.swatch));
                }
                double y = 4 + (header ? static_cast<double>(tallest - lines[column].size()) * pitch : 0);
                for (const QString& line : lines[column]) {
                    const double x = columns[column].numeric
                                         ? widths[column] - cellPadding - widthOf(line, cellFont(cell))
                                         : cellPadding + indentOf(columns, column, cell);
                    write(painter, {x, y}, line, cellFont(cell), header ? Ink::MutedText : Ink::Text);
                    y += pitch;
                }
                painter.translate(widths[column], 0);
            }
        };
        return {height, paint, header};
    }
};

std::vector<std::vector<const Piece*>> paginate(const std::vector<Piece>& pieces, double pageHeight) {
    std::vector<std::vector<const Piece*>> pages(1);
    double used = 0;
    for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
        double needed = piece->height;
        for (auto next = piece + 1; next != pieces.end() && std::prev(next)->keepWithNext; ++next) {
            needed += next->height;
        }
        if (piece->paint && used + (needed <= pageHeight ? needed : piece->height) > pageHeight) {
            pages.emplace_back();
            used = 0;
            if (piece->header) {
                pages.back().push_back(piece->header.get());
                used = piece->header->height;
            }
        }
        pages.back().push_back(&*piece);
        used += piece->height;
    }
    return pages;
}

} // namespace

QByteArray toPdf(const Document& document, Paper paper) {
    Typesetter typesetter;
    typesetter.text(document.title, printFont(24, QFont::Bold), Ink::Text);
    typesetter.text(document.subtitle, printFont(11), Ink::MutedText);
    typesetter.gap(12);
    for (const Block& block : document.blocks) {
        std::visit(typesetter, block);
    }

    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(document.title);
    writer.setCreator("Signalbox");
    writer.setResolution(96);
    writer.setPageSize(QPageSize(paper == Paper::A4 ? QPageSize::A4 : QPageSize::Letter));
    writer.setPageMargins({15, 15, 15, 12}, QPageLayout::Millimeter);
    const double scale = writer.width() / pageWidth;
    const double pageHeight = writer.height() / scale - footerHeight;
    const auto pages = paginate(typesetter.pieces, pageHeight);

    QPainter painter(&writer);
    painter.scale(scale, scale);
    const QFont small = printFont(10);
    const QString footer =
        QFontMetricsF(small).elidedText(document.title.simplified(), Qt::ElideRight, pageWidth - 120);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page > 0) {
            writer.newPage();
        }
        double top = 0;
        for (const Piece* piece : pages[page]) {
            if (piece->paint) {
                painter.save();
                painter.translate(0, top);
                piece->paint(painter);
                painter.restore();
            }
            top += piece->height;
        }
        const QString number = QStringLiteral("Page %1 of %2").arg(page + 1).arg(pages.size());
        Typesetter::write(painter, {0, pageHeight + 14}, footer, small, Ink::MutedText);
        Typesetter::write(painter, {pageWidth - Typesetter::widthOf(number, small), pageHeight + 14}, number, small,
                          Ink::MutedText);
    }
    painter.end();
    return buffer.data();
}

} // namespace signalbox::ui
