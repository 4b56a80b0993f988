// The three commands through which Snakemake uses an open live run as its cluster.

#include "app/commands.h"
#include "app/live/asking.h"
#include "app/snakemake_job.h"
#include "app/terminal.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/live/latest_session.h"

#include <QJsonArray>

#include <fmt/format.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// What Snakemake knows a job by. It names the run too, since the command that cancels can be given nothing else, and
/// since Snakemake may ask about a job of an earlier day.
struct ClusterJobId {
    std::filesystem::path session;
    RunNumber run = 0;
    QString task;

    /// SESSION:RUN:TASK, with nothing that a shell would read.
    [[nodiscard]] std::string text() const {
        const std::filesystem::path nearby = std::filesystem::proximate(session);
        const std::string path = nearby.native().starts_with("..") ? session : "." / nearby;
        return fmt::format("{}:{}:{}", QByteArray::fromStdString(path).toPercentEncoding("/").toStdString(), run,
                           task.toStdString());
    }

    static ClusterJobId from(const std::string& text) {
        const QByteArrayList parts = QByteArray::fromStdString(text).split(':');
        if (parts.size() != 3 || parts[1].toInt() <= 0) {
            throw InputError(fmt::format("'{}' is not the id of a job", text),
                             "Give one that 'signalbox snakemake submit' has printed.");
        }
        return {QByteArray::fromPercentEncoding(parts[0]).toStdString(), parts[1].toInt(), parts[2]};
    }
};

void submitJob(const Arguments& arguments, const std::string& script) {
    const QJsonObject request{{"op", "submit"}, {"tasks", QJsonArray{taskOfJobScript(script)}}};
    const bool hasSession = arguments.has("--session") || !latestSessionHere().empty();
    const std::optional<Target> target = hasSession ? std::optional(targetOf(arguments)) : std::nullopt;
    const std::optional<QJsonObject> answer = target && !target->isWatch() ? tryAsking(*target, request) : std::nullopt;
    if (!answer) {
        throw EnvironmentError("No live run is waiting for Snakemake's jobs. Start one in this folder with: signalbox "
                               "each --stay-open --background");
    }
    printWarnings(*answer);
    std::cout << ClusterJobId{target->session, target->info.number, (*answer)["ids"][0].toString()}.text() << '\n';
}

/// Snakemake takes three words, and gives up the whole workflow on any other answer.
std::string_view stateOfJob(const ClusterJobId& job) {
    if (std::error_code error; !std::filesystem::exists(job.session, error) && !error) {
        printMessage("failed", fmt::format("The job's session {} is gone.", job.session.string()));
        return "failed";
    }
    const QJsonObject answer = statusOf(targetOf(job.session, job.run), {job.task.toStdString()});
    const QJsonObject task = answer["selected"][0].toObject();
    const std::string session = shellQuote(job.session.string());
    if (task["state"] == "completed") {
        return "success";
    }
    if (task["ended"].toBool()) {
        printMessage(textOf(task["state"]),
                     fmt::format("{} For what it printed: signalbox logs --session {} --run {} {}",
                                 textOf(task["reason"]), session, job.run, textOf(task["id"])));
        return "failed";
    }
    if (answer["state"] == "interrupted") {
        printMessage("warning", fmt::format("The run was interrupted. To go on: signalbox resume {}", session));
    }
    return "running";
}

QJsonArray unfinishedAmong(const Target& target, const std::vector<std::string>& tasks) {
    QJsonArray unfinished;
    for (const QJsonValue task : statusOf(target, tasks).value("selected").toArray()) {
        if (!task["ended"].toBool()) {
            unfinished.append(task["id"]);
        }
    }
    return unfinished;
}

/// Snakemake names every job that it has submitted, and a run refuses to cancel one that has ended.
void cancelUnfinished(const Target& target, const std::vector<std::string>& tasks) {
    for (QJsonArray left = unfinishedAmong(target, tasks); !left.empty();) {
        try {
            if (!tryAsking(target, {{"op", "cancel"}, {"tasks", left}})) {
                throw wasInterrupted(target);
            }
            return;
        } catch (const InputError&) {
            const qsizetype before = left.size();
            left = unfinishedAmong(target, tasks);
            if (left.size() >= before) { // So the cause is not that one has ended meanwhile.
                throw;
            }
        }
    }
}

void cancelJobs(const std::vector<std::string>& ids) {
    std::map<std::pair<std::filesystem::path, RunNumber>, std::vector<std::string>> byRun;
    for (const std::string& id : ids) {
        const ClusterJobId job = ClusterJobId::from(id);
        byRun[{job.session, job.run}].push_back(job.task.toStdString());
    }
    for (const auto& [run, tasks] : byRun) {
        cancelUnfinished(targetOf(run.first, run.second), tasks);
    }
}

ExitStatus serveSnakemake(const Arguments& arguments) {
    const std::vector<std::string> actions{"submit", "status", "cancel"};
    const std::string action = arguments.text("ACTION");
    const std::vector<std::string> subjects = arguments.all("JOB");
    if (std::ranges::count(actions, action) == 0) {
        throw InputError(fmt::format("there is no action named '{}'", action), suggestNames(action, actions));
    }
    if (action == "cancel") {
        cancelJobs(subjects);
    } else if (subjects.size() != 1) {
        throw InputError(fmt::format("`{}` takes one job", action), "Snakemake adds it to the command.");
    } else if (action == "submit") {
        submitJob(arguments, subjects.front());
    } else {
        std::cout << stateOfJob(ClusterJobId::from(subjects.front())) << '\n';
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec snakemakeCommand() {
    return {"snakemake",
            "Let Snakemake use an open live run as its cluster",
            {{.name = "ACTION", .help = "submit, status or cancel", .required = true},
             Option::repeated("JOB", "", "A job script to submit, or the ids that submitting has printed"),
             {.name = "--session",
              .valueName = "FILE",
              .help = "The session to submit to; by default the latest started in this folder"}},
            serveSnakemake};
}

} // namespace signalbox::app
