#include "core/formats/native/scenario_file.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// Calls `visit` with the two keys and the value of each entry of a map of maps.
void forEachPair(const Node& outer,
                 const std::function<void(const std::string&, const std::string&, const Node&)>& visit) {
    for (const Node& first : membersFrom(outer)) {
        for (const Node& second : membersFrom(first)) {
            visit(first.key, second.key, second);
        }
    }
}

} // namespace

bool isTransferModel(Input& input, FileKind /*expected*/) {
    return input.root()["sizes"].isMap() || input.root()["weights"].isMap();
}

bool isImportModel(Input& input, FileKind /*expected*/) {
    return static_cast<bool>(input.root()["import_times"]);
}

std::vector<TransferPrior> transferPriorsFrom(const Node& root) {
    std::vector<TransferPrior> priors;
    std::map<std::pair<std::string, std::string>, std::size_t> positions;
    const auto priorFor = [&](const std::string& from, const std::string& to) -> TransferPrior& {
        const auto [entry, added] = positions.try_emplace({from, to}, priors.size());
        return added ? priors.emplace_back(TransferPrior{from, to}) : priors[entry->second];
    };
    std::map<std::pair<std::string, std::string>, std::vector<Node>> timesOf;
    forEachPair(root["times"],
                [&](const auto& from, const auto& to, const Node& times) { timesOf[{from, to}] = times.items; });
    forEachPair(root["sizes"], [&](const auto& from, const auto& to, const Node& sizes) {
        const std::vector<Node>& times = timesOf[{from, to}];
        if (!sizes.isList() || times.size() != sizes.items.size()) {
            sizes.refuse(
                fmt::format("the sizes and times from {} to {} are not lists of one length", shown(from), shown(to)),
                "Give a time for each size.");
        }
        TransferPrior& prior = priorFor(from, to);
        for (std::size_t i = 0; i < times.size(); ++i) {
            const std::optional<Bytes> size = parseBytes(sizes.items[i].text, Bytes(1));
            if (!size) {
                refuseNode(sizes.items[i], "a size", "Give bytes.");
            }
            prior.samples.push_back({*size, timeFrom(times[i])});
        }
    });
    forEachPair(root["weights"], [&](const auto& from, const auto& to, const Node& weights) {
        std::array<double, 3> values{};
        if (weights.items.size() != values.size()) {
            weights.refuse(fmt::format("the weights from {} to {} are not three numbers", shown(from), shown(to)),
                           "Give those of 1, bytes and ln(bytes).");
        }
        // Delta stores them as a column: three lists of one number.
        std::ranges::transform(weights.items, values.begin(), [](const Node& item) {
            return numberFrom(item.items.size() == 1 ? item.items[0] : item);
        });
        priorFor(from, to).weights = values;
    });
    return priors;
}

std::vector<ImportPrior> importPriorsFrom(const Node& root) {
    std::vector<ImportPrior> priors;
    forEachPair(root["import_times"], [&](const auto& package, const auto& group, const Node& time) {
        priors.push_back({package, group, timeFrom(time)});
    });
    return priors;
}

Node nodeOf(const Priors& priors) {
    Node root = Node::map();
    for (const TransferPrior& prior : priors.transfers) {
        const auto setPair = [&](std::string_view key, const auto& values, const auto& write) {
            root.submap(key).submap(prior.from).set(prior.to, Node::listOf(values, write));
        };
        setPair("sizes", prior.samples,
                [](const TransferSample& sample) { return Node::scalar(std::to_string(sample.size.steps())); });
        setPair("times", prior.samples,
                [](const TransferSample& sample) { return Node::scalar(secondsText(sample.time)); });
        if (prior.weights) {
            setPair("weights", *prior.weights, numberNode);
        }
    }
    for (const ImportPrior& prior : priors.imports) {
        root.submap("import_times").submap(prior.package).set(prior.group, Node::scalar(secondsText(prior.time)));
    }
    return root.items.empty() ? Node() : root;
}

bool isModelSetting(std::string_view setting) {
    return setting == "transfer_model" || setting == "import_model";
}

void loadModel(Priors& priors, std::string_view setting, const std::string& path) {
    const bool transfers = setting == "transfer_model";
    const Node root = path.empty() ? Node() : parseDocument(Source::fromFile(path));
    locateErrors({path}, [&] {
        if (!path.empty() &&
            !(transfers ? root["sizes"] || root["weights"] : static_cast<bool>(root["import_times"]))) {
            throw InputError(fmt::format("this is no file for {}", setting),
                             transfers ? "It needs the keys sizes and times, or weights."
                                       : "It needs the key import_times.");
        }
        if (transfers) {
            priors.transfers = transferPriorsFrom(root);
        } else {
            priors.imports = importPriorsFrom(root);
        }
    });
}

} // namespace signalbox::formats
