#pragma once

#include <string_view>

namespace signalbox {

/// The text of resources/demos/NAME.yaml, which the build compiles in; empty if there is no such file.
std::string_view demoText(std::string_view name);

} // namespace signalbox
