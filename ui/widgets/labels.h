#pragma once

// QLabel guesses whether its text is markup. These never do, so they are safe for names, commands and messages.

#include "ui/theme/theme.h"

#include <QLabel>

namespace signalbox::ui {

enum class Tone : std::uint8_t { Normal, Muted, Problem, Heading, Title };

/// Wraps at word boundaries.
QLabel* plainLabel(const QString& text = {}, Tone tone = Tone::Normal);
/// Does not wrap.
QLabel* lineLabel(const QString& text = {}, Tone tone = Tone::Normal);

/// One line that a layout may shrink: what does not fit is cut short, and shown whole in the tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Ink ink = Ink::Text, Qt::TextElideMode mode = Qt::ElideRight);

    void setInk(Ink ink);
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Ink ink_;
    Qt::TextElideMode mode_;
};

/// An icon that is drawn afresh at each paint, so that it follows the theme and the screen's scale.
class IconLabel : public QWidget {
public:
    explicit IconLabel(int side, const QString& name = {}, Ink ink = Ink::Text);

    void setIcon(const QString& name, Ink ink);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString name_;
    Ink ink_;
};

} // namespace signalbox::ui
