#pragma once

#include "tests/support/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace signalbox::test {

struct Finished {
    int status = -1;
    QByteArray out;
    QByteArray err;

    [[nodiscard]] QJsonObject json() const { return QJsonDocument::fromJson(out).object(); }
};

/// Starts the real program in the folder, without a display.
inline void startSignalbox(QProcess& process, const Scratch& folder, const QStringList& arguments) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(variable);
    }
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path().c_str());
    process.start(programPath("signalbox").c_str(), arguments);
}

inline Finished finishOf(QProcess& process) {
    const bool exited = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

inline Finished runSignalbox(const Scratch& folder, const QStringList& arguments) {
    QProcess process;
    startSignalbox(process, folder, arguments);
    return finishOf(process);
}

/// Splits the line as a shell would, at spaces outside double quotes.
inline Finished runLine(const Scratch& folder, const QString& line) {
    return runSignalbox(folder, QProcess::splitCommand(line));
}

} // namespace signalbox::test
