#include "core/formats/native/fields.h"

#include "core/formats/input_limits.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats::codecs {
namespace {

template <typename Amount>
Amount processorsFrom(const Node& node) {
    const double count = parseNumber(node.asText()).value_or(-1);
    if (count < 0 || count > limits::processors) {
        refuseNode(node, "a number of processors", "Give a number such as 8 or 0.5.");
    }
    return Amount::atMost(count);
}

Node durationNode(const Duration& value) {
    return Node::scalar(timeText(value));
}

} // namespace

const Codec<std::string> text{[](const Node& node) { return node.asText(); },
                              [](const std::string& value) { return Node::scalar(value); }};
const Codec<std::string> exactText{[](const Node& node) { return node.asExactText(); }, text.write};
const Codec<std::vector<std::string>> texts{textsFrom, textsNode};
const Codec<bool> flag{flagFrom, [](const bool& value) { return Node::scalar(value ? "true" : "false"); }};
const Codec<double> positive{positiveFrom, [](const double& value) { return numberNode(value); }};
const Codec<Duration> time{timeFrom, durationNode};
const Codec<Duration> limit{limitFrom, durationNode};
const Codec<Cpus> cpus{processorsFrom<Cpus>, [](const Cpus& value) { return numberNode(value.value()); }};
const Codec<Gpus> gpus{processorsFrom<Gpus>, [](const Gpus& value) { return numberNode(value.value()); }};
const Codec<Bytes> memory{memoryFrom, [](const Bytes& value) { return Node::scalar(bytesText(value)); }};
const Codec<BitRate> rate{rateFrom, [](const BitRate& value) { return Node::scalar(rateText(value)); }};

} // namespace signalbox::formats::codecs
