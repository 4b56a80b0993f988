#pragma once

#include "ui/tables/snapshot_model.h"
#include "ui/theme/theme.h"

namespace signalbox::ui {

TableSpec taskTable();
TableSpec endpointTable();
TableSpec nodeTable();
TableSpec logTable();

Badge badgeOf(TaskPhase phase);

constexpr bool canBeRetried(TaskPhase phase) {
    return phase == TaskPhase::Failed || phase == TaskPhase::Cancelled || phase == TaskPhase::Lost;
}

/// The one word that matters most about an endpoint, such as "dead", "draining", "cold", "busy" or "idle".
struct EndpointState {
    std::string_view word;
    Badge badge;
};

EndpointState stateOf(const EndpointRecord& endpoint);

std::string_view nameOf(Backend backend);

/// Empty for `never`.
QString clockText(Time time);

} // namespace signalbox::ui
