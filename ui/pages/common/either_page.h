#pragma once

#include "ui/pages/common/page.h"

namespace signalbox::ui {

/// One tab that shows `special` for the snapshots that `suits` picks, and otherwise `usual`. The two must give the same
/// answers to Page's questions.
Page* eitherPage(PageContext& context, Page* usual, Page* special, bool (*suits)(const Snapshot&));

} // namespace signalbox::ui
