#pragma once

#include <filesystem>

namespace signalbox {

/// Signalbox's folder under XDG_DATA_HOME, or a folder within that. Creates it, or throws EnvironmentError.
std::filesystem::path userDataFolder(const std::filesystem::path& within = {});

} // namespace signalbox
