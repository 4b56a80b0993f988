#include "core/formats/generator.h"
#include "core/model/random.h"
#include "core/watch/demo/demo_site.h"

#include <fmt/format.h>

namespace signalbox::demo {
namespace {

using namespace std::chrono_literals;

/// What one user submits again and again. `cpus`, `gpus`, `duration` and `limit` are columns of the workload generator.
struct Habit {
    std::string_view user;
    std::string_view account;
    std::string_view name;
    std::string_view partition;
    std::size_t timesADay = 1;
    std::string_view cpus;
    std::string_view duration;
    std::string_view limit;
    std::uint32_t nodes = 1;
    std::string_view gpus = "0";
    std::size_t arraySize = 1;
    std::string_view qos = "normal";
    /// If set, it submits at even intervals, and once this long before the demo opens. Otherwise it does so at random.
    std::optional<Duration> beforeOpening;
    bool followsPrevious = false; ///< Each job depends on one of the previous habit.
    Duration held{};
};

const std::vector<Habit>& habits() {
    static const std::vector<Habit> all = [] {
        std::vector<Habit> list{
            {"user1", "physics", "lattice", "cpu", 6, "256", "uniform(2h, 5h)", "8h", 8},
            {"user2", "physics", "cfd", "cpu", 16, "128", "uniform(1h, 3h)", "6h", 4},
            {"user3", "chemistry", "gromacs", "cpu", 40, "64", "uniform(40m, 3h)", "choice(4h, 6h)", 2},
            {"user4", "chemistry", "dft", "cpu", 80, "32", "lognormal(50m, 0.7)", "4h"},
            {"user5", "biology", "align", "cpu", 10, "8", "uniform(20m, 50m)", "2h", 1, "0", 50},
            {"user6", "biology", "blast", "cpu", 12, "4", "loguniform(5m, 1h)", "3h", 1, "0", 30},
            {"user7", "climate", "weather", "cpu", 4, "192", "uniform(2h, 4h)", "12h", 6},
            {"user8", "climate", "regrid", "cpu", 200, "choice(1, 2, 4, 8)", "loguniform(2m, 2h)", "choice(2h, 8h)"},
            {"user9", "vision", "train", "gpu", 15, "24", "uniform(2h, 6h)", "12h", 1, "4"},
            {"user10", "vision", "finetune", "gpu", 90, "8", "uniform(20m, 2h)", "4h", 1, "choice(1, 2)"},
            {"user11", "language", "evaluate", "gpu", 4, "4", "uniform(20m, 50m)", "2h", 1, "1", 30},
            {"user12", "language", "test", "short", 300, "choice(1, 2, 4)", "loguniform(20s, 15m)", "30m"},
        };
        // A large job and two arrays come just before the demo opens, so that there is a queue to look at.
        for (const std::string_view name : {"weather", "blast", "evaluate"}) {
            std::ranges::find(list, name, &Habit::name)->beforeOpening = 15min;
        }
        // The watcher's jobs keep to a timetable, so that the demo opens on one for each common reason to wait.
        const auto addOwn = [&](Duration beforeOpening, Habit habit) -> Habit& {
            habit.beforeOpening = beforeOpening;
            return list.emplace_back(habit);
        };
        addOwn(24min + 20s, {watcher, "physics", "prepare", "short", 24, "8", "25m", "1h"});
        addOwn(24min + 20s, {watcher, "physics", "analyse", "short", 24, "8", "uniform(45m, 55m)", "2h"})
            .followsPrevious = true;
        addOwn(30min, {watcher, "physics", "sweep", "cpu", 4, "16", "uniform(35m, 55m)", "2h", 1, "0", 24});
        addOwn(12min, {watcher, "physics", "surrogate", "gpu", 2, "16", "uniform(1h, 2h)", "6h", 1, "4"});
        addOwn(35min, {watcher, "physics", "production", "cpu", 1, "64", "uniform(8h, 12h)", "24h", 2}).qos = "high";
        addOwn(5h, {watcher, "physics", "archive", "cpu", 1, "4", "20m", "1h"}).held = 30h;
        return list;
    }();
    return all;
}

struct Submission {
    Time at;
    const Habit* habit = nullptr;
    std::vector<TaskRow> rows; ///< Several for an array.
};

void addSubmissions(const Habit& habit, std::uint32_t dayNumber, std::vector<Submission>& submissions) {
    const Duration interval = day / static_cast<std::int64_t>(habit.timesADay);
    const Duration dayStart = day * dayNumber;
    const GeneratorSpec spec{.count = habit.timesADay * habit.arraySize,
                             .arrivals = habit.beforeOpening ? ArrivalProcess::Regular : ArrivalProcess::Uniform,
                             .over = day,
                             .start = habit.beforeOpening
                                          ? dayStart + (opening - *habit.beforeOpening).time_since_epoch() % interval
                                          : dayStart,
                             .seed = dayNumber * habits().size() + static_cast<std::size_t>(&habit - habits().data()),
                             .mix = {{.function = "job",
                                      .columns = {{"cpus", std::string(habit.cpus)},
                                                  {"gpus", std::string(habit.gpus)},
                                                  {"duration", std::string(habit.duration)},
                                                  {"time_limit", std::string(habit.limit)}}}}};
    const std::shared_ptr<const Workload> drawn = generateWorkload(spec, {});
    for (std::size_t first = 0; first < drawn->size(); first += habit.arraySize) {
        const auto rows = std::span(drawn->rows()).subspan(first, habit.arraySize);
        submissions.push_back(
            {std::chrono::floor<std::chrono::seconds>(rows.front().arrival), &habit, {rows.begin(), rows.end()}});
    }
}

/// Cuts the job's time short if it times out or fails. Those of the watcher, on which others depend, do not fail.
Recording drawEnding(TaskRow& row, const Habit& habit, TaskId job) {
    constexpr double failureRate = 0.06;
    Random random(1, Purpose::Failure, job.index());
    Recording ending{.state = RecordedState::Completed, .exitCode = 0, .held = habit.held};
    if (row.truth.duration > row.timeLimit) {
        row.truth.duration = row.timeLimit;
        ending.state = RecordedState::Timeout;
    } else if (habit.user != watcher && random.uniform() < failureRate) {
        row.truth.duration = fromSeconds(std::ceil(toSeconds(row.truth.duration) * random.uniform()));
        ending.state = RecordedState::Failed;
        ending.exitCode = 1;
    }
    row.truth.recorded = true;
    return ending;
}

} // namespace

std::shared_ptr<const Workload> jobsOfDay(std::uint32_t number, TaskId first) {
    constexpr std::uint32_t firstJobNumber = 41'000;
    std::vector<Submission> submissions;
    for (const Habit& habit : habits()) {
        addSubmissions(habit, number, submissions);
    }
    std::ranges::stable_sort(submissions, {}, &Submission::at);

    const auto jobs = std::make_shared<Workload>();
    std::map<const Habit*, TaskId> latest;
    for (auto& [at, habit, rows] : submissions) {
        TaskDetail detail = *detailWith({.account = std::string(habit->account), .qos = std::string(habit->qos)});
        if (habit->followsPrevious) {
            detail.after = {latest.at(std::prev(habit))};
        }
        const auto sharedDetail = std::make_shared<const TaskDetail>(std::move(detail));
        const std::size_t jobNumber = firstJobNumber + first.index() + jobs->size();
        for (std::size_t element = 0; TaskRow & row : rows) {
            const TaskId job = latest[habit] = TaskId(first.index() + jobs->size());
            row.function = jobs->functions.intern(habit->name);
            row.user = jobs->users.intern(habit->user);
            row.partition = jobs->partitions.intern(habit->partition);
            row.nodes = habit->nodes;
            row.arrival = at + habit->held;
            row.memory = mebibytes(2048 * row.cpus.value());
            row.detail = sharedDetail;
            jobs->recordings.add(drawEnding(row, *habit, job));
            jobs->add(row, rows.size() > 1 ? fmt::format("{}_{}", jobNumber, element++) : std::to_string(jobNumber));
        }
    }
    return jobs;
}

std::vector<Association> associations() {
    std::vector<Association> all{{.account = "root"}};
    for (const Habit& habit : habits()) {
        const std::string account(habit.account);
        for (const Association& entry :
             {Association{.account = account, .parent = "root"},
              Association{.account = account, .user = std::string(habit.user), .defaultQos = "normal"}}) {
            if (std::ranges::count(all, entry) == 0) {
                all.push_back(entry);
            }
        }
    }
    return all;
}

} // namespace signalbox::demo
