#include "core/formats/traces/sacct_padded.h"

#include "core/formats/traces/sacct_fields.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// Cuts lines at the gaps in a line of dashes.
class FixedColumns {
public:
    explicit FixedColumns(std::string_view rule) {
        for (const std::string_view dashes : split(rule, " ")) {
            spans_.push_back({static_cast<std::size_t>(dashes.data() - rule.data()), dashes.size()});
        }
    }

    [[nodiscard]] std::size_t width(std::size_t column) const { return spans_[column].width; }

    /// sacct does not cut a number or an elapsed time that is too wide. It pushes the rest of the line to the right.
    [[nodiscard]] std::vector<std::string_view> cells(std::string_view line) const {
        std::vector<std::string_view> cells;
        std::size_t pushed = 0;
        for (const auto& [start, width] : spans_) {
            const std::size_t from = std::min(start + pushed, line.size());
            const std::size_t end = std::min(line.find(' ', from + width), line.size());
            pushed += end - std::min(end, from + width);
            cells.push_back(trim(line.substr(from, end - from)));
        }
        return cells;
    }

private:
    struct Span {
        std::size_t start;
        std::size_t width;
    };

    std::vector<Span> spans_;
};

struct PaddedHeader {
    std::string_view line;
    std::string_view rule;
    std::vector<std::string> headings;
};

/// It may stand below the command that was typed.
std::optional<PaddedHeader> findPaddedHeader(const Source& source) {
    constexpr std::size_t sampledLines = 8;
    const std::vector<std::string_view> lines = firstLines(source, sampledLines);
    for (std::size_t i = 1; i < lines.size(); ++i) {
        if (lines[i].find_first_not_of("- ") != std::string_view::npos) {
            continue;
        }
        const std::vector<std::string_view> words = split(lines[i - 1], " ");
        const auto known = std::ranges::count_if(words, [](std::string_view word) { return isSacctField(word, true); });
        const bool ofJobs = std::ranges::any_of(
            words, [](std::string_view word) { return isOneOf(word, "JobID JobIDRaw Submit Elapsed ElapsedRaw"); });
        if (ofJobs && words.size() > 1 && words.size() == split(lines[i], " ").size() &&
            known * 4 > std::ssize(words) * 3) {
            return PaddedHeader{lines[i - 1], lines[i], textsOf(words, completeSacctField)};
        }
    }
    return std::nullopt;
}

/// The rows of a padded export, as sacct --parsable2 would have given them.
class PaddedRows {
public:
    PaddedRows(const Source& source, const PaddedHeader& header) : source_(source), columns_(header.rule) {
        std::ranges::transform(header.headings, std::back_inserter(keys_), keyOf);
        Lines lines(source);
        for (bool below = false; const std::optional<std::string_view> line = lines.next();) {
            if (below && trim(*line) != trim(header.line) && line->find_first_not_of("- ") != std::string_view::npos) {
                rows_.emplace_back(*line, lines.number());
            }
            below = below || line->data() == header.rule.data();
        }
    }

    [[nodiscard]] std::size_t size() const { return rows_.size(); }

    void checkCuts(const std::vector<std::string>& headings, LoadNotes& notes) const {
        std::vector<std::size_t> counts(keys_.size());
        for (const auto& [text, line] : rows_) {
            const std::vector<std::string_view> cells = columns_.cells(text);
            for (std::size_t i = 0; i < cells.size(); ++i) {
                if (isCut(i, cells[i]) && isNeeded(i, cells)) {
                    throw InputError(
                        fmt::format("sacct cut {} short in the column {}, {}", shown(cells[i]), shown(headings[i]),
                                    isId(i) ? "so that a job cannot be told from a step" : "which a job needs"),
                        fmt::format("Export with --parsable2, or widen the column, as in --format={}%60.", headings[i]),
                        source_.at(line));
                }
                counts[i] += isCut(i, cells[i]) ? 1 : 0;
            }
        }
        for (std::size_t i = 0; i < counts.size(); ++i) {
            if (counts[i] > 0) {
                notes.warn(source_.at(),
                           fmt::format("sacct cut {} short in the column {}{}. Export with --parsable2 to keep them.",
                                       counted(counts[i], "value"), shown(headings[i]),
                                       isTres(i) ? ", so GPUs and memory may be missing" : ""));
            }
        }
    }

