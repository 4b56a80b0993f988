#include "ui/pages/welcome/choice_card.h"

#include "ui/widgets/icons.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

constexpr int cardPadding = 10;
constexpr int cardBadge = 30;
constexpr int cardIndent = cardBadge + 2 * cardPadding;

} // namespace

ChoiceCard::ChoiceCard(const QString& iconName, Ink ink, const QString& title, const QString& detail)
    : iconName_(iconName), ink_(ink) {
    setAccessibleName(title);
    setAccessibleDescription(detail);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

int ChoiceCard::heightForWidth(int width) const {
    const QRect room(0, 0, std::max(width - cardIndent - cardPadding, 40), 10'000);
    const int line = fontMetrics().height();
    const int detail =
        compact_ ? line : fontMetrics().boundingRect(room, Qt::TextWordWrap, accessibleDescription()).height();
    return 2 * cardPadding + line + 2 + detail - (compact_ ? 4 : 0);
}

QSize ChoiceCard::sizeHint() const {
    return {300, heightForWidth(300)};
}

void ChoiceCard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const bool lit = underMouse() || hasFocus();
    const QColor surface = color(Ink::Surface);
    paintCard(painter, rect(),
              blend(color(Ink::Accent), surface,
                    isDown() ? 0.14
                    : lit    ? 0.05
                             : 0),
              color(lit ? Ink::Accent : Ink::Border));
    const QRect badge(cardPadding, cardPadding, cardBadge, cardBadge);
    const QColor background = blend(color(ink_), surface, 0.18);
    paintCard(painter, badge, background, background);
    ui::icon(iconName_, blend(color(ink_), color(Ink::Text), 0.85)).paint(&painter, badge.adjusted(5, 5, -5, -5));

    QRect text = rect().adjusted(cardIndent, cardPadding - (compact_ ? 2 : 0), -cardPadding, 0);
    painter.setFont(scaled(font(), 1, QFont::DemiBold));
    painter.setPen(color(Ink::Text));
    drawElided(painter, text, accessibleName(), Qt::AlignLeft, compact_ ? Qt::ElideMiddle : Qt::ElideRight);
    text.setTop(text.top() + fontMetrics().height() + 2);
    painter.setFont(font());
    painter.setPen(color(Ink::MutedText));
    if (compact_) {
        drawElided(painter, text, accessibleDescription(), Qt::AlignLeft, Qt::ElideMiddle);
    } else {
        painter.drawText(text, Qt::TextWordWrap, accessibleDescription());
    }
}

} // namespace signalbox::ui
