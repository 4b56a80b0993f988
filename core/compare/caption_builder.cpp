#include "core/compare/caption_builder.h"

#include "core/compare/change.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

namespace signalbox {

void CaptionBuilder::say(TaskId task, std::string ofOne, std::string ofMany) {
    const auto same = std::ranges::find(sentences_, ofOne, &Sentence::ofOne);
    if (same == sentences_.end() || ofMany.empty()) {
        sentences_.push_back({{nameOf(task)}, std::move(ofOne), std::move(ofMany)});
    } else if (std::ranges::count(same->names, nameOf(task)) == 0) {
        same->names.push_back(nameOf(task));
    }
}

void CaptionBuilder::add(std::string sentence) {
    if (std::ranges::count(sentences_, sentence, &Sentence::ofOne) == 0) {
        sentences_.push_back({.ofOne = std::move(sentence)});
    }
}

std::string CaptionBuilder::nameOf(TaskId task) const {
    if (task.index() >= inputs_.taskCount()) {
        return "another";
    }
    std::string name = inputs_.taskName(task);
    return std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? fmt::format("#{}", name) : name;
}

std::string CaptionBuilder::text() const {
    std::vector<std::string> texts;
    texts.reserve(sentences_.size() + 1);
    for (const auto& [names, ofOne, ofMany] : sentences_) {
        texts.push_back(names.empty() ? ofOne
                                      : fmt::format("{} {}.", listInWords(names), names.size() > 1 ? ofMany : ofOne));
    }
    if (!conclusion_.empty()) {
        texts.push_back(conclusion_);
    }
    return fmt::to_string(fmt::join(texts, " "));
}

} // namespace signalbox
