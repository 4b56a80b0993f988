#include "core/live/template_check.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

constexpr std::size_t mostTemplateWarnings = 20;
/// The tasks of one function nearly always have the same columns and arguments.
constexpr std::size_t mostInspectedTasks = 100;

/// True if they differ by one letter or one swap of neighbours at most, whatever their case.
bool differByATypo(std::string_view a, std::string_view b) {
    const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
    const std::size_t longest = std::max(a.size(), b.size());
    while (!a.empty() && !b.empty() && same(a.front(), b.front())) {
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    while (!a.empty() && !b.empty() && same(a.back(), b.back())) {
        a.remove_suffix(1);
        b.remove_suffix(1);
    }
    const bool swapped = a.size() == 2 && b.size() == 2 && same(a[0], b[1]) && same(a[1], b[0]);
    // Any two short names are that near.
    return (a.empty() && b.empty()) || swapped || (longest >= 3 && a.size() <= 1 && b.size() <= 1);
}

} // namespace

TemplateCheck::TemplateCheck(const RunInputs& inputs, std::string_view shell) : inputs_(inputs) {
    const auto& endpoints = inputs.catalog().endpoints();
    hasBourneEndpoint_ = std::ranges::any_of(endpoints, [&](const Endpoint& endpoint) {
        return isBourneShell(endpoint.access.shell.empty() ? shell : endpoint.access.shell);
    });
}

TemplateCheck::FunctionFacts& TemplateCheck::factsOf(FunctionId function) {
    const auto [found, isNew] = functions_.try_emplace(function);
    if (isNew) {
        const Function& declared = inputs_.catalog()[function];
        found->second.bourne = declared.shell.empty() ? hasBourneEndpoint_ : isBourneShell(declared.shell);
        found->second.safe = found->second.bourne && takesAnyValues(declared.command);
    }
    return found->second;
}

void TemplateCheck::check(const Task& task) {
    const bool own = task.command != nullptr;
    const std::string& command = commandOf(task, inputs_.catalog()[task.function]);
    if (!command.contains('{') || (own && task.command->literal)) {
        return;
    }
    FunctionFacts& facts = factsOf(task.function);
    const bool inspect = own || facts.inspected++ < mostInspectedTasks;
    if (!inspect && facts.safe) {
        return;
    }
    const TaskValues values = valuesBeforeLaunch(inputs_, task);
    bool onlyPlainWords = true;
    for (const std::string_view name : bracedNames(command)) {
        const std::optional<TaskValues::Words> words = values(name);
        onlyPlainWords = onlyPlainWords && (!words || std::ranges::all_of(*words, isPlainWord));
        if (!inspect || warnings_.size() >= mostTemplateWarnings || warnedOf_.contains(name)) {
            continue;
        }
        if (!words) {
            warnIfMisspelt(task, command, name, values);
        } else if (task.hasPlainCommand()) {
            warnIfFilled(task, name, values);
        }
    }
    try {
        if (!onlyPlainWords) {
            expandCommand(command, std::cref(values), facts.bourne);
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("in task '{}', {}", inputs_.taskName(task.id), error.cause()), error.remedy());
    }
}

void TemplateCheck::warnIfFilled(const Task& task, std::string_view name, const TaskValues& values) {
    if (fillsAny(task.command->text, [&](std::string_view asked) { return asked == name; })) {
        warnedOf_.emplace(name);
        warnings_.push_back(
            {.level = LogLevel::Warning,
             .task = task.id,
             .text = fmt::format("{{{}}} is replaced in each command by the task's own value, in this one by "
                                 "'{}'. If the braces belong to the command, set templates=false.",
                                 name, fmt::join(*values(name), " "))});
    }
}

void TemplateCheck::warnIfMisspelt(const Task& task, std::string_view text, std::string_view name,
                                   const TaskValues& values) {
    if (task.hasPlainCommand() || !isPlainWord(name) || text.contains(fmt::format("${{{}}}", name))) {
        return;
    }
    TaskValues::Words known = values.ownNames();
    if (!values.files.empty()) {
        known.emplace_back("files");
    }
    if (!values.outputs.empty()) {
        known.emplace_back("outputs");
    }
    const auto near = std::ranges::find_if(known, [&](const std::string& each) { return differByATypo(name, each); });
    if (near != known.end()) {
        warnedOf_.emplace(name);
        warnings_.push_back(
            {.level = LogLevel::Warning,
             .task = task.id,
             .text = fmt::format("{{{}}} is no column or argument of the task, so it stays in the command as "
                                 "typed. Did you mean {{{}}}?",
                                 name, *near)});
    }
}

} // namespace signalbox
