#include "core/model/states.h"

#include "core/model/word_for.h"

namespace signalbox {

std::string_view nameOf(Outcome outcome) {
    return wordFor(outcome, {"completed", "failed", "rejected", "cancelled", "lost"});
}

std::string_view nameOf(AttemptKind kind) {
    return wordFor(kind, {"first", "retry", "backup", "restart", "moved", "probe"});
}

std::string_view nameOf(Exit exit) {
    return wordFor(exit, {"succeeded", "failed", "timed-out", "missing-program", "missing-module", "out-of-memory",
                          "missing-output", "transfer-failed", "launch-failed", "lost", "cancelled", "preempted",
                          "superseded", "withdrawn", "evicted", "measured"});
}

std::string_view nameOf(Health health) {
    return wordFor(health, {"unknown", "alive", "dead"});
}

std::string_view nameOf(Warmth warmth) {
    return wordFor(warmth, {"cold", "warming", "warm"});
}

std::string_view nameOf(Service service) {
    return wordFor(service, {"open", "draining", "quarantined", "removed"});
}

std::string_view nameOf(EtaSource source) {
    return wordFor(source, {"forecast", "formula", "requested", "slurm"});
}

std::string_view nameOf(SyncLevel level) {
    return wordFor(level, {"exists", "size", "mtime", "checksum"});
}

std::string_view nameOf(LogLevel level) {
    return wordFor(level, {"debug", "info", "warning", "error"});
}

} // namespace signalbox
