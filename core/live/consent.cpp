#include "core/live/consent.h"

#include "core/backends/byte_strings.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <QCryptographicHash>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace signalbox {
namespace {

constexpr const char* trustFile = "trusted";

class Fingerprint {
public:
    Fingerprint& add(std::string_view text) {
        constexpr std::size_t batch = 65'536;
        const fmt::format_int length(text.size());
        pending_.append(length.data(), length.size()) += ':';
        pending_ += text;
        if (pending_.size() > batch) {
            hash_.addData(pending_);
            pending_.clear();
        }
        return *this;
    }
    Fingerprint& addAll(const std::vector<std::string>& texts) {
        add(std::to_string(texts.size()));
        std::ranges::for_each(texts, [&](const std::string& text) { add(text); });
        return *this;
    }
    [[nodiscard]] std::string done() {
        hash_.addData(pending_);
        return hash_.result().toHex().toStdString();
    }

private:
    QCryptographicHash hash_{QCryptographicHash::Sha256};
    std::string pending_;
};

/// Nothing in it can move the cursor, reverse the text or pass for another entry.
std::string visible(std::string_view text) {
    QString shown;
    for (const QChar character : QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())).trimmed()) {
        if (character == u'\n') {
            shown += "\n      ";
        } else if (character.isPrint() || character.isSurrogate()) {
            shown += character;
        } else {
            shown += QStringLiteral("<U+%1>").arg(static_cast<uint>(character.unicode()), 4, 16, QChar(u'0'));
        }
    }
    return shown.toStdString();
}

/// Whether a consent gets its text, or only its fingerprints.
enum class Describe : std::uint8_t { No, Yes };

class ConsentBuilder {
public:
    ConsentBuilder(std::filesystem::path startFolder, Describe describe)
        : startFolder_(std::move(startFolder)), describe_(describe) {}

    void add(const Settings& settings) {
        if (const auto shell = settings.find("shell"); shell != settings.end()) {
            list("Shell", shell->second);
            consent_.fingerprints.push_back(Fingerprint().add("shell").add(shell->second).done());
        }
    }

    void add(const Addition& addition) {
        std::visit([this](const auto& added) { add(added); }, addition);
    }

    void add(const Scenario& scenario) {
        for (const EndpointEntry& endpoint : scenario.endpoints) {
            add(endpoint);
        }
        add(AddedTasks{scenario.workload, scenario.functions});
        add(scenario.settings);
        list("Started in", startFolder_.string());
    }

    void add(const EndpointEntry& entry) {
        const Access& access = entry.declared.access;
        std::vector<std::string> details{std::string(access.kind().title)};
        const auto detail = [&](std::string_view label, const auto& value) {
            if (!value.empty()) {
                details.push_back(fmt::format("{}: {}", label, value));
            }
        };
        const auto backendDetails = [&](BackendField::InConsent place) {
            for (const BackendField& field : allBackendFields()) {
                if (field.inConsent == place) {
                    detail(field.name, fmt::format("{}", fmt::join(access.fieldWords(field.name), " ")));
                }
            }
        };
        const bool byName = access.kind().reach == Reach::EachHost && access.hosts.empty();
        detail("hosts", byName ? entry.declared.name : fmt::format("{}", fmt::join(access.hosts, ", ")));
        detail("login", access.login);
        backendDetails(BackendField::InConsent::AfterHosts);
        detail("workdir", access.workdir);
        for (const auto& [name, value] : access.env) {
            detail("env", fmt::format("{}={}", name, value));
        }
        detail("setup", access.setup);
        detail("shell", access.shell);
        backendDetails(BackendField::InConsent::Last);
        list("Endpoints", fmt::format("{}: {}", entry.declared.name, fmt::join(details, "\n")));
        if (std::error_code error; !access.sshConfig.empty()) {
            const bool isFile = std::filesystem::is_regular_file(access.sshConfig, error);
            details.push_back(access.sshConfig +
                              (isFile ? '\n' + posix::readWhole(access.sshConfig) : " (not a file)"));
            list("SSH configuration, which can run commands too", details.back());
        }
        consent_.fingerprints.push_back(Fingerprint().addAll(details).done());
    }

