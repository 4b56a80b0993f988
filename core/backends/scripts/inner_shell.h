#pragma once

// Knows the programs that hand their arguments or their input to a shell.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace signalbox {

/// True for the name of a shell that has the quotes and variables of sh.
bool isBourneName(std::string_view program);

/// Which words of a simple command a shell reads, joined by spaces, as a script.
struct InnerScript {
    enum class Kind : std::uint8_t { None, Words, File, Input };

    Kind kind = Kind::None;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t skipped = 0; ///< Characters of the first word that belong to an option.
    bool bourne = true;
};

/// `words` are a program and its arguments, without their quotes.
InnerScript innerScriptOf(std::span<const std::string> words);

} // namespace signalbox
