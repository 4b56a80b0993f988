#pragma once

#include <filesystem>
#include <vector>

namespace signalbox::ui {

/// The sessions, scenarios and traces that were used last, newest first.
std::vector<std::filesystem::path> recentFiles();
void rememberFile(const std::filesystem::path& file);
void forgetRecentFiles();

} // namespace signalbox::ui
