#include "core/formats/traces/sacct_rows.h"

#include "core/formats/text/dates.h"
#include "core/formats/text/strings.h"

#include <set>

namespace signalbox::formats {

namespace {

bool hasClosedBrackets(std::string_view cell) {
    return std::ranges::count(cell, '[') == std::ranges::count(cell, ']');
}

/// True for KEY=VALUE items with no key twice, so that one list does not run into the next.
bool isTresList(std::string_view cell) {
    std::set<std::string_view> keys;
    return !cell.starts_with(',') && !cell.ends_with(',') && !cell.contains(",,") &&
           std::ranges::all_of(split(cell, ","), [&](std::string_view item) {
               return item.contains('=') && keys.insert(item.substr(0, item.find('='))).second;
           });
}

/// True if the text has one item, or several that each pass the test.
bool isCommaList(std::string_view cell, bool (*isItem)(std::string_view)) {
    return !cell.contains(',') ||
           (!cell.starts_with(',') && !cell.ends_with(',') && !cell.contains(' ') && !cell.contains('=') &&
            !cell.contains(':') && std::ranges::all_of(split(cell, ","), isItem));
}

} // namespace

SacctRowRepair::SacctRowRepair(const TableLayout& layout)
    : firstHeading_(layout.headings.front()),
      separator_(layout.dialect.longSeparator.empty() ? std::string(1, layout.dialect.separator)
                                                      : layout.dialect.longSeparator) {
    std::ranges::transform(layout.headings, std::back_inserter(shapes_), shapeOf);
}

SacctRowRepair::Shape SacctRowRepair::shapeOf(std::string_view heading) {
    static constexpr std::array<std::pair<Shape, std::string_view>, 12> shapes{{
        {Shape::Name, "jobname submitline"},
        {Shape::Free, "comment admincomment systemcomment constraints workdir extra stdin stdout stderr licenses"},
        {Shape::JobId, "jobid jobidraw"},
        {Shape::Date, "submit eligible start end"},
        {Shape::Span, "elapsed cputime totalcpu usercpu systemcpu suspended timelimit reserved planned"},
        {Shape::Count, "ncpus nnodes alloccpus allocnodes reqcpus reqnodes ntasks uid gid priority elapsedraw "
                       "cputimeraw associd reqmem maxrss"},
        {Shape::State, "state"},
        {Shape::ExitCode, "exitcode derivedexitcode"},
        {Shape::Tres, "alloctres reqtres"},
        {Shape::Hosts, "nodelist"},
        {Shape::Flags, "flags"},
        {Shape::Partitions, "partition reqgres allocgres"},
    }};
    if (heading.starts_with("TRESUsage")) {
        return Shape::Tres;
    }
    const auto* found =
        std::ranges::find_if(shapes, [&](const auto& entry) { return isOneOf(keyOf(heading), entry.second); });
    return found == shapes.end() ? Shape::Any : found->first;
}

bool SacctRowRepair::fits(Shape shape, std::string_view cell) {
    const bool numeric = !cell.empty() && isDigit(cell.front()) && !cell.contains(' ');
    switch (shape) {
    case Shape::JobId:
        return numeric && hasClosedBrackets(cell) &&
               (!cell.contains(',') || (cell.ends_with(']') && cell.find('[') < cell.find(',')));
    case Shape::Date:
        return isOneOf(cell, "Unknown None") || parseDate(cell) || allDigits(cell);
    case Shape::Span:
        return cell.empty() || (numeric && cell.contains(':')) || isOneOf(cell, "UNLIMITED Partition_Limit INVALID");
    case Shape::Count:
        return cell.empty() || (numeric && !cell.contains(':'));
    case Shape::State:
        return cell.size() >= 2 && std::ranges::all_of(cell.substr(0, cell.find(' ')), [](char c) {
                   return (c >= 'A' && c <= 'Z') || c == '_' || c == '+';
               });
    case Shape::ExitCode:
        return cell.empty() || (numeric && cell.contains(':'));
    case Shape::Tres:
        return isTresList(cell);
    case Shape::Hosts:
        return hasClosedBrackets(cell) &&
               isCommaList(cell, [](std::string_view host) { return std::ranges::any_of(host, isDigit); });
    case Shape::Flags:
        return isCommaList(
            cell, [](std::string_view flag) { return flag.starts_with("Sched") || flag.starts_with("Start"); });
    case Shape::Partitions:
        return !cell.contains(',') || !(cell.starts_with(',') || cell.ends_with(','));
    default:
        return true;
    }
}

bool SacctRowRepair::mayHoldSeparator(Shape shape) const {
    return separator_ == "," && (shape == Shape::JobId || shape == Shape::Tres || shape == Shape::Hosts ||
                                 shape == Shape::Flags || shape == Shape::Partitions);
}

/// True if the cells before the first free-text column are all there, and each fits its column.
bool SacctRowRepair::beginsRow(std::string_view line) const {
    if (line.starts_with(firstHeading_ + separator_)) {
        return true;
    }
    for (const Shape shape : shapes_) {
        const std::size_t end = line.find(separator_);
        if (isFree(shape)) {
            return !isFree(shapes_.front());
        }
        if (end == std::string_view::npos || !fits(shape, trim(line.substr(0, end)))) {
            return false;
        }
        line.remove_prefix(end + separator_.size());
    }
    return true;
}

void SacctRowRepair::joinLines(Records& records) const {
    constexpr int mostLines = 1000;
    for (int joined = 0; joined < mostLines; ++joined) {
        const std::optional<std::string_view> next = records.lines().peek();
        const std::size_t had = records.cells().size();
        if (!next || (had >= shapes_.size() && !isFree(shapes_.back()))) {
            return;
        }
        std::size_t width = 1;
        for (std::size_t at = next->find(separator_); at != std::string_view::npos;
             at = next->find(separator_, at + separator_.size())) {
            ++width;
        }
        // After a complete row, only a line of few cells can be the rest of its last cell. A longer one is a damaged
        // row, which must be counted as skipped.
        const bool continues = had < shapes_.size()
                                   ? width < shapes_.size() || (!isFree(shapes_.front()) && !beginsRow(*next))
                                   : width * 2 <= shapes_.size() && !beginsRow(*next);
        const bool brokeInText = had >= shapes_.size() || std::ranges::any_of(std::span(shapes_).first(had), isFree);
        if (!continues || !brokeInText) {
            return;
        }
        records.extend();
    }
}

/// Shares the surplus cells among the free columns and the lists so that every column fits, by dynamic programming over
/// the number absorbed so far. Where several ways fit, a list takes them rather than a name, and that than a comment.
void SacctRowRepair::mergeCells(std::vector<std::string_view>& cells) const {
    constexpr std::size_t mostStates = 1U << 20U;
    constexpr std::size_t mostCommas = 300; // Trying every run of them costs their cube.
    const std::size_t surplus = cells.size() - shapes_.size();
    if (shapes_.size() * (surplus + 1) > mostStates || (separator_ == "," && surplus > mostCommas)) {
        return;
    }
    constexpr int unreachable = -1;
    struct Step {
        int score = unreachable;
        std::size_t from = 0;
    };
    std::vector<std::vector<Step>> steps(shapes_.size() + 1, std::vector<Step>(surplus + 1));
    steps[0][0].score = 0;
    for (std::size_t column = 0; column < shapes_.size(); ++column) {
        const Shape shape = shapes_[column];
        Step best;
        for (std::size_t taken = 0; taken <= surplus; ++taken) {
            if (isFree(shape)) {
                const Step here{steps[column][taken].score, taken};
                best.score += best.score != unreachable && shape == Shape::Name ? 1 : 0;
                best = here.score > best.score ? here : best;
                steps[column + 1][taken] = best;
                continue;
            }
            for (std::size_t from = mayHoldSeparator(shape) ? 0 : taken; from <= taken; ++from) {
                const std::string_view cell(cells[column + from].begin(), cells[column + taken].end());
                if (steps[column][from].score == unreachable || !fits(shape, cell)) {
                    continue;
                }
                // A filled cell of the right shape is better evidence than any number of absorbed ones.
                const bool filled = shape == Shape::Tres ? cell.contains("cpu=") : !cell.empty();
                const std::size_t evidence = isStrict(shape) && filled ? 2 * surplus + 1 : 0;
                const std::size_t absorbed = shape == Shape::Partitions ? 0 : 2 * (taken - from);
                const int score = steps[column][from].score + static_cast<int>(evidence + absorbed);
                if (score > steps[column + 1][taken].score) {
                    steps[column + 1][taken] = {score, from};
                }
            }
        }
    }
    if (steps.back().back().score == unreachable) {
        return;
    }
    std::vector<std::string_view> merged(shapes_.size());
    for (std::size_t column = shapes_.size(), taken = surplus; column > 0; --column) {
        const std::size_t from = steps[column][taken].from;
        merged[column - 1] = {cells[column - 1 + from].begin(), cells[column - 1 + taken].end()};
        taken = from;
    }
    cells = std::move(merged);
}

void SacctRowRepair::operator()(Records& records) const {
    if (!records.dialect().quoting) {
        joinLines(records);
    } else if (records.raw().contains('"') || separator_ == " ") {
        return;
    }
    std::vector<std::string_view>& cells = records.cells();
    if (cells.size() > shapes_.size()) {
        mergeCells(cells);
    }
    if (cells.size() == shapes_.size()) {
        cells.back() = trim(cells.back()); // Blank lines may have been joined to it.
    }
}

} // namespace signalbox::formats
