#pragma once

#include "core/model/advice.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {

/// The cluster that a ClusterSource reaches is not the one whose jobs the log has.
class OtherCluster : public InputError {
public:
    OtherCluster(std::string_view watched, std::string_view found)
        : InputError(fmt::format("the watch is of {}, and this is {}", watched, found),
                     fmt::format("Give each cluster {}.", advise(Advice::SessionForCluster))) {}
};

} // namespace signalbox
