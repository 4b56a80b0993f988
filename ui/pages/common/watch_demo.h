#pragma once

namespace signalbox::ui {

// The demo of a watched cluster. It is no scenario, and so is not among allDemos().
inline constexpr const char* watchDemoName = "cluster";
inline constexpr const char* watchDemoTitle = "A watched cluster (simulated)";

} // namespace signalbox::ui
