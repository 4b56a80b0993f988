#include "ui/theme/theme.h"

#include <QApplication>
#include <QHash>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QTableView>
#include <QToolTip>

#include <array>

namespace signalbox::ui {
namespace {

struct Shades {
    QRgb light;
    QRgb dark;
};

// In the order of Ink. The first six are from Okabe and Ito's palette for colour-blind readers and the next four from
// Paul Tol's "muted" scheme, lightened for the dark surface.
constexpr std::array<Shades, 21> inkShades{{
    {0x0072b2, 0x4a9fe0}, {0xe69f00, 0xf0b030}, {0x009e73, 0x2fbf94}, {0xcc79a7, 0xdd92bc}, {0x56b4e9, 0x9ad6f7},
    {0xd55e00, 0xf07a2e}, {0x332288, 0x9488e8}, {0x999933, 0xbdbd55}, {0x882255, 0xc85a8c}, {0x44aa99, 0x7fd4c6},
    {0x8a929c, 0x858e99}, {0x0067a5, 0x4a9fe0}, {0x007a59, 0x3fcfa2}, {0x9a6400, 0xf0b030}, {0xc23b12, 0xff8560},
    {0x1c2128, 0xe4e8ed}, {0x59626d, 0xa3acb7}, {0xe7eaee, 0x30363e}, {0xc9cfd6, 0x454d57}, {0xffffff, 0x1c2026},
    {0xf2f4f6, 0x272c33},
}};
static_assert(inkShades.size() == static_cast<std::size_t>(Ink::Window) + 1);

// The batch queues serve as baselines for every family, so the other families avoid the colours of fcfs and easy.
constexpr std::pair<std::string_view, Ink> strategyInks[] = {
    {"auto", Ink::Blue},         {"fcfs", Ink::Orange},
    {"easy", Ink::Green},        {"easy++", Ink::Indigo},
    {"first-fit", Ink::Teal},    {"edf", Ink::Wine},
    {"multifactor", Ink::Olive}, {"round-robin", Ink::Vermilion},
    {"rr", Ink::Vermilion},      {"fastest-endpoint", Ink::Sky},
    {"smallest-eta", Ink::Pink}, {"far-uniform", Ink::Sky},
    {"far-variable", Ink::Pink}, {"far-optimal", Ink::Vermilion},
    {"optimus", Ink::Vermilion}, {"drf", Ink::Sky},
    {"tetris", Ink::Pink},       {"srtf", Ink::Sky},
    {"srsf", Ink::Olive},        {"tiresias", Ink::Pink},
    {"themis", Ink::Wine},       {"muri-s", Ink::Indigo},
    {"muri-l", Ink::Vermilion},  {"as recorded", Ink::Neutral},
};

Scheme schemeOf(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < palette.color(QPalette::WindowText).lightness()
               ? Scheme::Dark
               : Scheme::Light;
}

QPalette paletteOf(Scheme scheme) {
    const auto shade = [scheme](Ink ink) { return color(ink, scheme); };
    const QColor window = shade(Ink::Window);
    const QColor button = scheme == Scheme::Dark ? window.lighter(125) : window;
    QPalette palette(button, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, shade(Ink::Text));
        palette.setColor(QPalette::Disabled, role, blend(shade(Ink::Text), window, 0.42));
    }
    palette.setColor(QPalette::Base, shade(Ink::Surface));
    palette.setColor(QPalette::Disabled, QPalette::Base, window);
    palette.setColor(QPalette::AlternateBase, blend(window, shade(Ink::Surface), 0.55));
    palette.setColor(QPalette::ToolTipBase, shade(Ink::Surface));
    palette.setColor(QPalette::PlaceholderText, shade(Ink::MutedText));
    palette.setColor(QPalette::Mid, shade(Ink::Border));
    palette.setColor(QPalette::Highlight, shade(Ink::Accent));
    palette.setColor(QPalette::Disabled, QPalette::Highlight, shade(Ink::Border));
    palette.setColor(QPalette::HighlightedText, textOn(shade(Ink::Accent)));
    palette.setColor(QPalette::Link, shade(Ink::Accent));
    palette.setColor(QPalette::LinkVisited, shade(Ink::Indigo));
    palette.setColor(QPalette::BrightText, shade(Ink::Bad));
    return palette;
}

/// Fusion outlines boxes in a darker shade of the window, which cannot be seen when the window is dark already.
class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    /// Keeps a right-aligned column apart from a left-aligned one that follows it.
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        const bool inTable = metric == PM_HeaderMargin ||
                             (metric == PM_FocusFrameHMargin && qobject_cast<const QTableView*>(widget) != nullptr);
        return QProxyStyle::pixelMetric(metric, option, widget) + (inTable ? 3 : 0);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool tick = element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton;
        const bool field =
            (element == PE_FrameLineEdit || element == PE_Frame) && !option->state.testFlag(State_HasFocus);
        if ((tick || field) && currentScheme() == Scheme::Dark) {
            const QRectF edge = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
            const double radius = element == PE_IndicatorRadioButton ? edge.width() / 2 : 1.5;
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(color(tick && option->state.testFlag(State_Enabled) ? Ink::Neutral : Ink::Border));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(edge, radius, radius);
            painter->restore();
        }
    }
};

