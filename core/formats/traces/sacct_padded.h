#pragma once

// sacct's layout without --parsable2: columns of fixed widths, which the line of dashes under the header shows.

#include "core/formats/reading.h"

namespace signalbox::formats {

bool isPaddedSacct(const Source& source);

/// Warns of each column in which sacct cut values short, and drops those that would mislead. Throws InputError if jobs
/// cannot be read without them.
Table paddedSacctTable(const Source& source, LoadNotes& notes);

} // namespace signalbox::formats