    std::size_t operator()(std::size_t index, std::vector<std::string>& made) const {
        const std::vector<std::string_view> cells = columns_.cells(rows_[index].first);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            made[i] = isCut(i, cells[i]) ? usablePart(i, cells[i]) : cells[i];
            if (isId(i) && isCut(i, cells[i]) && isStep(cells).value_or(false)) {
                made[i] += ".step";
            }
        }
        return rows_[index].second;
    }

private:
    [[nodiscard]] bool isId(std::size_t column) const { return isOneOf(keys_[column], "jobid jobidraw"); }
    [[nodiscard]] bool isTres(std::size_t column) const { return isOneOf(keys_[column], "alloctres reqtres"); }

    /// A date is cut without a mark.
    [[nodiscard]] bool isCut(std::size_t column, std::string_view cell) const {
        constexpr std::string_view date = "2024-01-01T00:00:00";
        return cell.size() == columns_.width(column) &&
               (cell.ends_with('+') || (cell.size() < date.size() && cell.find('-') == date.find('-') &&
                                        isOneOf(keys_[column], "submit eligible start end")));
    }

    /// None if the row does not show it.
    [[nodiscard]] std::optional<bool> isStep(const std::vector<std::string_view>& cells) const {
        std::optional<bool> step;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (isOneOf(keys_[i], "user uid group partition timelimit timelimitraw qos")) { // Steps have none.
                step = step.value_or(true) && cells[i].empty();
            } else if (isId(i) && (cells[i].contains('.') || !isCut(i, cells[i]))) {
                return cells[i].contains('.');
            }
        }
        const auto name = static_cast<std::size_t>(std::ranges::find(keys_, "jobname") - keys_.begin());
        return !step && name < cells.size() && isOneOf(cells[name], "batch extern interacti+ interactive") ? true
                                                                                                           : step;
    }

    [[nodiscard]] bool isNeeded(std::size_t column, const std::vector<std::string_view>& cells) const {
        const std::optional<bool> step = isStep(cells);
        if (isId(column) || step.value_or(false)) {
            return !step;
        }
        if (isTres(column)) {
            const auto givesCpus = [](const std::string& key) { return isOneOf(key, "ncpus alloccpus reqcpus"); };
            return std::ranges::none_of(keys_, givesCpus) &&
                   tresValue(usablePart(column, cells[column]), "cpu").empty();
        }
        return isOneOf(keys_[column], "submit eligible start end elapsed elapsedraw ncpus alloccpus nnodes allocnodes");
    }

    /// A name is of use even when it is cut, and so are the whole items of a list. Half of any other value is not.
    [[nodiscard]] std::string_view usablePart(std::size_t column, std::string_view cell) const {
        if (isTres(column)) {
            return cell.substr(0, cell.contains(',') ? cell.rfind(',') : 0);
        }
        if (const std::size_t colon = cell.find(':'); keys_[column] == "timelimit" && cell.contains('-')) {
            // Limits are whole minutes, so "10-00:00:+" has lost nothing.
            return colon != std::string_view::npos && colon + 3 < cell.size() ? cell.substr(0, colon + 3) : "";
        }
        return isId(column) || isOneOf(keys_[column], "jobname user account qos partition cluster state") ? cell : "";
    }

    const Source& source_;
    FixedColumns columns_;
    std::vector<std::string> keys_;
    std::vector<std::pair<std::string_view, std::size_t>> rows_; ///< The text and number of each line.
};

} // namespace

bool isPaddedSacct(const Source& source) {
    return findPaddedHeader(source).has_value();
}

Table paddedSacctTable(const Source& source, LoadNotes& notes) {
    const PaddedHeader header = findPaddedHeader(source).value();
    PaddedRows rows(source, header);
    rows.checkCuts(header.headings, notes);
    const std::size_t count = rows.size();
    return {source.name(), header.headings, count, std::move(rows)};
}

} // namespace signalbox::formats
