#pragma once

class QString;
class QWidget;

namespace signalbox::ui {

/// Shows `content` above a Close button, in a dialog nearly as large as the window that `parent` is in.
void showEnlarged(QWidget* parent, const QString& title, QWidget* content);

} // namespace signalbox::ui
