#pragma once

// What passes between the loader and the reader of one format. It is not for use outside core/formats.

#include "core/formats/inspect.h"
#include "core/formats/submission.h"
#include "core/formats/text/node.h"
#include "core/formats/text/table.h"

namespace signalbox::formats {

/// A source, parsed as a table or a document when first asked, so that recognising and reading share the work.
class Input {
public:
    explicit Input(Source source) : source_(std::move(source)) {}

    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] const std::string& name() const { return source_.name(); }
    /// Null if it does not seem to be a table.
    const TableLayout* layout();
    /// Throws InputError unless it is a table with these blank-separated headings, as keyOf() spells them.
    Table table(std::string_view required = {});
    /// Throws InputError unless it is YAML or JSON.
    const Node& document();

    /// True if it seems to be YAML or JSON.
    bool isDocument();
    /// True if it has a layout, and is neither a document nor a shell script.
    bool isTable();
    /// The document if it seems to be one, else a null node.
    const Node& root();

    /// Keeps control characters, for text that may hold commands or their values. Call it before taking a table or a
    /// layout. Throws InputError for a NUL within a line, unless the format gives it a meaning.
    void readAsWritten(bool allowNul = false);

private:
    Source source_;
    std::optional<std::optional<TableLayout>> layout_;
    std::optional<Node> document_;
    std::optional<bool> isDocument_;
};

/// Counted from the first arrival.
struct TimeWindow {
    Duration from{};
    Duration to = forever;

    bool operator==(const TimeWindow&) const = default;
};

struct ReadOptions {
    ColumnMapping columns;
    std::span<const FunctionEntry> functions;
    Settings settings;
    std::uint64_t seed = 1;
    TimeWindow window;                        ///< A reader whose whole trace would be too large applies it.
    const SubmissionTarget* target = nullptr; ///< Set for tasks that join a run.
    bool wholeLog = false;                    ///< Keep the jobs that never started.
};

/// What one file gave.
struct Contents {
    std::shared_ptr<Workload> tasks;
    std::vector<EndpointEntry> endpoints; ///< Of a trace: the machine that it describes.
    std::vector<Link> links;
    std::vector<FunctionEntry> functions;
    Settings settings;
    std::map<std::string, Location, std::less<>> settingLocations;
    ColumnMapping columns;
    ClusterRules rules;
    bool windowApplied = false;
};

struct Reading {
    Input& input;
    const ReadOptions& options;
    LoadNotes& notes;
};

/// A row of the table of formats.
struct Format {
    FormatInfo info;
    /// Null for a scenario or a model, which the loader reads itself.
    Contents (*read)(const Reading&) = nullptr;
    /// A table with all of these headings, as keyOf() spells them, is of this format. '|' separates alternatives.
    std::string_view headings;
    /// The test for a format that headings alone cannot tell. It is asked only if no earlier row has matched.
    bool (*matches)(Input& input, FileKind expected) = nullptr;

    /// Adds the file's name to errors, and notes a guessed encoding.
    Contents readFrom(const Reading& reading) const;
};

const std::vector<Format>& allFormats();
/// Throws InputError, naming the near ones.
const Format& formatNamed(std::string_view name);
/// The first format that matches, or null. `expected` decides for a file that could be of several kinds.
const Format* recognize(Input& input, FileKind expected = FileKind::Unknown);
/// As recognize(), but throws InputError for an empty or unknown file.
const Format& requireFormat(Input& input, FileKind expected = FileKind::Unknown);

struct Inspected {
    FormatInfo format;
    LoadedScenario loaded;
};

/// As loadScenario() with this one file, but it also takes a model file, and makes up no endpoints.
Inspected loadAnyFile(const std::filesystem::path& path, const LoadRequest& options);

/// Warns if the source's encoding had to be guessed.
void noteEncoding(const Source& source, LoadNotes& notes);

/// A cluster for a trace that describes none. Its nodes fit the largest task, and it has as many as the log had busy at
/// once or, without a log, as the tasks would keep 80% busy. It is in every partition that the tasks name.
EndpointEntry machineFor(const Scenario& scenario);

/// Text whose encoding was guessed may name and describe things, but must never reach a command. Gives the number of a
/// line whose text would; 0 if there is none.
std::size_t recodedLineIn(const Scenario& scenario, const Recoding& recoding);

[[noreturn]] void refuseRecoded(const Location& where);

} // namespace signalbox::formats
