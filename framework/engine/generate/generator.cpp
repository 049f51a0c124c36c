#include "framework/engine/generate/generator.h"

#include <fmt/format.h>

#include <cmath>

#include "framework/engine/generate/value_generator.h"
#include "framework/model/names.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

// Draws the parts of cases. Each feature is on or off for a whole batch, so that rare mixes come
// up.
class CaseDraws : public ValueGenerator {
 public:
  CaseDraws(const Target& target, const Schema& schema, std::uint64_t key, Number example_blocks)
      : ValueGenerator(key), target_(target), schema_(schema), example_blocks_(example_blocks) {}

  void settings(Case& tested, const Parameters& parameters) {
    for (const Parameter& setting : parameters) {
      if (varies(setting)) tested.settings[setting.name] = value_of(setting, {});
    }
    if (!favours_look_ahead()) return;
    tested.settings["temp_buffers"] = Number{100};
    for (const char* name : {"effective_io_concurrency", "maintenance_io_concurrency"}) {
      tested.settings[name] = one_of({16, 64, 1000});
    }
  }

  void fixture(Case& tested) {
    tested.fixture = values(schema_.fixture, {tested.settings});
    for (const Parameter& size : schema_.fixture) {
      if (size.draw != Draw::relation_size || !favours_look_ahead()) continue;
      Value& blocks = tested.fixture.at(size.name);
      blocks =
          std::max({blocks, value_of(size, {tested.settings}), value_of(size, {tested.settings})});
    }
  }

  void program(Case& tested) {
    fill(tested, schema_.steps, one_in(8) ? 4 * target_.typical_steps : target_.typical_steps);
    if (is_on("cached") && !one_in(3)) fill(tested, schema_.cached, 3);
    if (is_on("faults", 4) && !one_in(4)) fill(tested, schema_.faults, one_in(4) ? 8 : 3);
    if (is_on("events") && !one_in(3)) fill(tested, schema_.events, 2);
    tested.eager = is_on("eager") && one_in(5);
  }

  void vary(Case& tested) {
    const Section& section = *any_of(sections_);
    Entries& entries = tested.*section.entries;
    if (section.actions.empty() || one_in(6)) return vary_surroundings(tested);
    if (entries.size() < section.limit && (entries.empty() || one_in(2))) {
      entries.insert(entries.begin() + number_between(0, std::ssize(entries)),
                     entry(tested, section));
      return;
    }
    Entry& changed = any_of(entries);
    redraw_one(changed.values, find_named(section.actions, changed.kind)->parameters,
               context_of(tested));
  }

 private:
  // On in all but one of `off_one_in` batches.
  [[nodiscard]] bool is_on(const std::string& feature, std::uint64_t off_one_in = 2) const {
    return fixed_number_for(feature) % off_one_in != 0;
  }

  // Limits are only reached where much look-ahead meets a large relation, which independent draws
  // seldom bring together.
  [[nodiscard]] bool favours_look_ahead() const { return !is_on("modest", 3); }

  [[nodiscard]] bool varies(const Parameter& parameter) const {
    return parameter.in_every_batch || is_on(parameter.name);
  }

  // Without a stated extent, the example is taken to scale with one of the fixture's numbers.
  Extent guessed_extent(const Values& fixture) {
    std::vector<double> shares;
    for (const Parameter& parameter : schema_.fixture) {
      if (parameter.max > 0)
        shares.push_back(static_cast<double>(fixture.number(parameter.name)) /
                         static_cast<double>(parameter.max));
    }
    const double share = shares.empty() ? 1 : std::max(0.0, any_of(shares));
    return {0,
            std::min(static_cast<Number>(std::ceil(share * static_cast<double>(example_blocks_))),
                     max_block_number - 1)};
  }

  DrawContext context_of(const Case& tested) {
    return {tested.settings,
            target_.extent ? target_.extent(tested.fixture) : guessed_extent(tested.fixture)};
  }

  Values values(const Parameters& parameters, const DrawContext& context) {
    Values drawn;
    for (const Parameter& parameter : parameters) {
      drawn[parameter.name] = varies(parameter) ? value_of(parameter, context) : parameter.simplest;
    }
    return drawn;
  }

