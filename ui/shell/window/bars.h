#pragma once

class QStatusBar;
class QWidget;

namespace signalbox::ui {

class PageContext;
class SpeedBox;

/// Above the pages, while the run is a watch.
QWidget* makeWatchBar(PageContext& context);

// The two bars along the bottom of the window.

QWidget* makeScrubBar(PageContext& context, SpeedBox& speed);
QStatusBar* makeStatusStrip(PageContext& context, QWidget* progress);

} // namespace signalbox::ui
