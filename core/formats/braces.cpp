#include "core/formats/braces.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

std::vector<std::string_view> bracedNames(std::string_view text) {
    std::vector<std::string_view> names;
    forEachBraced(text, [&](std::size_t /*at*/, std::string_view name) { names.push_back(name); });
    return names;
}

std::string expandText(std::string_view text, const TemplateValues& values) {
    std::string expanded;
    std::size_t done = 0;
    forEachBraced(text, [&](std::size_t at, std::string_view name) {
        if (const std::optional<std::vector<std::string>> words = values(name)) {
            expanded += fmt::format("{}{}", text.substr(done, at - done), fmt::join(*words, " "));
            done = at + name.size() + 2;
        }
    });
    return expanded.append(text, done);
}

} // namespace signalbox
