// The real window under a million tasks on 1,000 nodes: bench_window [TASKS [STRATEGY]]
//
// Prints the longest stall of the event loop on each page: during a simulation at full speed, as the page opens on the
// finished run, and as it is sorted, filtered and zoomed. Then it does the same for a live run of as many commands,
// which it stops after a while, and for its Results. It also prints how long sorting and filtering take, and how soon
// the saved run shows its Overview again. Each figure is by the wall clock and in CPU time, which is the one to trust
// on a busy machine.
//
// bench_window watch [JOBS] measures the stalls and the table on a watch of 50,000 jobs on 5,000 nodes, as it is
// polled.

#include "core/formats/load.h"
#include "core/live/live.h"
#include "core/live/watch/watching.h"
#include "tests/benchmarks/busy_cluster.h"
#include "tests/benchmarks/stopwatch.h"
#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/record_table.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/shell/window/main_window.h"
#include "ui/shell/window/menus.h"
#include "ui/shell/window/page_table.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QHeaderView>
#include <QLineEdit>
#include <QTabBar>
#include <QTemporaryDir>
#include <QThreadPool>
#include <QTimer>

#include <fmt/format.h>

namespace {

using namespace signalbox;
using namespace signalbox::test;
using namespace signalbox::ui;

constexpr std::chrono::milliseconds quietTime(250);

Cost worseOf(const Cost& a, const Cost& b) {
    return {std::max(a.wall, b.wall), std::max(a.cpu, b.cpu)};
}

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

/// The longest stall from the start of `action` until `done`.
Cost longestStall(const std::function<void()>& action, const std::function<bool()>& done) {
    Stopwatch watch(CLOCK_THREAD_CPUTIME_ID);
    action();
    Cost worst;
    turnUntil([&] {
        worst = worseOf(worst, watch.lap());
        return done();
    });
    return worst;
}

/// The same, until the background has nothing more to hand to the window.
Cost longestStall(const std::function<void()>& action) {
    QDeadlineTimer quiet;
    return longestStall(
        [&] {
            action();
            quiet.setRemainingTime(quietTime);
        },
        [&] {
            const QList<QThreadPool*> pools = QCoreApplication::instance()->findChildren<QThreadPool*>();
            if (std::ranges::any_of(pools, &QThreadPool::activeThreadCount)) {
                quiet.setRemainingTime(quietTime);
            }
            return quiet.hasExpired();
        });
}

std::vector<PageRow> pagesOfRun(const MainWindow& window) {
    std::vector<PageRow> pages;
    for (const PageRow& row : pageTable()) {
        const auto* page = static_cast<const Page*>(window.findChild<QWidget*>(QString(row.title) + " page"));
        if (row.withoutRun != WithoutRun::Itself && page->appliesTo(*window.context().run().latest())) {
            pages.push_back(row);
        }
    }
    return pages;
}

/// Shows each page in turn for a second, until `done`.
void measureStalls(MainWindow& window, const std::function<bool()>& done) {
    const std::vector<PageRow> pages = pagesOfRun(window);
    std::vector<Cost> worst(pages.size());
    for (std::size_t shown = 0; !done(); shown = (shown + 1) % pages.size()) {
        const QDeadlineTimer second(1000);
        worst[shown] =
            worseOf(worst[shown], longestStall([&] { Q_EMIT window.context().pageRequested(pages[shown].id); },
                                               [&] { return second.hasExpired() || done(); }));
    }
    for (std::size_t page = 0; page < pages.size(); ++page) {
        printCost(fmt::format("Longest stall on {}", pages[page].title), worst[page]);
    }
}

/// Works every control of the page in front: each choice, tab and sort order, its search, and its zoom.
Cost workControls(const QWidget& page) {
    Cost worst;
    const auto act = [&](const std::function<void()>& action) { worst = worseOf(worst, longestStall(action)); };
    const auto visible = [&]<typename Widget>(std::type_identity<Widget>) {
        QList<Widget*> all = page.findChildren<Widget*>();
        all.removeIf([](const Widget* widget) { return !widget->isVisible(); });
        return all;
    };
    constexpr int mostChoices = 7;
    for (QComboBox* box : visible(std::type_identity<QComboBox>())) {
        for (int index = std::min(box->count(), mostChoices) - 1; index >= 0; --index) {
            act([&] {
                box->setCurrentIndex(index);
                Q_EMIT box->activated(index);
            });
        }
    }
    for (QTabBar* tabs : visible(std::type_identity<QTabBar>())) {
        act([&] { tabs->setCurrentIndex((tabs->currentIndex() + 1) % tabs->count()); });
    }
    for (QTableView* table : visible(std::type_identity<QTableView>())) {
        for (int column = table->model()->columnCount() - 1; column >= -1; --column) {
            act([&] { table->horizontalHeader()->setSortIndicator(column, Qt::AscendingOrder); });
        }
        act([&] { table->scrollToBottom(); });
        act([&] { table->selectRow(table->model()->rowCount() / 2); });
    }
    for (QLineEdit* search : visible(std::type_identity<QLineEdit>())) {
        act([&] { search->setText("77"); });
        act([&] { search->clear(); });
    }
    for (TimelineView* view : visible(std::type_identity<TimelineView>())) {
        for (int step = 0; step < 6; ++step) {
            act([&] { step % 2 == 0 ? view->zoomTime(4) : view->zoomRows(4); });
        }
        act([&] { view->follow(); });
    }
    return worst;
}

/// For a run that is over.
void measurePages(MainWindow& window) {
    PageContext& context = window.context();
    const SnapshotPtr run = context.run().latest();
    const Duration quarter = (run->now - run->begin) / 4;
    for (const PageRow& row : pagesOfRun(window)) {
        const auto print = [&](std::string_view what, const Cost& cost) {
            printCost(fmt::format("{}: {}", row.title, what), cost);
        };
        print("opening it", longestStall([&] { Q_EMIT context.pageRequested(row.id); }));
        print("sorting, searching, zooming", workControls(*window.findChild<QWidget*>(QString(row.title) + " page")));
        Cost worst = longestStall([&] { context.setRange(TimeRange{run->begin + quarter, run->now - quarter}); });
        worst = worseOf(worst, longestStall([&] { context.setTaskFilter({.state = "completed"}); }));
        worst = worseOf(worst, longestStall([&] {
                            context.setRange({});
                            context.setTaskFilter({});
                            context.selectTask({});
                        }));
        print("a time range and a filter", worst);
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
    context.action(ui::Command::Simulate)->trigger();
    Stopwatch whole(CLOCK_PROCESS_CPUTIME_ID);
    turnUntil([&] { return context.run().handle() != nullptr; });
    measureStalls(window, [&] { return !context.run().active(); });
    printCost("Simulation, saved", whole.lap());
    measurePages(window);
    measureTable(window);
    return context.sessionFile();
}

/// Only some thousands of its commands run. The rest wait, and are then cancelled.
void measureSweep(std::size_t tasks, const std::filesystem::path& folder) {
    const std::string text = fmt::format("strategy: fcfs\nendpoints: [{{name: here, cpus: 1}}]\n"
                                         "tasks: [{{command: 'echo {{n}}; test {{n}} != 7', matrix: {{n: 1..{}}}}}]\n",
                                         tasks);
    const RunHandlePtr run =
        launchLive(loadScenario({.scenario = folder / "sweep.yaml", .scenarioText = text, .mode = Mode::Live}).scenario,
                   {.record = {.session = folder / "sweep.signalbox"}, .startFolder = folder});
    MainWindow window;
    window.resize(1366, 768);
    window.show();
    window.context().run().watch(run);
    std::puts("A live sweep:");
    const QDeadlineTimer deadline(std::chrono::seconds(20));
    measureStalls(window, [&] { return deadline.hasExpired(); });
    run->send(request::StopRun{});
    turnUntil([&] { return !window.context().run().active(); });
    measurePages(window);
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
            const std::size_t tasks = argc > 1 ? std::stoul(argv[1]) : 1'000'000;
            measureReopening(measureSimulation(largeScenario(tasks, argc > 2 ? argv[2] : "easy")));
            measureSweep(tasks, home.path().toStdString());
        }
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 1;
    }
}
