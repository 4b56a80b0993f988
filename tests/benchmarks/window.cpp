// The real window under a million tasks on 1,000 nodes: bench_window [TASKS [STRATEGY]]
//
// Prints the longest stall of the event loop on each page during a simulation at full speed, how long sorting and
// filtering take, and how soon the saved run shows its Overview again. Each figure is by the wall clock and in CPU
// time, which is the one to trust on a busy machine.
//
// bench_window watch [JOBS] measures the stalls and the table on a watch of 50,000 jobs on 5,000 nodes, as it is
// polled.

#include "core/formats/load.h"
#include "core/live/watch/watching.h"
#include "tests/benchmarks/busy_cluster.h"
#include "tests/benchmarks/stopwatch.h"
#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/record_table.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/window/main_window.h"
#include "ui/shell/window/menus.h"
#include "ui/shell/window/page_table.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QTemporaryDir>
#include <QTimer>

#include <fmt/format.h>

namespace {

using namespace signalbox;
using namespace signalbox::test;
using namespace signalbox::ui;

/// Turns the event loop, asking every millisecond that it is free.
void turnUntil(const std::function<bool()>& done) {
    QEventLoop loop;
    QTimer timer;
    timer.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        if (done()) {
            loop.quit();
        }
    });
    timer.start(1);
    loop.exec();
}

/// About 90% of the 8,000 CPUs are asked for.
Scenario largeScenario(std::size_t tasks, std::string_view strategy) {
    std::string text = fmt::format("strategy: {}\nendpoints:\n", strategy);
    for (int rack = 1; rack <= 20; ++rack) {
        text += fmt::format("  - {{name: rack{}, group: racks, partitions: [all], nodes: 50, cpus: 8}}\n", rack);
    }
    text += fmt::format("generate:\n  count: {}\n  over: {}\n  users: 50\n  mix:\n", tasks, tasks / 10);
    for (const char* function : {"align", "render", "train", "index"}) {
        text += fmt::format(
            "    - {{function: {}, duration: 'uniform(1m, 11m)', cpus: 'choice(1, 1, 2, 4)', time_limit: 2x}}\n",
            function);
    }
    return loadScenario({.scenario = "large.yaml", .scenarioText = text}).scenario;
}

/// Shows each page in turn for a second, until `done`.
void measureStalls(MainWindow& window, const std::function<bool()>& done) {
    PageContext& context = window.context();
    std::vector<PageRow> pages;
    for (const PageRow& page : pageTable()) {
        if (page.withoutRun == WithoutRun::Hint) {
            pages.push_back(page);
        }
    }
    std::vector<Cost> worst(pages.size());
    std::size_t shown = 0;
    QTimer turning;
    QObject::connect(&turning, &QTimer::timeout, &context, [&] {
        shown = (shown + 1) % pages.size();
        Q_EMIT context.pageRequested(pages[shown].id);
    });
    turning.start(1000);
    Stopwatch watch(CLOCK_THREAD_CPUTIME_ID);
    turnUntil([&] {
        const Cost stall = watch.lap();
        worst[shown] = {std::max(worst[shown].wall, stall.wall), std::max(worst[shown].cpu, stall.cpu)};
        return done();
    });
    for (std::size_t page = 0; page < pages.size(); ++page) {
        printCost(fmt::format("Longest stall on {}", pages[page].title), worst[page]);
    }
}

void measureTable(MainWindow& window) {
    Q_EMIT window.context().pageRequested(PageId::Tasks);
    // A watch has a table of its own in the place of the usual one.
    const QList<RecordTable*> tables = window.findChildren<RecordTable*>();
    turnUntil([&] { return std::ranges::any_of(tables, &QWidget::isVisible); });
    SnapshotModel& model = (*std::ranges::find_if(tables, &QWidget::isVisible))->records();
    const auto measure = [&](const std::string& what, const std::function<void()>& change) {
        Stopwatch watch(CLOCK_PROCESS_CPUTIME_ID);
        change();
        turnUntil([&] { return model.settled(); });
        printCost(what, watch.lap());
    };
    for (int column = 0; column < model.columnCount(); ++column) {
        measure("Sort by " + model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().toStdString(),
                [&] { model.sort(column, Qt::DescendingOrder); });
    }
    model.sort(-1, Qt::AscendingOrder);
    measure("Filter by state", [&] { model.setFilter(filterOf(TaskFilter{.phases = {TaskPhase::Completed}})); });
    measure("Search for two words", [&] { model.setFilter(filterOf(TaskFilter{.search = "render 77"})); });
}

void measureReopening(const std::filesystem::path& session) {
    Stopwatch watch(CLOCK_PROCESS_CPUTIME_ID);
    MainWindow window;
    window.show();
    window.begin({.file = session});
    const RunWatcher& run = window.context().run();
    turnUntil([&] { return run.handle() != nullptr; });
    window.repaint();
    printCost("New window to the saved Overview, painted", watch.lap());
    turnUntil([&] { return run.status().state != RunState::Loading; });
    printCost("The rest of the run, in the background", watch.lap());
}

/// Returns its session.
std::filesystem::path measureSimulation(Scenario scenario) {
    MainWindow window;
    window.resize(1366, 768);
    window.show();
    auto* speed = window.findChild<QComboBox*>("speed");
    speed->setCurrentIndex(speed->count() - 1);
    PageContext& context = window.context();
    context.setScenario(std::move(scenario));
    QApplication::processEvents();
    context.action(Command::Simulate)->trigger();
    Stopwatch whole(CLOCK_PROCESS_CPUTIME_ID);
    measureStalls(window, [&] { return context.run().handle() && !context.run().active(); });
    printCost("Simulation, saved", whole.lap());
    measureTable(window);
    return context.sessionFile();
}

/// The queue stands still, but each poll gives the window a wholly new snapshot all the same.
void measureWatch(std::size_t jobs, const std::filesystem::path& session) {
    const BusyCluster cluster(jobs);
    const WatchHandlePtr watch =
        startWatch({.access = cluster.access(), .every = std::chrono::seconds(3), .session = session});
    MainWindow window;
    window.resize(1366, 768);
    window.show();
    window.begin({.file = session});
    turnUntil([&] { return window.context().run().active(); });
    const QDeadlineTimer deadline(std::chrono::seconds(30));
    measureStalls(window, [&] { return deadline.hasExpired(); });
    measureTable(window);
    watch->send(request::StopRun{}).wait();
    turnUntil([&] { return !window.context().run().active(); });
}

} // namespace

int main(int argc, char** argv) {
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}) {
        qputenv(variable, home.path().toUtf8());
    }
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    const QApplication application(argc, argv);
    applySavedTheme();
    try {
        if (argc > 1 && std::string_view(argv[1]) == "watch") {
            measureWatch(argc > 2 ? std::stoul(argv[2]) : 50'000, home.filePath("watch.signalbox").toStdString());
        } else {
            measureReopening(measureSimulation(
                largeScenario(argc > 1 ? std::stoul(argv[1]) : 1'000'000, argc > 2 ? argv[2] : "easy")));
        }
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 1;
    }
}
