#include "core/backends/slurm/replies.h"

#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <algorithm>
#include <cctype>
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

/// From "ID STATE PARTITIONS REASON|START,END".
QueueRow queueRowIn(std::string_view details) {
    QueueRow row;
    row.id = slurmIdIn(takeWord(details));
    row.state = takeWord(details);
    row.onePartition = !takeWord(details).contains(',');
    const std::size_t bar = details.rfind('|');
    row.reason = details.substr(0, bar);
    const std::string_view times = bar == std::string_view::npos ? "" : details.substr(bar + 1);
    const std::size_t comma = times.find(',');
    row.start = wallTimeIn(times.substr(0, comma));
    row.end = comma == std::string_view::npos ? std::nullopt : wallTimeIn(times.substr(comma + 1));
    return row;
}

/// Slurm counts CPUs, GPUs and mebibytes of one node in far less than this, and it converts to any unit safely.
constexpr double mostPerNode = 1e10;

double countIn(std::string_view text, double otherwise) {
    return std::clamp(parseNumber(text).value_or(otherwise), 0.0, mostPerNode);
}

/// From "gpu:a100:2(S:0,1),gpu:v100:1,mps:100".
std::map<std::string, Gpus> gpusIn(std::string_view gres) {
    std::map<std::string, Gpus> byType;
    for (const std::string& entry : split(gres, ",")) {
        const std::vector<std::string> fields = split(entry.substr(0, entry.find('(')), ":");
        if (!fields.empty() && fields.front() == "gpu") {
            byType[fields.size() > 1 && (fields.size() > 2 || !parseNumber(fields[1])) ? fields[1] : ""] +=
                Gpus::of(countIn(fields.back(), 1));
        }
    }
    return byType;
}

/// From "94.57M". Before 21.08 a request ends in "n" for a node, or in "c" for a CPU, which is of no use here.
Bytes memoryIn(std::string_view text) {
    return text.ends_with('c') ? Bytes() : mebibytes(countIn(text.substr(0, text.find('M')), 0));
}

/// From "STATUS:SIGNAL", or from the status that wait() gives.
int signalIn(std::string_view code) {
    constexpr std::int64_t signalBits = 0x7F;
    constexpr std::int64_t statusBits = 0xFFFF;
    code.remove_prefix(code.find(':') + 1);
    return static_cast<int>(takeNumber(code, statusBits + 1) & signalBits);
}

} // namespace

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    const std::vector<std::string_view> words = formats::split(text, separators);
    return {words.begin(), words.end()};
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

std::map<std::string, JobReply> repliesByJob(std::string_view answer) {
    std::map<std::string, JobReply> replies;
    for (const std::string& line : split(answer, "\n")) {
        std::string_view rest = line;
        const std::string word = takeWord(rest);
        const std::string name = takeWord(rest);
        JobReply& reply = replies[name.empty() ? "-" : name];
        if (word == "queued") {
            reply.queued.push_back(queueRowIn(rest));
        } else {
            reply.lines[word] = rest;
        }
    }
    return replies;
}

std::optional<std::chrono::sys_seconds> wallTimeIn(std::string_view text) {
    constexpr std::int64_t farFuture = std::int64_t{1} << 40U;
    const bool digits = !text.empty() && slurmIdIn(text) == text;
    return digits ? std::optional(std::chrono::sys_seconds(std::chrono::seconds(takeNumber(text, farFuture))))
                  : std::nullopt;
}

