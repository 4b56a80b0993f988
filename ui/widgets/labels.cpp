#include "ui/widgets/labels.h"

#include "ui/widgets/icons.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace signalbox::ui {

QLabel* plainLabel(const QString& text, Tone tone) {
    QLabel* label = lineLabel(text, tone);
    label->setWordWrap(true);
    return label;
}

QLabel* lineLabel(const QString& text, Tone tone) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    switch (tone) {
    case Tone::Normal:
        break;
    case Tone::Muted:
        label->setForegroundRole(QPalette::PlaceholderText);
        break;
    case Tone::Problem:
        label->setForegroundRole(QPalette::BrightText);
        break;
    case Tone::Heading:
        label->setFont(scaled(label->font(), 1, QFont::DemiBold));
        break;
    case Tone::Title:
        label->setFont(scaled(label->font(), 1.35, QFont::DemiBold));
        break;
    }
    return label;
}

ElidedLabel::ElidedLabel(Ink ink, Qt::TextElideMode mode) : ink_(ink), mode_(mode) {
    setTextFormat(Qt::PlainText);
}

void ElidedLabel::setInk(Ink ink) {
    if (std::exchange(ink_, ink) != ink) {
        update();
    }
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && fontMetrics().horizontalAdvance(text()) > width()) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), literalRichText(text()), this);
        return true;
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(color(ink_));
    painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                     fontMetrics().elidedText(text(), mode_, contentsRect().width() + 1));
}

IconLabel::IconLabel(int side, const QString& name, Ink ink) : name_(name), ink_(ink) {
    setFixedSize(side, side);
}

void IconLabel::setIcon(const QString& name, Ink ink) {
    name_ = name;
    ink_ = ink;
    update();
}

void IconLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    icon(name_, color(ink_)).paint(&painter, rect());
}

} // namespace signalbox::ui
