#include "core/agent/spawn.h"

#include "core/agent/posix.h"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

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

} // namespace

pid_t spawn(const std::vector<std::string>& argv, const std::vector<std::string>& env, ChildFds fds) {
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
    const int error = ::posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), variables.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        errno = error;
        fail("cannot start " + argv[0]);
    }
    return child;
}

} // namespace signalbox::agent
