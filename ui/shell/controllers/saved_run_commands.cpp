#include "ui/shell/controllers/saved_run_commands.h"

#include "core/run/sessions.h"
#include "ui/reports/export_dialog.h"
#include "ui/shell/dialogs/overlay_dialog.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QInputDialog>

namespace signalbox::ui {

SavedRunCommands::SavedRunCommands(const Workbench& bench) : bench_(bench) {
    bench.on(Command::RenameRun, this, [this] { relabel(false); });
    bench.on(Command::AnnotateRun, this, [this] { relabel(true); });
    bench.on(Command::DeleteRun, this, [this] { remove(); });
    bench.on(Command::UseAsSetup, this, [this] { makeSetup(false); });
    bench.on(Command::ReplayAsTrace, this, [this] { makeSetup(true); });
    bench.on(Command::OverlayRun, this, [this] {
        const RunWatcher& run = bench_.run();
        std::vector<RunInfo> listed;
        std::ranges::transform(bench_.runs.runs(), std::back_inserter(listed), &ListedRun::info);
        overlayRuns(&bench_.window, run.status().session, {run.status().info, run.latest()}, listed);
    });
    connect(&bench.runs, &RunList::rowsInserted, this, &SavedRunCommands::updateCommands);
    connect(&bench.runs, &RunList::rowsRemoved, this, &SavedRunCommands::updateCommands);
    bench.on(Command::SaveSession, this, [this] { saveCopy(); });
    bench.on(Command::Export, this, [this] {
        exportRun(&bench_.window, {bench_.run().status().info, bench_.run().latest()}, bench_.run().status().session,
                  [this](const std::filesystem::path& file) {
                      Q_EMIT bench_.context.messagePosted("Exported " + pathText(file));
                  });
    });
    connect(&bench.run(), &RunWatcher::updated, this, &SavedRunCommands::updateCommands);
    connect(&bench.progress, &ProgressStrip::busyChanged, this, &SavedRunCommands::updateCommands);
    updateCommands();
}

void SavedRunCommands::relabel(bool notes) {
    const RunStatus status = bench_.run().status();
    auto* dialog = new QInputDialog(&bench_.window);
    dialog->setWindowTitle(notes ? "Notes" : "Rename Run");
    dialog->setLabelText(QString(notes ? "Notes on run #%1:" : "Name of run #%1:").arg(status.info.number));
    dialog->setOption(QInputDialog::UsePlainTextEditForTextInput, notes);
    dialog->setTextValue(qs(notes ? status.info.notes : status.info.name));
    dialog->setOkButtonText("Save");
    dialog->resize(460, notes ? 300 : 0);
    connect(dialog, &QInputDialog::textValueSelected, this, [this, status, notes](const QString& text) {
        RunInfo info = status.info;
        (notes ? info.notes : info.name) = text.trimmed().toStdString();
        if (info.name.empty()) {
            info.name = info.strategy;
        }
        bench_.progress.start(
            "Saving", "Cannot Change the Session",
            [session = status.session, info, notes](Job::Control&) {
                const auto writer = SessionWriter::open(session);
                notes ? writer->annotate(info.number, info.notes) : writer->rename(info.number, info.name);
            },
            [this, info] {
                if (bench_.run().shows(info.number)) {
                    bench_.run().relabel(info.name, info.notes);
                }
                Q_EMIT bench_.context.sessionChanged();
            });
    });
    showModal(dialog);
}

void SavedRunCommands::remove() {
    const RunStatus status = bench_.run().status();
    const auto erase = [this, status] {
        bench_.progress.start(
            "Deleting the run", "Cannot Delete the Run",
            [status](Job::Control&) { SessionWriter::open(status.session)->remove(status.info.number); },
            [this, number = status.info.number] {
                if (bench_.run().shows(number)) {
                    bench_.run().watch(nullptr);
                }
                Q_EMIT bench_.context.sessionChanged();
            });
    };
    const bool mayStillRun = status.info.mode == Mode::Live && status.state == RunState::Interrupted;
    ask(&bench_.window, "Delete Run",
        QString("Delete run #%1, %2, from the session? This cannot be undone.%3")
            .arg(QString::number(status.info.number), firstLine(qs(status.info.name), 80),
                 mayStillRun ? " Tasks that it left running are not stopped." : ""),
        {{"Delete", erase}});
}

void SavedRunCommands::makeSetup(bool asTrace) {
    bench_.progress.start(
        "Reading the run's inputs", "Cannot Use the Run",
        [snapshot = bench_.run().latest(), asTrace](Job::Control&) {
            return asTrace ? replayScenario(*snapshot) : scenarioOf(snapshot->inputs);
        },
        [this, asTrace](Scenario scenario) {
            bench_.setup().replace(asTrace ? "Replay as Trace" : "Use as Set-up", Draft::of(std::move(scenario)));
            bench_.setup().markKept();
            Q_EMIT bench_.context.pageRequested(asTrace ? PageId::Compare : PageId::Setup);
            if (asTrace) {
                bench_.banner.post(Banner::Kind::Info,
                                   "The set-up is now this run's tasks with their measured times. Compare strategies "
                                   "on them here, or choose one above and simulate it.");
            }
        });
}

void SavedRunCommands::saveCopy() {
    const std::filesystem::path session = bench_.context.sessionFile();
    chooseFileToSave(
        &bench_.window, "Save a Copy of the Session", "Sessions (*.signalbox)", pathText(session.filename()),
        [this, session](const std::filesystem::path& copy) {
            bench_.progress.start(
                "Copying the session", "Cannot Save the Copy",
                [session, copy](Job::Control&) { SessionReader(session).copyTo(copy); },
                [this, copy] { Q_EMIT bench_.context.messagePosted("Saved a copy as " + pathText(copy)); });
        });
}

void SavedRunCommands::updateCommands() {
    const RunWatcher& run = bench_.run();
    const bool free = run.handle() && !bench_.progress.busy();
    const bool saved = free && !run.status().session.empty();
    const bool whole = run.handle() && run.latest()->depth == Depth::Full;
    bench_.enable(Command::RenameRun, saved);
    bench_.enable(Command::AnnotateRun, saved);
    bench_.enable(Command::SaveSession, saved);
    bench_.enable(Command::DeleteRun, saved && !run.active());
    bench_.enable(Command::Export, whole);
    bench_.enable(Command::OverlayRun, whole && bench_.runs.rowCount() > 1);
    bench_.enable(Command::UseAsSetup, free && whole);
    bench_.enable(Command::ReplayAsTrace, free && whole && run.live() && !run.active());
}

} // namespace signalbox::ui
