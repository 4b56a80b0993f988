#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

bool isSwf(Input& input, FileKind expected);
Contents readSwf(const Reading& reading);

/// Columns that mark a table as sacct's, as keyOf() spells them.
inline constexpr std::string_view sacctHeadings =
    "jobidraw alloccpus alloctres allocnodes reqtres reqcpus reqnodes reqgres eligible elapsedraw cputimeraw cputime "
    "timelimitraw totalcpu maxrss nodelist nnodes ncpus reqmem";
bool isSacct(Input& input, FileKind expected);
Contents readSacct(const Reading& reading);
bool isSqueue(Input& input, FileKind expected);
Contents readSqueue(const Reading& reading);

bool isCommandList(Input& input, FileKind expected);
Contents readCommands(const Reading& reading);
/// True for one without its header.
bool isBareJoblog(Input& input, FileKind expected);
Contents readJoblog(const Reading& reading);
Contents readNextflow(const Reading& reading);
bool isWfFormat(Input& input, FileKind expected);
Contents readWfFormat(const Reading& reading);

bool isBatsimWorkload(Input& input, FileKind expected);
Contents readBatsimWorkload(const Reading& reading);
Contents readBatsimJobs(const Reading& reading);

/// Any of a day's three tables; the other two are found beside it.
Contents readAzure2019(const Reading& reading);
Contents readAzure2021(const Reading& reading);
/// The path itself, or for a folder of Azure's tables its first table of invocations.
std::filesystem::path traceFileIn(const std::filesystem::path& path);

Contents readAlibabaPods(const Reading& reading);
bool isPhilly(Input& input, FileKind expected);
Contents readPhilly(const Reading& reading);
Contents readHelios(const Reading& reading);
Contents readMuri(const Reading& reading);
Contents readTiresias(const Reading& reading);
Contents readCfm(const Reading& reading);

} // namespace signalbox::formats
