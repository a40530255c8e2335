#include "sim/io/tables/heading.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "sim/core/words.hpp"

namespace talus {
namespace {

constexpr std::size_t longest_heading = 200;

struct PlacedWord {
    std::string text;  // in lower case
    std::size_t begin;
    std::size_t end;
};

// Runs of letters and runs of digits. A capital after a small letter starts a word.
std::vector<PlacedWord> placed_words(std::string_view text) {
    enum Class { gap, small, capital, digit };
    const auto class_of = [](unsigned char letter) {
        if (std::isdigit(letter) != 0) return digit;
        if (std::isupper(letter) != 0) return capital;
        return std::islower(letter) != 0 || letter >= 0x80 ? small : gap;
    };
    std::vector<PlacedWord> words;
    Class before = gap;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const Class now = class_of(static_cast<unsigned char>(text[at]));
        if (now != gap && now != before && !(before == capital && now == small)) words.push_back({"", at, at});
        if (now != gap) words.back().end = at + 1;
        before = now;
    }
    for (PlacedWord& word : words) word.text = lower_case(text.substr(word.begin, word.end - word.begin));
    return words;
}

std::vector<std::string> texts_of(std::span<const PlacedWord> words) {
    std::vector<std::string> texts(words.size());
    std::ranges::transform(words, texts.begin(), &PlacedWord::text);
    return texts;
}

bool is_axis(std::string_view word) { return word == "x" || word == "y" || word == "z"; }

// Takes the unit in brackets out of the text: the first that is known, or else the last.
std::string take_bracketed_unit(std::string& text) {
    std::string unit;
    std::pair<std::size_t, std::size_t> taken;
    std::size_t depth = 0;
    for (std::size_t at = 0, open = 0; at < text.size() && quantity_of(unit) == Quantity::none; ++at) {
        if (std::string_view("([{").find(text[at]) != std::string_view::npos && depth++ == 0) open = at;
        if (std::string_view(")]}").find(text[at]) == std::string_view::npos || depth == 0 || --depth > 0) continue;
        std::string_view inside = trimmed(std::string_view(text).substr(open + 1, at - open - 1));
        if (lower_case(inside).starts_with("in ") && quantity_of(inside.substr(3)) != Quantity::none)
            inside.remove_prefix(3);
        if (inside.find_first_not_of("-0123456789") == std::string_view::npos || is_axis(lower_case(inside))) continue;
        unit = inside;
        taken = {open, at + 1 - open};
    }
    text.replace(taken.first, taken.second, " ");
    return unit;
}

bool is_same_unit(std::string_view a, std::string_view b) {
    return quantity_of(a) == quantity_of(b) && scale_of(a, quantity_of(a)) == scale_of(b, quantity_of(a));
}

Heading parse_heading(const std::string& cell) {
    std::string name = with_plain_signs(std::string_view(cell).substr(0, longest_heading));
    Heading heading{cell, texts_of(placed_words(name)), {}};
    const std::string bracketed = take_bracketed_unit(name);
    const std::vector<PlacedWord> words = placed_words(name);
    heading.senses.push_back({texts_of(words), bracketed});
    // No unit has more words than "kg per m 3".
    for (std::size_t count = 1; count <= std::min<std::size_t>(words.size(), 4); ++count) {
        const std::size_t first = words.size() - count;
        const std::string ending = name.substr(words[first].begin, words.back().end - words[first].begin);
        if (quantity_of(ending) == Quantity::none || (!bracketed.empty() && !is_same_unit(ending, bracketed))) continue;
        const std::size_t named = first > 0 && words[first - 1].text == "in" ? first - 1 : first;
        heading.senses.push_back({texts_of(std::span(words).first(named)), ending});
    }
    return heading;
}

// The name before the number that ends it, and the number.
std::optional<std::pair<std::vector<std::string>, unsigned>> numbered_name(const Heading::Sense& sense) {
    const std::vector<std::string>& words = sense.words;
    if (words.size() < 2 || words.back().size() != 1 || words.back()[0] < '0' || words.back()[0] > '9' ||
        is_axis(words[words.size() - 2]))
        return std::nullopt;
    return {{{words.begin(), words.end() - 1}, static_cast<unsigned>(words.back()[0] - '0')}};
}

// Three columns numbered from 0 or from 1 are a vector. So is each of ParaView's, as in "Points:0".
void name_axes(std::vector<Heading>& headings) {
    std::map<std::vector<std::string>, unsigned> numbers;  // a bit for each
    for (const Heading& heading : headings) {
        for (const Heading::Sense& sense : heading.senses) {
            if (const auto name = numbered_name(sense)) numbers[name->first] |= 1U << name->second;
        }
    }
    for (Heading& heading : headings) {
        for (Heading::Sense& sense : heading.senses) {
            const auto name = numbered_name(sense);
            if (!name) continue;
            const unsigned bits = numbers[name->first];
            const bool paraview = bits < 0b1000U && heading.text.find(":" + sense.words.back()) != std::string::npos;
            if (bits == 0b111U || bits == 0b1110U || paraview)
                sense.words.back() = std::string(1, static_cast<char>('x' + name->second - (bits == 0b1110U ? 1 : 0)));
        }
    }
}

// The first that fits wins. A single letter counts only before an axis.
constexpr auto quantity_stems = std::to_array<std::pair<Quantity, std::string_view>>({
    {Quantity::spin, " w omega spin angular angvel rotational "},
    {Quantity::acceleration, " a g acc accel acceleration accelerations gravity ddot "},
    {Quantity::speed, " v vel velocity velocities speed rate dot dt "},
    {Quantity::force, " f force forces load torque moment thrust peak "},
    {Quantity::angle,
     " r q rot rotation turn angle tilt theta phi psi roll pitch yaw alpha beta gamma orientation heading azimuth "},
    {Quantity::pressure, " pressure stress "},
    {Quantity::mass, " mass weight "},
    {Quantity::time, " time "},
    {Quantity::length, " d shift disp displacement pos position stroke height offset translation "},
});

bool is_stem(std::string_view stems, const std::string& word) {
    return stems.find(" " + word + " ") != std::string_view::npos;
}

}  // namespace

