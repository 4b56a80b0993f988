#include "app/terminal.h"

#include "app/error_stream.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>
#include <ranges>
#include <sstream>

namespace signalbox::app {
namespace {

std::atomic<bool> interrupted;

/// Erases a line of progress, if there can be one.
std::string_view eraseLine() {
    return isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "";
}

void writeError(std::string_view text) {
    writeToErrorStream(fmt::format("{}{}", eraseLine(), text));
}

void handleInterruptions(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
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

ProgressLine::~ProgressLine() {
    erase();
}

void ProgressLine::erase() const {
    show({});
    // What goes to standard output next should come after the log.
    awaitErrorStream(std::chrono::seconds(1));
}

void ProgressLine::show(std::string_view text) const {
    if (!eraseLine().empty()) {
        writeError(printable(text));
    }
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
