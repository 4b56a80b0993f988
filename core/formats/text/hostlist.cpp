#include "core/formats/text/hostlist.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/strings.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

constexpr std::size_t longestHost = 255;

class HostlistExpander {
public:
    HostlistExpander(std::string_view list, std::size_t most, std::size_t line)
        : list_(list), most_(most), line_(line) {}

    std::vector<std::string> expand() {
        bool inBrackets = false;
        std::size_t begin = 0;
        for (std::size_t i = 0; i <= list_.size(); ++i) {
            if (i == list_.size() || (list_[i] == ',' && !inBrackets)) {
                if (const std::string_view item = trim(list_.substr(begin, i - begin)); !item.empty()) {
                    expandItem("", item);
                }
                begin = i + 1;
            } else if (list_[i] == '[' || list_[i] == ']') {
                inBrackets = list_[i] == '[';
            }
        }
        return std::move(hosts_);
    }

private:
    [[noreturn]] void refuseForm() const {
        throw InputError(fmt::format("{} is not a list of hosts", shown(list_)), "Write it as node[01-04,07],gpu1.",
                         {.line = line_});
    }

    void reserveHosts(std::size_t count) const {
        if (count > most_ - hosts_.size()) {
            throw InputError(fmt::format("{} goes past the limit of {} nodes", shown(list_), limits::nodes),
                             "Check its ranges.", {.line = line_});
        }
    }

    void expandItem(const std::string& done, std::string_view rest) {
        const std::size_t open = std::min(rest.find('['), rest.size());
        const std::size_t close = rest.find(']');
        const std::string prefix = done + std::string(rest.substr(0, open));
        if (prefix.size() > longestHost ||
            (open == rest.size() ? close != std::string_view::npos : close >= rest.size() || close <= open + 1)) {
            refuseForm();
        }
        if (open == rest.size()) {
            reserveHosts(1);
            hosts_.push_back(prefix);
            return;
        }
        const std::vector<std::string_view> ranges = split(rest.substr(open + 1, close - open - 1), ",");
        if (ranges.empty()) {
            refuseForm();
        }
        for (const std::string_view range : ranges) {
            const std::size_t dash = range.find('-');
            const std::string_view from = range.substr(0, dash);
            const std::string_view to = dash == std::string_view::npos ? from : range.substr(dash + 1);
            if (!allDigits(from) || !allDigits(to) || !quickNumber(from) || quickNumber(to) < quickNumber(from)) {
                refuseForm();
            }
            const auto first = static_cast<std::size_t>(*quickNumber(from));
            const auto last = static_cast<std::size_t>(*quickNumber(to));
            reserveHosts(last - first + 1);
            for (std::size_t number = first; number <= last; ++number) {
                expandItem(fmt::format("{}{:0{}}", prefix, number, from.size()), rest.substr(close + 1));
            }
        }
    }

    std::string_view list_;
    std::size_t most_;
    std::size_t line_;
    std::vector<std::string> hosts_;
};

} // namespace

std::vector<std::string> expandHostlist(std::string_view list, std::size_t most, std::size_t line) {
    return HostlistExpander(list, most, line).expand();
}

std::string firstHost(std::string_view list) {
    std::string host;
    for (std::size_t i = 0; i < list.size() && list[i] != ','; ++i) {
        if (list[i] != '[') {
            host += list[i];
            continue;
        }
        for (++i; i < list.size() && isDigit(list[i]); ++i) {
            host += list[i];
        }
        i = std::min(list.find(']', i), list.size());
    }
    return host;
}

} // namespace signalbox::formats
