#pragma once

#include "ui/widgets/forms/field_form.h"

#include <QComboBox>

namespace signalbox::ui {

/// Every strategy, by family, each in its colour and with its summary.
class StrategyBox : public QComboBox {
public:
    StrategyBox();

    [[nodiscard]] std::string strategy() const { return currentText().toStdString(); }
    /// Takes an alias too, and the default for an empty name. An unknown name selects nothing.
    void setStrategy(const std::string& name);

    void showPopup() override;

protected:
    void changeEvent(QEvent* event) override;
};

/// Both are empty for an unknown strategy.
QString summaryOf(const std::string& strategy);
std::vector<SettingSpec> ownSettingsOf(const std::string& strategy);

} // namespace signalbox::ui
