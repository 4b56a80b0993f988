#include "core/export/exports.h"
#include "core/export/results_exports.h"
#include "core/run/sessions.h"
#include "ui/reports/export_dialog.h"
#include "ui/shell/controllers/window_parts.h"
#include "ui/shell/dialogs/run_dialogs.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QInputDialog>

namespace signalbox::ui {

namespace {

/// `fitted` has a sentence for each function that became a model.
QString replayText(const std::vector<std::string>& fitted) {
    const char* what = fitted.empty() ? "this run's tasks with their measured times"
                                      : "a model of this run, fitted to what its trainers measured";
    return QString("The set-up is now %1. Compare strategies on it here, or choose one above and simulate it. %2")
        .arg(what, qsList(fitted).mid(0, 2).join(' '))
        .trimmed();
}

/// The commands that act on the shown run as a record: rename, annotate, delete, export, and reuse its inputs.
class SavedRunCommands : public QObject {
public:
    explicit SavedRunCommands(const WindowParts& parts) : parts_(parts) {
        parts.on(Command::RenameRun, this, [this] { relabel(false); });
        parts.on(Command::AnnotateRun, this, [this] { relabel(true); });
        parts.on(Command::DeleteRun, this, [this] { remove(); });
        parts.on(Command::UseAsSetup, this, [this] { makeSetup(false); });
        parts.on(Command::ReplayAsTrace, this, [this] { makeSetup(true); });
        parts.on(Command::OverlayRun, this, [this] {
            const RunWatcher& run = parts_.run();
            std::vector<RunInfo> listed;
            std::ranges::transform(parts_.runs.runs(), std::back_inserter(listed), &ListedRun::info);
            overlayRuns(&parts_.window, run.status().session, {run.status().info, run.latest()}, listed);
        });
        connect(&parts.runs, &RunList::rowsInserted, this, &SavedRunCommands::updateCommands);
        connect(&parts.runs, &RunList::rowsRemoved, this, &SavedRunCommands::updateCommands);
        parts.on(Command::SaveSession, this, [this] { saveCopy(); });
        parts.on(Command::ExportResults, this, [this] { exportResults(); });
        parts.on(Command::Export, this, [this] {
            askToExport(
                &parts_.window, RunResult{parts_.run().status().info, parts_.run().latest()},
                parts_.run().status().session,
                [this](const std::filesystem::path& file) {
                    Q_EMIT parts_.context.messagePosted("Exported " + pathText(file));
                },
                parts_.context.range());
        });
        connect(&parts.run(), &RunWatcher::updated, this, &SavedRunCommands::updateCommands);
        connect(&parts.progress, &ProgressStrip::busyChanged, this, &SavedRunCommands::updateCommands);
        updateCommands();
    }

private:
    void relabel(bool notes) {
        const RunStatus status = parts_.run().status();
        auto* dialog = new QInputDialog(&parts_.window);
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
            parts_.progress.start(
                "Saving", "Cannot Change the Session",
                [session = status.session, info, notes](Job::Control&) {
                    const auto writer = SessionWriter::open(session);
                    notes ? writer->annotate(info.number, info.notes) : writer->rename(info.number, info.name);
                },
                [this, info] {
                    if (parts_.run().shows(info.number)) {
                        parts_.run().relabel(info.name, info.notes);
                    }
                    Q_EMIT parts_.context.sessionChanged();
                });
        });
        showModal(dialog);
    }

    void remove() {
        const RunStatus status = parts_.run().status();
        const auto erase = [this, status] {
            parts_.progress.start(
                "Deleting the run", "Cannot Delete the Run",
                [status](Job::Control&) { SessionWriter::open(status.session)->remove(status.info.number); },
                [this, number = status.info.number] {
                    if (parts_.run().shows(number)) {
                        parts_.run().watch(nullptr);
                    }
                    Q_EMIT parts_.context.sessionChanged();
                });
        };
        const bool mayStillRun = status.info.mode == Mode::Live && status.state == RunState::Interrupted;
        ask(&parts_.window, "Delete Run",
            QString("Delete run #%1, %2, from the session? This cannot be undone.%3")
                .arg(QString::number(status.info.number), firstLine(qs(status.info.name), 80),
                     mayStillRun ? " Tasks that it left running are not stopped." : ""),
            {{"Delete", erase}});
    }

