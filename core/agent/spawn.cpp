#include "core/agent/spawn.h"

#include "core/posix/posix.h"

#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <ranges>

namespace signalbox::agent {
namespace {

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size());
    for (const std::string& text : texts) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    return pointers;
}

/// Returns 0, with errno set, if it cannot.
pid_t spawnFile(const std::string& file, const std::vector<std::string>& argv, const std::vector<std::string>& env,
                ChildFds fds) {
    std::vector<char*> arguments = pointersTo(argv);
    arguments.push_back(nullptr);
    std::vector<char*> variables = pointersTo(env);
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        const std::string_view variable = *inherited;
        const std::string_view name = variable.substr(0, variable.find('=') + 1);
        if (std::ranges::none_of(env, [&](const std::string& given) { return given.starts_with(name); })) {
            variables.push_back(*inherited);
        }
    }
    variables.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const auto& [from, to] :
         {std::pair(fds.out, STDOUT_FILENO), std::pair(fds.err, STDERR_FILENO), std::pair(fds.channel, channelFd)}) {
        if (from >= 0) {
            ::posix_spawn_file_actions_adddup2(&actions, from, to);
        }
    }
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    pid_t child = 0;
    const int error = ::posix_spawnp(&child, file.c_str(), &actions, &attributes, arguments.data(), variables.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0 ? child : 0;
}

std::optional<std::string_view> variableOver(const std::vector<std::string>& env, const std::string& name) {
    for (const std::string_view variable : env) {
        if (variable.starts_with(name) && variable.substr(name.size()).starts_with('=')) {
            return variable.substr(name.size() + 1);
        }
    }
    const char* inherited = std::getenv(name.c_str());
    return inherited != nullptr ? std::optional<std::string_view>(inherited) : std::nullopt;
}

/// Empty if there is none.
std::string searchPath(const std::string& program, std::string_view path) {
    for (const auto folder : std::views::split(path, ':')) {
        std::string file = (folder.empty() ? std::string(".") : std::string(std::string_view(folder))) + '/' + program;
        if (struct stat status{}; ::stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            return file;
        }
    }
    return {};
}

} // namespace

pid_t spawn(const std::vector<std::string>& argv, const std::vector<std::string>& env, ChildFds fds) {
    const pid_t child = spawnFile(argv[0], argv, env, fds);
    if (child == 0) {
        posix::fail("cannot start " + argv[0]);
    }
    return child;
}

pid_t spawnWithoutShell(const std::vector<std::string>& argv, std::vector<std::string> env, ChildFds fds) {
    // Bash would read that file first, call that function, or put the home folder for a tilde.
    const std::string_view path = variableOver(env, "PATH").value_or("");
    if (variableOver(env, "BASH_ENV") || variableOver(env, "BASH_FUNC_" + argv[0] + "%%") || path.contains('~')) {
        return 0;
    }
    const std::string file = argv[0].contains('/') ? argv[0] : searchPath(argv[0], path);
    std::error_code error;
    if (const std::string_view named = variableOver(env, "PWD").value_or("");
        !named.starts_with('/') || !std::filesystem::equivalent(named, ".", error)) {
        std::erase_if(env, [](const std::string& variable) { return variable.starts_with("PWD="); });
        env.push_back("PWD=" + std::filesystem::current_path(error).string());
    }
    return file.empty() ? 0 : spawnFile(file, argv, env, fds);
}

} // namespace signalbox::agent
