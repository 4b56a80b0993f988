#include "core/collect/collect.h"

#include "core/collect/job_history.h"
#include "core/collect/site_files.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox {
namespace collect {
namespace {

/// None if it is not given.
std::optional<Time> requestedDate(const std::string& text, const std::string& zone) {
    const std::optional<Time> time = Calendar({}, zone).parse(text);
    if (!text.empty() && time.value_or(Time()) <= Time()) {
        throw InputError(fmt::format("{} is not a date", formats::shown(text)),
                         "Write it as 2026-03-01 or 2026-03-01T14:30.");
    }
    return time;
}

class Collector {
public:
    explicit Collector(const CollectRequest& request)
        : request_(request), client_(Shell(request.login, request.sshConfig), [this] { return isStopped(); }) {}

    Collected collect() {
        try {
            openFolder();
            gather();
        } catch (const Stopped&) {
            result_.stopped = true;
        }
        if (folder_ && folder_->period) {
            const auto& [from, to] = *folder_->period;
            result_.jobs = folder_->log.entries().size();
            result_.added = result_.jobs - earlierJobs_;
            result_.period = fmt::format("{} to {} ({})", from ? folder_->textOf(*from) : "its first job",
                                         folder_->textOf(to), folder_->zone());
        }
        return std::move(result_);
    }

private:
    bool isStopped() {
        stopped_ = stopped_ || (request_.progress && !request_.progress(history_ ? history_->done() : 0));
        return stopped_;
    }

    void checkDates(const std::string& zone, Time now) const {
        const std::optional<Time> from = requestedDate(request_.from, zone);
        const Time to = requestedDate(request_.to, zone).value_or(never);
        if (from >= std::min(to, now)) {
            throw InputError(
                from >= to ? "the period ends before it begins" : "the period begins in the future",
                "Give an earlier date to begin with. A date without a time stands for the start of its day.");
        }
    }

    void openFolder() {
        checkDates("UTC", never); // Before anything is contacted.
        SiteClock clock = client_.readClock();
        if (clock.zone.empty()) {
            clock.zone = "UTC";
            result_.notes.emplace_back(
                "The cluster's time zone could not be told, so dates are in UTC. Correct TimeZone in period.txt.");
        }
        // sacct leaves out the jobs of the last second of a period.
        now_ = clock.now + std::chrono::seconds(1);
        checkDates(clock.zone, now_);
        folder_.emplace(request_.folder, clock.zone);
        earlierJobs_ = folder_->log.entries().size();
        if (folder_->hasLocalDates()) {
            client_.useLocalDates(folder_->zone());
        }
    }

    /// Where to begin, so that the export has no gap in which the cluster would seem idle.
    Time beginning(Time to) {
        constexpr std::chrono::days usualLength(30);
        const std::optional<Time> from = requestedDate(request_.from, folder_->zone());
        const std::optional<Period>& old = folder_->period;
        if (old && from > old->to) {
            result_.notes.push_back(
                fmt::format("The export ended at {}, so the jobs were read from then on, to leave no gap.",
                            folder_->textOf(old->to)));
        }
        return old ? std::min(from.value_or(never), old->to) : from.value_or(to - usualLength);
    }

    void gather() {
        const Time to = std::min(requestedDate(request_.to, folder_->zone()).value_or(never), now_);
        const Time from = beginning(to);
        SiteFiles site(client_, *folder_, result_.notes);
        site.readPresent();
        site.readPast(from, folder_->period ? std::max(to, folder_->period->to) : to);
        history_.emplace(client_, *folder_, request_, result_.notes).extend(from, to);
        if (!site.wroteAny() && !folder_->period) {
            throw EnvironmentError(fmt::format("Slurm gave nothing. {}", result_.notes.front()));
        }
        if (site.hides("jobs")) {
            result_.notes.emplace_back(
                "The site hides other users' jobs (PrivateData=jobs). Unless you are one of its operators, "
                "the export has only yours, and the cluster will look emptier than it was.");
        }
    }

    const CollectRequest& request_;
    SlurmClient client_;
    std::optional<ExportFolder> folder_;
    std::optional<JobHistory> history_;
    Time now_;
    std::size_t earlierJobs_ = 0;
    bool stopped_ = false;
    Collected result_;
};

} // namespace
} // namespace collect

Collected collectExport(const CollectRequest& request) {
    return collect::Collector(request).collect();
}

std::string describe(const Collected& collected) {
    if (collected.period.empty()) {
        return "The export has no jobs.";
    }
    return fmt::format("The export has {}{}, from {}.", formats::counted(collected.jobs, "job"),
                       collected.added == collected.jobs ? "" : fmt::format(", {} of them new", collected.added),
                       collected.period);
}

} // namespace signalbox
