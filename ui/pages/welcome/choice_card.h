#pragma once

#include "ui/theme/theme.h"

#include <QAbstractButton>

namespace signalbox::ui {

/// A large button with an icon, a title and some sentences, all plain text. Enter presses it, as Space does.
class ChoiceCard : public QAbstractButton {
public:
    ChoiceCard(const QString& iconName, Ink ink, const QString& title, const QString& detail);

    /// Keeps the title and the detail to one line each, shortened in the middle, as suits a path.
    void setCompact() { compact_ = true; }

    [[nodiscard]] bool hasHeightForWidth() const override { return true; }
    [[nodiscard]] int heightForWidth(int width) const override;
    [[nodiscard]] QSize sizeHint() const override { return {300, heightForWidth(300)}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QFont titleFont() const { return scaled(font(), 1, QFont::DemiBold); }
    [[nodiscard]] int heightOf(const QString& text, const QFont& type, int cardWidth) const;

    QString iconName_;
    Ink ink_;
    bool compact_ = false;
};

} // namespace signalbox::ui
