#pragma once

#include "core/agent/protocol.h"

#include <map>

namespace signalbox::agent {

/// The GPUs that a value of CUDA_VISIBLE_DEVICES names. As for CUDA, the list ends at an entry such as "-1".
std::vector<std::string> devicesNamedBy(std::string_view list);

/// Decides which of a node's GPUs each job sees. The scheduler counts GPUs; only here do they have names.
class DevicePool {
public:
    /// The value of CUDA_VISIBLE_DEVICES: empty for a job that asked for none. Whole GPUs are the least used ones; a
    /// fraction goes to the fullest that it fits, to keep others whole. Nothing on a node without GPUs. Throws
    /// std::runtime_error if the job needs more than there are.
    std::optional<std::string> claim(const Launch& launch);
    void release(Key key) { claims_.erase(key); }

private:
    struct Claim {
        std::vector<std::string> devices;
        std::uint64_t each = 0; ///< Thousandths of each.
        std::uint32_t team = 0;
    };

    [[nodiscard]] std::vector<std::string> choose(const Launch& launch, std::vector<std::string> devices) const;

    std::map<Key, Claim> claims_;
};

} // namespace signalbox::agent
