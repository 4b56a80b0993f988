#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace signalbox::agent {

/// Signals every living process below this one, whatever its session or group, except the spared children and all below
/// them. Returns how many there were. The caller is a subreaper, so none escapes by losing its parent; one that is
/// forked meanwhile is caught by the next call.
std::size_t signalDescendants(int signal, const std::set<pid_t>& spared = {});

/// The names of the first few programs that run below this process, separated by commas.
std::string nameDescendants();

} // namespace signalbox::agent
