#include "ui/widgets/panels.h"

#include "ui/widgets/icons.h"

#include <QFontDatabase>
#include <QPainter>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QToolButton>

namespace signalbox::ui {
namespace {

template <typename Layout>
Layout* spacedLayout(QWidget* parent, int margin, int spacing) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

void paintCard(QPainter& painter, const QRectF& area, const QColor& fill, const QColor& edge) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter.restore();
}

QVBoxLayout* column(QWidget* parent, int margin, int spacing) {
    return spacedLayout<QVBoxLayout>(parent, margin, spacing);
}

QHBoxLayout* row(QWidget* parent, int margin, int spacing) {
    return spacedLayout<QHBoxLayout>(parent, margin, spacing);
}

QWidget* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidgetResizable(true);
    area->setWidget(content);
    content->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

QPushButton* button(const QString& text, const QString& iconName, std::function<void()> pressed) {
    auto* result = new QPushButton(text);
    if (!iconName.isEmpty()) {
        result->setIcon(icon(iconName));
    }
    result->setAutoDefault(false);
    QObject::connect(result, &QPushButton::clicked, result, [pressed = std::move(pressed)] { pressed(); });
    return result;
}

QAbstractButton* buttonFor(QAction* action) {
    auto* result = new QToolButton;
    result->setDefaultAction(action);
    result->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    result->setMinimumHeight(result->fontMetrics().height() + 12);
    return result;
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect(), color(Ink::Surface), color(Ink::Border));
}

Hint::Hint(const QString& iconName, const QString& heading, const QString& advice)
    : advice_(plainLabel(advice, Tone::Muted)), buttons_(row()) {
    QLabel* title = plainLabel(heading, Tone::Title);
    title->setAlignment(Qt::AlignCenter);
    advice_->setAlignment(Qt::AlignCenter);
    buttons_->addStretch();
    buttons_->addStretch();

    QVBoxLayout* layout = column(this, 24, 10);
    layout->addStretch(3);
    layout->addWidget(new IconLabel(56, iconName, Ink::Neutral), 0, Qt::AlignHCenter);
    layout->addWidget(title);
    layout->addWidget(advice_);
    layout->addSpacing(6);
    layout->addLayout(buttons_);
    layout->addStretch(4);
}

void Hint::addButton(QAbstractButton* next) {
    buttons_->insertWidget(buttons_->count() - 1, next);
}

Banner::Banner() : icon_(new IconLabel(20)), text_(plainLabel()), buttons_(row()) {
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* dismiss = new QToolButton;
    dismiss->setIcon(icon("close"));
    dismiss->setAutoRaise(true);
    dismiss->setToolTip("Dismiss");
    dismiss->setAccessibleName("Dismiss the message");
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

    QHBoxLayout* layout = row(this, 0, 10);
    layout->setContentsMargins(18, 13, 14, 5);
    layout->addWidget(icon_);
    layout->addWidget(text_, 1);
    layout->addLayout(buttons_);
    layout->addWidget(dismiss);
    hide();
}

void Banner::post(Kind kind, const QString& text) {
    static constexpr std::pair<const char*, Ink> looks[] = {
        {"info", Ink::Accent}, {"done", Ink::Good}, {"warning", Ink::Warning}, {"error", Ink::Bad}};
    const auto [name, ink] = looks[static_cast<std::size_t>(kind)];
    ink_ = ink;
    icon_->setIcon(name, ink);
    text_->setText(text);
    while (const std::unique_ptr<QLayoutItem> item{buttons_->takeAt(0)}) {
        // One of them may be the button whose click brought this message.
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    show();
    update();
}

void Banner::addButton(const QString& text, std::function<void()> pressed) {
    buttons_->addWidget(button(text, {}, std::move(pressed)));
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect().adjusted(8, 8, -8, 0), blend(color(ink_), color(Ink::Surface), 0.1),
              blend(color(ink_), color(Ink::Surface), 0.55));
}

QPlainTextEdit* taskTextBox() {
    auto* box = new QPlainTextEdit;
    box->setAccessibleName("Commands or task table");
    box->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    box->setLineWrapMode(QPlainTextEdit::NoWrap);
    box->setTabChangesFocus(true);
    box->setPlaceholderText("python3 train.py --rate 0.1");
    return box;
}

} // namespace signalbox::ui
