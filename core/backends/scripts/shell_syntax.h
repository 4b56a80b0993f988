#pragma once

// Reads a shell command far enough to know where each of its placeholders stands.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

enum class Quoting : std::uint8_t {
    None,
    Single,
    Double,
    Escapes,     ///< $'...'
    HereDocument ///< With or without a quoted delimiter.
};

/// Why only a plain word can stand in a place.
enum class Hazard : std::uint8_t {
    None,
    Arithmetic,
    InnerCommand, ///< It is the command that an inner shell runs.
    PrintedCode,  ///< It is printed, and a shell runs what is printed.
    Unclear,      ///< The syntax around it is beyond this reader.
};

/// A placeholder's surroundings for one shell.
struct QuoteLevel {
    Quoting quoting = Quoting::None;
    bool joins = false;    ///< Even a plain word could join the syntax beside it, as in `$a{b}` or `{n}>file`.
    bool inBraces = false; ///< Brace expansion would split it at a comma.
    bool bare = false;     ///< It is within no quotes, brackets or expansion, so quotes around it surely hold.
};

struct Placeholder {
    std::size_t at = 0;
    std::size_t length = 0;
    bool asTyped = false; ///< It is escaped, in a comment, or the shell's own ${name}.
    /// For the task's shell, then for each inner shell that reads it again, as under `eval`, `sh -c` or `ssh`.
    std::vector<QuoteLevel> levels;
    Hazard hazard = Hazard::None;
    std::optional<std::size_t> literalDocument;
};

/// A here-document of the task's own shell with a quoted delimiter, so that it expands nothing.
struct LiteralDocument {
    std::string delimiter; ///< Without its quotes.
    std::size_t delimiterAt = 0;
    std::size_t delimiterEnd = 0;
    std::size_t bodyAt = 0;
    std::size_t bodyEnd = 0;
};

struct CommandLayout {
    std::vector<Placeholder> placeholders;
    std::vector<LiteralDocument> literalDocuments;
    /// Bash may evaluate a variable as a number or a name, and so run what stands in a subscript of its value.
    bool evaluates = false;
};

/// Fills in the placeholders, of which `at` and `length` are given.
CommandLayout layOut(std::string_view command, std::vector<Placeholder> placeholders);

} // namespace signalbox
