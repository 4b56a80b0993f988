#include "core/watch/slurm/blind_spots.h"

#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::polling {
namespace {

class BlindSpots {
public:
    BlindSpots(const ClusterStatus& status, const SiteRules& site, const Obstacles& obstacles)
        : status_(status), site_(site), obstacles_(obstacles) {}

    std::vector<std::string> sentences;

    void addOfJobs(const Accounting& accounting) {
        if (status_.othersHidden) {
            add("The site hides other users' jobs (PrivateData=jobs), so forecasts cannot know what is ahead of yours, "
                "and "
                "the cluster looks emptier than it is.");
        } else if (hides("jobs")) {
            add("The site hides other users' jobs (PrivateData=jobs). You see some, but unless you are one of its "
                "operators, "
                "forecasts lack the rest.");
        }
        const std::string loss =
            site_.jobMemory() == forever
                ? "the watch knows only the jobs that the controller remembers"
                : fmt::format("the watch knows only the jobs that it sees, and misses those that end "
                              "more than {} before a poll",
                              formatDuration(site_.jobMemory()));
        if (!site_.hasAccounting()) {
            add(fmt::format("The cluster has no accounting, so {}. Forecasts begin with no history to learn from.",
                            loss));
        } else if (!accounting.problem().empty()) {
            add(fmt::format("Accounting does not answer (sacct: {}). Until it does, {}.", accounting.problem(), loss));
        } else if (obstacles_.accountingHidesOthers && !status_.othersHidden) {
            add(fmt::format("Accounting shows only your own jobs, so of other users {}.", loss));
        }
        if (obstacles_.tasksLeftOut > 0) {
            add(fmt::format(
                "The last {} waiting tasks of very large arrays are left out until their turn is nearer, so "
                "jobs behind them may start later than forecast.",
                fmt::group_digits(obstacles_.tasksLeftOut)));
        }
        if (const std::string& problem =
                obstacles_.rowProblem.empty() ? accounting.rowProblem() : obstacles_.rowProblem;
            !problem.empty()) {
            add(fmt::format("Some jobs are missing or out of date, since what Slurm says of them cannot be read: {}.",
                            problem));
        }
    }

    void addOfNodes() {
        if (status_.nodes.empty()) { // scontrol shows no node where it cannot load the partitions.
            add(fmt::format("{}, so they are guessed from {}, and forecasts do not know which are down.",
                            unseen("nodes", site_.hides("nodes") ? "nodes" : "partitions"),
                            status_.partitions.empty() ? "where jobs ran" : "the partitions' totals"));
        }
        if (status_.partitions.empty()) {
            add(fmt::format("{}, so forecasts lack their limits, and may take a job to fit on any node.",
                            unseen("partitions", "partitions")));
        }
        if (obstacles_.reservationsUnread || hides("reservations")) {
            add(fmt::format("{}, so forecasts may not foresee maintenance.", unseen("reservations", "reservations")));
        }
        if (obstacles_.eventsUnread || hides("events")) {
            add(fmt::format("{}, so only the down-time that the watch sees is shown.",
                            unseen("past node events", "events")));
        }
    }

    void addOfRules() {
        if (site_.site().options.empty()) {
            add("The scheduler's settings cannot be read, so forecasts assume Slurm's defaults.");
        }
        const ClusterRules& accounts = site_.accounts();
        if (site_.hasAccounting() && accounts.qos.empty()) {
            add("The QOS cannot be read, so forecasts do not know their limits.");
        }
        if (site_.hasAccounting() && (accounts.associations.empty() || hides("users") || hides("accounts"))) {
            add(fmt::format("{}, so forecasts may not know when a limit holds a job back.",
                            unseen("shares and limits of other users", hides("accounts") ? "accounts" : "users")));
        }
        if (hides("usage")) {
            add("The site hides past usage (PrivateData=usage), so fair share is worked out from the jobs that the "
                "watch knows.");
        }
    }

private:
    void add(std::string sentence) { sentences.push_back(std::move(sentence)); }

    [[nodiscard]] bool hides(std::string_view word) const { return site_.hides(word) && status_.user != "root"; }

    [[nodiscard]] std::string unseen(std::string_view what, std::string_view word) const {
        return site_.hides(word) ? fmt::format("The site hides the {} (PrivateData={})", what, word)
                                 : fmt::format("The {} cannot be read", what);
    }

    const ClusterStatus& status_;
    const SiteRules& site_;
    const Obstacles& obstacles_;
};

} // namespace

std::vector<std::string> blindSpots(const ClusterStatus& status, const SiteRules& site, const Accounting& accounting,
                                    const Obstacles& obstacles) {
    BlindSpots spots(status, site, obstacles);
    spots.addOfJobs(accounting);
    spots.addOfNodes();
    spots.addOfRules();
    return std::move(spots.sentences);
}

} // namespace signalbox::polling
