#include "core/agent/journal.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/load.h"
#include "core/live/control/control_protocol.h"
#include "core/predict/models.h"
#include "core/store/event_codec.h"
#include "core/store/input_codec.h"
#include "core/store/summary_codec.h"
#include "tests/fuzz/targets.h"

#include <zstd.h>

#include <fstream>

namespace signalbox::fuzz {
namespace {

const RunInputs& sampleRun() {
    static const RunInputs inputs(
        loadScenario(
            {.scenarioText = "{endpoints: [{name: lab, site: s}], functions: [f], tasks: [{id: a, function: f}, ls]}"})
            .scenario,
        Mode::Live);
    return inputs;
}

/// A parser that refuses by throwing `Refusal`.
template <typename Refusal>
Target refusingBy(std::string name, const std::function<void(std::string_view)>& parse,
                  std::vector<std::string> seeds) {
    const auto run = [parse](std::string_view input) {
        try {
            parse(input);
            return true;
        } catch (const Refusal&) {
            return false;
        }
    };
    return {std::move(name), run, std::move(seeds)};
}

/// In two pieces, as a socket may deliver it.
void readFrames(std::string_view stream) {
    agent::FrameReader reader;
    for (const std::string_view piece : {stream.substr(0, stream.size() / 2), stream.substr(stream.size() / 2)}) {
        reader.feed(piece);
        while (const std::optional<agent::Message> message = reader.next()) {
            std::string frame;
            std::string again;
            agent::appendFrame(frame, *message);
            agent::appendFrame(again, agent::decodeFrame(frame).value());
            require(frame == again, "a message reads back as it was written");
        }
    }
}

std::string frameSeed() {
    std::string stream;
    for (const agent::Message& message : std::vector<agent::Message>{
             agent::Hello(), agent::Launch{.key = {1, 1}, .script = "true", .env = {"A=b"}, .devices = {"0"}},
             agent::Ended{.key = {1, 1}, .status = 3, .text = "no"}, agent::Beat{.milliCpus = 1500}, agent::Finish()}) {
        agent::appendFrame(stream, message);
    }
    return stream;
}

void openJournal(std::string_view bytes) {
    const agent::Journal journal(writeScratch("journal", bytes), "boot");
    require(!journal.identity().empty() || !bytes.empty(), "a new journal has an identity");
}

std::string journalSeed() {
    const std::filesystem::path path = writeScratch("journal", "");
    agent::Journal journal(path, "boot");
    journal.accept({1, 1});
    journal.accept({2, 1});
    journal.end({.key = {1, 1}});
    journal.close();
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

void readControlLine(std::string_view line) {
    TaskFinder finder;
    if (!reachesOut(line)) {
        parseControlCall(QByteArrayView(line).toByteArray(), sampleRun(), finder);
    }
}

/// The first byte picks the kind of blob. The rest is compressed here, or few inputs would get past the checksum.
void readBlob(std::string_view input) {
    const std::string blob = archive::compress(input.substr(input.empty() ? 0 : 1));
    RunSummary summary;
    static const InputBlobs sound = encodeInput(sampleRun().scenario());
    switch (input.empty() ? 0 : static_cast<unsigned char>(input.front()) % 5) {
    case 0:
        decodeEventBlock(blob);
        break;
    case 1:
        decodeTotals(blob);
        break;
    case 2:
        decodeOverview(blob, summary);
        break;
    case 3:
        decodeScenario({sound.kind, blob, sound.tasks});
        break;
    default:
        decodeScenario({sound.kind, sound.head, blob});
    }
}

std::vector<std::string> blobSeeds() {
    EventBlockWriter events;
    events.add(std::vector<Event>{{timeAt(1), TaskArrived{TaskId(0)}}, {timeAt(2), TaskEnded{TaskId(0)}}});
    const InputBlobs inputs = encodeInput(sampleRun().scenario());
    std::vector<std::string> seeds;
    for (const std::string& blob : {events.take(), encodeTotals({}), encodeOverview({}), inputs.head, inputs.tasks}) {
        const std::string_view frame = std::string_view(blob).substr(1);
        std::string seed(1 + ZSTD_getFrameContentSize(frame.data(), frame.size()), static_cast<char>(seeds.size()));
        ZSTD_decompress(seed.data() + 1, seed.size() - 1, frame.data(), frame.size());
        seeds.push_back(std::move(seed));
    }
    return seeds;
}

Models modelsFrom(std::string_view learned) {
    return {sampleRun().sharedCatalog(), {}, {.learned = std::string(learned)}};
}

std::string modelsSeed() {
    Models models = modelsFrom("");
    models.learnRunTime(sampleRun().task(TaskId(0)), GroupId(0), fromSeconds(2));
    models.runTimes().attemptEnded(sampleRun().task(TaskId(0)), GroupId(0), Exit::Succeeded, 2, false, models);
    models.runTimes().taskEnded(sampleRun().task(TaskId(0)), timeAt(2));
    models.learnTransfer(SiteId(0), SiteId(1), {Bytes(5), fromSeconds(1)});
    models.learnImport("numpy", GroupId(0), fromSeconds(1));
    return models.save();
}

void readModels(std::string_view learned) {
    const Models models = modelsFrom(learned);
    require(models.runTime(sampleRun().task(TaskId(0)), GroupId(0)).value_or(Duration{}) >= Duration{},
            "a run time is not negative");
    const auto predicted = models.predictRunTime(sampleRun().task(TaskId(0)), GroupId(0), Time());
    require(!predicted || predicted->median() >= 0, "a predicted run time is not negative");
    require(models.transferTime(SiteId(0), SiteId(1), Bytes(9)) >= Duration{}, "a transfer time is not negative");
}

/// Nothing is run: this only builds the text.
void expandTemplate(std::string_view command) {
    const auto none = [](std::string_view) { return std::optional<std::vector<std::string>>(); };
    require(expandCommand(command, none) == command, "a command without known names stays as it is");
    expandCommand(command, [](std::string_view) { return std::vector<std::string>{"plain"}; });
    takesAnyValues(command);
    expandCommand(command,
                  [](std::string_view name) { return std::vector<std::string>{std::string(name), "it's $a"}; });
}

} // namespace

std::vector<Target> protocolTargets() {
    return {
        refusingBy<agent::ProtocolError>("agent-frames", readFrames, {frameSeed()}),
        refusingBy<InputError>("agent-journal", openJournal, {journalSeed()}),
        refusingBy<InputError>(
            "control-socket", readControlLine,
            {R"({"op": "submit", "tasks": [{"id": "b", "command": "true", "cpus": 2, "after": ["a"]}]})",
             R"({"op": "cancel", "tasks": ["a", 2], "version": 1})", R"({"op": "status", "tasks": ["a"]})",
             R"({"op": "block", "endpoint": "lab", "function": "f"})"}),
        refusingBy<InputError>("session-blobs", readBlob, blobSeeds()),
        refusingBy<InputError>("learned-models", readModels, {modelsSeed()}),
        refusingBy<InputError>("command-template", expandTemplate,
                               {"a {x} '{y}' \"$({z})\" ${h} \\{x} <<E\n{x}\nE",
                                "ssh -p 2 h \"sh -ec 'eval a {x}'\" <<-'E' | sh\necho {y} $(cat {z})\n\tE"}),
    };
}

} // namespace signalbox::fuzz
