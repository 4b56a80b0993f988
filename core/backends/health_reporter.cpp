#include "core/backends/health_reporter.h"

#include "core/backends/shell.h"

namespace signalbox {

void HealthReporter::heard() {
    lastHeard_ = context_.now();
    if (up_ == false) {
        context_.note(LogLevel::Info, "It answers again.");
    }
    if (std::exchange(up_, true) != true) {
        context_.listener.report(Heard{context_.id});
    }
}

void HealthReporter::missed(const std::string& why) {
    if (up_ == true) {
        // Polls may be far apart, so the silence counts from the first that fails and not from the last that succeeded.
        lastHeard_ = context_.now();
    }
    const bool first = std::exchange(up_, false) != false;
    if (const std::string before = std::exchange(lastError_, why);
        first || (Shell::saysRefused(why) && why != before)) {
        context_.note(LogLevel::Warning, why + " Trying again.");
    }
    if (first) {
        context_.listener.report(Silent{context_.id, lastHeard_});
    }
}

void HealthReporter::wake() {
    lastHeard_ = context_.now();
    if (up_ == false) {
        context_.listener.report(Silent{context_.id, lastHeard_});
    }
}

bool HealthReporter::dead() const {
    return up_ == false && context_.now() - lastHeard_ > context_.place.heartbeatTimeout;
}

} // namespace signalbox
