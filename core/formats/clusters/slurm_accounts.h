#pragma once

// What `sacctmgr -P show qos` and `show assoc` print. Each reader lists the limits that are not modelled.

#include "core/formats/text/source.h"
#include "core/model/cluster_rules.h"

namespace signalbox::formats {

/// Unless `enforced`, the limits are left out.
void addQos(const Source& source, bool enforced, ClusterRules& rules);
/// `cluster` chooses among several that share a database; it is empty if it is not known.
void addAssociations(const Source& source, bool enforced, std::string_view cluster, ClusterRules& rules,
                     LoadNotes& notes);

} // namespace signalbox::formats
