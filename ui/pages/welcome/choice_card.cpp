#include "ui/pages/welcome/choice_card.h"

#include "ui/widgets/icons.h"

#include <QKeyEvent>
#include <QPainter>

namespace signalbox::ui {
namespace {

constexpr int cardPadding = 8;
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

int ChoiceCard::heightOf(const QString& text, const QFont& type, int cardWidth) const {
    const QRect room(0, 0, std::max(cardWidth - cardIndent - cardPadding, 40), 10'000);
    const QFontMetrics metrics(type);
    return compact_ ? metrics.height() : metrics.boundingRect(room, Qt::TextWordWrap, text).height();
}

int ChoiceCard::heightForWidth(int width) const {
    return 2 * cardPadding + heightOf(accessibleName(), titleFont(), width) + 2 +
           heightOf(accessibleDescription(), font(), width);
}

void ChoiceCard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const bool lit = underMouse() || hasFocus();
    const QColor surface = color(Ink::Surface);
    const double tint = lit ? 0.05 : 0;
    paintCard(painter, rect(), blend(color(Ink::Accent), surface, isDown() ? 0.14 : tint),
              color(lit ? Ink::Accent : Ink::Border));
    const QRect badge(cardPadding, cardPadding, cardBadge, cardBadge);
    const QColor background = blend(color(ink_), surface, 0.18);
    paintCard(painter, badge, background, background);
    ui::icon(iconName_, blend(color(ink_), color(Ink::Text), 0.85)).paint(&painter, badge.adjusted(5, 5, -5, -5));

    QRect area = rect().adjusted(cardIndent, cardPadding, -cardPadding, 0);
    const auto write = [&](const QString& text, const QFont& type, Ink ink) {
        painter.setFont(type);
        painter.setPen(color(ink));
        if (compact_) {
            drawElided(painter, area, text, Qt::AlignLeft, Qt::ElideMiddle);
        } else {
            painter.drawText(area, Qt::TextWordWrap, text);
        }
        area.setTop(area.top() + heightOf(text, type, width()) + 2);
    };
    write(accessibleName(), titleFont(), isEnabled() ? Ink::Text : Ink::MutedText);
    write(accessibleDescription(), font(), Ink::MutedText);
}

void ChoiceCard::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        click();
    } else {
        QAbstractButton::keyPressEvent(event);
    }
}

} // namespace signalbox::ui
