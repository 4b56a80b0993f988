#include "core/live/keep_awake.h"

#include "core/backends/process.h"
#include "core/posix/posix.h"

#include <QProcess>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// The lock lasts until `cat` sees its input close, which it does even if we are killed.
class Inhibitor final : public HelperProcess {
public:
    using HelperProcess::HelperProcess;
    ~Inhibitor() override {
        disconnect();
        closeWriteChannel();
        waitForFinished(1000);
    }
};

/// Whether systemd-inhibit failed because there is no system bus, or no logind on it.
bool saysNoLogind(std::string_view complaint) {
    return (complaint.contains("Failed to connect to") && !complaint.contains("denied")) ||
           (complaint.contains("org.freedesktop.login1") &&
            (complaint.contains("not provided") || complaint.contains("not found") || complaint.contains("masked")));
}

bool hasLid(const std::filesystem::path& inputDevices) {
    std::error_code unknown;
    return std::ranges::any_of(std::filesystem::directory_iterator(inputDevices, unknown), [](const auto& device) {
        // A bitmap in hexadecimal, whose lowest bit is SW_LID.
        const std::string switches = posix::readWhole(device.path() / "capabilities/sw");
        return (std::strtoul(switches.c_str() + (switches.rfind(' ') + 1), nullptr, 16) & 1U) != 0;
    });
}

void warnOfLid(QObject& owner, const std::function<void(std::string)>& warn) {
    const ProcessSpec ask{.argv = {"busctl", "get-property", "org.freedesktop.login1", "/org/freedesktop/login1",
                                   "org.freedesktop.login1.Manager", "HandleLidSwitch"}};
    startProcess(owner, ask, [warn](const ProcessResult& action) {
        if (action.ok() && !action.out.contains("\"ignore\"") && !action.out.contains("\"lock\"")) {
            warn("This computer is kept awake, but closing its lid can still put it to sleep. While it sleeps, nothing "
                 "new starts.");
        }
    });
}

} // namespace

void keepAwake(QObject& owner, const std::function<void(std::string)>& warn,
               const std::filesystem::path& inputDevices) {
    auto* process = new Inhibitor(
        {"systemd-inhibit", "--what=sleep", "--who=Signalbox", "--why=A live run is going", "cat"}, &owner);
    QObject::connect(process, &QProcess::finished, process, [process, warn](int status) {
        const std::string why =
            ProcessResult{.status = status, .err = process->readAllStandardError().toStdString()}.complaint();
        if (!saysNoLogind(why)) {
            warn(fmt::format("This computer cannot be kept awake ({}). While it sleeps, nothing new starts.", why));
        }
    });
    process->start();
    if (process->waitForStarted() && hasLid(inputDevices)) {
        warnOfLid(owner, warn);
    }
}

} // namespace signalbox
