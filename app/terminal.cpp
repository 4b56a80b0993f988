#include "app/terminal.h"

#include "app/error_stream.h"
#include "core/backends/scripts/command_template.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <iostream>
#include <mutex>
#include <ranges>
#include <sstream>
#include <utility>

namespace signalbox::app {
namespace {

std::atomic<bool> interrupted;

/// What is on the terminal's last line.
enum class LastLine : std::uint8_t { Empty, Progress, TaskOutput };

std::mutex lastLineMutex;
LastLine onLastLine = LastLine::Empty;

constexpr std::string_view eraseLine = "\r\x1b[K";

/// Begins on a line of its own.
void writeError(std::string_view text) {
    const std::scoped_lock guard(lastLineMutex);
    const LastLine before = std::exchange(onLastLine, LastLine::Empty);
    const std::string_view start = before == LastLine::Progress ? eraseLine : before == LastLine::Empty ? "" : "\n";
    writeToErrorStream(fmt::format("{}{}", start, text));
}

void eraseProgress() {
    const std::scoped_lock guard(lastLineMutex);
    if (onLastLine == LastLine::Progress) {
        onLastLine = LastLine::Empty;
        writeToErrorStream(eraseLine);
    }
}

/// 0 unless it is a terminal that knows.
std::size_t columnsOf(int descriptor) {
    winsize size{};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool startsCharacter(unsigned char byte) {
    return (byte & 0xC0U) != 0x80;
}

void handleInterruptions(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, startsCharacter));
}

std::vector<std::string> wrapped(const std::string& text, std::size_t width) {
    std::vector<std::string> lines;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
            lines.push_back(word);
        } else {
            lines.back().append(" ").append(word);
        }
    }
    return lines;
}

} // namespace

std::string printable(std::string_view text) {
    const auto isPlain = [](unsigned char byte) { return byte == '\t' || (byte >= ' ' && byte <= '~'); };
    std::string result;
    for (const char* next = text.begin(); next != text.end();) {
        const char* const other = std::find_if_not(next, text.end(), isPlain);
        result.append(next, other);
        next = std::find_if(other, text.end(), isPlain);
        const std::string quoted = fmt::format("{:?}", std::string(other, next));
        result.append(quoted, 1, quoted.size() - 2);
    }
    return result;
}

std::string clipped(std::string_view text, std::size_t width) {
    constexpr std::string_view dots = "...";
    std::string shown = printable(text);
    if (std::size_t count = characterCount(shown); count > width) {
        for (; count > 0 && count + dots.size() > width; shown.pop_back()) {
            count -= startsCharacter(static_cast<unsigned char>(shown.back())) ? 1 : 0;
        }
        shown += dots.substr(0, width);
    }
    return shown;
}

std::string typedWord(std::string_view text) {
    if (printable(text) == text && !text.contains('\t')) {
        return shellQuote(text);
    }
    std::string word = "$'";
    for (const char c : text) {
        word += c == ' ' || isPlainCharacter(c) ? std::string(1, c)
                                                : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    return word + '\'';
}

std::string withCommas(std::size_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

void printMessage(std::string_view label, std::string_view text) {
    writeError(fmt::format("{}: {}\n", label, printable(text)));
}

void printMessageLines(std::string_view label, std::string_view text) {
    std::string shown;
    for (const auto line : std::views::split(text, '\n')) {
        shown += (shown.empty() ? "" : "\n  ") + printable({line.begin(), line.end()});
    }
    writeError(fmt::format("{}: {}\n", label, shown));
}

void printErrorLines(std::string_view lines) {
    writeError(lines);
}

void printTaskBytes(Channel channel, std::string_view bytes) {
    if (bytes.empty()) {
        return;
    }
    eraseProgress();
    if (channel == Channel::Output) {
        awaitErrorStream(
            std::chrono::seconds(isatty(STDERR_FILENO) != 0 ? 1 : 0)); // Not before the progress is erased.
        std::cout << bytes << std::flush;
    } else {
        awaitErrorStream(std::chrono::hours(24)); // So that a backlog never drops any of it.
        writeToErrorStream(bytes);
    }
    if (channel == Channel::Error || (isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0)) {
        const std::scoped_lock guard(lastLineMutex);
        onLastLine = bytes.ends_with('\n') ? LastLine::Empty : LastLine::TaskOutput;
    }
}

std::size_t printTaskFile(Channel channel, const std::filesystem::path& file, std::size_t from) {
    std::ifstream in(file, std::ios::binary);
    std::string buffer(in ? std::size_t{64} << 10U : 0, '\0');
    for (in.seekg(static_cast<std::streamoff>(from)); in; from += static_cast<std::size_t>(in.gcount())) {
        in.read(buffer.data(), std::ssize(buffer));
        printTaskBytes(channel, std::string_view(buffer).substr(0, static_cast<std::size_t>(in.gcount())));
    }
    return from;
}

ProgressLine::~ProgressLine() {
    erase();
}

void ProgressLine::erase() const {
    eraseProgress();
    // What goes to standard output next should come after the log.
    awaitErrorStream(std::chrono::seconds(1));
}

void ProgressLine::show(std::string_view text) const {
    const std::scoped_lock guard(lastLineMutex);
    // A task's unfinished line stays until more output ends it.
    if (isatty(STDERR_FILENO) != 0 && onLastLine != LastLine::TaskOutput) {
        onLastLine = LastLine::Progress;
        writeToErrorStream(fmt::format("{}{}", eraseLine, clipped(text, width())));
    }
}

std::size_t ProgressLine::width() const {
    // A line that reaches the last column may wrap, and could not be erased.
    const std::size_t columns = columnsOf(STDERR_FILENO);
    return (columns == 0 ? 80 : columns) - 1;
}

Interruption::Interruption() {
    interrupted = false;
    handleInterruptions([](int) { interrupted = true; });
}

Interruption::~Interruption() {
    handleInterruptions(SIG_DFL);
}

bool Interruption::requested() const {
    return interrupted;
}

void printTable(std::string_view alignment, const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(alignment.size());
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths.at(column) = std::max(widths.at(column), characterCount(printable(row[column])));
        }
    }
    for (const std::vector<std::string>& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - characterCount(printable(row[column])), ' ');
            line += (alignment[column] == 'r' ? padding + row[column] : row[column] + padding) + "  ";
        }
        std::cout << printable(line.substr(0, line.find_last_not_of(' ') + 1)) << '\n';
    }
}

void printParagraph(const std::string& text) {
    constexpr std::size_t textWidth = 100;
    for (const std::string& line : wrapped(text, textWidth)) {
        std::cout << printable(line) << '\n';
    }
}

void printDefinitions(const std::vector<std::pair<std::string, std::string>>& definitions) {
    constexpr std::size_t textWidth = 70;
    std::vector<std::vector<std::string>> rows;
    for (const auto& [term, text] : definitions) {
        const std::size_t first = rows.size();
        for (std::string& line : wrapped(text, textWidth)) {
            rows.push_back({"", std::move(line)});
        }
        rows.resize(std::max(rows.size(), first + 1), {"", ""});
        rows[first].front() = term;
    }
    printTable("ll", rows);
}

} // namespace signalbox::app
