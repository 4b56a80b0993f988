#include "core/backends/process.h"

#include "core/backends/scripts/exits.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <QDeadlineTimer>
#include <QTimer>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ranges>
#include <thread>

namespace signalbox {
namespace {

bool isSecret(std::string_view variable) {
    const std::string_view name = variable.substr(0, variable.find('='));
    return (name.contains("GLOBUS") || name.starts_with("FUNCX_")) &&
           (name.contains("SECRET") || name.contains("TOKEN"));
}

/// Strings in the form that exec takes.
class ExecList {
public:
    explicit ExecList(std::vector<std::string> strings) : strings_(std::move(strings)), pointers_(strings_.size() + 1) {
        std::ranges::transform(strings_, pointers_.begin(), [](std::string& each) { return each.data(); });
    }
    ExecList(const ExecList&) = delete;
    ExecList& operator=(const ExecList&) = delete;

    [[nodiscard]] char* const* get() const { return pointers_.data(); }

private:
    std::vector<std::string> strings_;
    std::vector<char*> pointers_;
};

std::vector<std::string> environmentWithoutSecrets() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (!isSecret(*variable)) {
            variables.emplace_back(*variable);
        }
    }
    return variables;
}

int millisecondsOf(Duration duration) {
    return static_cast<int>(std::min<std::int64_t>(duration.count() / 1000, std::numeric_limits<int>::max()));
}

void beginProcess(QProcess& process, const ProcessSpec& spec) {
    process.start();
    if (process.state() != QProcess::NotRunning) {
        process.write(spec.input.data(), static_cast<qint64>(spec.input.size()));
        process.closeWriteChannel();
    }
}

ProcessResult resultOf(QProcess& process, Duration timeout, bool timedOut) {
    const std::string program = process.program().toStdString();
    if (process.error() == QProcess::FailedToStart) {
        return {.err = fmt::format("{} cannot be started; is it installed? ({})", program,
                                   process.errorString().toStdString())};
    }
    ProcessResult result{.out = process.readAllStandardOutput().toStdString(),
                         .err = process.readAllStandardError().toStdString()};
    if (timedOut) {
        result.err += fmt::format("\n{} did not finish within {}", program, formatDuration(timeout));
    } else if (process.exitStatus() == QProcess::CrashExit) {
        result.err += fmt::format("\n{} was killed", program);
    } else {
        result.status = process.exitCode();
    }
    return result;
}

} // namespace

std::string ProcessResult::complaint() const {
    constexpr std::size_t mostLines = 3;
    std::string_view rest = err;
    std::string lines;
    for (std::size_t count = 0; count < mostLines; ++count) {
        const std::string line = lastLine(rest);
        if (line.empty()) {
            break;
        }
        lines.insert(0, lines.empty() ? line : line + "; ");
        rest = rest.substr(0, rest.find_last_not_of(" \t\r\n") + 1);
        rest = rest.substr(0, rest.find_last_of("\r\n") + 1);
    }
    return lines.empty() ? fmt::format("it ended with status {}", status) : lines;
}

std::filesystem::path findProgram(const std::string& name) {
    std::error_code unknown;
    const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
    std::vector<std::filesystem::path> folders{beside, qgetenv("SIGNALBOX_PROGRAMS").toStdString()};
    const std::string searched = qgetenv("PATH").toStdString();
    for (const auto folder : std::views::split(searched, ':')) {
        folders.emplace_back(folder.begin(), folder.end());
    }
    for (const std::filesystem::path& folder : folders) {
        if (const std::filesystem::path file = folder / name;
            !folder.empty() && std::filesystem::is_regular_file(file, unknown) && ::access(file.c_str(), X_OK) == 0) {
            return std::filesystem::absolute(file).lexically_normal();
        }
    }
    throw EnvironmentError(
        fmt::format("{} is neither in {} nor on the PATH. Install Signalbox again.", name, beside.string()));
}

HelperProcess::HelperProcess(const std::vector<std::string>& argv, QObject* parent) : QProcess(parent) {
    QStringList recoded;
    std::ranges::transform(argv, std::back_inserter(recoded), &QString::fromStdString);
    setProgram(recoded.takeFirst());
    setArguments(recoded);
    // QProcess would replace bytes that are not UTF-8, so the child calls exec itself. If that fails, so does
    // QProcess's own call, which reports why.
    setChildProcessModifier([arguments = std::make_shared<ExecList>(argv),
                             environment = std::make_shared<ExecList>(environmentWithoutSecrets())] {
        ::setsid();
        ::execvpe(*arguments->get(), arguments->get(), environment->get());
    });
}

HelperProcess::~HelperProcess() {
    disconnect();
    killGroup();
    waitForFinished();
}

void HelperProcess::killGroup() {
    if (const auto leader = static_cast<pid_t>(processId()); leader > 0) {
        ::kill(-leader, SIGKILL);
        kill();
    }
}

void startDetached(const std::vector<std::string>& argv, const std::filesystem::path& log) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, argv.front().c_str(), &files, &attributes, ExecList(argv).get(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw EnvironmentError(fmt::format("Cannot start {} in the background, with its output in {}: {}.",
                                           argv.front(), log.string(), std::generic_category().message(error)));
    }
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
}

ProcessResult runProcess(const ProcessSpec& spec, const std::function<bool()>& stopped) {
    constexpr Duration glance = std::chrono::milliseconds(100);
    HelperProcess process(spec.argv);
    beginProcess(process, spec);
    const QDeadlineTimer deadline(millisecondsOf(spec.timeout));
    const int wait = millisecondsOf(stopped ? std::min(glance, spec.timeout) : spec.timeout);
    while (!process.waitForFinished(wait) && process.state() != QProcess::NotRunning) {
        if (!stopped || stopped() || deadline.hasExpired()) {
            return resultOf(process, spec.timeout, true);
        }
    }
    return resultOf(process, spec.timeout, false);
}

void startProcess(QObject& owner, const ProcessSpec& spec, std::function<void(ProcessResult)> done) {
    auto* process = new HelperProcess(spec.argv, &owner);
    const auto timedOut = std::make_shared<bool>();
    const auto finish = [process, timedOut, timeout = spec.timeout, done = std::move(done)] {
        ProcessResult result = resultOf(*process, timeout, *timedOut);
        // The caller may destroy the owner from within `done`.
        process->setParent(nullptr);
        process->deleteLater();
        done(std::move(result));
    };
    QObject::connect(process, &QProcess::finished, process, finish, Qt::QueuedConnection);
    QObject::connect(
        process, &QProcess::errorOccurred, process,
        [finish](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart) {
                finish();
            }
        },
        Qt::QueuedConnection);
    if (spec.timeout < forever) {
        QTimer::singleShot(millisecondsOf(spec.timeout), process, [process, timedOut] {
            *timedOut = process->state() != QProcess::NotRunning;
            process->killGroup();
        });
    }
    beginProcess(*process, spec);
}

} // namespace signalbox