    void add(const AddedTasks& added) {
        Fingerprint print;
        print.add(startFolder_.native());
        for (const auto& [function, truth] : added.functions) {
            print.add(function.name).add(function.command).add(function.python);
            print.addAll(function.imports).addAll(function.outputs);
            if (!function.command.empty() || !function.python.empty()) {
                list("Functions",
                     fmt::format("{}: {}", function.name,
                                 function.command.empty() ? "Python " + function.python : function.command));
            }
            addPickle(function, print);
            if (!function.shell.empty()) {
                print.add("shell").add(function.shell);
                list("Shell", fmt::format("{}: {}", function.name, function.shell));
            }
            listAll("Python imports", function.imports);
            listAll("Outputs, written below the start folder", function.outputs);
        }
        for (const TaskId id : added.tasks->rows().ids()) {
            addTask(*added.tasks, id, print);
        }
        consent_.fingerprints.push_back(print.done());
    }

    Consent done() {
        for (const Section& section : sections_) {
            consent_.text += fmt::format("{}:\n  {}\n", section.title, fmt::join(section.shown, "\n  "));
            if (const std::size_t more = section.seen.size() - section.shown.size(); more > 0) {
                consent_.text += fmt::format("  ... and {} more that are not shown\n", more);
            }
        }
        return std::move(consent_);
    }

private:
    struct Section {
        std::string title;
        std::set<std::size_t> seen;
        std::vector<std::string> shown;
    };

    void addPickle(const Function& function, Fingerprint& print) {
        takesPickles_.try_emplace(function.name,
                                  function.pickled && function.command.empty() && function.python.empty());
        if (const std::optional<PickledFunction>& pickled = function.pickled) {
            print.add("pickled").add(pickled->callable).add(pickled->initializer);
            print.add(pickled->interpreter).add(pickled->version).addAll(pickled->path);
            list("Pickled Python functions, whose code and arguments cannot be shown and can do anything",
                 fmt::format("{}: run by {}\npath: {}", function.name,
                             pickled->interpreter.empty() ? "python3" : pickled->interpreter,
                             fmt::join(pickled->path, ", ")));
        }
    }

    void addTask(const Workload& tasks, TaskId id, Fingerprint& print) {
        const TaskRow& row = tasks.rows()[id];
        const std::string& function = tasks.functions[row.function];
        print.add(tasks.givenName(id)).add(function).add(row.user ? tasks.users[row.user] : "");
        if (!row.command && !row.detail) {
            return;
        }
        const TaskDetail& detail = row.details();
        std::vector<std::string> values;
        for (const auto& [column, text] : namedValuesOf(detail)) {
            values.push_back(fmt::format("{}={}", column, text));
        }
        std::vector<std::string> files;
        files.reserve(detail.files.size());
        for (const FileRef& file : detail.files) {
            files.push_back(file.site.empty() ? file.path : file.site + ':' + file.path);
        }
        print.add(row.command ? std::string_view(row.command->text) : "")
            .add(detail.args)
            .addAll(values)
            .addAll(files)
            .addAll(detail.outputs);
        if (row.command) {
            list("Commands", row.command->text);
        }
        const auto declared = takesPickles_.find(function);
        const bool pickled = !row.command && declared != takesPickles_.end() && declared->second;
        if (!pickled && (!detail.args.empty() || !values.empty())) {
            list("Arguments", fmt::format("{}: {} {}", function, fmt::join(values, " "), detail.args));
        }
        listAll("Inputs, copied to endpoints", files);
        listAll("Outputs, written below the start folder", detail.outputs);
    }

    void list(std::string_view title, const std::string& entry) {
        constexpr std::size_t mostShown = 200;
        if (describe_ == Describe::No) {
            return;
        }
        auto section = std::ranges::find(sections_, title, &Section::title);
        if (section == sections_.end()) {
            section = sections_.insert(section, {.title = std::string(title)});
        }
        if (section->seen.insert(std::hash<std::string>()(entry)).second && section->shown.size() < mostShown) {
            section->shown.push_back(visible(entry));
        }
    }

