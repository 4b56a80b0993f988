#include "ui/widgets/forms/strategy_form.h"

#include "core/model/errors.h"
#include "core/strategy/strategies.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text.h"

#include <QEvent>

namespace signalbox::ui {
namespace {

const StrategyRow* strategyOrNull(const std::string& name) {
    try {
        return &findStrategy(name);
    } catch (const InputError&) {
        return nullptr;
    }
}

} // namespace

StrategyBox::StrategyBox() {
    setAccessibleName("Strategy");
    setPlaceholderText("unknown");
    std::string_view family;
    for (const StrategyRow& row : allStrategies()) {
        if (std::exchange(family, row.family) != row.family && count() > 0) {
            insertSeparator(count());
        }
        addItem(swatchOf(strategyInk(row.name)), qs(row.name));
        setItemData(count() - 1, literalRichText(summaryOf(row.name)), Qt::ToolTipRole);
    }
    setMaxVisibleItems(count());
    setStrategy({});
}

void StrategyBox::setStrategy(const std::string& name) {
    const StrategyRow* row = strategyOrNull(name);
    setCurrentIndex(row != nullptr ? findText(qs(row->name)) : -1);
}

void StrategyBox::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        for (int line = 0; line < count(); ++line) {
            if (!itemText(line).isEmpty()) {
                setItemIcon(line, swatchOf(strategyInk(itemText(line).toStdString())));
            }
        }
    }
    QComboBox::changeEvent(event);
}

QString summaryOf(const std::string& strategy) {
    const StrategyRow* row = strategyOrNull(strategy);
    if (row == nullptr) {
        return {};
    }
    return qs(row->summary) +
           (row->knowsDurations ? " It is told every task's true duration, which no real scheduler knows." : "");
}

std::vector<SettingSpec> ownSettingsOf(const std::string& strategy) {
    const StrategyRow* row = strategyOrNull(strategy);
    return row != nullptr ? row->settings : std::vector<SettingSpec>();
}

} // namespace signalbox::ui
