#include "core/run/data_folder.h"

#include "core/model/errors.h"

#include <QByteArray>

#include <fmt/format.h>

namespace signalbox {

std::filesystem::path userDataFolder(const std::filesystem::path& within) {
    // Not QStandardPaths, which gives the wrong folder if its name is not UTF-8.
    const std::filesystem::path given = qgetenv("XDG_DATA_HOME").toStdString();
    const std::filesystem::path home = qEnvironmentVariableIsEmpty("HOME") ? "/" : qgetenv("HOME").toStdString();
    std::filesystem::path folder = (given.is_absolute() ? given : home / ".local/share") / "signalbox" / within;
    if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
        throw EnvironmentError(
            fmt::format("Cannot create {} ({}). Point XDG_DATA_HOME at a folder that you can write to.",
                        folder.string(), error.message()));
    }
    return folder;
}

} // namespace signalbox