    void listAll(std::string_view title, const std::vector<std::string>& entries) {
        std::ranges::for_each(entries, [&](const std::string& entry) { list(title, entry); });
    }

    std::filesystem::path startFolder_;
    Describe describe_;
    std::vector<Section> sections_;
    std::map<std::string, bool> takesPickles_; ///< By function. As in a run, the first of a name counts.
    Consent consent_;
};

std::filesystem::path runTrustFile(const std::string& token) {
    return userDataFile("trusted-additions") / token;
}

std::vector<std::string> notYetTrusted(const Consent& consent) {
    std::set<std::string, std::less<>> fresh(consent.fingerprints.begin(), consent.fingerprints.end());
    const std::string trusted = posix::readWhole(userDataFile(trustFile)) +
                                (consent.runToken.empty() ? "" : posix::readWhole(runTrustFile(consent.runToken)));
    for (const auto line : std::views::split(trusted, '\n')) {
        if (const auto found = fresh.find(std::string_view(line.begin(), line.end())); found != fresh.end()) {
            fresh.erase(found);
        }
    }
    return {fresh.begin(), fresh.end()};
}

void appendTrusted(const std::filesystem::path& path, const std::vector<std::string>& fingerprints) {
    if (fingerprints.empty()) {
        return;
    }
    // The line break comes first, so that a line cut short by a full disk spoils no later one.
    const QByteArray lines = QByteArray::fromStdString(fmt::format("\n{}", fmt::join(fingerprints, "\n")));
    std::error_code ignored;
    std::filesystem::create_directory(path.parent_path(), ignored);
    FileAtPath file(path, 0600);
    if (!file.open(QIODevice::Append | QIODevice::Unbuffered) || file.write(lines) != lines.size()) {
        throw EnvironmentError(fmt::format("Cannot write {}: {}.", path.string(), file.errorString().toStdString()));
    }
}

template <typename Part>
Consent consentTo(const Part& part, const std::filesystem::path& startFolder, Describe describe) {
    ConsentBuilder builder(startFolder, describe);
    builder.add(part);
    return builder.done();
}

} // namespace

bool Consent::given() const {
    return notYetTrusted(*this).empty();
}

void Consent::grant() const {
    appendTrusted(userDataFile(trustFile), notYetTrusted(*this));
}

void grantLaunch(const Scenario& scenario, const std::filesystem::path& startFolder) {
    consentTo(scenario, startFolder, Describe::No).grant();
}

void grantAddition(const Addition& addition, const LiveRecord& run) {
    const Consent consent = consentTo(addition, run.startFolder, Describe::No);
    if (std::holds_alternative<EndpointEntry>(addition)) {
        consent.grant();
    } else {
        // There may be millions of submissions, so this neither reads the user's list nor lengthens it.
        appendTrusted(runTrustFile(run.token), consent.fingerprints);
    }
}

void grantSettings(const Settings& settings) {
    consentTo(settings, {}, Describe::No).grant();
}

Consent consentToLaunch(const Scenario& scenario, const std::filesystem::path& startFolder) {
    return consentTo(scenario, resolveStartFolder(startFolder), Describe::Yes);
}

Consent consentToResume(const std::filesystem::path& session, RunNumber run) {
    const LiveRecord record = LiveRecord::read(session, run);
    const SessionReader reader(session);
    ConsentBuilder builder(record.startFolder, Describe::Yes);
    builder.add(reader.scenario(record.info.number));
    builder.add(record.settings);
    reader.readAdditions(record.info.number, [&](const Addition& addition) { builder.add(addition); });
    Consent consent = builder.done();
    consent.runToken = record.token;
    return consent;
}

Consent consentToTest(const Endpoint& endpoint) {
    return consentToAdd(EndpointEntry{.declared = endpoint}, {});
}

Consent consentToAdd(const Addition& addition, const std::filesystem::path& startFolder) {
    return consentTo(addition, startFolder, Describe::Yes);
}

} // namespace signalbox
