#pragma once

#include "ui/theme/theme.h"

#include <QAbstractButton>

namespace signalbox::ui {

/// A large button with an icon, a title and some sentences, all plain text.
class ChoiceCard : public QAbstractButton {
public:
    ChoiceCard(const QString& iconName, Ink ink, const QString& title, const QString& detail);

    /// Keeps the detail to one line, shortened in the middle, as suits a path.
    void setCompact() { compact_ = true; }

    [[nodiscard]] bool hasHeightForWidth() const override { return true; }
    [[nodiscard]] int heightForWidth(int width) const override;
    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString iconName_;
    Ink ink_;
    bool compact_ = false;
};

} // namespace signalbox::ui
