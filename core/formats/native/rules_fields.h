#pragma once

// The `rules` key of a scenario.

#include "core/formats/text/node.h"
#include "core/model/cluster_rules.h"

namespace signalbox::formats {

/// Throws InputError.
ClusterRules rulesFrom(const Node& node);
/// Null if there are none.
Node nodeOf(const ClusterRules& rules);

} // namespace signalbox::formats
