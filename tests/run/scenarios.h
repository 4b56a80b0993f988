#pragma once

#include "core/export/exports.h"
#include "core/formats/load.h"

#include <sstream>

namespace signalbox::test {

inline Scenario scenarioOfYaml(std::string text) {
    return loadScenario({.scenario = "test.yaml", .scenarioText = std::move(text)}).scenario;
}

/// Four tasks of 10 s that arrive together at one CPU.
inline Scenario fourInARow() {
    return scenarioOfYaml(R"(
strategy: fcfs
endpoints: [{name: lab}]
functions: [{name: f, duration: 10s}]
tasks: [{id: a, function: f}, {id: b, function: f}, {id: c, function: f}, {id: d, function: f}]
)");
}

/// Every figure and every attempt, as text.
inline std::string everythingOf(const Snapshot& snapshot) {
    std::ostringstream out;
    writeRunJson(out, {}, snapshot.totals);
    writeTasksCsv(out, snapshot);
    writeAttemptsCsv(out, snapshot);
    return out.str();
}

} // namespace signalbox::test
