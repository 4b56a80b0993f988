#pragma once

#include "core/formats/inspect.h"
#include "core/formats/scenario_writer.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

namespace signalbox::test {

/// Loads the text as a file of this name.
LoadedScenario loadText(std::string_view text, std::vector<std::string> overrides = {},
                        std::string_view name = "in.txt");

/// The tasks as a task table, which is short enough to compare whole. outcomesOf() and originOf() give the rest.
QString tableOf(const LoadedScenario& loaded);
/// What the log says became of each task, a line each: its name, state, exit code, CPU seconds and memory, with '-' for
/// what it does not say. A task that never started has "withdrawn" and the seconds that it stays.
QString outcomesOf(const LoadedScenario& loaded);
/// The seconds from 1970 to time 0, and then the zone or "zoneless".
QString originOf(const LoadedScenario& loaded);
QString warningsOf(const LoadedScenario& loaded);

/// The message of the InputError that `action` throws, or "(accepted)".
QString refusalOf(const std::function<void()>& action);

std::string gzipped(std::string_view text);

} // namespace signalbox::test

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString& whole = (text);                                                                                 \
        QVERIFY2(whole.contains(part), qPrintable(QStringLiteral("'%1' is not in: %2").arg(QString(part), whole)));    \
    } while (false)

/// Checks that the expression throws InputError with this in its message.
#define VERIFY_REFUSED(expression, part)                                                                               \
    VERIFY_CONTAINS(::signalbox::test::refusalOf([&] { (void)(expression); }), part)
