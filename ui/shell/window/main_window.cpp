#include "ui/shell/window/main_window.h"

#include "core/formats/demos.h"
#include "ui/figures/results/status_text.h"
#include "ui/shell/controllers/file_controller.h"
#include "ui/shell/controllers/run_starter.h"
#include "ui/shell/controllers/session_controller.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/controllers/watch_controller.h"
#include "ui/shell/window/bars.h"
#include "ui/shell/window/menus.h"
#include "ui/shell/window/page_host.h"
#include "ui/shell/window/presenter.h"
#include "ui/shell/window/sidebar.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>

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

/// The splitters whose positions are remembered: the named ones, but for those inside Qt's own dialogs.
QList<QSplitter*> namedSplitters(const QWidget& window) {
    QList<QSplitter*> splitters = window.findChildren<QSplitter*>();
    splitters.removeIf(
        [&](const QSplitter* split) { return split->objectName().isEmpty() || split->window() != &window; });
    return splitters;
}

} // namespace

/// The window owns the widgets among these, as their parent.
struct MainWindow::Members {
    explicit Members(QWidget& window) : parts{window, context, runs, *new Banner, *new ProgressStrip} {}

    PageContext context;
    RunList runs;
    WindowParts parts;
    SpeedBox& speed = *new SpeedBox;
    Sidebar& sidebar = *new Sidebar(context, runs);
    SessionController session{parts, speed};
    FileController files{parts, session};
    RunStarter starter{parts, speed};
    WatchController watches{parts, session};
    std::unique_ptr<QObject> steering = makeRunSteering(parts, speed);
    std::unique_ptr<QObject> savedRuns = makeSavedRunCommands(parts);
    PageHost* pages = nullptr;
    std::optional<Presenter> presenter;
};

MainWindow::MainWindow() : members_(std::make_unique<Members>(*this)) {
    PageContext& context = members_->context;
    setWindowIcon(icon("signalbox"));
    setAcceptDrops(true);
    PageHost* pages = members_->pages = new PageHost(context, members_->speed, &members_->parts.banner);
    QSplitter* split = splitter("sidebarAndPages", &members_->sidebar, pages);
    split->setStretchFactor(1, 1);
    setCentralWidget(split);
    setStatusBar(makeStatusStrip(context, &members_->parts.progress));
    restoreLayout();
    addMenus(*this, context, *pages, members_->sidebar);
    addTools(*this, context, &members_->speed);
    members_->presenter.emplace(*this, context, members_->sidebar);

    connect(&members_->sidebar, &Sidebar::runPicked, &members_->session, &SessionController::showRun);
    connect(&members_->parts.progress, &ProgressStrip::busyChanged, &members_->sidebar, [this] {
        if (!members_->parts.progress.busy()) {
            members_->sidebar.markShownRun();
        }
    });
    connect(&context, &PageContext::demoRequested, this, &MainWindow::startDemo);
    connect(&context.run(), &RunWatcher::updated, this, &MainWindow::showTitle);
    showTitle();
}

MainWindow::~MainWindow() {
    members_->parts.progress.cancel();
    members_->session.close();
    // Pages and dialogs refer to the members, so they are deleted first.
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
    delete statusBar();
    members_.reset();
    finishBackgroundWork();
}

PageContext& MainWindow::context() const {
    return members_->context;
}

void MainWindow::begin(const ConsoleStart& start) {
    if (!start.demo.empty()) {
        startDemo(qs(start.demo));
    } else if (!start.file.empty()) {
        members_->files.open({start.file});
    }
}

void MainWindow::startDemo(const QString& name) {
    if (name == watchDemoName) {
        members_->starter.stopDemos();
        members_->session.leaveForDemo();
        members_->watches.startDemo();
        return;
    }
    tryOrShowProblem(this, "Cannot Open the Demo", [&] {
        const Demo& demo = findDemo(name.toStdString());
        members_->starter.stopDemos();
        members_->session.leaveForDemo();
        members_->starter.startDemo(demo);
    });
}

void MainWindow::showTitle() {
    const RunWatcher& run = members_->context.run();
    if (!run.handle()) {
        setWindowTitle("Signalbox");
        return;
    }
    const RunStatus& status = run.status();
    setWindowTitle(QString("%1: %2%3 – Signalbox")
                       .arg(presentModeWord(status.info, status.state, run.latest().get()).toUpper(),
                            numberPrefix(status.info), firstLine(qs(status.info.name), 60).replace("[*]", "[*][*]")));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    context().action(Command::Present)->setChecked(false);
    if (members_->pages->asksBeforeClosing([this] { close(); })) {
        event->ignore();
        return;
    }
    if (Setup& setup = members_->context.setup(); setup.hasUnsavedEdits()) {
        event->ignore();
        const auto discard = [this, &setup] {
            setup.markSaved();
            close();
        };
        ask(this, "Unsaved Set-up", "The set-up has edits that have been neither saved nor run.",
            {{"Save Scenario…", [this] { context().action(Command::SaveScenario)->trigger(); }},
             {"Discard Them", discard}});
        return;
    }
    if (!liveRunsHandled_ && members_->session.drivesLiveRuns()) {
        event->ignore();
        members_->session.askAboutLiveRuns("close the window", [this] {
            liveRunsHandled_ = true;
            close();
        });
        return;
    }
    saveLayout();
    event->accept();
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (QAction* present = context().action(Command::Present); event->key() == Qt::Key_Escape && present->isChecked()) {
        present->setChecked(false);
    } else {
        QMainWindow::keyPressEvent(event);
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).empty() && !members_->parts.progress.busy()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (const std::vector<std::filesystem::path> files = droppedFiles(*event->mimeData()); !files.empty()) {
        event->acceptProposedAction();
        members_->files.open(files);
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
    members_->sidebar.setVisible(settings.value("window/sidebar", true).toBool());
}

void MainWindow::saveLayout() const {
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/sidebar", !members_->sidebar.isHidden());
    for (const QSplitter* split : namedSplitters(*this)) {
        settings.setValue("splitters/" + split->objectName(), split->saveState());
    }
}

} // namespace signalbox::ui
