#include "app/commands.h"
#include "app/terminal.h"
#include "core/analysis/phrases.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/results/session_list.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/chrono.h>

#include <iostream>

namespace signalbox::app {
namespace {

QJsonObject listedRunObject(const ListedRun& run) {
    return {{"run", run.info.number},
            {"name", jsonText(run.info.name)},
            {"mode", jsonText(modeNameOf(run.info))},
            {"state", jsonText(nameOf(run.state))},
            {"started_ms", qint64{run.info.startedAt}},
            {"folder", run.startFolder.empty() ? QJsonValue() : decodeBytes(run.startFolder.native())},
            {"command", decodeBytes(run.info.command)},
            {"tasks", jsonCount(run.tasks.total)},
            {"completed", jsonCount(run.tasks.completed)},
            {"failed", jsonCount(run.tasks.failed)}};
}

QJsonObject listedSessionObject(const ListedSession& session) {
    return {{"session", decodeBytes(session.path.native())},
            {"going", session.going()},
            {"problem", session.problem.empty() ? QJsonValue() : jsonText(session.problem)},
            {"runs", jsonArray(session.runs, listedRunObject)}};
}

void printSessions(const std::vector<ListedSession>& sessions) {
    std::vector<std::vector<std::string>> rows{
        {"", "Started", "State", "Completed", "Folder", "Command", "Run", "Session"}};
    for (const ListedSession& session : sessions) {
        if (!session.problem.empty()) {
            printMessage("warning", session.problem);
        }
        for (const auto& [info, state, tasks, folder] : session.runs) {
            constexpr std::size_t longestCommand = 80;
            rows.push_back(
                {state == RunState::Running ? "*" : "",
                 fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(info.startedAt / 1000)), std::string(nameOf(state)),
                 fmt::format("{} of {}", withCommas(tasks.completed), withCommas(tasks.total)),
                 folder.empty() ? fmt::format("({})", modeNameOf(info)) : folder.string(),
                 clipped(info.command.empty() ? fmt::format("({})", info.name) : info.command, longestCommand),
                 std::to_string(info.number), session.path.string()});
        }
    }
    rows.size() > 1 ? printTable("lllrllrl", rows) : printMessage("note", "There are no sessions.");
}

Duration ageToPrune(const Arguments& arguments) {
    if (parseNumber(arguments.text("--prune")).value_or(0) > 0) {
        throw InputError(fmt::format("the age '{}' has no unit", arguments.text("--prune")),
                         "Give one such as 30d or 12h.");
    }
    return arguments.duration("--prune").value_or(forever);
}

ExitStatus pruneSessions(const Arguments& arguments) {
    const Duration age = ageToPrune(arguments);
    const bool json = arguments.has("--json");
    const bool dry = arguments.has("--dry-run");
    ExitStatus status = ExitStatus::Success;
    QJsonArray pruned;
    QJsonArray kept;
    Bytes freed;
    for (const ListedSession& session : listSessions()) {
        if (std::chrono::duration_cast<Duration>(std::chrono::system_clock::now() - session.changed) < age) {
            continue;
        }
        if (const std::string reason = whyKept(session); !reason.empty()) {
            kept.append(QJsonObject{{"session", decodeBytes(session.path.native())}, {"reason", jsonText(reason)}});
            printMessage("kept", fmt::format("{}, as {}.", session.path.string(), reason));
            continue;
        }
        try {
            freed += dry ? Bytes() : pruneSession(session);
            pruned.append(decodeBytes(session.path.native()));
            std::cout << (json ? "" : printable(session.path.string()) + '\n');
        } catch (const EnvironmentError& error) {
            printMessage("error", error.what());
            status = ExitStatus::EnvironmentFailed;
        }
    }
    const std::string count = phrase::count(static_cast<std::size_t>(pruned.size()), "session");
    printMessage("note", dry ? fmt::format("{} would be deleted.", count)
                             : fmt::format("Deleted {}, which freed {}.", count, formatBytes(freed)));
    if (json) {
        std::cout << textOf(QJsonObject{{"schema", 1}, {"pruned", pruned}, {"kept", kept}}) << '\n';
    }
    return status;
}

ExitStatus showSessions(const Arguments& arguments) {
    if (arguments.has("--prune")) {
        return pruneSessions(arguments);
    }
    if (arguments.has("--dry-run")) {
        throw InputError("--dry-run applies only to --prune", "Add --prune AGE, or leave it out.");
    }
    const std::vector<ListedSession> sessions = listSessions();
    if (arguments.has("--json")) {
        std::cout << textOf(QJsonObject{{"schema", 1}, {"sessions", jsonArray(sessions, listedSessionObject)}}) << '\n';
    } else {
        printSessions(sessions);
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec sessionsCommand() {
    return {"sessions",
            "List your runs with their folders and commands, or delete old ones",
            {{.name = "--prune",
              .valueName = "AGE",
              .help = "Delete the sessions, and their output, that have not changed for this long, such as 30d"},
             Option::flag("--dry-run", "Only say what --prune would delete"),
             Option::flag("--json", "Print the list as JSON")},
            showSessions};
}

} // namespace signalbox::app
