// Tells sacct's layouts apart, and makes a table of each.

#include "core/formats/traces/readers.h"
#include "core/formats/traces/sacct.h"
#include "core/formats/traces/sacct_fields.h"
#include "core/formats/traces/sacct_padded.h"
#include "core/formats/traces/sacct_rows.h"
#include "core/formats/traces/slurm_json.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// The columns that Open XDMoD asks of sacct, which it stores without a header.
constexpr std::string_view xdmodColumns =
    "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed ExitCode State "
    "NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName";

std::string_view firstLineOf(const Source& source) {
    const std::vector<std::string_view> lines = firstLines(source, 1);
    return lines.empty() ? "" : lines.front();
}

bool isXdmodRow(std::string_view line) {
    constexpr std::size_t submitColumn = 10;
    constexpr std::ptrdiff_t separators = 25;
    if (std::ranges::count(line, '|') < separators || !isDigit(line.front())) {
        return false;
    }
    for (std::size_t i = 0; i < submitColumn; ++i) {
        line.remove_prefix(line.find('|') + 1);
    }
    return parseDate(line.substr(0, line.find('|'))).has_value();
}

/// True for a row of `sacct --noheader`: it has a time, and one of Slurm's states or lists of resources.
bool isBareSacctRow(std::string_view line) {
    const bool piped = line.contains('|');
    const std::vector<std::string_view> cells = split(line, piped ? "|" : " ");
    const auto isTime = [](std::string_view cell) {
        constexpr std::size_t epochDigits = 10;
        return (isDigit(cell.front()) && !cell.contains(' ') && std::ranges::count(cell, ':') == 2) ||
               (cell.size() == epochDigits && allDigits(cell));
    };
    const auto isSlurms = [](std::string_view cell) {
        return recordedStateNamed(cell) != RecordedState::Unknown ||
               (!cell.contains(' ') && allDigits(tresValue(cell, "cpu")) && !tresValue(cell, "node").empty());
    };
    const bool beginsWithId = !cells.empty() && isDigit(cells[0].front()) &&
                              cells[0].find_first_not_of("0123456789_") == std::string_view::npos;
    return (piped || beginsWithId) && std::ranges::any_of(cells, isTime) &&
           (std::ranges::any_of(cells, isSlurms) ||
            (piped && beginsWithId && std::ranges::count_if(cells, isTime) > 1));
}

/// Of sacct's headings with any text between them, as --delimiter allows. They may stand below the typed command.
std::optional<TableLayout> delimitedLayout(const Source& source) {
    constexpr std::size_t longestDelimiter = 16;
    constexpr std::size_t sampledLines = 8;
    const auto firstWord = [](std::string_view line) {
        return std::string_view(line.begin(), std::ranges::find_if_not(line, isLetter));
    };
    Lines lines(source);
    std::optional<std::string_view> header = lines.next();
    while (header && !isSacctField(firstWord(*header)) && lines.number() < sampledLines) {
        header = lines.next();
    }
    const std::string_view line = header.value_or("");
    const char* from = firstWord(line).end();
    const std::string delimiter(from, std::find_if(from, line.end(), isLetter));
    if (!isSacctField(firstWord(line)) || delimiter.size() > longestDelimiter ||
        delimiter.find_first_not_of(' ') == std::string::npos) {
        return std::nullopt;
    }
    TableLayout layout{.dialect = {.separator = delimiter.front(),
                                   .quoting = false,
                                   .longSeparator = delimiter.size() > 1 ? delimiter : ""},
                       .headerLine = lines.number()};
    Records records(source, layout.dialect);
    while (records.line() < layout.headerLine && records.next()) {
    }
    layout.headings = textsOf(records.cells());
    const auto isField = [](const std::string& heading) { return heading.empty() || isSacctField(heading); };
    const bool ofJobs = layout.has("jobid state") || layout.has("jobid elapsed") || layout.has("submit elapsed");
    return ofJobs && std::ranges::all_of(layout.headings, isField) ? std::optional(layout) : std::nullopt;
}

bool hasSacctHeader(const TableLayout& layout) {
    const auto own = std::ranges::count_if(layout.headings, [](const std::string& heading) {
        return isOneOf(keyOf(heading), sacctHeadings) && !heading.contains('_');
    });
    const bool timed = layout.has("elapsed") || layout.has("submit") || layout.has("start end");
    if (layout.has("duration") || layout.has("arrival")) {
        return false;
    }
    if (layout.dialect.separator == '|') {
        return own > 0 || (layout.has("jobid") && (timed || layout.has("state")));
    }
    return own > 1 && timed;
}

/// One that a spreadsheet writes too, so that the headings must say more for the table to be sacct's.
bool isCommonSeparator(const Dialect& dialect) {
    return dialect.longSeparator.empty() ? std::string_view(",;\t ").contains(dialect.separator)
                                         : isOneOf(trim(dialect.longSeparator), ", ;");
}

bool lacksHeader(Input& input) {
    return isBareSacctRow(firstLineOf(input.source())) &&
           (input.layout() == nullptr || !hasSacctHeader(*input.layout()));
}

TableLayout sacctLayout(Input& input) {
    const std::string_view first = firstLineOf(input.source());
    if (isXdmodRow(first)) {
        return {.dialect = {'|', false}, .headings = textsOf(split(xdmodColumns, " "))};
    }
    std::optional<TableLayout> layout = delimitedLayout(input.source());
    if (!layout && (input.layout() == nullptr || lacksHeader(input))) {
        throw InputError("sacct's header is missing, so the columns cannot be told apart",
                         "Export again without --noheader (-n), or add the names that were given to --format as the "
                         "first line, as in JobID|User|Submit|Elapsed.",
                         input.source().at());
    }
    if (!layout || isCommonSeparator(layout->dialect)) {
        layout = input.layout() != nullptr ? *input.layout() : layout;
    }
    Dialect& dialect = layout->dialect;
    if (dialect.longSeparator.empty() && (dialect.separator == ':' || dialect.separator == '-')) {
        throw InputError(fmt::format("the delimiter '{}' also occurs within sacct's times", dialect.separator),
                         sacctRemedy, input.source().at(layout->headerLine));
    }
    // With such a separator or a quoted header it may have been through a spreadsheet, which quotes.
    dialect.quoting = dialect.longSeparator.empty() && (isCommonSeparator(dialect) || first.starts_with('"'));
    return *layout;
}

} // namespace

bool isSacct(Input& input, FileKind /*expected*/) {
    if (input.isDocument()) {
        return isSacctJson(input.root());
    }
    const Source& source = input.source();
    if (isXdmodRow(firstLineOf(source)) || isPaddedSacct(source) || lacksHeader(input) ||
        (input.isTable() && hasSacctHeader(*input.layout()))) {
        return true;
    }
    const std::optional<TableLayout> layout = delimitedLayout(source);
    return layout && (!isCommonSeparator(layout->dialect) || layout->has("jobid state"));
}

Contents readSacct(const Reading& reading) {
    Input& input = reading.input;
    if (input.isDocument()) {
        return readSlurmJobs(sacctJsonTable(input), reading);
    }
    if (isPaddedSacct(input.source())) {
        return readSlurmJobs(paddedSacctTable(input.source(), reading.notes), reading);
    }
    const TableLayout layout = sacctLayout(input);
    return readSlurmJobs(Table(input.source(), layout, SacctRowRepair(layout)), reading);
}

} // namespace signalbox::formats
