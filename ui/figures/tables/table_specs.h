#pragma once

#include "ui/figures/tables/snapshot_model.h"

namespace signalbox::ui {

TableSpec taskTable();
TableSpec endpointTable();
TableSpec nodeTable();
TableSpec logTable();

std::string_view nameOf(Backend backend);

} // namespace signalbox::ui
