#include "core/model/pilot.h"

#include "core/model/word_for.h"

namespace signalbox {

std::string_view nameOf(PilotPhase phase) {
    return wordFor(phase, {"pending", "running", "ended"});
}

std::string_view nameOf(PilotEnd end) {
    return wordFor(end, {"released", "time-limit", "interrupted", "failed"});
}

} // namespace signalbox
