#include "core/backends/contact.h"

#include "core/backends/shell.h"

namespace signalbox {

void Contact::heard() {
    lastHeard_ = context_.listener.now();
    if (up_ == false) {
        note(LogLevel::Info, "It answers again.");
    }
    if (std::exchange(up_, true) != true) {
        context_.listener.report(Heard{context_.id});
    }
}

void Contact::missed(const std::string& why) {
    if (up_ == true) {
        // Polls may be far apart, and the pause between two is not the endpoint's silence.
        lastHeard_ = context_.listener.now();
    }
    const bool first = std::exchange(up_, false) != false;
    if (const std::string before = std::exchange(lastComplaint_, why);
        first || (Shell::saysRefused(why) && why != before)) {
        note(LogLevel::Warning, why + " Trying again.");
    }
    if (first) {
        context_.listener.report(Silent{context_.id, lastHeard_});
    }
}

void Contact::wake() {
    lastHeard_ = context_.listener.now();
    if (up_ == false) {
        context_.listener.report(Silent{context_.id, lastHeard_});
    }
}

void Contact::note(LogLevel level, std::string text, TaskId task) const {
    context_.listener.report(Note{level, task, context_.id, std::move(text)});
}

bool Contact::dead() const {
    return up_ == false && context_.listener.now() - lastHeard_ > context_.place.heartbeatTimeout;
}

} // namespace signalbox
