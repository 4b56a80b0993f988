#pragma once

#include "core/formats/log_parts.h"
#include "core/run/log_player.h"
#include "tests/watch/fake_queue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::test {

/// A stand-in for Slurm, and the log of a source that polls it. Times are seconds after FakeQueue::epoch.
struct PolledQueue : FakeQueue {
    std::unique_ptr<ClusterSource> source = slurmSource(access());
    WatchLog log;
    Duration history = std::chrono::days(1);

    /// Also checks that the log can be played.
    void poll(int now, const std::vector<FakeJob>& queue) {
        setNow(now);
        setQueue(queue);
        source->poll(log, history, {});
        snapshotOf(log);
    }
    /// As a new process would.
    void restart() { source = slurmSource(access()); }
    /// Why that poll fails; empty if it does not, or if it changes the log all the same.
    QString failure(int now, const std::vector<FakeJob>& queue) {
        const WatchLog before = log;
        try {
            poll(now, queue);
        } catch (const EnvironmentError& error) {
            return log.status == before.status && log.scenario.workload == before.scenario.workload ? error.what() : "";
        }
        return {};
    }

    [[nodiscard]] const Workload& workload() const { return *log.scenario.workload; }
    [[nodiscard]] std::string timeText(Time time) const {
        return time == never ? "-" : fmt::format("{}", toSeconds(time + workload().origin->since1970) - epoch);
    }
    /// The last of its lives.
    [[nodiscard]] TaskId task(std::string_view id) const {
        TaskId found;
        for (const TaskId each : workload().rows().ids()) {
            found = workload().name(each) == id ? each : found;
        }
        return found;
    }

    /// "ID STATE ARRIVAL START FINISH" for each task, with commas between them.
    [[nodiscard]] QString jobs() const {
        QStringList lines;
        for (const TaskId id : workload().rows().ids()) {
            const Recording& recording = workload().recordings[id];
            lines << fmt::format("{} {} {} {} {}", workload().name(id),
                                 recording.state == RecordedState::Unknown ? "?" : nameOf(recording.state),
                                 timeText(workload().rows()[id].arrival), timeText(recording.start),
                                 timeText(recording.finish))
                         .c_str();
        }
        return lines.join(", ");
    }
    /// "ID", its hold if it has one, and the jobs that it waits for.
    [[nodiscard]] QString queue() const {
        static constexpr std::array holds{"", " held", " after", " begins"};
        QStringList lines;
        for (const QueueEntry& entry : log.status.queue) {
            std::string line = workload().name(entry.job) + holds.at(static_cast<std::size_t>(entry.hold));
            for (const TaskId other : entry.after) {
                line += fmt::format(" {}", workload().name(other));
            }
            lines << line.c_str();
        }
        return lines.join(", ");
    }
    [[nodiscard]] QString gaps() const {
        QStringList lines;
        for (const auto& [from, to] : log.status.gaps) {
            lines << fmt::format("{} {}", timeText(from), timeText(to)).c_str();
        }
        return lines.join(", ");
    }
    [[nodiscard]] QString closures() const {
        QStringList lines;
        for (const NodeClosure& each : log.scenario.rules->closures) {
            lines << fmt::format("{} {} {} {}", each.name, fmt::join(each.nodes, "+"), timeText(each.from),
                                 timeText(each.to))
                         .c_str();
        }
        return lines.join(", ");
    }
    [[nodiscard]] QString blindSpots() const {
        return fmt::format("{}", fmt::join(log.status.blindSpots, "\n")).c_str();
    }
};

} // namespace signalbox::test
