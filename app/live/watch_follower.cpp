#include "app/live/watch_follower.h"

#include "app/live/watch_status.h"
#include "core/live/watch/watch_protocol.h"
#include "core/live/watch/watch_record.h"
#include "ui/widgets/notices.h"

#include <fmt/chrono.h>

#include <iostream>

namespace signalbox::app {
namespace {

void printDated(std::string_view text) {
    std::cout << fmt::format("{:%Y-%m-%d %H:%M:%S}  {}\n", fmt::localtime(std::time(nullptr)), printable(text))
              << std::flush;
}

/// Says each thing once, when it changes.
class WatchNews {
public:
    explicit WatchNews(const WatchHandle& watch)
        : watch_(watch), blindSpots_(watch.snapshot()->cluster->blindSpots), stale_(watch.freshness().stale),
          problem_(watch.freshness().problem), sessionProblem_(watch.status().problem) {
        const std::vector<Notice> notices = watch.snapshot()->cluster->notices;
        lastNotice_ = notices.empty() ? 0 : notices.back().serial;
    }

    std::vector<std::string> take() {
        std::vector<std::string> lines;
        const Freshness freshness = watch_.freshness();
        const RunStatus status = watch_.status();
        const bool otherProblem = std::exchange(problem_, freshness.problem) != freshness.problem;
        if ((std::exchange(stale_, freshness.stale) != freshness.stale || otherProblem) && status.active()) {
            lines.push_back(freshness.stale ? staleSentence(freshness, true) : "The cluster's data is fresh again.");
        }
        if (std::exchange(sessionProblem_, status.problem) != status.problem && status.active()) {
            lines.push_back(status.problem.empty() ? "The watch is being saved again." : status.problem);
        }
        const std::shared_ptr<const ClusterStatus> cluster = watch_.snapshot()->cluster;
        std::ranges::copy_if(cluster->blindSpots, std::back_inserter(lines),
                             [&](const std::string& spot) { return std::ranges::count(blindSpots_, spot) == 0; });
        blindSpots_ = cluster->blindSpots;
        for (const Notice& notice : cluster->notices) {
            if (notice.serial > lastNotice_) {
                lastNotice_ = notice.serial;
                lines.push_back(notice.text);
            }
        }
        return lines;
    }

private:
    const WatchHandle& watch_;
    std::vector<std::string> blindSpots_;
    bool stale_;
    std::string problem_;
    std::string sessionProblem_;
    std::uint64_t lastNotice_ = 0;
};

std::string watchProgressText(const WatchHandle& watch) {
    const TaskCounts jobs = watch.snapshot()->totals.tasks;
    const Freshness freshness = watch.freshness();
    return fmt::format("{} running, {} waiting; read {} ago{}", withCommas(jobs.running), withCommas(jobs.waiting),
                       ageText(freshness), freshness.stale ? " (stale)" : "");
}

/// A log that has grown large replaces the one before it. It is emptied in place, since it is open for appending.
void limitLog(const std::filesystem::path& log) {
    constexpr std::uintmax_t largest = std::uintmax_t{1} << 20U;
    if (std::error_code error; std::filesystem::file_size(log, error) > largest && !error) {
        std::filesystem::copy_file(log, log.string() + ".old", std::filesystem::copy_options::overwrite_existing,
                                   error);
        std::filesystem::resize_file(log, 0, error);
    }
}

} // namespace

void followWatch(WatchHandle& watch, const Interruption& interruption, Audience audience) {
    const std::filesystem::path log = WatchRecord::read(watch.status().session, watch.status().info.number).logFile();
    WatchNews news(watch);
    printWatchStatus(watchStatusObject(watch, {}));
    std::cout << '\n' << std::flush;
    const ProgressLine progress;
    ui::NoticeFeed feed;
    while (!watch.waitUntilOver(std::chrono::milliseconds(200))) {
        if (interruption.requested()) {
            if (!watch.pollsHere()) {
                return;
            }
            watch.send(request::StopRun{});
        }
        if (const std::vector<std::string> lines = news.take(); !lines.empty()) {
            progress.erase();
            std::ranges::for_each(lines, printDated);
            if (audience == Audience::Desktop) {
                limitLog(log);
            }
        }
        if (audience == Audience::Desktop) {
            const std::shared_ptr<const ClusterStatus> cluster = watch.snapshot()->cluster;
            ui::postToDesktop(ui::noticeTitle(*cluster), ui::noticeText(feed.take(*cluster)));
        }
        progress.show(watchProgressText(watch));
    }
    const RunStatus status = watch.status();
    if (status.state == RunState::Interrupted) {
        throw EnvironmentError("The process that watched the cluster has gone. The same command carries the watch on.");
    }
    if (!status.problem.empty()) {
        throw EnvironmentError(status.problem);
    }
}

} // namespace signalbox::app
