#pragma once

#include <QColor>
#include <QIcon>

namespace signalbox::ui {

/// The drawing resources/icons/NAME.svg, sharp at any scale. Without a colour it takes the palette's text colour at
/// each paint, so it follows the theme.
QIcon icon(const QString& name, const QColor& color = {});

} // namespace signalbox::ui
