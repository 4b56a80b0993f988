#pragma once

#include "ui/pages/common/page.h"

namespace signalbox::ui {

/// The Overview of a watched cluster. It takes only snapshots that look ahead.
Page* makeClusterOverview(PageContext& context);

} // namespace signalbox::ui
