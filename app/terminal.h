#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::app {

/// With escapes such as \n and \u202e for all that is not a tab or a visible character, so that a name from a file can
/// neither send control codes to the terminal nor imitate a line of Signalbox's own.
std::string printable(std::string_view text);

/// As printable(), in at most `width` characters. What is cut ends with dots.
std::string clipped(std::string_view text, std::size_t width);

/// One word for the user to type into a shell. It is all visible, whatever the text holds.
std::string typedWord(std::string_view text);

/// "28,481".
std::string withCommas(std::size_t number);

/// Writes "label: text" to standard error, from any thread.
void printMessage(std::string_view label, std::string_view text);

/// The same for a message of several lines. Those after the first are indented.
void printMessageLines(std::string_view label, std::string_view text);

/// Writes lines that are printable already to standard error.
void printErrorLines(std::string_view lines);

enum class Channel : std::uint8_t { Output, Error };

/// Passes on what a task printed, unchanged, and clear of any line of progress.
void printTaskBytes(Channel channel, std::string_view bytes);
/// The same for a file, which may be missing, from the offset `from`. Returns the offset that it has reached.
std::size_t printTaskFile(Channel channel, const std::filesystem::path& file, std::size_t from = 0);

/// A line of progress on standard error that is rewritten in place, if that is a terminal, and erased at the end.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    /// The text is cut to width().
    void show(std::string_view text) const;
    [[nodiscard]] std::size_t width() const;
    /// So that standard output can take the line.
    void erase() const;
};

/// While one exists, the first Ctrl-C or TERM is noted, so that the work can end in order. A second ends the process.
class Interruption {
public:
    Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

    [[nodiscard]] bool requested() const;
};

/// Prints rows to standard output in columns. `alignment` has an 'l' or an 'r' for each.
void printTable(std::string_view alignment, const std::vector<std::vector<std::string>>& rows);

/// Prints the text, wrapped.
void printParagraph(const std::string& text);

/// Prints each term with its text beside it, wrapped.
void printDefinitions(const std::vector<std::pair<std::string, std::string>>& definitions);

} // namespace signalbox::app
