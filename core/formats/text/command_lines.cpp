#include "core/formats/text/command_lines.h"

#include "core/formats/text/strings.h"

#include <QStandardPaths>

#include <ranges>

namespace signalbox::formats {
namespace {

using LineWords = std::vector<std::string_view>;

bool isCapital(char c) {
    return c >= 'A' && c <= 'Z';
}

bool isShellWord(std::string_view word) {
    return isOneOf(word, "echo printf cd export source . set exec exit eval for while until if case then do done fi "
                         "esac else time wait test [ [[ : module logger");
}

bool hasShellSyntax(std::string_view line, const LineWords& words) {
    const auto isOption = [](std::string_view word) {
        return word.size() > 1 && word[0] == '-' &&
               (isLetter(word[1]) || (word.size() > 2 && word[1] == '-' && isLetter(word[2])));
    };
    const auto isOperator = [](std::string_view word) { return isOneOf(word, "| || && > >> < 2> 2>&1 &>"); };
    return std::ranges::any_of(words | std::views::drop(1), isOption) || std::ranges::any_of(words, isOperator) ||
           line.contains("$(") || line.contains("${") || line.starts_with("./") || line.starts_with('$');
}

/// It begins as a command can. A first word with commas or colons is a record's, or a label.
bool beginsAsCommand(std::string_view line) {
    const std::string_view word = trim(line).substr(0, trim(line).find_first_of(" \t;|&"));
    const bool begins = isLetter(line.front()) || std::string_view("./~$\"'({[_: \t").contains(line.front());
    const bool named = isDigit(line.front()) && std::ranges::any_of(word, isLetter);
    const bool record = word.contains(',') || (word.size() > 1 && word.ends_with(':')) ||
                        (std::ranges::count(word, ':') > 1 && !word.contains('('));
    return (begins || named) && (!record || word.contains('='));
}

bool isProse(std::string_view line, const LineWords& words) {
    const auto isCommonWord = [](std::string_view word) {
        return isOneOf(lower(word), "the an and or of to is are was were be been have has not you your we our my this "
                                    "that it for with please dear thanks regards");
    };
    const bool endsSentence = line.size() > 1 && isLetter(line[line.size() - 2]) &&
                              std::string_view(".,!?:").contains(line.back()) && !words.back().contains('/') &&
                              (line.back() != ':' || isCapital(line.front()));
    const auto isPlainWord = [](std::string_view word) { return std::ranges::all_of(word, isLetter); };
    // Few programs have a capital, and a file or an option follows those.
    const bool beginsSentence = words.size() > 1 && isCapital(line.front()) && isPlainWord(words[0]) &&
                                isPlainWord(words[1]) && words[0] != "Rscript";
    return endsSentence || beginsSentence ||
           (!line.contains('"') && !line.contains(" '") && std::ranges::count_if(words, isCommonWord) > 1);
}

/// A setting, several of them, or a line of a log that begins with its time.
bool isRecord(const LineWords& words) {
    constexpr std::size_t longestStamp = 3; // As in "Jan 5 10:00:00".
    const auto isClock = [](std::string_view word) {
        return std::ranges::count(word, ':') == 2 && isDigit(word.back());
    };
    const bool stamped =
        (isCapital(words[0][0]) && words[0].size() == 3) || words[0].starts_with('[') || isDigit(words[0][0]);
    return (words.size() > 1 && isOneOf(words[1], "= :")) ||
           (words.size() > 1 && std::ranges::all_of(words, [](std::string_view word) { return word.contains('='); })) ||
           (stamped && std::ranges::any_of(words | std::views::take(longestStamp), isClock));
}

/// A rule, or headings: words in capitals, or capitalised ones that are spread into columns.
bool headsReport(std::string_view line) {
    const LineWords words = split(line, " \t");
    if (line.size() > 3 && line.find_first_not_of("-=+| \t") == std::string_view::npos) {
        return true;
    }
    const auto inCapitals = [](std::string_view word) {
        return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
    };
    const auto capitalised = std::ranges::count_if(words, [](std::string_view word) { return isCapital(word[0]); });
    const bool spread = trim(line).contains("  ") || line.contains('\t');
    return words.size() > 2 && !line.contains('=') && !hasShellSyntax(line, words) && !isShellWord(words[0]) &&
           capitalised * 2 > std::ssize(words) &&
           (std::ranges::all_of(words, inCapitals) || (spread && isCapital(words[0][0]) && !line.contains('.')));
}

} // namespace

bool looksLikeCommands(const Source& source) {
    constexpr std::size_t sampledLines = 100;
    constexpr std::size_t headLines = 3;
    const std::vector<std::string_view> lines = firstLines(source, sampledLines);
    const bool isScript = source.text().starts_with("#!") || isOneOf(source.extension(), ".sh .bash");
    if (!isScript && std::ranges::any_of(lines | std::views::take(headLines), headsReport)) {
        return false;
    }
    std::ptrdiff_t lead = 0; // Of lines that may be commands, over those that are not.
    for (const std::string_view line : lines) {
        const LineWords words = split(line, " \t");
        const bool plain = !isScript && !words.empty() && !isShellWord(words[0]) && !hasShellSyntax(line, words);
        const bool continued = line.ends_with('\\');
        lead +=
            beginsAsCommand(line) && (!plain || continued || !(isProse(trim(line), words) || isRecord(words))) ? 1 : -1;
    }
    return lead > 0;
}

bool isSurelyCommand(std::string_view line) {
    const LineWords words = split(line, " \t\n;");
    const auto program = std::ranges::find_if(words, [](std::string_view word) { return !word.contains('='); });
    return hasShellSyntax(line, words) ||
           (program != words.end() &&
            (isShellWord(*program) || !QStandardPaths::findExecutable(QString::fromUtf8(*program)).isEmpty()));
}

} // namespace signalbox::formats
