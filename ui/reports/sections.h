#pragma once

// The parts that the reports of a run and of a comparison share.

#include "ui/reports/reports.h"

namespace signalbox::ui {

void addParagraph(Document& document, const QString& text,
                  block::Paragraph::Weight weight = block::Paragraph::Weight::Body);
/// The first `mostRows`, and a line that counts the rest. Nothing if it has no rows.
void addTable(Document& document, Table table, std::size_t mostRows = 15);
/// False for a breakdown that has one row, or nearly as many as there are tasks.
bool worthListing(const Table& slices, const Totals& totals);
/// Two to a row, or one across the page if it is left over. Empty ones are left out.
void addCharts(Document& document, std::vector<Chart> charts);

/// What the readers of a cluster's description did not model.
void addIgnored(Document& document, const RunInfo& info);
void addNotes(Document& document, const QString& notes);
/// `facts` are rows of name and value to put first.
void addInputs(Document& document, const Snapshot& run, const std::vector<std::pair<QString, QString>>& facts);
/// Under a heading, or a sentence in its place if it has no rows.
void addFailureTable(Document& document, Table failures, std::size_t mostRows = 15);
/// Why tasks did not complete, by kind, with an example of each.
Table failureTable(const Snapshot& run);
void addReproduction(Document& document, const std::vector<const RunInfo*>& runs, const std::filesystem::path& session);

} // namespace signalbox::ui
