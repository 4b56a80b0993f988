#pragma once

// Finding and filling each {name} of a template.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

/// The words that a name stands for, or nothing if it is not a name of this task.
using TemplateValues = std::function<std::optional<std::vector<std::string>>(std::string_view name)>;

/// Calls `visit` with the place and the name of each {name}.
void forEachBraced(std::string_view text, const auto& visit) {
    for (std::size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
        if (const std::size_t end = text.find_first_of("{}", at + 1);
            end != std::string_view::npos && text[end] == '}') {
            visit(at, text.substr(at + 1, end - at - 1));
        }
    }
}

/// The text within each pair of braces that could be a {name}.
std::vector<std::string_view> bracedNames(std::string_view text);

/// Replaces each {name} in text that no shell will read.
std::string expandText(std::string_view text, const TemplateValues& values);

} // namespace signalbox
