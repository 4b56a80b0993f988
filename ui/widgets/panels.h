#pragma once

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

#include <functional>

class QPlainTextEdit;

namespace signalbox::ui {

/// Paints the rounded ground that cards and banners share.
void paintCard(QPainter& painter, const QRectF& area, const QColor& fill, const QColor& edge);

/// A layout without margins, unless one is given.
QVBoxLayout* column(QWidget* parent = nullptr, int margin = 0, int spacing = 8);
QHBoxLayout* row(QWidget* parent = nullptr, int margin = 0, int spacing = 8);

/// A frameless area that scrolls `content` up and down.
QWidget* scrolling(QWidget* content);

/// A button that calls `pressed`. The icon's name may be empty.
QPushButton* button(const QString& text, const QString& iconName, std::function<void()> pressed);
/// A button that mirrors an action's text, icon and state.
QAbstractButton* buttonFor(QAction* action);

/// A box for commands, a task table or YAML, as parseSubmission() reads them.
QPlainTextEdit* taskTextBox();

class Card : public QWidget {
public:
    using QWidget::QWidget;

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// What an empty page shows: what it is for, and what to do next.
class Hint : public QWidget {
public:
    Hint(const QString& iconName, const QString& heading, const QString& advice);

    void setAdvice(const QString& advice) { advice_->setText(advice); }
    void addButton(QAbstractButton* next);

private:
    QLabel* advice_;
    QHBoxLayout* buttons_;
};

/// A message above the pages that stays until it is dismissed or replaced, and does not interrupt.
class Banner : public QWidget {
public:
    enum class Kind : std::uint8_t { Info, Success, Warning, Error };

    Banner();

    /// Replaces the message and its buttons.
    void post(Kind kind, const QString& text);
    void addButton(const QString& text, std::function<void()> pressed);
    [[nodiscard]] QString text() const { return text_->text(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Ink ink_ = Ink::Accent;
    IconLabel* icon_;
    QLabel* text_;
    QHBoxLayout* buttons_;
};

} // namespace signalbox::ui
