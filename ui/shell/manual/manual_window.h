#pragma once

class QString;
class QWidget;

namespace signalbox::ui {

/// Opens the window's manual, or brings it forward, at a link such as "window.md#a-tour". It does not block the window.
void showManual(QWidget& window, const QString& link);

} // namespace signalbox::ui
