#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// Reports the health of an endpoint that is polled: Heard or Silent when that changes, with a line in the log.
class HealthReporter {
public:
    /// The context must outlive it.
    explicit HealthReporter(const BackendContext& context) : context_(context), lastHeard_(context.now()) {}

    void heard();
    /// A poll has failed. `why` is one or more sentences.
    void missed(const std::string& why);
    /// As EndpointBackend::wake.
    void wake();

    [[nodiscard]] bool up() const { return up_ == true; }
    /// True once it has been silent for so long that the scheduler calls it dead.
    [[nodiscard]] bool dead() const;

private:
    const BackendContext& context_;
    Time lastHeard_;
    std::optional<bool> up_;
    std::string lastError_;
};

} // namespace signalbox
