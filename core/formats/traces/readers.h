#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

bool looksLikeSwf(const Source& source);
Contents readSwf(const Reading& reading);

/// Columns that mark a table as sacct's, as keyOf() spells them.
inline constexpr std::string_view sacctHeadings =
    "jobidraw alloccpus alloctres allocnodes reqtres reqcpus reqnodes reqgres eligible elapsedraw cputimeraw cputime "
    "timelimitraw totalcpu maxrss nodelist nnodes ncpus reqmem";
bool hasSacctHeader(const TableLayout& layout);
/// True for sacct's output without a header, or padded into columns.
bool looksLikeBareSacct(const Source& source);
Contents readSacct(const Reading& reading);

bool looksLikeCommands(const Source& source);
Contents readCommands(const Reading& reading);
Contents readJoblog(const Reading& reading);
Contents readNextflow(const Reading& reading);
Contents readWfFormat(const Reading& reading);

Contents readBatsimWorkload(const Reading& reading);
Contents readBatsimJobs(const Reading& reading);

/// Any of a day's three tables; the other two are found beside it.
Contents readAzure2019(const Reading& reading);
Contents readAzure2021(const Reading& reading);
/// The path itself, or for a folder of Azure's tables its first table of invocations.
std::filesystem::path traceFileIn(const std::filesystem::path& path);

Contents readAlibabaPods(const Reading& reading);
Contents readPhilly(const Reading& reading);
Contents readHelios(const Reading& reading);
Contents readMuri(const Reading& reading);
Contents readTiresias(const Reading& reading);
Contents readCfm(const Reading& reading);

} // namespace signalbox::formats
