#pragma once

// Which shell reads a task's command. `shell` is that setting's value: a program with any options, or empty for the
// default, which is bash where the host has it and otherwise /bin/sh.

#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

/// A script for /bin/sh that becomes `shell`, which runs `setup` and then `command`; either may be empty. With an empty
/// command it tests the other two. Unless isBourneShell(shell), `setup` is run by the default shell.
std::string scriptFor(std::string_view shell, std::string_view setup, std::string_view command);

/// True if it has the quotes and variables of sh, as the default does.
bool isBourneShell(std::string_view shell);

/// The program and arguments of a command for which the default shell would do nothing but start them. Else empty.
std::vector<std::string> directProgram(std::string_view command);

} // namespace signalbox
