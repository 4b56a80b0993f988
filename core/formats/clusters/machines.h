#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

/// One node of a cluster's description.
struct Machine {
    std::string name;
    Resources resources = Endpoint().perNode;
    std::string model; ///< Whatever else tells hardware apart: features, or the kind of GPU.
    std::vector<std::string> partitions;
    std::vector<std::string> features;
    std::uint32_t weight = 1;
    std::size_t line = 0;
};

/// Joins alike machines of the same partitions and weight into endpoints, each named after its first and last machine.
/// Endpoints of alike machines share a group. Throws InputError if there is none, too many, or two of one name.
std::vector<EndpointEntry> endpointsOf(std::vector<Machine> machines, Backend backend);

} // namespace signalbox::formats
