#pragma once

#include "core/collect/collect.h"
#include "core/collect/export_folder.h"

#include <set>

namespace signalbox::collect {

/// Reads a cluster's jobs into an export's log, a day at a time, so that its period grows and never has a gap.
class JobHistory {
public:
    JobHistory(const SlurmClient& client, ExportFolder& folder, const CollectRequest& request,
               std::vector<std::string>& notes);

    /// Makes the log cover [from, to), and renews its jobs that had not ended. What was read is saved, whatever this
    /// throws.
    void extend(Time from, Time to);
    /// From 0 to 1.
    [[nodiscard]] double done() const {
        return total_ > Duration{} ? std::min(toSeconds(read_) / toSeconds(total_), 1.0) : 0;
    }

private:
    /// Thrown when the site gives no jobs to anyone, or to this user.
    struct Unavailable : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    void readPeriod(Time from, Time to);
    /// False if the period is too long for the site, and a shorter one should be tried.
    bool readPiece(Time from, Time to);
    void renewUnfinished();
    ProcessResult ask(const std::vector<std::string>& selection);
    void take(std::string answer, const KeptTable::Wanted& wanted = {});
    void saveNowAndThen();

    const SlurmClient& client_;
    ExportFolder& folder_;
    Duration pause_;
    std::vector<std::string>& notes_;
    std::vector<std::string> fields_;
    std::set<std::string> stale_; ///< The keys of the jobs that had not ended, and have not been seen again.
    bool steps_;
    bool allUsers_ = true;
    bool asked_ = false;
    bool changed_ = false;
    Duration piece_ = std::chrono::days(1);
    Duration total_{};
    Duration read_{};
    std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

} // namespace signalbox::collect
