#include "core/formats/traces/sacct_rows.h"

#include "core/formats/text/dates.h"
#include "core/formats/text/strings.h"

namespace signalbox::formats {

SacctRowRepair::SacctRowRepair(const std::vector<std::string>& headings) : firstHeading_(headings.front()) {
    std::ranges::transform(headings, std::back_inserter(shapes_), shapeOf);
}

SacctRowRepair::Shape SacctRowRepair::shapeOf(std::string_view heading) {
    static constexpr std::array<std::pair<Shape, std::string_view>, 8> shapes{{
        {Shape::Name, "jobname submitline"},
        {Shape::Free, "comment admincomment systemcomment constraints workdir extra stdin stdout stderr licenses"},
        {Shape::JobId, "jobid jobidraw"},
        {Shape::Date, "submit eligible start end"},
        {Shape::Span, "elapsed cputime totalcpu usercpu systemcpu suspended timelimit reserved planned"},
        {Shape::Count, "ncpus nnodes alloccpus allocnodes reqcpus reqnodes ntasks uid gid priority elapsedraw "
                       "cputimeraw associd reqmem maxrss"},
        {Shape::State, "state"},
        {Shape::ExitCode, "exitcode derivedexitcode"},
    }};
    const auto* found =
        std::ranges::find_if(shapes, [&](const auto& entry) { return isOneOf(keyOf(heading), entry.second); });
    return found == shapes.end() ? Shape::Any : found->first;
}

bool SacctRowRepair::fits(Shape shape, std::string_view cell) {
    const bool numeric = !cell.empty() && isDigit(cell.front()) && !cell.contains(' ');
    switch (shape) {
    case Shape::JobId:
        return numeric;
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
    default:
        return true;
    }
}

/// True if the cells before the first free-text column are all there, and each fits its column.
bool SacctRowRepair::beginsRow(std::string_view line) const {
    if (line.starts_with(firstHeading_ + "|")) {
        return true;
    }
    for (const Shape shape : shapes_) {
        const std::size_t end = line.find('|');
        if (isFree(shape)) {
            return !isFree(shapes_.front());
        }
        if (end == std::string_view::npos || !fits(shape, trim(line.substr(0, end)))) {
            return false;
        }
        line.remove_prefix(end + 1);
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
        const auto width = static_cast<std::size_t>(std::ranges::count(*next, '|')) + 1;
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

/// Shares the surplus cells among the free columns so that every other column fits, by dynamic programming over the
/// number absorbed so far. Where several ways fit, a name takes them rather than a comment.
void SacctRowRepair::mergeCells(std::vector<std::string_view>& cells) const {
    constexpr std::size_t mostStates = 1U << 20U;
    const std::size_t surplus = cells.size() - shapes_.size();
    if (shapes_.size() * (surplus + 1) > mostStates) {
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
            const Step here{steps[column][taken].score, taken};
            if (isFree(shape)) {
                best.score += best.score != unreachable && shape == Shape::Name ? 1 : 0;
                best = here.score > best.score ? here : best;
                steps[column + 1][taken] = best;
            } else if (here.score != unreachable && fits(shape, cells[column + taken])) {
                // A filled cell of the right shape is better evidence than any number of empty ones.
                const bool isEvidence = shape != Shape::Any && !cells[column + taken].empty();
                steps[column + 1][taken] = {here.score + (isEvidence ? static_cast<int>(surplus) + 1 : 0), taken};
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
    joinLines(records);
    std::vector<std::string_view>& cells = records.cells();
    if (cells.size() > shapes_.size()) {
        mergeCells(cells);
    }
    if (cells.size() == shapes_.size()) {
        cells.back() = trim(cells.back()); // Blank lines may have been joined to it.
    }
}

} // namespace signalbox::formats
