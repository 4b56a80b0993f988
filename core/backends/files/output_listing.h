#pragma once

// Asking a host which files a job's declared outputs stand for, and when they were last written.

#include "core/model/units.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace signalbox {

/// The status with which the script ends if an output matches nothing.
inline constexpr int missingOutputStatus = 66;

/// For /bin/sh.
std::string outputListingScript(const std::string& folder, std::span<const std::string> outputs);

/// The position of the output that the script found missing.
std::size_t missingOutputIn(std::string_view printed);

struct OutputListing {
    std::string names; ///< Each begins with "./" and is ended by NUL.
    /// For each output, the least time for which its newest file has been unchanged, by the host's own clock. There are
    /// none if the host lacks GNU find.
    std::vector<std::optional<Duration>> ages;
};

OutputListing parseOutputListing(std::string_view printed);

} // namespace signalbox
