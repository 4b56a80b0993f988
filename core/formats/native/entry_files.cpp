#include "core/formats/native/entries.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// The field that a column of endpoints or functions holds.
struct EntryColumn {
    Column column;
    std::string field;
    std::string unit;
    bool numeric = false;
};

/// The field with this key, or whose last part has it, as `min_ratio`; else empty.
std::string fieldWithKey(std::span<const FieldInfo> fields, std::string_view key) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> synonyms{{
        {"name", "endpoint function host hostname node nodename"},
        {"cpus", "cpu cores ncpus cpuspernode corespernode"},
        {"memory", "mem ram memorypernode"},
        {"gpus", "gpu ngpus gpuspernode"},
        {"nodes", "count nodecount nnodes"},
        {"partitions", "partition"},
        {"like", "like"},
    }};
    for (const FieldInfo& field : fields) {
        if (keyOf(field.name) == key) {
            return field.name;
        }
    }
    for (const FieldInfo& field : fields) {
        if (keyOf(field.name.substr(field.name.find('.') + 1)) == key) {
            return field.name;
        }
    }
    for (const auto& [field, others] : synonyms) {
        if (isOneOf(key, others) &&
            (field == "like" || std::ranges::find(fields, field, &FieldInfo::name) != fields.end())) {
            return std::string(field);
        }
    }
    return {};
}

std::vector<EntryColumn> entryColumns(Table& table, std::span<const FieldInfo> fields, LoadNotes& notes) {
    std::vector<EntryColumn> columns;
    const std::vector<std::string> names = textsOf(fields, &FieldInfo::name);
    for (std::size_t i = 0; i < table.headings().size(); ++i) {
        const std::string& heading = table.headings()[i];
        std::string field = fieldWithKey(fields, keyOf(heading));
        if (const std::optional<HeadingWithUnit> parts = splitUnit(heading); parts && field.empty()) {
            field = fieldWithKey(fields, parts->key);
        }
        if (field.empty()) {
            if (const std::string hint = suggestNames(heading, names); !heading.empty()) {
                notes.warn(table.header(), fmt::format("ignored the column {}.{}", shown(heading),
                                                       hint.starts_with("Did") ? " " + hint : ""));
            }
            continue;
        }
        const std::string last = field.substr(field.rfind('.') + 1);
        const bool measured = isOneOf(last, "memory far_memory far_memory_per_node launch_time idle_timeout latency "
                                            "time_limit duration slo iteration_time");
        const bool numeric = measured || isOneOf(last, "nodes cpus gpus bandwidth speed max_submitted min_ratio "
                                                       "steps_per_epoch converge iterations");
        if (numeric) {
            table.markNumeric(Column(i));
        }
        columns.push_back({Column(i), field, measured ? table.unitOf(Column(i)) : "", numeric});
    }
    return columns;
}

/// A table's rows as the list that a scenario would have.
Node entriesInTable(const Reading& reading, std::span<const FieldInfo> fields) {
    reading.input.readAsWritten();
    Table table = reading.input.table();
    const std::vector<EntryColumn> columns = entryColumns(table, fields, reading.notes);
    const bool named = std::ranges::find(columns, "name", &EntryColumn::field) != columns.end();
    if (!named && (columns.empty() || fields.data() != endpointFields().data())) {
        throw InputError("the table has no column 'name'", "Add one, with a different name in each row.",
                         table.header());
    }
    Node list = Node::list();
    while (table.next()) {
        table.checkShape();
        if (table.isTotal()) {
            ++reading.notes.skipped;
            reading.notes.problems.push_back({table.here(), "it is a row of totals"});
            reading.notes.warn(table.here(), "skipped a row of totals.");
            continue;
        }
        Node& entry = list.items.emplace_back(Node::map());
        entry.line = static_cast<std::uint32_t>(table.line());
        entry.set("name", named ? Node() : Node::scalar(fmt::format("endpoint-{}", list.items.size())));
        for (const auto& [column, field, unit, numeric] : columns) {
            const std::string_view cell = numeric ? table.plain(column) : table.text(column);
            // "none" is a value of the limits.
            if (!cell.empty() && cell != "-" && !(numeric && lower(cell) != "none" && table.isAbsent(column))) {
                Node value = Node::scalar(fmt::format("{}{}", cell, parseNumber(cell) ? unit : ""));
                if (field == "command") {
                    value.text = table.exactText(column);
                    value.quoted = true;
                }
                value.line = entry.line;
                entry.set(field, std::move(value));
            }
        }
    }
    return list;
}

