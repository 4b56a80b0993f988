#pragma once

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QToolButton>

#include <functional>

class QLineEdit;
class QPlainTextEdit;
class QSplitter;

namespace signalbox::ui {

/// A widget, a layout or empty space in a row or a column, with its stretch factor.
struct BoxItem {
    BoxItem(QWidget* content, int factor = 0) : widget(content), stretch(factor) {}
    BoxItem(QLayout* content, int factor = 0) : layout(content), stretch(factor) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch;
};

inline BoxItem emptySpace(int stretch = 0) {
    return {static_cast<QWidget*>(nullptr), stretch};
}

using BoxItems = std::initializer_list<BoxItem>;

void addItems(QBoxLayout* box, BoxItems items);

/// A layout without margins, unless one is given.
QVBoxLayout* column(QWidget* parent = nullptr, int margin = 0, int spacing = 8, BoxItems items = {});
QHBoxLayout* row(QWidget* parent = nullptr, int margin = 0, int spacing = 8, BoxItems items = {});
QHBoxLayout* row(BoxItems items);

/// A frameless area that scrolls `content` up and down.
QWidget* scrolling(QWidget* content);
/// Fills `parent` with such an area, and returns the column inside it.
QVBoxLayout* scrollingColumn(QWidget* parent, int margin, int spacing = 8, BoxItems items = {});

/// Neither side can be collapsed. The window remembers its position under `name`.
QSplitter* splitter(const char* name, QWidget* first, QWidget* second);

/// A button that calls `pressed`. The icon's name may be empty.
QPushButton* button(const QString& text, const QString& iconName, std::function<void()> pressed);
/// A button that mirrors an action's text, icon and state.
QToolButton* buttonFor(QAction* action);
/// A cross, for dismissing a panel.
QToolButton* closeButton(const QString& name, const QString& tip, std::function<void()> pressed);
/// Adds an action whose keys work while `widget` has the focus.
QAction* addKeyAction(QWidget* widget, const QString& text, const char* iconName, const QList<QKeySequence>& keys,
                      std::function<void()> triggered);

/// `name` is what a screen reader calls it.
QComboBox* comboBox(const QString& name, const QStringList& items = {});
/// One that asks for room for this many letters, however long its items are.
QComboBox* narrowComboBox(const QString& name, int letters = 0, const QStringList& items = {});

QLineEdit* searchField(const QString& hint);
QPlainTextEdit* readOnlyText(const QString& name, const QString& text = {});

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

    void addButton(QAbstractButton* next);

private:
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
