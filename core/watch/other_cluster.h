#pragma once

#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {

/// The cluster that a ClusterSource reaches is not the one whose jobs the log has.
class OtherCluster : public InputError {
public:
    OtherCluster(std::string_view watched, std::string_view found)
        : InputError(fmt::format("the watch is of {}, and this is {}", watched, found),
                     "Give each cluster a session of its own, with --session.") {}
};

} // namespace signalbox
