#include "core/run/live/keep_awake.h"

#include "core/backends/process.h"

#include <QProcess>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// The lock lasts until `cat` sees its input close, which it does even if we are killed.
class Inhibitor final : public QProcess {
public:
    using QProcess::QProcess;
    ~Inhibitor() override {
        disconnect();
        closeWriteChannel();
        if (!waitForFinished(1000)) {
            kill();
            waitForFinished();
        }
    }
};

} // namespace

void keepAwake(QObject& owner, std::function<void(std::string)> warn) {
    auto* process = new Inhibitor(&owner);
    prepareProcess(*process,
                   {"systemd-inhibit", "--what=sleep", "--who=Signalbox", "--why=A live run is going", "cat"});
    const auto failed = [warn = std::move(warn)](std::string_view why) {
        warn(fmt::format("This computer cannot be kept awake ({}). While it sleeps, nothing new starts.", why));
    };
    QObject::connect(process, &QProcess::finished, process, [process, failed](int status) {
        failed(ProcessResult{.status = status, .err = process->readAllStandardError().toStdString()}.complaint());
    });
    process->start();
    if (!process->waitForStarted()) {
        failed("systemd-inhibit is not installed");
    }
}

} // namespace signalbox