bool Heading::mentions(std::initializer_list<std::string_view> starts) const {
    return std::ranges::any_of(starts, [&](std::string_view start) {
        return std::ranges::any_of(
            words, [&](const std::string& word) { return start.size() < 4 ? word == start : word.starts_with(start); });
    });
}

Quantity Heading::named_quantity() const {
    const std::vector<std::string>& name = senses[0].words;
    for (const auto& [quantity, stems] : quantity_stems) {
        for (std::size_t k = 0; k < name.size(); ++k) {
            const std::string& word = name[k];
            const bool before_axis = k + 1 < name.size() && is_axis(name[k + 1]);
            if (((word.size() > 1 || before_axis) && is_stem(stems, word)) ||
                (is_axis(word.substr(word.size() - 1)) && is_stem(stems, word.substr(0, word.size() - 1))))
                return quantity;
        }
    }
    return Quantity::none;
}

Quantity Heading::quantity() const {
    const Quantity named = named_quantity();
    // One letter alone, such as h, is more likely a symbol than a unit.
    return named != Quantity::none || text.size() < 2 ? named : quantity_of(senses.back().unit);
}

char Heading::axis() const {
    for (const std::string& word : senses[0].words) {
        const std::string stem = word.substr(0, word.size() - 1);
        if (is_axis(word.substr(stem.size())) && (stem.empty() || std::ranges::any_of(quantity_stems, [&](auto each) {
                                                      return is_stem(each.second, stem);
                                                  })))
            return word.back();
    }
    return 0;
}

std::vector<Heading> parse_headings(std::span<const std::string> cells) {
    std::vector<Heading> headings(cells.size());
    std::ranges::transform(cells, headings.begin(), parse_heading);
    name_axes(headings);
    return headings;
}

std::optional<std::string> unit_stated_in(std::string_view title, Quantity quantity) {
    const std::string text = with_plain_signs(title);
    const std::vector<PlacedWord> words = placed_words(text);
    for (std::size_t k = 0; k < words.size(); ++k) {
        const std::string& word = words[k].text;
        const std::optional<UnitScale> scale = scale_of(word, quantity);
        if (!scale || *scale == UnitScale{} || word.size() < 2 || word == "in" || word == "us") continue;
        const std::size_t after = k == 0 ? 0 : words[k - 1].end;
        const std::string before = k == 0 ? "" : words[k - 1].text;
        // "Beads of 2 mm" says nothing of the columns.
        const bool counted = !before.empty() && std::isdigit(static_cast<unsigned char>(before[0])) != 0;
        const bool set_off = text.substr(after, words[k].begin - after).find_first_of(counted ? "([" : "([:=,;|\t_/") !=
                             std::string::npos;
        if (set_off || before == "in" || before == "are" || before.starts_with("unit")) return word;
    }
    return std::nullopt;
}

std::optional<std::string> rate_stated_in(std::string_view title) {
    const Heading line{{}, texts_of(placed_words(title)), {}};
    const auto rate = std::ranges::find_if(
        line.words, [](const std::string& word) { return word.starts_with("veloc") || word.starts_with("accel"); });
    if (rate == line.words.end() || line.mentions({"shift", "displacement", "position", "stroke"})) return std::nullopt;
    // "Peak acceleration 2 g" says nothing of the columns.
    const bool valued = rate + 1 != line.words.end() && std::isdigit(static_cast<unsigned char>(rate[1][0])) != 0;
    return valued ? std::nullopt : std::optional(*rate);
}

}  // namespace talus
