#pragma once

#include <string_view>

namespace signalbox::test {

/// Six jobs over a midnight, one of each fate, in sacct's format. They hold 16, 2.5, 2, 0, 1.5 and 0 CPU hours, and
/// those that started waited 0, 1, 2 and 0.5 hours. At most, n1 has 4 CPUs in use, n2 has 3 and n3 has 2.
inline constexpr std::string_view smallLog =
    "JobID|User|Account|QOS|Partition|Submit|Start|End|Elapsed|State|ExitCode|NNodes|NCPUS|AllocTRES|Timelimit|"
    "NodeList\n"
    "1|ann|physics|normal|main|2026-03-01T22:00:00|2026-03-01T22:00:00|2026-03-02T02:00:00|04:00:00|COMPLETED|0:0|"
    "1|4|cpu=4|08:00:00|n1\n"
    "2|ann|physics|high|main|2026-03-01T22:00:00|2026-03-01T23:00:00|2026-03-01T23:30:00|00:30:00|FAILED|3:0|"
    "2|5|cpu=5,gres/gpu=2|02:00:00|n[2-3]\n"
    "3|bob|biology|normal|main|2026-03-02T00:00:00|2026-03-02T02:00:00|2026-03-02T03:00:00|01:00:00|TIMEOUT|0:15|"
    "1|2|cpu=2|01:00:00|n1\n"
    "4|bob|biology|normal|main|2026-03-02T00:30:00|None|2026-03-02T01:00:00|00:00:00|CANCELLED by 5|0:0|"
    "1|1||01:00:00|None assigned\n"
    "5|bob|biology|normal|main|2026-03-02T02:00:00|2026-03-02T02:30:00|Unknown|01:30:00|RUNNING|0:0|"
    "1|1|cpu=1|09:00:00|n2\n"
    "6|<b>cy|physics|normal|main|2026-03-02T03:30:00|Unknown|Unknown|00:00:00|PENDING|0:0|"
    "1|8||01:00:00|None assigned\n";

} // namespace signalbox::test
