#pragma once

#include <QTest>

#include <functional>
#include <memory>

namespace signalbox::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

/// Files a suite under its source file's name, less "_test.cpp".
bool registerSuite(const char* file, SuiteFactory factory);

/// Runs the suite named by the first argument, or all of them, and passes the other arguments on to QtTest.
int runSuites(int argc, char** argv);

} // namespace signalbox::test

/// Ends each test file, before its #include "name_test.moc".
#define SIGNALBOX_SUITE(Class)                                                                                         \
    [[maybe_unused]] static const bool registered##Class = ::signalbox::test::registerSuite(                           \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });

/// Compares two numbers within an absolute tolerance.
#define COMPARE_NEAR(actual, expected, tolerance)                                                                      \
    do {                                                                                                               \
        const double actualValue = (actual);                                                                           \
        const double expectedValue = (expected);                                                                       \
        QVERIFY2(                                                                                                      \
            qAbs(actualValue - expectedValue) <= (tolerance),                                                          \
            qPrintable(                                                                                                \
                QStringLiteral("got %1, expected %2").arg(actualValue, 0, 'g', 12).arg(expectedValue, 0, 'g', 12)));   \
    } while (false)