  Entry entry(const Case& tested, const Section& section) {
    std::vector<const Action*> weighted;
    for (const Action& action : section.actions) {
      if (action.in_every_batch || is_on(section.name + action.name, 3))
        weighted.insert(weighted.end(), action.weight, &action);
    }
    const Action& action = weighted.empty() ? any_of(section.actions) : *any_of(weighted);
    Entry drawn{action.name, values(action.parameters, context_of(tested))};
    if (&section == &schema_.faults) aim(drawn, tested.faults);
    return drawn;
  }

  // A map has few blocks, and a retry is only tested by a second fault at the place of the first.
  void aim(Entry& fault, const Entries& earlier) {
    if (fault.values.word("fork") != "main") {
      fault.values["block"] = fault.values.word("fork") == "vm" ? 0 : number_between(0, 2);
    } else if (!earlier.empty() && one_in(3)) {
      const Values& previous = earlier.back().values;
      fault.values["relation"] = previous.at("relation");
      fault.values["block"] =
          std::min(max_block_number, previous.number("block") + number_between(1, 3));
      fault.values["attempt"] = std::min<Number>(3, previous.number("attempt") + 1);
    }
  }

  void fill(Case& tested, const Section& section, Number most) {
    if (section.actions.empty()) return;
    const Number count = number_between(1, std::min(most, static_cast<Number>(section.limit)));
    for (Number index = 0; index < count; ++index)
      (tested.*section.entries).push_back(entry(tested, section));
  }

  void redraw_one(Values& values, const Parameters& parameters, const DrawContext& context) {
    if (parameters.empty()) return;
    const Parameter& parameter = any_of(parameters);
    values[parameter.name] = value_of(parameter, context);
  }

  void vary_surroundings(Case& tested) {
    if (one_in(2)) return redraw_one(tested.settings, session_settings(), {});
    redraw_one(tested.fixture, schema_.fixture, {tested.settings});
  }

  const Target& target_;
  const Schema& schema_;
  const std::array<const Section*, 4> sections_ = schema_.sections();
  Number example_blocks_;
};

std::uint64_t key_of(const Target& target, Number seed, Number index) {
  return stable_hash(fmt::format("{} {} {}", target.name, seed, index));
}

}  // namespace

Generator::Generator(const Target& target, Number seed, std::vector<std::string> methods)
    : target_(target), schema_(schema_of(target)), seed_(seed), methods_(std::move(methods)) {
  // A case that writes builds its fixture for every run, and takes as long as several that don't.
  const bool reuses_fixture = target.script(example_of(target, 1)).effect == Effect::none;
  cases_per_fixture_ = reuses_fixture ? 4 : 1;
  batch_size_ = 4 * cases_per_fixture_;
}

std::vector<Case> Generator::batch(Number index, Number example_blocks) const {
  CaseDraws draws(target_, schema_, key_of(target_, seed_, index), example_blocks);
  Case shared{.target = target_.name, .sql = target_.sql, .seed = seed_};
  shared.io_method = methods_[index % std::ssize(methods_)];
  draws.settings(shared, server_settings());

  std::vector<Case> cases;
  while (std::ssize(cases) < batch_size_) {
    if (std::ssize(cases) % cases_per_fixture_ == 0) {
      draws.settings(shared, session_settings());
      draws.fixture(shared);
    }
    draws.program(cases.emplace_back(shared));
  }
  // Draws favour small values, so a short run might never meet a SQL target's largest fixture.
  if (index == 0 && !target_.sql.empty()) cases.front().fixture = example_of(target_, 1).fixture;
  return cases;
}

std::vector<Case> Generator::variations(const Case& parent, Number index,
                                        Number example_blocks) const {
  CaseDraws draws(target_, schema_, key_of(target_, seed_, index), example_blocks);
  std::vector<Case> cases(batch_size_, parent);
  for (Case& child : cases) {
    for (Number changes = draws.number_between(1, 4); changes > 0; --changes) draws.vary(child);
  }
  return cases;
}

}  // namespace streamcheck
