#pragma once

#include <QStackedWidget>
#include <QTabWidget>

namespace signalbox::ui {

/// Tabs whose pages have the window's colour. Fusion's own pane is too pale in the dark theme for muted text.
inline QTabWidget* plainTabs() {
    auto* tabs = new QTabWidget;
    tabs->findChild<QStackedWidget*>()->setAutoFillBackground(true);
    return tabs;
}

} // namespace signalbox::ui
