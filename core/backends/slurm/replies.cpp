#include "core/backends/slurm/replies.h"

#include "core/model/quantities.h"

#include <charconv>

namespace signalbox::slurm {
namespace {

/// Removes the first word from the text.
std::string takeWord(std::string_view& text) {
    const std::size_t space = std::min(text.find(' '), text.size());
    std::string word(text.substr(0, space));
    text.remove_prefix(std::min(space + 1, text.size()));
    return word;
}

/// Removes the first word, and gives it as a number from zero to `most`.
std::int64_t takeNumber(std::string_view& text, std::int64_t most) {
    const std::string word = takeWord(text);
    std::int64_t number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    return std::clamp<std::int64_t>(number, 0, most);
}

/// From "ID STATE PARTITIONS REASON".
QueueRow queueRowIn(std::string_view details) {
    QueueRow row;
    row.id = slurmIdIn(takeWord(details));
    row.state = takeWord(details);
    row.onePartition = !takeWord(details).contains(',');
    row.reason = details;
    return row;
}

/// Slurm counts CPUs, GPUs and mebibytes of one node in far less than this, and it converts to any unit safely.
constexpr double mostPerNode = 1e10;

double countIn(std::string_view text, double otherwise) {
    return std::clamp(parseNumber(text).value_or(otherwise), 0.0, mostPerNode);
}

/// From "gpu:a100:2(S:0,1),gpu:v100:1,mps:100".
Gpus gpusIn(std::string_view gres) {
    Gpus gpus;
    for (const std::string& entry : split(gres, ",")) {
        const std::vector<std::string> fields = split(entry.substr(0, entry.find('(')), ":");
        if (!fields.empty() && fields.front() == "gpu") {
            gpus += Gpus::of(countIn(fields.back(), 1));
        }
    }
    return gpus;
}

} // namespace

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> words;
    for (std::size_t from = text.find_first_not_of(separators); from != std::string_view::npos;) {
        const std::size_t to = text.find_first_of(separators, from);
        words.emplace_back(text.substr(from, to - from));
        from = text.find_first_not_of(separators, to);
    }
    return words;
}

int takeStatus(std::string_view& text) {
    constexpr int highestStatus = 255;
    return static_cast<int>(takeNumber(text, highestStatus));
}

std::string_view takeBlock(std::string_view& text) {
    std::string_view count = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(count.size() + 1, text.size()));
    const std::string_view bytes = text.substr(0, static_cast<std::size_t>(takeNumber(count, std::ssize(text))));
    text.remove_prefix(bytes.size());
    return bytes;
}

std::string slurmIdIn(std::string_view text) {
    return std::string(text.substr(0, text.find_first_not_of("0123456789")));
}

std::map<std::string, Sighting> sightingsIn(std::string_view answer) {
    std::map<std::string, Sighting> sightings;
    for (const std::string& line : split(answer, "\n")) {
        std::string_view rest = line;
        const std::string word = takeWord(rest);
        const std::string name = takeWord(rest);
        Sighting& sighting = sightings[name.empty() ? "-" : name];
        if (word == "queued") {
            sighting.queued.push_back(queueRowIn(rest));
        } else {
            sighting.lines[word] = rest;
        }
    }
    return sightings;
}

ExitRecord exitRecordIn(std::string_view details) {
    return {.status = takeStatus(details),
            .runTime = Duration(takeNumber(details, forever.count())),
            .signalled = takeNumber(details, 1) != 0};
}

std::vector<Seat> seatsIn(std::string_view listing) {
    std::vector<Seat> seats;
    for (const std::string& line : split(listing, "\n")) {
        const std::vector<std::string> fields = split(line, "|");
        if (fields.size() != 8) {
            continue;
        }
        const std::string& state = fields[5];
        seats.push_back({.node = fields[0],
                         .partition = fields[1].substr(0, fields[1].find('*')),
                         .isDefault = fields[1].ends_with('*'),
                         .size = {Cpus::of(countIn(fields[2], 0)), mebibytes(countIn(fields[3], 0)), gpusIn(fields[4])},
                         .working = !state.contains('*') && !state.starts_with("down") && !state.starts_with("drain") &&
                                    !state.starts_with("fail") && !state.starts_with("inval") && state != "future",
                         .open = fields[6] == "up",
                         .timeLimit = parseDuration(fields[7]).value_or(forever)});
    }
    return seats;
}

} // namespace signalbox::slurm
