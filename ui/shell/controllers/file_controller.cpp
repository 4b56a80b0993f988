#include "ui/shell/controllers/file_controller.h"

#include "core/formats/scenario_writer.h"
#include "ui/pages/common/recent_files.h"
#include "ui/shell/controllers/session_controller.h"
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
        throw InputError("this is a model of transfer or import times",
                         "Name it as transfer_model or import_model among the set-up's settings.", {file.string()});
    default:
        // Of a file of no known kind, the loader says what it found instead.
        return {.scenario = file};
    }
}

} // namespace

FileController::FileController(const Workbench& bench, SessionController& session) : bench_(bench), session_(session) {
    bench.on(Command::Open, this, [this] { choose("Open", FileKind::Unknown); });
    bench.on(Command::OpenEndpoints, this, [this] { choose("Open Endpoints", FileKind::Endpoints); });
    bench.on(Command::OpenTrace, this, [this] { choose("Open Trace", FileKind::Trace); });
    bench.on(Command::OpenFunctions, this, [this] { choose("Open Functions", FileKind::Functions); });
    bench.onSetup(Command::SaveScenario, this, [this] { save(); });
    connect(&bench.context, &PageContext::fileRequested, this, [this](const QString& file) { open({pathFrom(file)}); });
    connect(&bench.progress, &ProgressStrip::busyChanged, this, &FileController::updateCommands);
    connect(&bench.setup(), &Setup::changed, this, &FileController::updateCommands);
    updateCommands();
}

void FileController::choose(const QString& title, FileKind kind) {
    const QString filters = kind == FileKind::Unknown
                                ? "All files (*);;Sessions (*.signalbox);;Scenarios (*.yaml *.yml *.json)"
                                : "All files (*)";
    chooseFileToOpen(&bench_.window, title, filters, [this, kind](const std::filesystem::path& file) {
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
    std::vector<Part> parts;
    parts.reserve(files.size());
    for (const std::filesystem::path& file : files) {
        parts.push_back({file, recognizeFile(file).kind});
    }
    if (const auto session = std::ranges::find(parts, FileKind::Session, &Part::kind); session != parts.end()) {
        session_.open(session->file);
        return;
    }
    // A scenario first, since it replaces everything, and the trace last.
    std::ranges::stable_sort(parts, {}, &Part::kind);
    mapAndLoad(std::move(parts));
}

void FileController::mapAndLoad(std::vector<Part> parts) {
    const auto table = std::ranges::find(parts, FileKind::Table, &Part::kind);
    if (table == parts.end()) {
        load(parts);
        return;
    }
    importTable(&bench_.window, table->file, {},
                [this, parts, index = static_cast<std::size_t>(table - parts.begin())](ColumnMapping columns) mutable {
                    parts[index].kind = FileKind::Trace;
                    parts[index].columns = std::move(columns);
                    mapAndLoad(parts);
                });
}

void FileController::load(const std::vector<Part>& parts) {
    bench_.progress.start(
        "Reading " + pathText(parts.back().file.filename()), "Cannot Open the File",
        [draft = bench_.setup().draft(), parts](Job::Control& control) mutable {
            for (const Part& part : parts) {
                LoadRequest request = requestFor(std::filesystem::absolute(part.file), part.kind);
                request.columns = part.columns;
                request.progress = [&control](double fraction) { return control.advance(fraction); };
                layOver(draft, std::move(request));
            }
            return draft;
        },
        [this, parts](Draft draft) {
            const Draft before = bench_.setup().draft();
            bench_.setup().replace("Open " + pathText(parts.back().file.filename()), std::move(draft));
            report(parts, before);
        });
}

void FileController::report(const std::vector<Part>& parts, const Draft& before) {
    for (const Part& part : parts) {
        rememberFile(part.file);
    }
    const Draft& draft = bench_.setup().draft();
    const LoadNotes& notes = draft.notes;
    const bool newTasks = draft.hasTasks() && draft.scenario.workload != before.scenario.workload;
    const Command part = newTasks                                   ? Command::EditTasks
                         : parts.back().kind == FileKind::Functions ? Command::EditFunctions
                                                                    : Command::EditEndpoints;
    bench_.context.action(part)->trigger();

    QString text = QString("Read %1. The set-up has %2 and %3.")
                       .arg(pathText(parts.back().file.filename()), counted(draft.scenario.workload->size(), "task"),
                            counted(draft.scenario.endpoints.size(), "endpoint"));
    Q_EMIT bench_.context.messagePosted(text);
    const std::string details = describeNotes(notes);
    if (details.empty() || (!newTasks && details == describeNotes(before.notes))) {
        draft.description.empty() ? bench_.banner.hide()
                                  : bench_.banner.post(Banner::Kind::Info, qs(draft.description).left(600));
        return;
    }
    if (notes.skipped > 0) {
        text += ' ' + counted(notes.skipped, "row") + (notes.skipped == 1 ? " was" : " were") + " skipped.";
    } else if (notes.warnings.size() == 1) {
        text += ' ' + qs(notes.warnings.front());
    } else {
        text += " There are notes on what was changed, assumed or left out.";
    }
    bench_.banner.post(notes.skipped > 0 ? Banner::Kind::Warning : Banner::Kind::Info, text);
    bench_.banner.addButton("Details",
                            [this, details] { showText(&bench_.window, "Notes on the Files", qs(details)); });
}

void FileController::save() {
    const QString name = qs(bench_.setup().scenario().name).replace(QRegularExpression("[^\\w-]+"), "-").toLower();
    const auto write = [this](const std::filesystem::path& file) {
        bench_.progress.start(
            "Saving " + pathText(file.filename()), "Cannot Save the Scenario",
            [draft = bench_.setup().draft(), file](Job::Control&) {
                Scenario scenario = draft.scenario;
                if (draft.endpointsAssumed && !draft.trace.empty()) {
                    scenario.endpoints.clear();
                }
                saveScenario(scenario, file, {draft.description, draft.trace, draft.traceFormat, draft.columns});
            },
            [this, file] {
                rememberFile(file);
                bench_.setup().markKept();
                Q_EMIT bench_.context.messagePosted("Saved the set-up as " + pathText(file));
            });
    };
    chooseFileToSave(&bench_.window, "Save Scenario", "Scenarios (*.yaml)",
                     (name.isEmpty() ? "scenario" : name) + ".yaml", write);
}

void FileController::updateCommands() {
    const bool free = !bench_.progress.busy();
    for (const Command command :
         {Command::Open, Command::OpenEndpoints, Command::OpenTrace, Command::OpenFunctions, Command::NewSession}) {
        bench_.enable(command, free);
    }
    const Draft& draft = bench_.setup().draft();
    bench_.enable(Command::SaveScenario, free && (draft.hasTasks() || !draft.scenario.endpoints.empty()));
}

} // namespace signalbox::ui
