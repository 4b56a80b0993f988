#pragma once

#include "core/agent/system_text.h"

#include <string>

namespace signalbox {

/// What the check of an endpoint has learned of one host.
struct HostFacts {
    std::string name;
    bool unreachable = false;
    std::string problem;
    std::string lines; ///< "name value", from the agent and the script before it.

    [[nodiscard]] std::int64_t number(const std::string& label) const {
        return static_cast<std::int64_t>(agent::numberAfter(lines, label + ' '));
    }

    [[nodiscard]] std::string text(const std::string& label) const {
        const std::size_t at = lines.find('\n' + label + ' ');
        const std::size_t from = at + label.size() + 2;
        return at == std::string::npos ? "" : lines.substr(from, lines.find('\n', from) - from);
    }
};

} // namespace signalbox
