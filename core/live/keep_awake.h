#pragma once

#include <QObject>

#include <filesystem>
#include <functional>

namespace signalbox {

/// Holds logind's lock against sleep for as long as `owner` and this process live. `warn` says if logind refuses it,
/// or if one of the input devices is a lid, which overrides it. A machine without logind does not go to sleep.
void keepAwake(QObject& owner, const std::function<void(std::string)>& warn,
               const std::filesystem::path& inputDevices = "/sys/class/input");

} // namespace signalbox
