#include "ui/shell/controllers/file_controller.h"

#include "core/formats/scenario_writer.h"
#include "core/model/advice.h"
#include "core/model/vocabulary.h"
#include "core/run/as_recorded.h"
#include "ui/pages/common/recent_files.h"
#include "ui/shell/controllers/session_controller.h"
#include "ui/shell/dialogs/collect_dialog.h"
#include "ui/shell/dialogs/import_dialog.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QRegularExpression>

namespace signalbox::ui {
namespace {

LoadRequest requestFor(const std::filesystem::path& file, FileKind kind) {
    switch (kind) {
    case FileKind::Endpoints:
        return {.endpoints = file};
    case FileKind::Functions:
        return {.functions = file};
    case FileKind::Trace:
        return {.trace = file};
    case FileKind::Model:
        throw InputError("this is a model of transfer or import times", advise(Advice::NameModel), {file.string()});
    default:
        // Of a file of no known kind, the loader says what it found instead.
        return {.scenario = file};
    }
}

} // namespace

FileController::FileController(const WindowParts& parts, SessionController& session)
    : parts_(parts), session_(session) {
    parts.on(Command::Open, this, [this] { choose("Open", FileKind::Unknown); });
    parts.on(Command::OpenEndpoints, this, [this] { choose("Open Endpoints", FileKind::Endpoints); });
    parts.on(Command::OpenTrace, this, [this] { choose("Open Trace", FileKind::Trace); });
    parts.on(Command::OpenFunctions, this, [this] { choose("Open Functions", FileKind::Functions); });
    parts.on(Command::OpenExport, this, [this] {
        chooseFolderToOpen(&parts_.window, "Open Cluster Export",
                           [this](const std::filesystem::path& folder) { open({folder}); });
    });
    parts.on(Command::CollectCluster, this, [this] {
        showCollectDialog(&parts_.window, [this](const std::filesystem::path& folder) { open({folder}); });
    });
    parts.onSetup(Command::SaveScenario, this, [this] { save(); });
    connect(&parts.context, &PageContext::fileRequested, this, [this](const QString& file) { open({pathFrom(file)}); });
    connect(&parts.progress, &ProgressStrip::busyChanged, this, &FileController::updateCommands);
    connect(&parts.setup(), &Setup::changed, this, &FileController::updateCommands);
    updateCommands();
}

void FileController::choose(const QString& title, FileKind kind) {
    const QString filters = kind == FileKind::Unknown
                                ? "All files (*);;Sessions (*.signalbox);;Scenarios (*.yaml *.yml *.json)"
                                : "All files (*)";
    chooseFileToOpen(&parts_.window, title, filters, [this, kind](const std::filesystem::path& file) {
        const FileKind found = recognizeFile(file).kind;
        if (kind == FileKind::Unknown || found == FileKind::Session ||
            (kind == FileKind::Trace && found == FileKind::Table)) {
            open({file});
        } else {
            load({{file, kind}});
        }
    });
}

void FileController::open(const std::vector<std::filesystem::path>& files) {
    std::vector<ChosenFile> chosen;
    chosen.reserve(files.size());
    for (std::filesystem::path file : files) {
        // A shell completes a folder's name with a slash.
        file = file.has_filename() ? file : file.parent_path();
        chosen.push_back({file, recognizeFile(file).kind});
    }
    if (const auto session = std::ranges::find(chosen, FileKind::Session, &ChosenFile::kind); session != chosen.end()) {
        session_.open(session->file);
        return;
    }
    // A scenario first, since it replaces everything, and the trace last.
    std::ranges::stable_sort(chosen, {}, &ChosenFile::kind);
    mapAndLoad(std::move(chosen));
}

void FileController::mapAndLoad(std::vector<ChosenFile> chosen) {
    const auto table = std::ranges::find(chosen, FileKind::Table, &ChosenFile::kind);
    if (table == chosen.end()) {
        load(chosen);
        return;
    }
    importTable(
        &parts_.window, table->file, {},
        [this, chosen, index = static_cast<std::size_t>(table - chosen.begin())](ColumnMapping columns) mutable {
            chosen[index].kind = FileKind::Trace;
            chosen[index].columns = std::move(columns);
            mapAndLoad(chosen);
        });
}

void FileController::load(const std::vector<ChosenFile>& chosen) {
    parts_.progress.start(
        "Reading " + pathText(chosen.back().file.filename()), "Cannot Open the File",
        [draft = parts_.setup().draft(), chosen](Job::Control& control) mutable {
            for (const ChosenFile& each : chosen) {
                LoadRequest request = requestFor(std::filesystem::absolute(each.file), each.kind);
                request.columns = each.columns;
                request.progress = [&control](double fraction) { return control.advance(fraction); };
                loadInto(draft, std::move(request));
            }
            return draft;
        },
        [this, chosen](Draft draft) {
            const Draft before = parts_.setup().draft();
            parts_.setup().replace("Open " + pathText(chosen.back().file.filename()), std::move(draft));
            report(chosen, before);
        });
}

void FileController::report(const std::vector<ChosenFile>& chosen, const Draft& before) {
    for (const ChosenFile& each : chosen) {
        rememberFile(each.file);
    }
    const Draft& draft = parts_.setup().draft();
    const LoadNotes& notes = draft.notes;
    const bool newTasks = draft.hasTasks() && draft.scenario.workload != before.scenario.workload;
    const Command editor = newTasks                                    ? Command::EditTasks
                           : chosen.back().kind == FileKind::Functions ? Command::EditFunctions
                                                                       : Command::EditEndpoints;
    parts_.context.action(editor)->trigger();

    const Vocabulary& words = vocabularyOf(draft.scenario);
    QString text =
        QString("Read %1. The set-up has %2 and %3.")
            .arg(pathText(chosen.back().file.filename()), counted(draft.scenario.workload->size(), qs(words.task.one)),
                 counted(draft.scenario.endpoints.size(), qs(words.endpoint.one)));
    Q_EMIT parts_.context.messagePosted(text);
    const std::string details = describeNotes(notes);
    const bool log = isClusterLog(draft.scenario);
    const bool hasNotes = !details.empty() && (newTasks || details != describeNotes(before.notes));
    if (!hasNotes && !log) {
        draft.description.empty() ? parts_.banner.hide()
                                  : parts_.banner.post(Banner::Kind::Info, qs(draft.description).left(600));
        return;
    }
    if (!hasNotes) {
        text += " What would you like to do?";
    } else if (notes.skipped > 0) {
        text += ' ' + counted(notes.skipped, "row") + (notes.skipped == 1 ? " was" : " were") + " skipped.";
    } else if (notes.warnings.size() == 1) {
        text += ' ' + qs(notes.warnings.front());
    } else {
        text += " There are notes on what was changed, assumed or left out.";
    }
    parts_.banner.post(notes.skipped > 0 ? Banner::Kind::Warning : Banner::Kind::Info, text);
    if (log) {
        offerNextSteps();
    }
    if (hasNotes) {
        parts_.banner.addButton("Details",
                                [this, details] { showText(&parts_.window, "Notes on the Files", qs(details)); });
    }
}

void FileController::offerNextSteps() {
    for (const auto& [command, text] : {std::pair{Command::ShowRecorded, "See What Happened"},
                                        {Command::ComparePolicies, "Compare Policies"},
                                        {Command::AskQuestion, "Try Other Hardware"}}) {
        if (command != Command::ShowRecorded || hasRecording(parts_.setup().scenario())) {
            parts_.banner.addButton(text, [this, action = parts_.context.action(command)] {
                parts_.banner.hide();
                action->trigger();
            });
        }
    }
}

void FileController::save() {
    const QString name = qs(parts_.setup().scenario().name).replace(QRegularExpression("[^\\w-]+"), "-").toLower();
    const auto write = [this](const std::filesystem::path& file) {
        parts_.progress.start(
            "Saving " + pathText(file.filename()), "Cannot Save the Scenario",
            [draft = parts_.setup().draft(), file](Job::Control&) {
                Scenario scenario = draft.scenario;
                if (draft.endpointsAssumed && !draft.trace.empty()) {
                    scenario.endpoints.clear();
                }
                saveScenario(scenario, file, {draft.description, draft.trace, draft.traceFormat, draft.columns});
            },
            [this, file] {
                rememberFile(file);
                parts_.setup().markSaved();
                Q_EMIT parts_.context.messagePosted("Saved the set-up as " + pathText(file));
            });
    };
    chooseFileToSave(&parts_.window, "Save Scenario", "Scenarios (*.yaml)",
                     (name.isEmpty() ? "scenario" : name) + ".yaml", write);
}

void FileController::updateCommands() {
    const bool idle = !parts_.progress.busy();
    for (const Command command :
         {Command::Open, Command::OpenEndpoints, Command::OpenTrace, Command::OpenFunctions, Command::OpenExport,
          Command::CollectCluster, Command::ListSessions, Command::NewSession}) {
        parts_.enable(command, idle);
    }
    const Draft& draft = parts_.setup().draft();
    parts_.enable(Command::SaveScenario, idle && (draft.hasTasks() || !draft.scenario.endpoints.empty()));
}

} // namespace signalbox::ui
