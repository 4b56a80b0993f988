#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// Turns the answers and silences of an endpoint that is polled into Heard, Silent and a line in the log.
class Contact {
public:
    /// The context must outlive it.
    explicit Contact(const BackendContext& context) : context_(context), lastHeard_(context.now()) {}

    void heard();
    /// `why` is one or more sentences.
    void missed(const std::string& why);
    /// As EndpointBackend::wake.
    void wake();

    [[nodiscard]] bool up() const { return up_ == true; }
    /// For so long that the scheduler calls the endpoint dead.
    [[nodiscard]] bool dead() const;

private:
    const BackendContext& context_;
    Time lastHeard_;
    std::optional<bool> up_;
    std::string lastComplaint_;
};

} // namespace signalbox