/// An empty glyph gives a swatch.
QIcon cachedIcon(Ink ink, const QString& glyph) {
    const QColor shade = color(ink);
    const QString key = shade.name() + glyph;
    // Pixmaps must not outlive the application, so the cache is emptied with it.
    static QHash<QString, QIcon> cache;
    if (cache.isEmpty()) {
        qAddPostRoutine([] { cache.clear(); });
    }
    if (const auto found = cache.constFind(key); found != cache.constEnd()) {
        return *found;
    }
    QIcon icon;
    for (const int side : {16, 32, 48}) {
        QPixmap pixmap(side, side);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(side / 16.0, side / 16.0);
        if (glyph.isEmpty()) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(shade);
            painter.drawRoundedRect(QRectF(2, 2, 12, 12), 3, 3);
        } else {
            QFont font = QApplication::font();
            font.setPixelSize(13);
            painter.setFont(font);
            painter.setPen(shade);
            painter.drawText(QRectF(0, 0, 16, 16), Qt::AlignCenter, glyph);
        }
        painter.end();
        icon.addPixmap(pixmap);
    }
    return *cache.insert(key, icon);
}

template <typename State>
Badge pickBadge(State state, std::initializer_list<std::pair<Ink, char16_t>> badges) {
    const auto [ink, glyph] = std::data(badges)[static_cast<std::size_t>(state)];
    return {ink, QString(QChar(glyph))};
}

} // namespace

void applyTheme(ThemeChoice choice) {
    // Qt 6.4 cannot be asked for the desktop's scheme, but the palette it starts with reflects it.
    static const Scheme desktop = currentScheme();
    if (dynamic_cast<OutlinedFusion*>(QApplication::style()) == nullptr) {
        QApplication::setStyle(new OutlinedFusion);
    }
    const Scheme chosen = choice == ThemeChoice::Dark ? Scheme::Dark : Scheme::Light;
    const QPalette palette = paletteOf(choice == ThemeChoice::System ? desktop : chosen);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Scheme currentScheme() {
    return schemeOf(QApplication::palette());
}

QColor color(Ink ink, Scheme scheme) {
    const Shades& shades = inkShades[static_cast<std::size_t>(ink)];
    return QColor::fromRgb(scheme == Scheme::Dark ? shades.dark : shades.light);
}

QColor blend(const QColor& over, const QColor& under, double share) {
    const auto mix = [share](int a, int b) { return qRound(a * share + b * (1 - share)); };
    return {mix(over.red(), under.red()), mix(over.green(), under.green()), mix(over.blue(), under.blue())};
}

QColor textOn(const QColor& fill) {
    const auto linear = [](float channel) { return std::pow(static_cast<double>(channel), 2.2); };
    const double luminance =
        0.2126 * linear(fill.redF()) + 0.7152 * linear(fill.greenF()) + 0.0722 * linear(fill.blueF());
    // Where WCAG's contrast ratios with black and with white are equal.
    return luminance > 0.179 ? Qt::black : Qt::white;
}

Ink seriesInk(std::size_t index) {
    return static_cast<Ink>(index % seriesInkCount);
}

Ink functionInk(FunctionId function) {
    return function ? seriesInk(function.index()) : Ink::Neutral;
}

Ink strategyInk(std::string_view strategy) {
    for (const auto& [name, ink] : strategyInks) {
        if (name == strategy) {
            return ink;
        }
    }
    std::size_t sum = 0;
    for (const char letter : strategy) {
        sum = sum * 31 + static_cast<unsigned char>(letter);
    }
    return seriesInk(sum);
}

Badge badge(Activity activity) {
    return pickBadge(activity, {{Ink::Neutral, u'◌'}, {Ink::Warning, u'◔'}, {Ink::Accent, u'▶'}});
}

Badge badge(Outcome outcome) {
    return pickBadge(outcome,
                     {{Ink::Good, u'✓'}, {Ink::Bad, u'✗'}, {Ink::Bad, u'⊘'}, {Ink::Neutral, u'■'}, {Ink::Bad, u'?'}});
}

Badge badge(Health health) {
    return pickBadge(health, {{Ink::Neutral, u'?'}, {Ink::Good, u'●'}, {Ink::Bad, u'✗'}});
}

Badge badge(Warmth warmth) {
    return pickBadge(warmth, {{Ink::Accent, u'❄'}, {Ink::Warning, u'◐'}, {Ink::Good, u'●'}});
}

Badge badge(Service service) {
    return pickBadge(service, {{Ink::Good, u'●'}, {Ink::Warning, u'▽'}, {Ink::Bad, u'⊘'}, {Ink::Neutral, u'−'}});
}

Badge badge(LogLevel level) {
    return pickBadge(level, {{Ink::Neutral, u'·'}, {Ink::Accent, u'•'}, {Ink::Warning, u'▲'}, {Ink::Bad, u'✗'}});
}

QIcon iconOf(const Badge& badge) {
    return cachedIcon(badge.ink, badge.glyph);
}

QIcon swatchOf(Ink ink) {
    return cachedIcon(ink, {});
}

void paintCard(QPainter& painter, const QRectF& area, const QColor& fill, const QColor& edge) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter.restore();
}

void drawElided(QPainter& painter, const QRectF& area, const QString& text, Qt::Alignment alignment,
                Qt::TextElideMode mode) {
    painter.drawText(area, static_cast<int>(alignment.toInt()) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, mode, qRound(area.width())));
}

QFont scaled(QFont font, double factor, QFont::Weight weight) {
    if (font.pixelSize() > 0) {
        font.setPixelSize(qRound(font.pixelSize() * factor));
    } else {
        font.setPointSizeF(font.pointSizeF() * factor);
    }
    font.setWeight(weight);
    return font;
}

QString literalRichText(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

} // namespace signalbox::ui
