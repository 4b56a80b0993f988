#pragma once

#include "tests/app/program.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <QStandardPaths>

namespace signalbox::test {

/// A folder in which lines are typed into bash, with the built programs on the PATH and nothing on standard input.
class Typist : public Scratch {
public:
    Typist() { set("PATH", QString::fromStdString(programPath("").string()) + ':' + environment_.value("PATH")); }

    void set(const QString& variable, const QString& value) { environment_.insert(variable, value); }

    void start(QProcess& shell, const QString& line) const {
        shell.setProcessEnvironment(environment_);
        shell.setWorkingDirectory(path().c_str());
        shell.setStandardInputFile(QProcess::nullDevice());
        shell.start("bash", {"-c", line});
    }

    Finished type(const QString& line) const {
        QProcess shell;
        start(shell, line);
        return finishOf(shell);
    }

    /// Sorted, and joined by blanks.
    [[nodiscard]] QString linesIn(std::string_view file) const {
        QStringList lines = QString::fromStdString(readFile(path(file))).split('\n', Qt::SkipEmptyParts);
        lines.sort();
        return lines.join(' ');
    }

private:
    QProcessEnvironment environment_ = QProcessEnvironment::systemEnvironment();
};

} // namespace signalbox::test

#define REQUIRE_PROGRAM(name)                                                                                          \
    do {                                                                                                               \
        if (QStandardPaths::findExecutable(name).isEmpty()) {                                                          \
            QSKIP("needs the program " name);                                                                          \
        }                                                                                                              \
    } while (false)

/// Checks how a line ends and all that it prints on standard output.
#define VERIFY_PRINTS(finished, expectedStatus, expectedOut)                                                           \
    do {                                                                                                               \
        const ::signalbox::test::Finished ended = (finished);                                                          \
        QVERIFY2(ended.status == (expectedStatus), ended.out + ended.err);                                             \
        QCOMPARE(ended.out, expectedOut);                                                                              \
    } while (false)
