#pragma once

#include "ui/pages/common/page_context.h"

class QMainWindow;
class QWidget;

namespace signalbox::ui {

class PageHost;

void addMenus(QMainWindow& window, PageContext& context, const PageHost& pages, QWidget& sidebar);
void addTools(QMainWindow& window, PageContext& context, QWidget* speed);

/// Applies the theme that the user chose last.
void applySavedTheme();

} // namespace signalbox::ui
