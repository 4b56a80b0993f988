#pragma once

class QString;
class QWidget;

namespace signalbox::ui {

/// Marks the window as wanting attention and, unless the user is in it, posts a desktop notification. Without a
/// notification service there is only the mark.
void notifyUser(QWidget& window, const QString& title, const QString& text);

} // namespace signalbox::ui
