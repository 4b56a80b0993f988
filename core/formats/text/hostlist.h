#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace signalbox::formats {

/// The hosts of a Slurm host list such as "n[001-003,7],rack[1-2]-gpu[1-4]", with their zero padding.
/// Throws InputError at `line` if it is malformed or holds more than `most`.
std::vector<std::string> expandHostlist(std::string_view list, std::size_t most, std::size_t line = 0);

/// The first of them, without expanding the rest.
std::string firstHost(std::string_view list);

} // namespace signalbox::formats
