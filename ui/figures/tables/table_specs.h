#pragma once

#include "ui/figures/tables/snapshot_model.h"

namespace signalbox::ui {

TableSpec taskTable();
TableSpec endpointTable();
TableSpec nodeTable();
TableSpec logTable();

} // namespace signalbox::ui