Accounting accountingIn(const JobReply& reply) {
    const auto line = [&](const char* word) {
        const auto found = reply.lines.find(word);
        return found == reply.lines.end() ? std::string_view() : std::string_view(found->second);
    };
    Accounting accounting{.loggedState = std::string(line("past")),
                          .signal = signalIn(line("status")),
                          .enabled = reply.lines.contains("accounts")};
    // The job's own row comes first, then one for each step.
    for (const std::string& row : split(line("accounts"), ";")) {
        std::vector<std::string_view> fields;
        for (const auto field : std::views::split(row, '|')) {
            fields.emplace_back(field.begin(), field.end());
        }
        if (fields.size() != 4) {
            continue;
        }
        if (accounting.state.empty()) {
            accounting.state = takeWord(fields[0]);
            accounting.signal = std::max(accounting.signal, signalIn(fields[1]));
            accounting.requested = memoryIn(fields[3]);
        }
        accounting.used = std::max(accounting.used, memoryIn(fields[2]));
    }
    return accounting;
}

Partitions partitionsIn(std::string_view names, std::string_view preferred) {
    Partitions partitions{.byDefault = split(preferred, ", ")};
    for (const std::string& word : split(names, " ")) {
        const std::string name = word.substr(0, word.find('*'));
        partitions.all.insert(name);
        if (name != word && partitions.byDefault.empty()) {
            partitions.byDefault = {name};
        }
    }
    return partitions;
}

ExitRecord exitRecordIn(std::string_view details) {
    return {.status = takeStatus(details),
            .runTime = Duration(takeNumber(details, forever.count())),
            .signalled = takeNumber(details, 1) != 0,
            .leftovers = split(details, " ")};
}

std::vector<NodeRow> nodeRowsIn(std::string_view listing) {
    std::vector<NodeRow> rows;
    for (const std::string& line : split(listing, "\n")) {
        const std::vector<std::string> fields = split(line, "|");
        if (fields.size() < 8) {
            continue;
        }
        const std::string& state = fields[5];
        const std::map<std::string, Gpus> gpusByType = gpusIn(fields[4]);
        Gpus gpus;
        for (const auto& [type, count] : gpusByType) {
            gpus += count;
        }
        rows.push_back({.node = fields[0],
                        .partition = fields[1].substr(0, fields[1].find('*')),
                        .isDefault = fields[1].ends_with('*'),
                        .size = {Cpus::of(countIn(fields[2], 0)), mebibytes(countIn(fields[3], 0)), gpus},
                        .working = !state.contains('*') && !state.starts_with("down") && !state.starts_with("drain") &&
                                   !state.starts_with("fail") && !state.starts_with("inval") && state != "future",
                        .open = fields[6] == "up",
                        .timeLimit = parseDuration(fields[7]).value_or(forever),
                        .gpusByType = gpusByType,
                        .features = fields.size() > 8 ? split(fields[8], ",") : std::vector<std::string>()});
    }
    return rows;
}

std::string_view limitNamedIn(std::string_view complaint) {
    constexpr std::string_view mark = "error: ";
    for (std::size_t at = complaint.find(mark); at != std::string_view::npos; at = complaint.find(mark)) {
        complaint.remove_prefix(at + mark.size());
        const std::string_view word = complaint.substr(0, complaint.find_first_of(" \r\n"));
        if (std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0; }) &&
            (word.contains("Max") || word.contains("Min") || word.contains("Grp"))) {
            return word;
        }
    }
    return {};
}

Refusal refusalOf(int status, std::string_view complaint) {
    const auto says = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return complaint.contains(phrase); });
    };
    // One sentence covers limits on the number of jobs and on their size. The name of the limit, if given, tells which.
    if (says({"MaxSubmit", "GrpSubmit"}) ||
        (says({"job submit limit"}) && limitNamedIn(complaint).empty() && !says({"error: QOS", "error: Assoc"}))) {
        return Refusal::Limit;
    }
    if (says({"Required partition not available", "System submissions disabled"})) {
        return Refusal::Closed;
    }
    constexpr int timedOutStatus = 124;
    if (status >= timedOutStatus + 4 || status == timedOutStatus ||
        says({"timed out", "Unable to contact", "emporarily una", "Zero Bytes", "Transport endpoint", "standby mode",
              "Communication connection failure", "Connection re", "Unexpected message"})) {
        return Refusal::Uncertain;
    }
    return Refusal::Final;
}

} // namespace signalbox::slurm
