#pragma once

// Keeping projects apart on a host. A project is a start folder on one computer.

#include "core/model/endpoint.h"

#include <filesystem>

namespace signalbox {

/// The default working folder of an SSH or Slurm login host belongs to the first project that is launched there. This
/// claims it, or else gives the endpoint a `workdir` of the project's own. Any other endpoint is returned as it is.
/// Blocks while it contacts the hosts.
Endpoint withProjectFolder(Endpoint endpoint, const std::filesystem::path& startFolder);

} // namespace signalbox
