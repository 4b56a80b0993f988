#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <vector>

namespace signalbox::test {

/// Turns the event loop until the condition holds. False if it still does not after a long time.
bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience = std::chrono::seconds(120));

/// False for a zombie too.
bool isRunning(pid_t process);
pid_t parentOf(pid_t process);
std::vector<pid_t> childrenOf(pid_t process);
/// Signals a console, an agent or a slot. Throws for any other id, such as the 0 of a QProcess that has ended, which to
/// kill() is our whole group, or that of whatever has adopted an orphan.
void signalProgram(pid_t process, int signal);

/// The lines of a file that tasks append to; none if it is missing.
std::vector<std::string> linesOf(const std::filesystem::path& file);
/// The same, as process ids.
std::vector<pid_t> processesIn(const std::filesystem::path& file);

} // namespace signalbox::test
