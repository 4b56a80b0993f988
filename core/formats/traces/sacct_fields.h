#pragma once

#include <string_view>

namespace signalbox::formats {

inline constexpr const char* sacctRemedy = "Export with: sacct --allusers --parsable2 --starttime DATE "
                                           "--format=JobID,User,Partition,Submit,Eligible,Start,End,Elapsed,State,"
                                           "NNodes,NCPUS,AllocTRES,Timelimit,NodeList,JobName";

/// True for a heading exactly as sacct writes it. If `mayBeCut`, its beginning will do.
bool isSacctField(std::string_view heading, bool mayBeCut = false);

/// The whole of a heading that sacct cut to the width of its column; the heading itself if several begin so.
std::string_view completeSacctField(std::string_view heading);

/// The value of one key in a list such as "cpu=8,mem=64G"; empty if it has none.
std::string_view tresValue(std::string_view list, std::string_view key);

} // namespace signalbox::formats
