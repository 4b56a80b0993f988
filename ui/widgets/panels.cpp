#include "ui/widgets/panels.h"

#include "ui/widgets/icons.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPainter>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSplitter>

namespace signalbox::ui {
namespace {

template <typename Layout>
Layout* spacedLayout(QWidget* parent, int margin, int spacing, BoxItems items) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    addItems(layout, items);
    return layout;
}

} // namespace

void addItems(QBoxLayout* box, BoxItems items) {
    for (const BoxItem& item : items) {
        if (item.widget != nullptr) {
            box->addWidget(item.widget, item.stretch);
        } else if (item.layout != nullptr) {
            box->addLayout(item.layout, item.stretch);
        } else {
            box->addStretch(item.stretch);
        }
    }
}

QVBoxLayout* column(QWidget* parent, int margin, int spacing, BoxItems items) {
    return spacedLayout<QVBoxLayout>(parent, margin, spacing, items);
}

QHBoxLayout* row(QWidget* parent, int margin, int spacing, BoxItems items) {
    return spacedLayout<QHBoxLayout>(parent, margin, spacing, items);
}

QHBoxLayout* row(BoxItems items) {
    return row(nullptr, 0, 8, items);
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

QVBoxLayout* scrollingColumn(QWidget* parent, int margin, int spacing, BoxItems items) {
    auto* content = new QWidget;
    QVBoxLayout* layout = column(content, margin, spacing, items);
    column(parent)->addWidget(scrolling(content));
    return layout;
}

QSplitter* splitter(const char* name, QWidget* first, QWidget* second) {
    auto* split = new QSplitter;
    split->setObjectName(name);
    split->setChildrenCollapsible(false);
    split->setHandleWidth(0);
    split->addWidget(first);
    split->addWidget(second);
    return split;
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

QToolButton* buttonFor(QAction* action) {
    auto* result = new QToolButton;
    result->setDefaultAction(action);
    result->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    result->setMinimumHeight(result->fontMetrics().height() + 12);
    return result;
}

QToolButton* closeButton(const QString& name, const QString& tip, std::function<void()> pressed) {
    auto* result = new QToolButton;
    result->setIcon(icon("close"));
    result->setAutoRaise(true);
    result->setToolTip(tip);
    result->setAccessibleName(name);
    QObject::connect(result, &QToolButton::clicked, result, std::move(pressed));
    return result;
}

QAction* addKeyAction(QWidget* widget, const QString& text, const char* iconName, const QList<QKeySequence>& keys,
                      std::function<void()> triggered) {
    QAction* action = widget->addAction(icon(iconName), text);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setToolTip(QString("%1 (%2)").arg(text, keys.front().toString(QKeySequence::NativeText)));
    QObject::connect(action, &QAction::triggered, widget, std::move(triggered));
    return action;
}

QComboBox* comboBox(const QString& name, const QStringList& items) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->addItems(items);
    return box;
}

QComboBox* narrowComboBox(const QString& name, int letters, const QStringList& items) {
    QComboBox* box = comboBox(name, items);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(letters);
    return box;
}

QLineEdit* searchField(const QString& hint) {
    auto* box = new QLineEdit;
    box->setAccessibleName("Search");
    box->setPlaceholderText(hint);
    box->setClearButtonEnabled(true);
    box->addAction(icon("search"), QLineEdit::LeadingPosition)->setText("Search");
    return box;
}

QPlainTextEdit* readOnlyText(const QString& name, const QString& text) {
    auto* box = new QPlainTextEdit(text);
    box->setAccessibleName(name);
    box->setReadOnly(true);
    return box;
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

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
}

Hint::Hint(const QString& iconName, const QString& heading, const QString& advice) : buttons_(row()) {
    QLabel* title = plainLabel(heading, Tone::Title);
    title->setAlignment(Qt::AlignCenter);
    QLabel* text = plainLabel(advice, Tone::Muted);
    text->setAlignment(Qt::AlignCenter);
    buttons_->addStretch();
    buttons_->addStretch();

    QVBoxLayout* layout = column(this, 24, 10);
    layout->addStretch(3);
    layout->addWidget(new IconLabel(56, iconName, Ink::Neutral), 0, Qt::AlignHCenter);
    layout->addWidget(title);
    layout->addWidget(text);
    layout->addSpacing(6);
    layout->addLayout(buttons_);
    layout->addStretch(4);
}

void Hint::addButton(QAbstractButton* next) {
    buttons_->insertWidget(buttons_->count() - 1, next);
}

Banner::Banner() : icon_(new IconLabel(20)), text_(plainLabel()), buttons_(row()) {
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QToolButton* dismiss = closeButton("Dismiss the message", "Dismiss", [this] { hide(); });

    row(this, 0, 10, {icon_, {text_, 1}, buttons_, dismiss})->setContentsMargins(18, 13, 14, 5);
    hide();
}

void Banner::post(Kind kind, const QString& text) {
    static constexpr std::pair<const char*, Ink> looks[] = {
        {"info", Ink::Accent}, {"done", Ink::Good}, {"warning", Ink::Warning}, {"error", Ink::Bad}};
    const auto [name, ink] = looks[static_cast<std::size_t>(kind)];
    ink_ = ink;
    icon_->setIcon(name, ink);
    text_->setText(messageText(text.toStdString()));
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

} // namespace signalbox::ui
