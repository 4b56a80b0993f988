#include "core/agent/machine.h"

#include "core/agent/container.h"
#include "core/agent/devices.h"
#include "core/agent/spawn.h"
#include "core/agent/system_text.h"

#include <poll.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace signalbox::agent {
namespace {

/// A pipe on which nvidia-smi prints each GPU's use in percent; none if it is not installed.
posix::Fd queryGpus() {
    try {
        posix::FdPair pipe = posix::makePipe();
        spawn({"nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"}, {},
              {.out = pipe.theirs.get()});
        return std::move(pipe.ours);
    } catch (const std::system_error&) {
        return {};
    }
}

std::size_t countGpus() {
    constexpr int timeoutMs = 15'000;
    const posix::Fd query = queryGpus();
    std::string answer;
    pollfd wanted{.fd = query.get(), .events = POLLIN, .revents = 0};
    for (bool ended = !query; !ended && ::poll(&wanted, 1, timeoutMs) > 0;) {
        answer += posix::readSome(query.get(), ended);
    }
    return gpuPercentages(answer).size();
}

long countCpus() {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                 : ::sysconf(_SC_NPROCESSORS_ONLN);
}

} // namespace

std::string describeMachine() {
    utsname system{};
    ::uname(&system);
    const std::string memory = posix::readWhole("/proc/meminfo");
    const ContainerLimits limits =
        containerLimits(posix::readWhole("/proc/self/cgroup"), posix::readWhole("/proc/self/mountinfo"));
    std::ostringstream text;
    text << "protocol " << protocolVersion << "\nsystem " << system.sysname << ' ' << system.machine << "\ncpus "
         << std::min(static_cast<std::uint64_t>(countCpus()), limits.cpus) << "\nmemory "
         << std::min(numberAfter(memory, "MemTotal:") * kibibyte, limits.memory) << "\nswap "
         << numberAfter(readProc("meminfo"), "SwapTotal:") * kibibyte << "\ngpus " << countGpus() << '\n';
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        text << "visible-gpus " << devicesNamedBy(visible).size() << '\n';
    }
    return text.str();
}

std::uint64_t countOutOfMemoryKills() {
    return numberAfter(posix::readWhole("/proc/vmstat"), "oom_kill ");
}

UsageMeter::Counters UsageMeter::readCounters() {
    constexpr std::uint64_t sectorSize = 512;
    Counters counters{.at = posix::Clock::now()};
    const std::string stat = posix::readWhole("/proc/stat");
    for (const auto& row : readTable(stat.substr(0, stat.find('\n')))) {
        counters.busyTicks = sumOf(row, {1, 2, 3, 6, 7}); // User, nice, system and both kinds of interrupt.
    }
    for (const auto& row : readTable(posix::readWhole("/proc/diskstats"))) {
        // Partitions and mapped volumes have no device, and would count the same bytes again.
        if (row.size() > 2 && ::access(("/sys/block/" + row[2] + "/device").c_str(), F_OK) == 0) {
            counters.diskBytes += sumOf(row, {5, 9}) * sectorSize;
        }
    }
    for (const auto& row : readTable(posix::readWhole("/proc/net/dev"))) {
        if (!row.empty() && row[0] != "lo") {
            counters.networkBytes += sumOf(row, {1, 9});
        }
    }
    return counters;
}

void UsageMeter::measureGpus() {
    if (gpuQuery_) {
        bool ended = false;
        for (std::string_view bytes = "?"; !bytes.empty();) {
            bytes = posix::readSome(gpuQuery_.get(), ended);
            gpuAnswer_ += bytes;
        }
        if (!ended) {
            return;
        }
        milliGpus_.reset();
        for (const std::optional<std::uint64_t>& percent : gpuPercentages(std::exchange(gpuAnswer_, {}))) {
            if (percent) {
                milliGpus_ = milliGpus_.value_or(0) + *percent * 10;
            }
        }
    }
    if (!gpuToolMissing_) {
        gpuQuery_ = queryGpus();
        gpuToolMissing_ = !gpuQuery_;
    }
}

Beat UsageMeter::measure() {
    const Counters now = readCounters();
    const Counters before = std::exchange(last_, now);
    const double seconds = std::max(std::chrono::duration<double>(now.at - before.at).count(), 1e-3);
    const auto rate = [&](std::uint64_t Counters::* counter, double scale) {
        const std::uint64_t growth = now.*counter - std::min(now.*counter, before.*counter);
        return static_cast<std::uint64_t>(static_cast<double>(growth) * scale / seconds);
    };
    const std::string memory = posix::readWhole("/proc/meminfo");
    measureGpus();
    return {
        .milliCpus = rate(&Counters::busyTicks, 1000.0 / static_cast<double>(::sysconf(_SC_CLK_TCK))),
        .memory = (numberAfter(memory, "MemTotal:") - numberAfter(memory, "MemAvailable:")) * kibibyte,
        .swap = (numberAfter(memory, "SwapTotal:") - numberAfter(memory, "SwapFree:")) * kibibyte,
        .diskBitRate = rate(&Counters::diskBytes, 8),
        .networkBitRate = rate(&Counters::networkBytes, 8),
        .hasGpus = milliGpus_.has_value(),
        .milliGpus = milliGpus_.value_or(0),
    };
}

} // namespace signalbox::agent
