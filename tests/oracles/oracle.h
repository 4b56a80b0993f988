#pragma once

// An oracle is a slow, plain implementation of an algorithm, written from its definition. It uses none of the product's
// code. Each suite here runs generated workloads through an oracle and a whole simulation, and compares job by job.

#include "tests/support/dice.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

namespace signalbox::test {

/// Gives a test the columns `strategy` and `seed`, with a row for each pair.
inline void addSeededRows(std::initializer_list<const char*> strategies, unsigned seeds) {
    QTest::addColumn<QString>("strategy");
    QTest::addColumn<unsigned>("seed");
    for (const char* strategy : strategies) {
        for (unsigned seed = 1; seed <= seeds; ++seed) {
            QTest::addRow("%s, seed %u", strategy, seed) << strategy << seed;
        }
    }
}

/// Checks one of the times of the tasks from `first` on, to the millisecond.
inline void compareTimes(const Trial& trial, double Fate::* time, const std::vector<double>& expected,
                         std::size_t first = 0) {
    QCOMPARE(trial.count(Outcome::Completed), first + expected.size());
    for (std::size_t job = 0; job < expected.size(); ++job) {
        const double actual = trial[first + job].*time;
        QVERIFY2(
            std::abs(actual - expected[job]) < 1e-3,
            qPrintable(QString("job %1: got %2, expected %3").arg(job).arg(actual, 0, 'f').arg(expected[job], 0, 'f')));
    }
}

} // namespace signalbox::test
