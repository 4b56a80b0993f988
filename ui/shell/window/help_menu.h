#pragma once

class QMainWindow;
class QMenu;

namespace signalbox::ui {

class PageContext;
class PageHost;

/// Fills the menu with the ways into the manual, the list of keys, and About.
void addHelp(QMenu& help, QMainWindow& window, PageContext& context, const PageHost& pages);

} // namespace signalbox::ui
