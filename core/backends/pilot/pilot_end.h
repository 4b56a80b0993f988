#pragma once

// Decides why a pilot has ended.

#include "core/model/pilot.h"

namespace signalbox {

/// All that is known of a pilot's job that will run no more, and that this console did not end.
struct PilotFacts {
    std::string state;      ///< Slurm's last; empty if it has forgotten the job.
    bool began = false;     ///< The job made its claim.
    bool answered = false;  ///< Its agents did.
    bool inherited = false; ///< An earlier console asked for it.
    std::string linkError;  ///< Why an agent could not be reached, as a sentence.
    std::string lastWords;  ///< The end of the job's standard error.
};

struct PilotEnding {
    PilotEnd end = PilotEnd::Released;
    std::string message;
};

PilotEnding endingOf(const PilotFacts& facts);

/// For a job that Slurm says is running, but whose agents have long been out of reach.
PilotEnding endingOfUnreachable(const PilotFacts& facts);

} // namespace signalbox
