#pragma once

#include "core/formats/load.h"
#include "core/live/live.h"
#include "tests/app/program.h"
#include "tests/support/processes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::test {

/// A command that waits until the file "go" appears.
inline const std::string untilGo = "while test ! -e go; do sleep 0.02; done";

/// A folder with the scenario "s.yaml", from which live runs are started into the session "s.signalbox".
class Desk : public Scratch {
public:
    /// `head` is all of the scenario but its tasks, each of which is the inside of a YAML mapping.
    explicit Desk(const std::string& head, const std::vector<std::string>& tasks = {}) {
        write("s.yaml",
              tasks.empty() ? head : fmt::format("{}\ntasks:\n  - {{{}}}\n", head, fmt::join(tasks, "}\n  - {")));
    }

    [[nodiscard]] std::filesystem::path session() const { return path("s.signalbox"); }
    [[nodiscard]] Scenario scenario() const {
        return loadScenario({.scenario = path("s.yaml"), .mode = Mode::Live}).scenario;
    }
    [[nodiscard]] LiveOptions options() const { return {.record = {.session = session()}, .startFolder = path()}; }
    [[nodiscard]] RunHandlePtr launch() const { return launchLive(scenario(), options()); }

    void start(QProcess& console, const QStringList& more = {}) const {
        startSignalbox(console, *this, QStringList{"run", "s.yaml", "--live", "--session", "s.signalbox"} + more);
    }
    /// One of the commands that talk to a run.
    Finished tell(const QString& command, const QStringList& more = {}) const {
        return runSignalbox(*this, QStringList{command, "--session", "s.signalbox"} + more);
    }

    [[nodiscard]] std::vector<std::string> lines(const char* file) const { return linesOf(path(file)); }
    [[nodiscard]] bool awaitLines(const char* file, std::size_t count) const {
        return eventually([&] { return lines(file).size() >= count; });
    }
};

/// The tasks `id: 1, command: ...` and so on, where {id} in the command is the task's number.
inline std::vector<std::string> numbered(int count, const std::string& command, const std::string& more = {}) {
    std::vector<std::string> tasks;
    for (int id = 1; id <= count; ++id) {
        tasks.push_back(fmt::format("id: {}, command: '{}'{}", id, command, more));
    }
    return tasks;
}

/// Throws if the run does not end.
inline SnapshotPtr ending(const RunHandlePtr& run) {
    if (!eventually([&] { return run->waitUntilOver({}); })) {
        throw std::runtime_error("the run did not end");
    }
    return run->snapshot();
}

inline int countOf(const Finished& finished, const char* state) {
    return finished.json()["tasks"].toObject()[state].toInt(-1);
}

} // namespace signalbox::test
