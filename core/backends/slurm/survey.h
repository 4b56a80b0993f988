#pragma once

#include "core/backends/backend.h"
#include "core/backends/slurm/replies.h"

namespace signalbox::slurm {

/// What sinfo says of the nodes that an endpoint may use.
struct Survey {
    Partitions partitions;
    Resources commonest; ///< Its memory is 0 if Slurm was not told any.
    Resources largest;
    std::uint32_t nodes = 0; ///< Those that are at least of the commonest size.
    Duration longestJob = forever;
};

/// Tests the login host, the working folder and `setup`, and reads the partition. It adds to the check all but the
/// endpoint's size. Nothing if it has added a problem.
std::optional<Survey> survey(const std::filesystem::path& startFolder, EndpointCheck& check);

} // namespace signalbox::slurm
