#include "ui/reports/export.h"

#include "core/analysis/cut.h"
#include "core/export/exports.h"
#include "core/model/errors.h"
#include "core/run/dated.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

constexpr QSize loneFigureSize(900, 420);

template <typename Subject>
Figure namedFigure(std::span<const NamedFigure<Subject>> figures, const Subject& subject, const std::string& key) {
    std::vector<std::string> keys;
    for (const NamedFigure<Subject>& figure : figures) {
        if (key.empty() || key == figure.key) {
            return figure.make(subject, loneFigureSize);
        }
        keys.emplace_back(figure.key);
    }
    throw InputError("there is no chart named '" + key + "'", suggestNames(key, keys));
}

void writeData(std::ostream& out, const RunResult& run, ExportFormat format) {
    const Snapshot& snapshot = *run.snapshot;
    if (format == ExportFormat::Csv) {
        writeTasksCsv(out, snapshot);
    } else if (format == ExportFormat::AttemptsCsv) {
        writeAttemptsCsv(out, snapshot);
    } else if (format == ExportFormat::Json) {
        writeRunJson(out, run.info, snapshot.totals);
    } else if (format == ExportFormat::SeriesJson) {
        writeSeriesJson(out, snapshot);
    } else {
        writePerfettoTrace(out, snapshot);
    }
}

void writeData(std::ostream& out, const Comparison& comparison, ExportFormat format) {
    (format == ExportFormat::Csv ? writeComparisonCsv : writeComparisonJson)(out, comparison);
}

/// With its dates, and cut to the range.
RunResult partToExport(RunResult run, const std::optional<TimeRange>& range) {
    run.snapshot = dated(run.snapshot, run.info);
    if (range) {
        run.snapshot = cutTo(*run.snapshot, *range);
    }
    return run;
}

} // namespace

std::span<const FormatSpec> exportFormats() {
    static constexpr FormatSpec formats[] = {
        {ExportFormat::Html, ".html", "Report, as one web page", "Report, as one web page", true, Depth::Full},
        {ExportFormat::Pdf, ".pdf", "Report, to print", "Report, to print", true, Depth::Full},
        {ExportFormat::Csv, ".csv", "A row for each task", "A row for each strategy", false, Depth::Tasks},
        {ExportFormat::AttemptsCsv, ".attempts.csv", "A row for each attempt", nullptr, false, Depth::Full},
        {ExportFormat::Json, ".json", "Totals", "Totals of each run", false, Depth::Tasks},
        {ExportFormat::SeriesJson, ".series.json", "Curves of the run and of each node", nullptr, false, Depth::Full},
        {ExportFormat::Trace, ".trace.json", "Timeline, for Perfetto", nullptr, false, Depth::Full},
        {ExportFormat::Svg, ".svg", "One chart, as a drawing", "One chart, as a drawing", true, Depth::Full},
        {ExportFormat::Png, ".png", "One chart, as an image", "One chart, as an image", true, Depth::Full},
    };
    return formats;
}

const FormatSpec& formatOf(const std::filesystem::path& file) {
    const QString name = pathText(file.filename());
    const FormatSpec* found = nullptr;
    QStringList suffixes;
    for (const FormatSpec& spec : exportFormats()) {
        suffixes << qs(spec.suffix);
        if (name.endsWith(suffixes.back(), Qt::CaseInsensitive) &&
            (found == nullptr || spec.suffix.size() > found->suffix.size())) {
            found = &spec;
        }
    }
    if (found == nullptr) {
        throw InputError("the name does not say what to write",
                         "End it with one of " + suffixes.join(' ').toStdString() + '.', {file.string()});
    }
    return *found;
}

std::function<void()> prepareExport(const ReportSubject& subject, const ExportRequest& request) {
    const FormatSpec& spec = formatOf(request.file);
    const auto* run = std::get_if<RunResult>(&subject);
    const auto* comparison = std::get_if<Comparison>(&subject);
    if (comparison != nullptr && spec.ofComparison == nullptr) {
        throw InputError("a " + std::string(spec.suffix) + " file holds one run, not a comparison",
                         "Choose a single run.", {request.file.string()});
    }
    if (run != nullptr && run->snapshot->depth < spec.depth) {
        throw InputError("the run is still being read", "Try again once its tasks are shown.");
    }
    std::optional<RunResult> part;
    if (run != nullptr) {
        run = &part.emplace(partToExport(*run, request.range));
    }
    const ExportFormat format = spec.format;
    const std::filesystem::path& file = request.file;
    if (format == ExportFormat::Html || format == ExportFormat::Pdf) {
        Document document =
            run != nullptr ? runReport(*run, request.report) : comparisonReport(*comparison, request.report);
        return [document = std::move(document), format, file, paper = request.paper] {
            writeBytes(file, format == ExportFormat::Html ? toHtml(document) : toPdf(document, paper));
        };
    }
    if (spec.drawn) {
        Figure figure = run != nullptr ? namedFigure(runFigures(), *run, request.chart)
                                       : namedFigure(comparisonFigures(), *comparison, request.chart);
        return [figure = std::move(figure), format, file] {
            writeBytes(file, format == ExportFormat::Svg ? toSvg(figure) : toPng(figure));
        };
    }
    writeFile(file, [&](std::ostream& out) {
        run != nullptr ? writeData(out, *run, format) : writeData(out, *comparison, format);
    });
    return [] {};
}

} // namespace signalbox::ui
