#include "core/formats/traces/sacct_fields.h"

#include "core/formats/text/strings.h"

namespace signalbox::formats {
namespace {

const std::vector<std::string_view>& sacctFields() {
    static const std::vector<std::string_view> fields = split(
        "Account AdminComment AllocCPUS AllocGRES AllocNodes AllocTRES AssocID BlockID CPUTime CPUTimeRAW Cluster "
        "Comment Constraints ConsumedEnergy ConsumedEnergyRaw Container DBIndex DerivedExitCode Elapsed ElapsedRaw "
        "Eligible End Exclusive ExitCode Extra FailedNode Flags GID Group JobID JobIDRaw JobName Layout Licenses "
        "McsLabel NCPUS NNodes NTasks NodeList Partition Planned PlannedCPU PlannedCPURAW Priority QOS QOSRAW QOSREQ "
        "Reason ReqCPUS ReqGRES ReqMem ReqNodes ReqTRES Reservation ReservationId Reserved Restarts ResvCPU ResvCPURAW "
        "SLUID Start State StdErr StdIn StdOut Submit SubmitLine Suspended SystemCPU SystemComment Timelimit "
        "TimelimitRaw TotalCPU UID User UserCPU WCKey WCKeyID WorkDir",
        " ");
    return fields;
}

} // namespace

bool isSacctField(std::string_view heading, bool mayBeCut) {
    static const std::vector<std::string_view> families = split(
        "AveCPU AveDisk AvePages AveRSS AveVMSize MaxDisk MaxPages MaxRSS MaxVMSize MinCPU ReqCPUFreq TRESUsage", " ");
    const auto matches = [&](std::string_view field) {
        return field == heading || (mayBeCut && !heading.empty() && field.starts_with(heading));
    };
    return std::ranges::any_of(sacctFields(), matches) || std::ranges::any_of(families, [&](std::string_view family) {
               return heading.starts_with(family) || matches(family);
           });
}

std::string_view completeSacctField(std::string_view heading) {
    const auto begins = [&](std::string_view field) { return field.starts_with(heading); };
    return std::ranges::count_if(sacctFields(), begins) == 1 ? *std::ranges::find_if(sacctFields(), begins) : heading;
}

std::string_view tresValue(std::string_view list, std::string_view key) {
    for (std::size_t at = list.find(key); at != std::string_view::npos; at = list.find(key, at + 1)) {
        const std::string_view rest = list.substr(at + key.size());
        if ((at == 0 || list[at - 1] == ',') && rest.starts_with('=')) {
            return rest.substr(0, rest.find(',')).substr(1);
        }
    }
    return {};
}

} // namespace signalbox::formats
