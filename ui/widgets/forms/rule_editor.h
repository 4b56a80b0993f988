#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;

namespace signalbox::ui {

class RuleBox;

/// A box for the expression of the strategy `rule`, with its presets and variables. A fault is marked as it is typed.
class RuleEditor : public QWidget {
    Q_OBJECT

public:
    /// `fallback` is the rule that holds while the box is empty. The variables are listed in so many columns.
    RuleEditor(const QString& fallback, const QString& summary, int columns);

    [[nodiscard]] QLineEdit& box() const;
    [[nodiscard]] bool isFaulty() const;

Q_SIGNALS:
    /// The user has left the box, pressed Enter in it, or chosen a preset.
    void finished();

private:
    QLayout* makeVariables(int columns);
    void check();

    RuleBox* box_;
    QComboBox* presets_;
    QLabel* verdict_;
};

} // namespace signalbox::ui
