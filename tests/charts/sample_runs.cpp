#include "tests/charts/sample_runs.h"

namespace signalbox::test {
namespace {

EndpointEntry endpointOf(const std::string& name, std::size_t nodes, std::size_t cpus) {
    EndpointEntry entry{.declared = {.name = name, .nodes = static_cast<std::uint32_t>(nodes)}};
    entry.declared.perNode.cpus = Cpus::of(static_cast<double>(cpus));
    return entry;
}

Allocation oneCpuOn(std::initializer_list<std::size_t> nodes) {
    Allocation allocation;
    for (const std::size_t node : nodes) {
        allocation.shares.push_back({.node = NodeId(node), .held = {.cpus = Cpus::of(1)}});
    }
    return allocation;
}

struct Script {
    std::vector<Event> events;

    template <typename What>
    void at(double seconds, What what) {
        events.push_back({timeAt(seconds), std::move(what)});
    }

    void bind(double seconds, AttemptId id, std::size_t endpoint, AttemptKind kind = AttemptKind::First) {
        at(seconds, AttemptBound{.attempt = id, .endpoint = EndpointId(endpoint), .kind = kind});
    }

    void hold(AttemptId id, const Allocation& allocation, double sent, double started, double ended, Exit exit) {
        at(sent, AttemptSent{id, allocation});
        at(started, AttemptStarted{id});
        at(ended, AttemptEnded{id, exit, exit == Exit::Failed ? 3 : 0, fromSeconds(ended - started)});
    }

    void complete(AttemptId id, const Allocation& allocation, double sent, double started, double ended) {
        hold(id, allocation, sent, started, ended, Exit::Succeeded);
        at(ended, TaskEnded{id.task, Outcome::Completed, id.number});
    }
};

} // namespace

RunResult storyRun(const RecordOptions& options) {
    auto workload = std::make_shared<Workload>();
    for (const std::string name : {"a", "b", "c", "d", "e"}) {
        workload->add({.function = workload->functions.intern(name == "d" ? awkwardName : "resize"),
                       .arrival = timeAt(name == "e" ? 10 : 0),
                       .truth = {.duration = fromSeconds(30)}},
                      name);
    }
    const Scenario scenario{.name = "Story",
                            .strategy = "smallest-eta",
                            .settings = {{"max_backups", "1"}},
                            .endpoints = {endpointOf("lab", 2, 1), endpointOf("cloud", 1, 1)},
                            .workload = workload};
    const TaskId a(0);
    const TaskId b(1);
    const TaskId c(2);
    const TaskId d(3);
    const TaskId e(4);
    Script script;
    script.at(0, EndpointChanged{EndpointId(0), Health::Alive});
    script.at(0, EndpointChanged{EndpointId(1), Health::Alive});
    for (const TaskId task : {a, b, c, d}) {
        script.at(0, TaskArrived{task});
    }
    for (const auto& [task, finish] : {std::pair{a, 60.0}, {b, 100.0}, {c, 50.0}}) {
        script.at(0, TaskPredicted{.task = task,
                                   .onArrival = true,
                                   .finish = {timeAt(finish + 10), timeAt(finish - 5), timeAt(finish + 25)}});
        script.at(0, TaskPredicted{task, EtaSource::Requested, true, true, {}, {timeAt(finish + 100)}});
    }
    script.bind(0, {a, 1}, 0);
    script.at(10, AttemptStaged{{a, 1}});
    script.complete({a, 1}, oneCpuOn({0}), 20, 30, 60);
    script.bind(60, {b, 1}, 0);
    script.complete({b, 1}, oneCpuOn({0, 1}), 60, 60, 100);
    script.bind(0, {c, 1}, 1);
    script.at(40, EndpointChanged{EndpointId(1), Health::Dead});
    script.hold({c, 1}, oneCpuOn({2}), 0, 0, 40, Exit::Lost);
    script.at(70, EndpointChanged{EndpointId(1), Health::Alive});
    script.bind(30, {c, 2}, 0, AttemptKind::Backup);
    script.complete({c, 2}, oneCpuOn({1}), 30, 30, 50);
    script.bind(0, {d, 1}, 0);
    script.hold({d, 1}, oneCpuOn({1}), 0, 0, 20, Exit::Failed);
    script.at(20, TaskEnded{d, Outcome::Failed, 1, {EndCause::AttemptFailed}});
    script.at(10, TaskArrived{e});
    script.at(10, TaskEnded{e, Outcome::Rejected, 0, {EndCause::TooLarge}});
    std::ranges::stable_sort(script.events, {}, &Event::at);

    Recorder recorder(RunInputs(scenario, Mode::Simulated), options);
    recorder.record(script.events);
    const SnapshotPtr snapshot = recorder.finish(RunProgress::Finished);
    return {recorder.info(), snapshot};
}

SnapshotPtr gridRun(std::size_t nodes, std::size_t rows, std::size_t tasksInRow) {
    auto workload = std::make_shared<Workload>();
    for (std::size_t task = 0; task < nodes * rows * tasksInRow; ++task) {
        workload->add({.function = workload->functions.intern(task % 3 == 0 ? "map" : "reduce")});
    }
    Analysis analysis(
        RunInputs({.endpoints = {endpointOf("grid", nodes, rows)}, .workload = workload}, Mode::Simulated));
    Script script;
    script.at(0, EndpointChanged{EndpointId(0), Health::Alive});
    for (std::size_t task = 0; task < workload->size(); ++task) {
        const AttemptId id{TaskId(task), 1};
        const std::size_t round = task / (nodes * rows);
        const auto start = static_cast<double>(round);
        script.at(start, TaskArrived{id.task});
        script.bind(start, id, 0);
        script.complete(id, oneCpuOn({task % nodes}), start, start, start + 1);
    }
    std::ranges::stable_sort(script.events, {}, &Event::at);
    analysis.add(script.events);
    return analysis.snapshot();
}

int pixelsOf(const QImage& image, const QColor& shade) {
    const QImage plain = image.convertToFormat(QImage::Format_RGB32);
    const auto* pixels = reinterpret_cast<const QRgb*>(plain.constBits());
    return static_cast<int>(std::count(pixels, pixels + plain.sizeInBytes() / 4, shade.rgb()));
}

} // namespace signalbox::test
