#include "ui/widgets/forms/strategy_form.h"

#include "core/model/errors.h"
#include "core/strategy/strategies.h"
#include "ui/theme/theme.h"
#include "ui/widgets/forms/strategy_list.h"
#include "ui/widgets/text.h"

#include <QAbstractItemView>
#include <QEvent>
#include <QScreen>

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
    for (const StrategyRow& row : allStrategies()) {
        addItem(swatchOf(strategyInk(row.name)), qs(row.name));
        setItemData(count() - 1, summaryOf(row.name), Qt::AccessibleDescriptionRole);
    }
    setMaxVisibleItems(count());
    showStrategiesByFamily(*view());
    setStrategy({});
}

void StrategyBox::setStrategy(const std::string& name) {
    const StrategyRow* row = strategyOrNull(name);
    setCurrentIndex(row != nullptr ? findText(qs(row->name)) : -1);
}

void StrategyBox::showPopup() {
    view()->setMinimumWidth(std::min(62 * fontMetrics().height(), screen()->availableSize().width()));
    view()->doItemsLayout();
    QComboBox::showPopup();
}

void StrategyBox::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        for (int line = 0; line < count(); ++line) {
            setItemIcon(line, swatchOf(strategyInk(itemText(line).toStdString())));
        }
    }
    QComboBox::changeEvent(event);
}

QString summaryOf(const std::string& strategy) {
    const StrategyRow* row = strategyOrNull(strategy);
    if (row == nullptr) {
        return {};
    }
    return qs(row->summary) + (row->knowsDurations ? " † It is told the true durations." : "");
}

std::vector<SettingSpec> ownSettingsOf(const std::string& strategy) {
    const StrategyRow* row = strategyOrNull(strategy);
    return row != nullptr ? row->settings : std::vector<SettingSpec>();
}

} // namespace signalbox::ui
