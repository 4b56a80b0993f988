#pragma once

namespace signalbox::ui {

/// Enlarges or reduces all of the application's type, and the rows and columns of its tables with it. Widgets that are
/// made later get the new size too. The inverse factor undoes it.
void scaleAllType(double factor);

} // namespace signalbox::ui
