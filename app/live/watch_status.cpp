#include "app/live/watch_status.h"

#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/watch/watch_protocol.h"
#include "core/model/quantities.h"
#include "core/watch/answer_text.h"

#include <fmt/format.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// What happened, else what is forecast, counted from the latest poll. `key` is the forecast's, less its ending.
std::string jobTimeText(const QJsonValue& job, const QJsonValue& happened, const QString& key, Time now) {
    if (happened.isDouble()) {
        return fmt::format("{} ago",
                           formatDuration(std::chrono::round<std::chrono::seconds>(now - timeFromJson(happened))));
    }
    const auto wait = [&](const char* ending) { return std::max(Duration{}, timeFromJson(job[key + ending]) - now); };
    if (!job[key + "_s"].isDouble()) {
        return job["ended"].toBool() ? "" : "not known";
    }
    return waitText({wait("_s"), wait("_low_s"), wait("_high_s")});
}

void printWatchedJobs(const QJsonArray& jobs, Time now, qsizetype most) {
    std::vector<std::vector<std::string>> rows{{"Job", "Name", "Partition", "State", "Start", "Finish"}};
    std::vector<std::pair<std::string, std::string>> reasons;
    for (qsizetype index = 0; index < std::min(jobs.size(), most); ++index) {
        const QJsonValue job = jobs[index];
        const auto text = [&](const char* key) { return job[key].toString().toStdString(); };
        rows.push_back({text("id"), text("function"), text("partition"), text("state"),
                        jobTimeText(job, job["start_s"], "start_eta", now),
                        jobTimeText(job, job["finish_s"], "eta", now)});
        if (!text("reason").empty()) {
            reasons.emplace_back(text("id"), fmt::format("{} {}", text("reason"), text("remedy")));
        }
    }
    printTable("llllll", rows);
    if (jobs.size() > most) {
        std::cout << fmt::format("... and {} more, which `signalbox status --json` lists.\n", jobs.size() - most);
    }
    if (!reasons.empty()) {
        std::cout << '\n';
        printDefinitions(reasons);
    }
}

void printWatchHeading(const QJsonObject& status) {
    const Freshness freshness = freshnessFrom(status);
    const auto count = [&](const char* key) {
        return withCommas(static_cast<std::size_t>(status["tasks"][key].toInteger()));
    };
    printParagraph(fmt::format("{}: {} running and {} waiting, as read {} ago.", clusterText(status["cluster"]),
                               count("running"), count("waiting"), ageText(freshness)));
    if (freshness.stale) {
        printParagraph(staleSentence(freshness, status["state"] == "running"));
    }
    printParagraph(textOf(status["session_problem"]));
}

} // namespace

QJsonObject watchStatusOf(const Target& watch, const std::vector<std::string>& jobs) {
    try {
        const QJsonObject request{{"op", "status"}, {"tasks", jsonArray(jobs, decodeBytes)}};
        if (std::optional<QJsonObject> answer = tryAsking(watch, request, std::chrono::seconds(5))) {
            return *answer;
        }
    } catch (const NoAnswer&) {
        printMessage("warning", "The watch does not answer, so this is what it last saved.");
    }
    return watchStatusObject(*openWatch(watch.session, watch.info.number), jobs);
}

void printWatchStatus(const QJsonObject& status) {
    constexpr qsizetype mostOfMine = 60;
    const Time now = timeFromJson(status["now_s"]);
    printWatchHeading(status);
    std::cout << '\n';
    if (const QJsonArray selected = status["selected"].toArray(); !selected.isEmpty()) {
        printWatchedJobs(selected, now, selected.size());
    } else if (const QJsonArray mine = status["mine"].toArray(); !mine.isEmpty()) {
        printWatchedJobs(mine, now, mostOfMine);
    } else {
        printParagraph(fmt::format("You ({}) have no job waiting or running.", textOf(status["cluster"]["user"])));
    }
    printBlindSpots(status["cluster"]);
}

std::string clusterText(const QJsonValue& cluster) {
    const std::string login = textOf(cluster["login"]);
    return cluster["simulated"].toBool() ? "The demo's simulated cluster"
                                         : fmt::format("Cluster {}{}", textOf(cluster["name"]),
                                                       login.empty() ? "" : fmt::format(", through {}", login));
}

void printBlindSpots(const QJsonValue& cluster) {
    std::vector<std::string> caveats = listFromJson(cluster["blind_spots"], textOf);
    if (const qsizetype gaps = cluster["gaps"].toArray().size(); gaps > 0) {
        caveats.push_back(
            fmt::format("The cluster was not watched for {}, and jobs that came and went then are missing.",
                        gaps == 1 ? "a period" : fmt::format("{} periods", gaps)));
    }
    std::cout << (caveats.empty() ? "" : "\n");
    std::ranges::for_each(caveats, printParagraph);
}

std::string ageText(const Freshness& freshness) {
    return formatDuration(std::chrono::ceil<std::chrono::seconds>(freshness.age.value_or(Duration{})));
}

std::string staleSentence(const Freshness& freshness, bool going) {
    const std::string why = !going                      ? "Nobody is watching now; `signalbox watch` carries on."
                            : freshness.problem.empty() ? "The next poll is overdue."
                                                        : freshness.problem;
    return fmt::format("The data is stale: it is {} old. {}", ageText(freshness), why);
}

} // namespace signalbox::app