Node entriesIn(const Reading& reading, std::string_view key, std::span<const FieldInfo> fields) {
    Node entries = reading.input.isDocument() ? reading.input.document() : entriesInTable(reading, fields);
    if (entries.isMap()) {
        entries = Node(entries[key]);
    }
    if (entries.items.empty()) {
        throw InputError(fmt::format("the file lists no {}", key), "Add one, or check that this is the right file.");
    }
    return entries;
}

/// The headings of a table, or the keys of the first items of a list.
std::vector<std::string> namesInList(Input& input) {
    constexpr std::size_t sampledItems = 400;
    if (input.isTable()) {
        return input.layout()->headings;
    }
    std::vector<std::string> keys;
    for (const Node& item : input.root().items | std::views::take(sampledItems)) {
        std::ranges::transform(item.items, std::back_inserter(keys), &Node::key);
    }
    return keys;
}

/// A map is one if it has the key, and either is expected to be one or has only the `allowed` keys.
bool isListOf(FileKind kind, Input& input, FileKind expected, std::string_view allowed) {
    const Node& root = input.root();
    const auto isAllowed = [&](const Node& item) { return isOneOf(keyOf(item.key), allowed); };
    return root.isMap() ? root[nameOf(kind)] && (expected == kind || std::ranges::all_of(root.items, isAllowed))
                        : kindOfList(input, expected) == kind;
}

} // namespace

FileKind kindOfList(Input& input, FileKind expected) {
    if (!input.isTable() && !input.root().isList()) {
        return FileKind::Unknown;
    }
    const std::vector<std::string> names = namesInList(input);
    const auto hasAny = [&](std::string_view keys) {
        return std::ranges::any_of(names, [&](std::string_view name) {
            const std::optional<HeadingWithUnit> parts = splitUnit(name);
            return isOneOf(keyOf(name), keys) || (parts && isOneOf(parts->key, keys));
        });
    };
    if (expected == FileKind::Trace || hasAny("arrival after args submit submittime start starttime")) {
        return FileKind::Trace;
    }
    if (expected == FileKind::Endpoints || expected == FileKind::Functions) {
        return expected;
    }
    if (hasAny("name") && !hasAny("function id user") &&
        hasAny("duration command python imports slo farminratio minratio far training trainingmode stages like")) {
        return FileKind::Functions;
    }
    const bool timed = hasAny("function duration command user runtime elapsed time");
    return hasAny("name endpoint host hostname node nodename backend site speed launchtime farmemory") && !timed
               ? FileKind::Endpoints
               : FileKind::Trace;
}

bool isEndpointList(Input& input, FileKind expected) {
    return isListOf(FileKind::Endpoints, input, expected, "endpoints links schema");
}

bool isFunctionList(Input& input, FileKind expected) {
    return isListOf(FileKind::Functions, input, expected, "functions schema");
}

Contents readEndpoints(const Reading& reading) {
    Input& input = reading.input;
    return {.endpoints = endpointsFrom(entriesIn(reading, "endpoints", endpointFields()), input.source().folder()),
            .links = input.isDocument() ? linksFrom(input.document()["links"]) : std::vector<Link>()};
}

Contents readFunctions(const Reading& reading) {
    return {.functions =
                functionsFrom(entriesIn(reading, "functions", functionFields()), reading.input.source().folder())};
}

} // namespace signalbox::formats
