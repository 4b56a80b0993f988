#include "core/live/live_record.h"

#include "core/backends/byte_strings.h"
#include "core/backends/durable_file.h"
#include "core/backends/json_text.h"
#include "core/live/live.h"
#include "core/model/advice.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"
#include "core/predict/models.h"
#include "core/run/sessions.h"
#include "core/store/session_lock.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>

#include <fcntl.h>
#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr const char* recordKey = "live";
constexpr int recordVersion = 1;
constexpr const char* modelsFile = "learned-models";

RunInfo findLiveRun(const SessionReader& reader, const std::filesystem::path& session, RunNumber run) {
    const std::vector<SavedRun> runs = run == 0 ? reader.runs() : std::vector{reader.run(run)};
    for (const SavedRun& saved : runs | std::views::reverse) {
        if (saved.info.mode == Mode::Live && !saved.info.recorded) {
            return saved.info;
        }
    }
    throw InputError(run == 0 ? "the session has no live run" : fmt::format("run {} was not live", run),
                     advise(Advice::StartLiveRun), {session.string()});
}

} // namespace

LiveRecord LiveRecord::read(const std::filesystem::path& session, RunNumber run) {
    const SessionReader reader(session);
    LiveRecord record{.session = canonicalSessionPath(session), .info = findLiveRun(reader, session, run)};
    const std::optional<std::string> saved = reader.property(record.info.number, recordKey);
    if (!saved) {
        // Its console died between two commits, before it could launch anything.
        record.token = posix::randomToken();
        record.startFolder = resolveStartFolder({});
        return record;
    }
    const QJsonDocument fields = QJsonDocument::fromJson(QByteArray::fromStdString(*saved));
    record.token = fields["token"].toString().toStdString();
    record.startFolder = encodeBytes(fields["start_folder"].toString());
    record.stayOpen = fields["stay_open"].toBool();
    record.strategy = fields["strategy"].toString().toStdString();
    record.settings = settingsFrom(fields["settings"].toObject());
    if (fields["version"].toInt() != recordVersion || !isRunToken(record.token) || !record.startFolder.is_absolute()) {
        throw InputError("the record of the live run is damaged, or from a newer Signalbox",
                         "Use the version that started the run.", {session.string()});
    }
    return record;
}

void LiveRecord::save(SessionWriter& writer) const {
    const QJsonObject fields{{"version", recordVersion},
                             {"token", QString::fromStdString(token)},
                             {"start_folder", decodeBytes(startFolder.native())},
                             {"stay_open", stayOpen && !served},
                             {"strategy", QString::fromStdString(strategy)},
                             {"settings", settingsObject(settings)}};
    writer.setProperty(info.number, recordKey, textOf(fields));
}

std::filesystem::path LiveRecord::folder() const {
    return runFolder(session, info.number, token);
}

std::filesystem::path runFolder(const std::filesystem::path& session, RunNumber run, std::string_view token) {
    // The token keeps a new session from inheriting the journals of a deleted one of the same name.
    return std::filesystem::path(session.string() + ".files") / fmt::format("run-{}-{}", run, token.substr(0, 8));
}

bool isRunToken(std::string_view token) {
    return token.size() == posix::randomToken().size() &&
           token.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::filesystem::path resolveStartFolder(const std::filesystem::path& given) {
    return given.empty() ? std::filesystem::current_path()
                         : std::filesystem::weakly_canonical(std::filesystem::absolute(given));
}

std::filesystem::path userDataFile(std::string_view name) {
    return userDataFolder() / name;
}

std::string learnedModelsFor(const std::filesystem::path& session) {
    const std::string learned = posix::readWhole(userDataFile(modelsFile));
    return learned.empty() && looksLikeSession(session) ? SessionReader(session).learnedModels() : learned;
}

void saveLearnedByUser(const std::string& before, const std::string& now) {
    const std::filesystem::path file = userDataFile(modelsFile);
    // By descriptor, since Qt cannot name a folder whose path is not UTF-8.
    const posix::Fd folder(::open(file.parent_path().c_str(), O_PATH | O_CLOEXEC));
    QLockFile lock(QString::fromStdString(fmt::format("/proc/self/fd/{}/{}.lock", folder.get(), modelsFile)));
    if (!lock.tryLock(std::chrono::seconds(2))) {
        throw EnvironmentError(fmt::format("Cannot lock {}.", file.string()));
    }
    const std::string shared = posix::readWhole(file);
    writeDurably(file, shared.empty() ? now : Models::merge(shared, before, now));
}

std::filesystem::path startFolderOf(const std::filesystem::path& session, RunNumber run) {
    return LiveRecord::read(session, run).startFolder;
}

TaskOutput readOutput(const RunEnvironment& place, AttemptId attempt, std::size_t mostBytes) {
    TaskOutput output;
    for (const auto& [stream, text] : {std::pair(Stream::Out, &output.out), std::pair(Stream::Err, &output.err)}) {
        const std::filesystem::path file = place.outputFile({attempt}, stream);
        std::error_code missing;
        output.truncated = (std::filesystem::file_size(file, missing) > mostBytes && !missing) || output.truncated;
        *text = readFileTail(file, mostBytes);
    }
    if (std::error_code error; !std::filesystem::exists(place.folder, error)) {
        output.note = fmt::format("The output was kept in {}, which is not there.", place.folder.string());
    } else if (output.out.empty() && output.err.empty()) {
        output.note = "This attempt has printed nothing.";
    }
    return output;
}

TaskOutput taskOutput(const RunHandle& run, AttemptId attempt, std::size_t mostBytes) {
    const RunStatus status = run.status();
    if (status.info.mode == Mode::Watched) {
        return {.note = "A watch does not read what the cluster's jobs print."};
    }
    if (status.info.mode != Mode::Live) {
        return {.note = "This task was simulated, so it has no output."};
    }
    return status.active() ? run.output(attempt, mostBytes)
                           : savedOutput(status.session, status.info.number, attempt, mostBytes);
}

TaskOutput savedOutput(const std::filesystem::path& session, RunNumber run, AttemptId attempt, std::size_t mostBytes) {
    try {
        return readOutput(LiveRecord::read(session, run).place(), attempt, mostBytes);
    } catch (const std::runtime_error& error) {
        return {.note = error.what()};
    }
}

} // namespace signalbox
