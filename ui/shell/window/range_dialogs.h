#pragma once

// The dialogs behind the range bar. Each needs a run to be shown, and returns at once.

class QWidget;

namespace signalbox::ui {

class PageContext;

void askForRange(QWidget* parent, PageContext& context);
void askForZone(QWidget* parent, PageContext& context);
void askForTaskFilter(QWidget* parent, PageContext& context);

} // namespace signalbox::ui
