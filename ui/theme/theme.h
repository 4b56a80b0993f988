#pragma once

// Colours by role. Widgets look them up as they paint, and repaint on QEvent::PaletteChange.

#include "core/model/ids.h"
#include "core/model/states.h"

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QString>

#include <string_view>

class QPainter;

namespace signalbox::ui {

enum class Scheme : std::uint8_t { Light, Dark };
enum class ThemeChoice : std::uint8_t { System, Light, Dark };

/// Gives the application the Fusion style and our palette.
void applyTheme(ThemeChoice choice);
/// That of the application's present palette.
Scheme currentScheme();

/// A colour's role, which has a shade in each scheme. The first ten tell series apart.
enum class Ink : std::uint8_t {
    Blue,
    Orange,
    Green,
    Pink,
    Sky,
    Vermilion,
    Indigo,
    Olive,
    Wine,
    Teal,
    Neutral, ///< Baselines, "other", and whatever should recede.
    Accent,
    Good,
    Warning,
    Bad,
    Text,
    MutedText,
    Grid,
    Border,
    Surface, ///< Behind charts, tables and cards.
    Window,
};

inline constexpr std::size_t seriesInkCount = 10;

QColor color(Ink ink, Scheme scheme = currentScheme());
/// `share` of `over`, the rest `under`; opaque.
QColor blend(const QColor& over, const QColor& under, double share);
/// Black or white, whichever reads better on `fill`.
QColor textOn(const QColor& fill);

/// Repeats after `seriesInkCount`.
Ink seriesInk(std::size_t index);
Ink functionInk(FunctionId function);
/// The same in every run. Strategies of one family never share a colour.
Ink strategyInk(std::string_view strategy);

/// A state's colour, with a glyph that says the same to a reader who cannot see it.
struct Badge {
    Ink ink = Ink::Neutral;
    QString glyph;
};

/// The state of a task that has no Outcome yet.
enum class Activity : std::uint8_t { NotArrived, Waiting, Running };

Badge badge(Activity activity);
Badge badge(Outcome outcome);
Badge badge(Health health);
Badge badge(Warmth warmth);
Badge badge(Service service);
Badge badge(LogLevel level);

/// The glyph in its colour, for Qt::DecorationRole. Cached, so it is cheap in a table.
QIcon iconOf(const Badge& badge);
/// A rounded square of the colour, to put beside a function's or strategy's name.
QIcon swatchOf(Ink ink);

/// The rounded, outlined surface that charts, tiles and banners sit on.
void paintCard(QPainter& painter, const QRectF& area, const QColor& fill = color(Ink::Surface),
               const QColor& edge = color(Ink::Border));

/// One line in the painter's font and pen, shortened to fit.
void drawElided(QPainter& painter, const QRectF& area, const QString& text, Qt::Alignment alignment = Qt::AlignVCenter,
                Qt::TextElideMode mode = Qt::ElideRight);

QFont scaled(QFont font, double factor, QFont::Weight weight = QFont::Normal);

/// For tooltips and other places where Qt guesses at markup: shows `text` exactly, line breaks included.
QString literalRichText(const QString& text);

} // namespace signalbox::ui
