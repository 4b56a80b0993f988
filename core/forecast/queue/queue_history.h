#pragma once

#include "core/model/task.h"

#include <absl/container/node_hash_map.h>

namespace signalbox::queue_model {

/// What the jobs that have something in common are doing, and how they have lately fared. Times are seconds.
struct Peers {
    static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
    /// Added to a wait before its logarithm is taken.
    static constexpr double waitOffset = 60;

    double waiting = 0;
    double waitingWork = 0; ///< Expected CPU seconds.
    double running = 0;
    double runningCpus = 0;
    // The most that ran at once, which fades in some days.
    double mostRunning = 0;
    double mostCpus = 0;
    /// Of the logarithm of the wait: the latest, and averages over about 3 and 20.
    std::array<double, 3> waits{unknown, unknown, unknown};
    /// An average of the logarithm of the wait over what running ahead gave.
    double surprise = unknown;
    double shareOfLimit = unknown; ///< An average of how much of their limits they ran for.
    double lastStart = unknown;
    double starts = 0;      ///< A count that fades in some hours.
    double arrivedWork = 0; ///< Expected CPU seconds, fading likewise.
    double fadedAt = 0;

    /// With the figures that fade brought up to `now`.
    [[nodiscard]] Peers at(double now) const;
};

/// The ways in which jobs are alike.
enum class Likeness : std::uint8_t { All, User, Shape, Queue, Width, Limit, Size };
inline constexpr std::size_t likenessCount = 7;

/// Classes of width and of time limit, each about a factor of two wide.
struct JobSize {
    static constexpr std::size_t classes = 16;

    static JobSize of(const Task& task);

    std::size_t width = 0;
    std::size_t limit = 0;
};

/// A job's peers of each Likeness. The pointers stay good while the job is unfinished.
struct PeersOfJob : std::array<Peers*, likenessCount> {
    [[nodiscard]] Peers& of(Likeness likeness) const { return *(*this)[static_cast<std::size_t>(likeness)]; }
};

/// Follows the jobs of a queue by what they have in common.
class QueueHistory {
public:
    /// `queue` stands for the job's partition and QOS.
    PeersOfJob peersOf(const Task& task, std::uint32_t queue);

    static void arrived(const PeersOfJob& job, double work, Time now);
    /// The wait is learned from only if `runAhead`, the seconds that running ahead gave on arrival, is given.
    static void started(const PeersOfJob& job, const Task& task, double work, std::optional<double> runAhead, Time now);
    static void resized(const PeersOfJob& job, Cpus more);
    static void withdrawn(const PeersOfJob& job, double work);
    static void ended(const PeersOfJob& job, const Task& task, Duration ran, Time now);

private:
    using Key = std::tuple<Likeness, std::uint32_t, std::uint32_t, std::int64_t, std::int64_t>;

    absl::node_hash_map<Key, Peers> peers_;
    std::size_t sweepAt_ = 0;
};

} // namespace signalbox::queue_model
