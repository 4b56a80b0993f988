#pragma once

#include "core/formats/reading.h"
#include "core/model/task_fields.h"

namespace signalbox::formats {

/// Throws InputError, naming the near ones.
const TaskFieldInfo& taskFieldNamed(std::string_view name);
std::vector<std::string> taskFieldNames();
/// The units to offer, the usual one first; empty if there is no choice.
std::vector<std::string> unitsOf(Measure measure);

/// Where a table has one field.
struct BoundColumn {
    Column column;
    std::string unit;
    double scale = 1; ///< The seconds, bytes or processors that a bare 1 stands for.
    bool guessed = false;
};

/// Which column of a table holds each field of a task.
class TaskColumns {
public:
    /// A field comes from the mapping, else from the column of its own name, else from a guess among the headings that
    /// `mayGuess` allows. Throws InputError for a mapping that does not suit the table.
    TaskColumns(Table& table, const ColumnMapping& mapping, const HeadingTest& mayGuess);

    const BoundColumn& operator[](TaskField field) const { return fields_[static_cast<std::size_t>(field)]; }
    /// The columns that hold no field, no parameter, and none of logColumns().
    [[nodiscard]] const std::vector<Column>& others() const { return others_; }
    [[nodiscard]] const std::vector<Column>& parameters() const { return parameters_; }
    /// Every field that has a column.
    [[nodiscard]] ColumnMapping mapping() const;
    /// What was guessed, as "'Cores' as cpus"; empty if nothing was.
    [[nodiscard]] std::vector<std::string> guesses() const;
    [[nodiscard]] bool empty() const;

private:
    [[nodiscard]] Column named(std::string_view heading, std::string_view field) const;
    [[nodiscard]] Column matching(std::string_view key, Measure measure, const HeadingTest& allowed) const;
    void guessLoosely(Table& table, std::span<const bool> mapped, const HeadingTest& mayGuess);
    void chooseUnit(Table& table, const TaskFieldInfo& info, BoundColumn& bound) const;
    [[nodiscard]] bool taken(Column column) const;

    std::vector<std::string> headings_;
    Location header_;
    std::array<BoundColumn, taskFields.size()> fields_;
    std::vector<Column> others_;
    std::vector<Column> parameters_;
};

/// How a mapping names this column: by its heading if no other column shares it, else by its position.
std::string referenceTo(std::span<const std::string> headings, Column column);

/// True for the heading of a column that says what a job asks of a batch system.
bool isJobOption(std::string_view heading);

/// True for a heading that is no job option or parameter, and that no command in the source or the functions uses as
/// {heading}.
HeadingTest unusedInCommands(const Source& source, std::span<const FunctionEntry> functions);

} // namespace signalbox::formats
