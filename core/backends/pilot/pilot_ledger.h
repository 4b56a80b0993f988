#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// One pilot of a run, whether or not Slurm ever got it.
struct PilotIntent {
    std::string name; ///< Random, and safe in a path and in a shell.
    BerthId berth;
};

/// The pilots that consoles have asked for on one endpoint. Each is on disk here before it is submitted.
class PilotLedger {
public:
    explicit PilotLedger(const BackendContext& context);

    /// Oldest first.
    [[nodiscard]] const std::vector<PilotIntent>& intents() const { return intents_; }
    /// Throws EnvironmentError.
    PilotIntent add(BerthId berth);
    /// True for the name of any pilot of this endpoint, even one whose entry has been lost.
    [[nodiscard]] bool couldName(std::string_view name) const;

private:
    std::filesystem::path file_;
    std::string stem_;
    std::vector<PilotIntent> intents_;
};

} // namespace signalbox
