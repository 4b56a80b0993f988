#pragma once

#include "core/formats/text/source.h"

#include <map>

namespace signalbox::collect {

/// A table of an export, which later answers of the same command add to. The first text that it is given sets its
/// columns. Its rows are in the order of their keys.
class KeptTable {
public:
    /// What is known of the rows with one key, and of the job steps below them.
    struct Entry {
        std::string lines;
        std::string time; ///< The first part of its key.
        std::string name; ///< The second.
        bool unfinished = false;
    };
    using Wanted = std::function<bool(const std::string& key)>;

    /// Each key column is given as the blank-separated headings that it may have, as keyOf() spells them: a time, a
    /// name, and any others.
    explicit KeptTable(std::vector<std::string_view> keyColumns) : keyColumns_(std::move(keyColumns)) {}

    /// Takes the rows, each in place of those that have its key, and gives their keys. Throws InputError, and changes
    /// nothing, unless the text has a header with the key columns.
    std::vector<std::string> merge(const formats::Source& source, const Wanted& wanted = {});

    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    [[nodiscard]] std::map<std::string, Entry>& entries() { return entries_; }
    [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
    [[nodiscard]] std::string text() const;

private:
    std::vector<std::string_view> keyColumns_;
    std::vector<std::string> headings_;
    std::map<std::string, Entry> entries_;
};

} // namespace signalbox::collect