    void makeSetup(bool asTrace) {
        parts_.progress.start(
            "Reading the run's inputs", "Cannot Use the Run",
            [snapshot = parts_.run().latest(), asTrace](Job::Control&) {
                std::vector<std::string> fitted;
                Scenario scenario = asTrace ? replayScenario(*snapshot, &fitted) : scenarioOf(snapshot->inputs);
                return std::pair(std::move(scenario), std::move(fitted));
            },
            [this, asTrace](std::pair<Scenario, std::vector<std::string>> made) {
                parts_.setup().replace(asTrace ? "Replay as Trace" : "Use as Set-up", Draft::of(std::move(made.first)));
                parts_.setup().markSaved();
                Q_EMIT parts_.context.pageRequested(asTrace ? PageId::Compare : PageId::Setup);
                if (asTrace) {
                    parts_.banner.post(Banner::Kind::Info, replayText(made.second));
                }
            });
    }

    void saveCopy() {
        const std::filesystem::path session = parts_.context.sessionFile();
        chooseFileToSave(
            &parts_.window, "Save a Copy of the Session", "Sessions (*.signalbox)", pathText(session.filename()),
            [this, session](const std::filesystem::path& copy) {
                parts_.progress.start(
                    "Copying the session", "Cannot Save the Copy",
                    [session, copy](Job::Control&) { SessionReader(session).copyTo(copy); },
                    [this, copy] { Q_EMIT parts_.context.messagePosted("Saved a copy as " + pathText(copy)); });
            });
    }

    void exportResults() {
        const auto write = [this, status = parts_.run().status()](const std::filesystem::path& file) {
            parts_.progress.start(
                "Exporting the results", "Cannot Export the Results",
                [status, file](Job::Control&) {
                    const Results results(status.session, status.info.number);
                    const bool json = pathText(file).endsWith(".json", Qt::CaseInsensitive);
                    writeFile(file,
                              [&](std::ostream& out) { (json ? writeResultsJson : writeResultsCsv)(out, results); });
                    return results.caveats();
                },
                [this, file](const std::vector<std::string>& caveats) {
                    Q_EMIT parts_.context.messagePosted(
                        (QStringList("Exported " + pathText(file) + '.') + qsList(caveats)).join(' '));
                });
        };
        chooseFileToSave(&parts_.window, "Export Results", "Tables (*.csv);;JSON (*.json)", "results.csv", write);
    }

    void updateCommands() {
        const RunWatcher& run = parts_.run();
        const bool idle = run.handle() && !parts_.progress.busy();
        const bool saved = idle && !run.status().session.empty();
        const bool whole = run.handle() && run.latest()->depth == Depth::Full;
        parts_.enable(Command::RenameRun, saved);
        parts_.enable(Command::AnnotateRun, saved);
        parts_.enable(Command::SaveSession, saved);
        parts_.enable(Command::DeleteRun, saved && !run.active());
        parts_.enable(Command::Export, whole);
        parts_.enable(Command::ExportResults, saved && run.live());
        parts_.enable(Command::OverlayRun, whole && parts_.runs.rowCount() > 1);
        parts_.enable(Command::UseAsSetup, idle && whole);
        parts_.enable(Command::ReplayAsTrace, idle && whole && run.live() && !run.active());
    }

    WindowParts parts_;
};

} // namespace

std::unique_ptr<QObject> makeSavedRunCommands(const WindowParts& parts) {
    return std::make_unique<SavedRunCommands>(parts);
}

} // namespace signalbox::ui
