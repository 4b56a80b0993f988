#include "core/formats/input_limits.h"
#include "core/formats/native/fields.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#define ENDPOINT(member) SIGNALBOX_MEMBER(EndpointEntry, e.member)

namespace signalbox::formats {
namespace {

constexpr Topic nodesTopic{"Nodes"};
constexpr Topic accessTopic{"How it is reached"};

const BackendKind& backendIn(const Situation& run) {
    const std::string name = run.valueOf("backend");
    return name.empty() ? backendKinds().front() : Access{.backend = backendNamed(name)}.kind();
}

bool whenBatchSystem(const Situation& run) {
    return backendIn(run).batchSystem;
}

Condition whenReached(std::vector<Reach> ways) {
    return
        [ways = std::move(ways)](const Situation& run) { return std::ranges::count(ways, backendIn(run).reach) > 0; };
}

Condition whenLaunchedBy(std::vector<Reach> ways) {
    return [reached = whenReached(std::move(ways))](const Situation& run) { return run.live && reached(run); };
}

/// ssh would take a name that begins with '-' for an option.
std::string checkedHost(std::string host, const Node& where) {
    if (host.starts_with('-') || std::ranges::any_of(host, [](unsigned char c) { return c <= ' '; })) {
        where.refuse(fmt::format("{} cannot be a host", shown(host)),
                     "A host has no blanks and does not begin with '-'; put options in `ssh_config`.");
    }
    return host;
}

std::vector<std::string> hostsFrom(const Node& node) {
    std::vector<std::string> hosts;
    for (const std::string& item : textsFrom(node)) {
        for (std::string& host : expandHostlist(item, limits::nodes - hosts.size(), node.line)) {
            hosts.push_back(checkedHost(std::move(host), node));
        }
    }
    return hosts;
}

std::vector<Outage> outagesFrom(const Node& node) {
    static const std::vector<std::string> keys{"at", "for"};
    std::vector<Outage> outages;
    for (const Node& item : itemsFrom(node)) {
        item.allowKeys("an outage", keys);
        if (!item["at"]) {
            item.refuse("an outage has no `at`", "Write it as {at: 10m, for: 2m}.");
        }
        outages.push_back({Time(timeFrom(item["at"])), item["for"] ? limitFrom(item["for"]) : forever});
    }
    return outages;
}

Node outagesNode(const std::vector<Outage>& outages) {
    Node list = Node::list();
    for (const Outage& outage : outages) {
        Node& item = list.items.emplace_back(Node::map());
        item.set("at", Node::scalar(timeText(outage.at.time_since_epoch())));
        item.set("for", outage.length == forever ? Node() : Node::scalar(timeText(outage.length)));
    }
    return list;
}

/// `true`, `false`, or a map.
std::optional<PilotSpec> pilotFrom(const Node& node) {
    static const std::vector<std::string> keys{"time", "nodes", "cpus", "total_cpus", "max", "idle"};
    if (node.isScalar() && !trim(node.text).starts_with('{')) {
        return codecs::flag.read(node) ? std::optional(PilotSpec()) : std::nullopt;
    }
    Node map = Node::map();
    map.items = membersFrom(node);
    map.allowKeys("`pilot`", keys);
    const auto positive = [&](const char* key, auto read) {
        using Value = decltype(read(node));
        const std::optional<Value> value = map[key] ? std::optional(read(map[key])) : std::nullopt;
        if (value == Value()) {
            map[key].refuse(fmt::format("a pilot's `{}` is 0", key), "Give more, or leave it out.");
        }
        return value;
    };
    const auto count = [](const Node& item) { return static_cast<std::uint32_t>(wholeFrom(item, 1, limits::nodes)); };
    PilotSpec pilot{.time = positive("time", codecs::time.read),
                    .cpus = positive("cpus", codecs::cpus.read),
                    .totalCpus = positive("total_cpus", codecs::cpus.read)};
    pilot.nodes = positive("nodes", count).value_or(pilot.nodes);
    pilot.max = positive("max", count).value_or(pilot.max);
    pilot.idle = map["idle"] ? timeFrom(map["idle"]) : pilot.idle;
    if (std::size_t{pilot.nodes} * pilot.max > limits::nodes) {
        node.refuse(fmt::format("its pilots could hold more than {} nodes", limits::nodes), "Lower `max` or `nodes`.");
    }
    return pilot;
}

Node pilotNode(const std::optional<PilotSpec>& pilot) {
    const PilotSpec usual;
    if (!pilot || *pilot == usual) {
        return codecs::flag.write(pilot.has_value());
    }
    Node map = Node::map();
    map.set("time", pilot->time ? codecs::time.write(*pilot->time) : Node());
    map.set("nodes", pilot->nodes != usual.nodes ? numberNode(pilot->nodes) : Node());
    map.set("cpus", pilot->cpus ? codecs::cpus.write(*pilot->cpus) : Node());
    map.set("total_cpus", pilot->totalCpus ? codecs::cpus.write(*pilot->totalCpus) : Node());
    map.set("max", pilot->max != usual.max ? numberNode(pilot->max) : Node());
    map.set("idle", pilot->idle != usual.idle ? codecs::time.write(pilot->idle) : Node());
    return map;
}

/// Text is split at blanks, as a shell would, since an argument may hold commas.
std::vector<std::string> argumentsFrom(const Node& node) {
    const bool isList = !node.isScalar() || trim(node.text).starts_with('[');
    return isList ? textsFrom(node) : textsOf(split(node.text, " \t\n"));
}

/// A map of any values, as JSON. It is written back as that text, which keeps "007" apart from 7.
std::string jsonObjectFrom(const Node& node) {
    Node map = Node::map();
    map.items = membersFrom(node);
    return map.items.empty() ? "" : toJson(map);
}

Field<EndpointEntry> hostsField() {
    Field<EndpointEntry> field = makeField(
        {"hosts", "A host for each node", "lab1, lab2", {"Hosts", accessTopic, whenReached({Reach::EachHost})}},
        ENDPOINT(declared.access.hosts), Codec{hostsFrom, textsNode});
    field.set = [setHosts = field.set](EndpointEntry& entry, const Node& node) {
        setHosts(entry, node);
        if (const std::size_t count = entry.declared.access.hosts.size(); count > 0) {
            entry.declared.nodes = static_cast<std::uint32_t>(count);
        }
    };
    return field;
}

Field<EndpointEntry> nodesField() {
    const auto implied = [](const EndpointEntry& entry) {
        return std::max<std::size_t>(entry.declared.access.hosts.size(), 1);
    };
    return {{"nodes", "How many identical nodes it has", "4", {"Nodes", nodesTopic}},
            [=](EndpointEntry& entry, const Node& node) {
                entry.declared.nodes =
                    static_cast<std::uint32_t>(node ? wholeFrom(node, 1, limits::nodes) : implied(entry));
            },
            [=](EndpointEntry& entry) {
                return entry.declared.nodes == 1 && implied(entry) == 1 ? Node() : numberNode(entry.declared.nodes);
            }};
}

Field<EndpointEntry> cpusField() {
    return {{"cpus", "CPUs of each node; a live run detects them if this is left out", "8", {"CPUs", nodesTopic}},
            [](EndpointEntry& entry, const Node& node) {
                entry.declared.perNode.cpus = node ? codecs::cpus.read(node) : Endpoint().perNode.cpus;
                entry.declared.cpusGiven = static_cast<bool>(node);
            },
            [](EndpointEntry& entry) {
                const Cpus cpus = entry.declared.perNode.cpus;
                return entry.declared.cpusGiven || cpus != Endpoint().perNode.cpus ? codecs::cpus.write(cpus) : Node();
            }};
}

Field<EndpointEntry> backendField(const BackendField& field) {
    const auto brings = [field](const Situation& run) {
        return run.live && std::ranges::count(backendIn(run).fields, field.name, &BackendField::name) > 0;
    };
    return {{std::string(field.name),
             std::string(field.summary),
             std::string(field.example),
             {std::string(field.title), accessTopic, brings}},
            [field](EndpointEntry& entry, const Node& node) {
                Access& access = entry.declared.access;
                if (!node) {
                    access.setField(field.name, "");
                } else if (field.type == BackendField::Type::Arguments) {
                    access.setFieldWords(field.name, argumentsFrom(node));
                } else {
                    access.setField(field.name,
                                    field.type == BackendField::Type::Text ? node.asText() : jsonObjectFrom(node));
                }
            },
            [field](EndpointEntry& entry) {
                const std::vector<std::string>& words = entry.declared.access.fieldWords(field.name);
                if (words.empty()) {
                    return Node();
                }
                return field.type == BackendField::Type::Arguments ? textsNode(words) : Node::scalar(words.front());
            }};
}

std::vector<Field<EndpointEntry>> withBackendFields(std::vector<Field<EndpointEntry>> fields) {
    std::ranges::transform(allBackendFields(), std::back_inserter(fields), backendField);
    return fields;
}

} // namespace

const std::vector<Field<EndpointEntry>>& fieldsOf(const EndpointEntry& /*kind*/) {
    using namespace codecs;
    using codecs::time;
    static const Codec<Bytes> capacity{
        [](const Node& node) { return keyOf(node.asText()) == "unlimited" ? Bytes::unlimited() : memoryFrom(node); },
        memory.write};
    static const Codec<Backend> backend{
        [](const Node& node) { return static_cast<Backend>(choiceFrom(node, backendNames())); },
        [](const Backend& value) { return Node::scalar(std::string(Access{.backend = value}.kind().name)); }};
    static const Codec<std::string> host{[](const Node& node) { return checkedHost(node.asText(), node); }, text.write};
    static const Codec<std::uint32_t> count{
        [](const Node& node) { return static_cast<std::uint32_t>(wholeFrom(node, 1, limits::tasks)); },
        [](const std::uint32_t& value) { return numberNode(value); }};
    static const Codec<std::uint32_t> weight{
        [](const Node& node) { return static_cast<std::uint32_t>(wholeFrom(node, 0, UINT32_MAX)); }, count.write};

    constexpr Topic identity{"Identity"};
    constexpr Topic placement{"Placement"};

    static const std::vector<Field<EndpointEntry>> fields = withBackendFields({
        makeField({"name", "Unique among the endpoints", "lab", {"Name", identity}}, ENDPOINT(declared.name), text),
        makeField({"group",
                   "Endpoints of one class share what is learned of run times",
                   "desktop",
                   {"Hardware class", identity}},
                  ENDPOINT(declared.group), text),
        makeField({"site", "Endpoints of one site share storage", "campus", {"Site", identity}},
                  ENDPOINT(declared.site), text),
        makeField(
            {"backend", "Where a live run starts its tasks", "ssh", {"Back end", accessTopic}, textsOf(backendNames())},
            ENDPOINT(declared.access.backend), backend),
        hostsField(),
        nodesField(),
        cpusField(),
        makeField({"memory", "Memory of each node", "32GiB", {"Memory", nodesTopic}}, ENDPOINT(declared.perNode.memory),
                  capacity),
        makeField({"gpus", "GPUs of each node", "2", {"GPUs", nodesTopic}}, ENDPOINT(declared.perNode.gpus), gpus),
        makeField({"bandwidth", "Network bandwidth of each node", "10Gbit/s", {"Bandwidth", nodesTopic}},
                  ENDPOINT(declared.perNode.bandwidth), rate),
        makeField({"far_memory",
                   "One pool of far memory for all its nodes",
                   "16GiB",
                   {"Shared far memory", nodesTopic, &Situation::farMemory}},
                  ENDPOINT(declared.farMemory), memory),
        makeField({"far_memory_per_node",
                   "Far memory that each node has to itself",
                   "1GiB",
                   {"Far memory of a node", nodesTopic, &Situation::farMemory}},
                  ENDPOINT(declared.farMemoryPerNode), memory),
        makeField({"partitions", "The partitions that it belongs to", "normal, debug", {"Partitions", placement}},
                  ENDPOINT(declared.partitions), texts),
        makeField({"features", "What a task's constraint may ask of its nodes", "ib, bigmem", {"Features", placement}},
                  ENDPOINT(declared.features), texts),
        makeField({"weight",
                   "The slurm strategy takes the nodes of lowest weight first",
                   "10",
                   {"Weight", placement, &Situation::clusterRules}},
                  ENDPOINT(declared.weight), weight),
        makeField({"launch_time",
                   "If given, it starts cold, and needs this long to get nodes",
                   "20s",
                   {"Cold-start time", placement}},
                  ENDPOINT(declared.launchTime), time),
        makeField({"idle_timeout",
                   "Idle time after which it goes cold",
                   "5m",
                   {"Idle timeout", placement, whenGiven("launch_time")}},
                  ENDPOINT(declared.idleTimeout), limit),
        makeField({"takes_files", "Whether transfers can reach it", "false", {"Accepts files", placement}},
                  ENDPOINT(declared.takesFiles), flag),
        makeField({"speed", "A task takes its duration divided by this", "1.5", {"Speed", simulationTopic}},
                  ENDPOINT(truth.speed), positive),
        makeField({"latency", "From sending a task to its start", "100ms", {"Latency", simulationTopic}},
                  ENDPOINT(truth.latency), time),
        makeField({"outages", "When it is down", "[{at: 10m, for: 2m}]", {"Outages", simulationTopic}},
                  ENDPOINT(truth.outages), Codec{outagesFrom, outagesNode}),
        makeField(
            {"import_times", "The time to import each package", "{numpy: 0.5s}", {"Import times", simulationTopic}},
            ENDPOINT(truth.importTimes), mapOf<codecs::time>()),
        makeField({"missing_imports", "Packages that it lacks", "tensorflow", {"Missing packages", simulationTopic}},
                  ENDPOINT(truth.missingImports), texts),
        makeField({"ssh_config",
                   "A file for ssh, in place of your own",
                   "~/.ssh/lab.conf",
                   {"SSH configuration", accessTopic, whenLaunchedBy({Reach::EachHost, Reach::LoginHost})}},
                  ENDPOINT(declared.access.sshConfig), text),
        makeField({"login",
                   "The SSH host that has the batch system's commands; by default this computer",
                   "login.example.org",
                   {"Login host", accessTopic, whenLaunchedBy({Reach::LoginHost})}},
                  ENDPOINT(declared.access.login), host),
        makeField({"time_limit",
                   "For tasks without a limit of their own",
                   "2h",
                   {"Default time limit", accessTopic, whenBatchSystem}},
                  ENDPOINT(declared.access.timeLimit), limit),
        makeField({"max_submitted",
                   "The most jobs in its queue at once",
                   "100",
                   {"Most jobs queued", accessTopic, whenBatchSystem}},
                  ENDPOINT(declared.access.maxSubmitted), count),
        makeField({"pilot",
                   "Run the tasks inside a few larger jobs",
                   "{time: 1h, max: 4}",
                   {"Pilot jobs", accessTopic, whenBatchSystem}},
                  ENDPOINT(declared.access.pilot), Codec{pilotFrom, pilotNode}),
        makeField({"workdir", "Where commands run and files are staged", "~/sweep", {"Working folder", liveTopic}},
                  ENDPOINT(declared.access.workdir), text),
        makeField({"shared_filesystem",
                   "It sees this computer's files, so nothing is staged",
                   "true",
                   {"Shared file system", liveTopic, whenReached({Reach::EachHost, Reach::LoginHost, Reach::Service})}},
                  ENDPOINT(declared.access.sharedFilesystem), flag),
        makeField({"env", "Environment variables of its tasks", "{OMP_NUM_THREADS: 1}", {"Environment", liveTopic}},
                  ENDPOINT(declared.access.env), mapOf<codecs::exactText>()),
        makeField(
            {"setup", "A shell command to run before each task", ". venv/bin/activate", {"Set-up command", liveTopic}},
            ENDPOINT(declared.access.setup), text),
        makeField({"shell", "The shell that runs its commands", "zsh", {"Shell", liveTopic}},
                  ENDPOINT(declared.access.shell), text),
    });
    return fields;
}

} // namespace signalbox::formats
