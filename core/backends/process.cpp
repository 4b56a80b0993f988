#include "core/backends/process.h"

#include "core/backends/exits.h"
#include "core/model/quantities.h"

#include <QProcess>
#include <QTimer>

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace signalbox {
namespace {

bool isSecret(const QString& name) {
    return (name.contains(u"GLOBUS") || name.startsWith(u"FUNCX_")) &&
           (name.contains(u"SECRET") || name.contains(u"TOKEN"));
}

int millisecondsOf(Duration duration) {
    return static_cast<int>(std::min<std::int64_t>(duration.count() / 1000, std::numeric_limits<int>::max()));
}

void beginProcess(QProcess& process, const ProcessSpec& spec) {
    prepareProcess(process, spec.argv);
    process.start();
    if (process.state() != QProcess::NotRunning) {
        process.write(spec.input.data(), static_cast<qint64>(spec.input.size()));
        process.closeWriteChannel();
    }
}

/// With the helpers that it has started, such as rsync's ssh.
void killGroup(QProcess& process) {
    if (const auto leader = static_cast<pid_t>(process.processId()); leader > 0) {
        ::kill(-leader, SIGKILL);
        process.kill();
    }
}

ProcessResult resultOf(QProcess& process, Duration timeout, bool timedOut) {
    const std::string program = process.program().toStdString();
    if (process.error() == QProcess::FailedToStart) {
        return {.err = fmt::format("{} cannot be started; is it installed? ({})", program,
                                   process.errorString().toStdString())};
    }
    ProcessResult result{.out = process.readAllStandardOutput().toStdString(),
                         .err = process.readAllStandardError().toStdString()};
    if (timedOut) {
        result.err += fmt::format("\n{} did not finish within {}", program, formatDuration(timeout));
    } else if (process.exitStatus() == QProcess::CrashExit) {
        result.err += fmt::format("\n{} was killed", program);
    } else {
        result.status = process.exitCode();
    }
    return result;
}

class OwnedProcess final : public QProcess {
public:
    using QProcess::QProcess;
    ~OwnedProcess() override {
        disconnect();
        killGroup(*this);
        waitForFinished();
    }

    bool timedOut = false;
};

} // namespace

std::string ProcessResult::complaint() const {
    constexpr std::size_t mostLines = 3;
    std::string_view rest = err;
    std::string lines;
    for (std::size_t count = 0; count < mostLines; ++count) {
        const std::string line = lastLine(rest);
        if (line.empty()) {
            break;
        }
        lines.insert(0, lines.empty() ? line : line + "; ");
        rest = rest.substr(0, rest.find_last_not_of(" \t\r\n") + 1);
        rest = rest.substr(0, rest.find_last_of("\r\n") + 1);
    }
    return lines.empty() ? fmt::format("it ended with status {}", status) : lines;
}

void prepareProcess(QProcess& process, const std::vector<std::string>& argv) {
    QStringList arguments;
    for (const std::string& argument : argv) {
        arguments.append(QString::fromStdString(argument));
    }
    process.setProgram(arguments.takeFirst());
    process.setArguments(arguments);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const QString& name : environment.keys()) {
        if (isSecret(name)) {
            environment.remove(name);
        }
    }
    process.setProcessEnvironment(environment);
    process.setChildProcessModifier([] { ::setsid(); });
}

ProcessResult runProcess(const ProcessSpec& spec) {
    OwnedProcess process;
    beginProcess(process, spec);
    const bool timedOut =
        !process.waitForFinished(millisecondsOf(spec.timeout)) && process.state() != QProcess::NotRunning;
    return resultOf(process, spec.timeout, timedOut);
}

void startProcess(QObject& owner, const ProcessSpec& spec, std::function<void(ProcessResult)> done) {
    auto* process = new OwnedProcess(&owner);
    const auto finish = [process, timeout = spec.timeout, done = std::move(done)] {
        ProcessResult result = resultOf(*process, timeout, process->timedOut);
        // The caller may destroy the owner from within `done`.
        process->setParent(nullptr);
        process->deleteLater();
        done(std::move(result));
    };
    QObject::connect(process, &QProcess::finished, process, finish, Qt::QueuedConnection);
    QObject::connect(
        process, &QProcess::errorOccurred, process,
        [finish](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart) {
                finish();
            }
        },
        Qt::QueuedConnection);
    if (spec.timeout < forever) {
        QTimer::singleShot(millisecondsOf(spec.timeout), process, [process] {
            process->timedOut = process->state() != QProcess::NotRunning;
            killGroup(*process);
        });
    }
    beginProcess(*process, spec);
}

} // namespace signalbox
