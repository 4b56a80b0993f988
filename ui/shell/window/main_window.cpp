#include "ui/shell/window/main_window.h"

#include "core/formats/demos.h"
#include "ui/figures/results/status_text.h"
#include "ui/shell/controllers/file_controller.h"
#include "ui/shell/controllers/run_starter.h"
#include "ui/shell/controllers/run_steering.h"
#include "ui/shell/controllers/saved_run_commands.h"
#include "ui/shell/controllers/session_controller.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/window/menus.h"
#include "ui/shell/window/page_host.h"
#include "ui/shell/window/sidebar.h"
#include "ui/shell/window/status_strip.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>

namespace signalbox::ui {
namespace {

std::vector<std::filesystem::path> droppedFiles(const QMimeData& data) {
    std::vector<std::filesystem::path> files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            files.push_back(pathFrom(url.toLocalFile()));
        }
    }
    return files;
}

/// Those whose positions are remembered. Qt's own dialogs have named ones too.
QList<QSplitter*> namedSplitters(const QWidget& window) {
    QList<QSplitter*> splitters = window.findChildren<QSplitter*>();
    splitters.removeIf(
        [&](const QSplitter* split) { return split->objectName().isEmpty() || split->window() != &window; });
    return splitters;
}

} // namespace

/// The widgets are the window's to delete.
struct MainWindow::Parts {
    explicit Parts(QWidget& window) : bench{window, context, runs, *new Banner, *new ProgressStrip} {}

    PageContext context;
    RunList runs;
    Workbench bench;
    SpeedBox& speed = *new SpeedBox;
    Sidebar& sidebar = *new Sidebar(context, runs);
    SessionController session{bench, speed};
    FileController files{bench, session};
    RunStarter starter{bench, speed};
    RunSteering steering{bench, speed};
    SavedRunCommands savedRuns{bench};
};

MainWindow::MainWindow() : parts_(std::make_unique<Parts>(*this)) {
    PageContext& context = parts_->context;
    setWindowIcon(icon("signalbox"));
    setAcceptDrops(true);
    auto* pages = new PageHost(context, parts_->speed, &parts_->bench.banner);
    QSplitter* split = splitter("sidebarAndPages", &parts_->sidebar, pages);
    split->setStretchFactor(1, 1);
    setCentralWidget(split);
    setStatusBar(new StatusStrip(context, &parts_->bench.progress));
    restoreLayout();
    addMenus(*this, context, pages->pageActions(), parts_->sidebar);
    addTools(*this, context, &parts_->speed);

    connect(&parts_->sidebar, &Sidebar::runPicked, &parts_->session, &SessionController::showRun);
    connect(&parts_->bench.progress, &ProgressStrip::busyChanged, &parts_->sidebar, [this] {
        if (!parts_->bench.progress.busy()) {
            parts_->sidebar.markShownRun();
        }
    });
    connect(&context, &PageContext::demoRequested, this, &MainWindow::startDemo);
    connect(&context.run(), &RunWatcher::updated, this, &MainWindow::showTitle);
    showTitle();
}

MainWindow::~MainWindow() {
    parts_->bench.progress.cancel();
    parts_->session.close();
    // Pages and dialogs refer to the parts, so they go first.
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
    delete statusBar();
    parts_.reset();
    finishBackgroundWork();
}

PageContext& MainWindow::context() const {
    return parts_->context;
}

void MainWindow::begin(const ConsoleStart& start) {
    if (!start.demo.empty()) {
        startDemo(qs(start.demo));
    } else if (!start.file.empty()) {
        parts_->files.open({start.file});
    }
}

void MainWindow::startDemo(const QString& name) {
    attempt(this, "Cannot Open the Demo", [&] {
        const Demo& demo = findDemo(name.toStdString());
        parts_->session.leaveForDemo();
        parts_->starter.startDemo(demo);
    });
}

void MainWindow::showTitle() {
    const RunWatcher& run = parts_->context.run();
    if (!run.handle()) {
        setWindowTitle("Signalbox");
        return;
    }
    const RunStatus& status = run.status();
    setWindowTitle(QString("%1: #%2 %3 – Signalbox")
                       .arg(modeWord(status.info).toUpper(), QString::number(status.info.number),
                            firstLine(qs(status.info.name), 60).replace("[*]", "[*][*]")));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (Setup& setup = parts_->context.setup(); setup.hasUnkeptEdits()) {
        event->ignore();
        const auto discard = [this, &setup] {
            setup.markKept();
            close();
        };
        ask(this, "Unsaved Set-up", "The set-up has edits that are in no file and no run.",
            {{"Save Scenario…", [this] { context().action(Command::SaveScenario)->trigger(); }},
             {"Discard Them", discard}});
        return;
    }
    if (!settled_ && parts_->session.drivesLiveRuns()) {
        event->ignore();
        parts_->session.settleLiveRuns("close the window", [this] {
            settled_ = true;
            close();
        });
        return;
    }
    saveLayout();
    event->accept();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).empty() && !parts_->bench.progress.busy()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (const std::vector<std::filesystem::path> files = droppedFiles(*event->mimeData()); !files.empty()) {
        event->acceptProposedAction();
        parts_->files.open(files);
    }
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    if (!restoreGeometry(settings.value("window/geometry").toByteArray())) {
        resize(QSize(1440, 860).boundedTo(screen()->availableSize()));
    }
    for (QSplitter* split : namedSplitters(*this)) {
        split->restoreState(settings.value("splitters/" + split->objectName()).toByteArray());
    }
    parts_->sidebar.setVisible(settings.value("window/sidebar", true).toBool());
}

void MainWindow::saveLayout() const {
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/sidebar", !parts_->sidebar.isHidden());
    for (const QSplitter* split : namedSplitters(*this)) {
        settings.setValue("splitters/" + split->objectName(), split->saveState());
    }
}

} // namespace signalbox::ui
