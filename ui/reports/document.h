#pragma once

// A report as plain data, which becomes HTML or PDF. Every string is plain text.

#include "ui/figures/charts/chart_export.h"
#include "ui/figures/charts/table.h"

#include <variant>

namespace signalbox::ui {

namespace block {

struct Heading {
    QString text;
};

struct Paragraph {
    enum class Weight : std::uint8_t { Lead, Body, Aside };

    QString text;
    Weight weight = Weight::Body;
};

struct Bullets {
    QStringList items;
};

/// A command, to be copied as it is.
struct Code {
    QString text;
};

struct Tile {
    QString label;
    QString value;
};

/// Headline figures, side by side.
struct Tiles {
    std::vector<Tile> tiles;
};

/// Side by side; their widths add up to at most Document::width.
struct Figures {
    std::vector<Figure> figures;
};

} // namespace block

using Block =
    std::variant<block::Heading, block::Paragraph, block::Bullets, block::Code, block::Tiles, block::Figures, Table>;

struct Document {
    /// Of the text, in the pixels that figures are measured in.
    static constexpr int width = 760;

    QString title;
    QString subtitle;
    std::vector<Block> blocks;
};

enum class Paper : std::uint8_t { A4, Letter };

// Both need a QApplication, and its thread.

/// One file that loads nothing and runs nothing.
QByteArray toHtml(const Document& document);
QByteArray toPdf(const Document& document, Paper paper);

} // namespace signalbox::ui
