#include "framework/engine/generate/value_generator.h"

#include <rapidcheck.h>

#include <bit>

#include "framework/model/cases/fixed_settings.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

// Both ends included, whatever RapidCheck's size.
rc::Gen<Number> between(Number min, Number max) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(min, max + 1));
}

// Every order of magnitude is as likely as any other.
rc::Gen<Number> skewed_between(Number min, Number max) {
  const auto bits = static_cast<Number>(std::bit_width(static_cast<std::uint64_t>(max - min)));
  return rc::gen::mapcat(between(std::min<Number>(bits, 1), bits), [=](Number width) {
    return between(min, std::min(max, min + (Number{1} << width) - 1));
  });
}

// The sizes at which the server changes its behaviour under these settings.
Numbers size_edges(const Values& settings) {
  const Number pool = settings.number_or("shared_buffers", default_pool_blocks);
  const Number combine = std::min(settings.number_or("io_combine_limit", 16),
                                  settings.number_or("io_max_combine_limit", 128));
  const Number queue = (settings.number_or("effective_io_concurrency", 16) + 1) * combine;
  return {1,           combine,  2 * combine,
          5 * combine, queue,    2 * queue,
          pool / 4,    pool / 4, pool / 4 + 9,
          pool / 2,    pool + 9, 2 * settings.number_or("temp_buffers", 100)};
}

rc::Gen<Number> relation_size_of(const Parameter& parameter, const DrawContext& context) {
  constexpr Number modest_blocks = 100;
  Numbers edges = size_edges(context.settings);
  std::erase_if(edges, [&](Number edge) { return edge > parameter.max; });
  const auto near_edge = rc::gen::apply(std::plus<>(), rc::gen::elementOf(edges), between(-1, 2));
  const auto size = rc::gen::weightedOneOf<Number>(
      {{5, near_edge}, {2, between(0, modest_blocks)}, {1, skewed_between(0, parameter.max)}});
  return rc::gen::map(size, [min = parameter.min, max = parameter.max](Number blocks) {
    return std::clamp(blocks, min, max);
  });
}

// Short scans only reach the first blocks, and a backward one only the last.
rc::Gen<Number> block_in(const Extent& extent) {
  const Number last = extent.first + std::max<Number>(extent.blocks - 1, 0);
  const auto near_end = rc::gen::map(
      between(-3, 1), [=](Number offset) { return std::max(extent.first, last + offset); });
  return rc::gen::weightedOneOf<Number>(
      {{4, between(extent.first, last)}, {3, skewed_between(extent.first, last)}, {1, near_end}});
}

rc::Gen<Numbers> run_of_blocks(const Extent& extent, Number stride) {
  constexpr Number longest_run = 300;
  return rc::gen::apply(
      [=](Number block, Number length) {
        Numbers blocks;
        do {
          blocks.push_back(block);
          block += std::abs(stride);
        } while (--length > 0 && block < extent.first + extent.blocks);
        if (stride < 0) std::ranges::reverse(blocks);
        return blocks;
      },
      block_in(extent), skewed_between(1, std::abs(stride) == 1 ? longest_run : 40));
}

// A walk that stays near its start, as an index scan's does over a nearly clustered table.
rc::Gen<Numbers> cluster_of_blocks(const Extent& extent) {
  const auto moves = rc::gen::mapcat(skewed_between(2, 60), [](Number count) {
    return rc::gen::container<Numbers>(count, rc::gen::element<Number>(1, 1, -1, -1, 0, 2, -2, 5));
  });
  return rc::gen::apply(
      [=](Number block, Numbers blocks) {
        const Number last = extent.first + std::max<Number>(extent.blocks - 1, 0);
        for (Number& next : blocks) next = block = std::clamp(block + next, extent.first, last);
        return blocks;
      },
      block_in(extent), moves);
}

// Not with gen::exec, which keeps its state in a global that the workers would share.
rc::Gen<Numbers> blocks_in(const Extent& extent) {
  const auto run =
      rc::gen::mapcat(rc::gen::element<Number>(1, 1, 1, 1, -1, -1, -1, 2, 3, -2, 0, 17),
                      [=](Number stride) { return run_of_blocks(extent, stride); });
  // What comes back finds itself cached, or still being read.
  const auto there_and_back = rc::gen::apply(
      [](Numbers blocks, bool turns) {
        blocks.resize(std::min<std::size_t>(blocks.size(), 150));
        return blocks + (turns ? Numbers(blocks.rbegin(), blocks.rend()) : blocks);
      },
      run, rc::gen::arbitrary<bool>());
  const auto part = rc::gen::weightedOneOf<Numbers>(
      {{6, run}, {1, cluster_of_blocks(extent)}, {1, there_and_back}});
  const auto parts = rc::gen::mapcat(skewed_between(0, 12), [=](Number count) {
    return rc::gen::container<std::vector<Numbers>>(count, part);
  });
  return rc::gen::map(parts, [](const std::vector<Numbers>& all) {
    Numbers blocks;
    for (const Numbers& each : all) blocks += each;
    return blocks;
  });
}

template <typename Type>
rc::Gen<Value> as_value(rc::Gen<Type> generator) {
  return rc::gen::construct<Value>(std::move(generator));
}

rc::Gen<Value> values_of(const Parameter& parameter, const DrawContext& context) {
  switch (parameter.draw) {
    case Draw::uniform:
      return as_value(between(parameter.min, parameter.max));
    case Draw::skewed:
      return as_value(skewed_between(parameter.min, parameter.max));
    case Draw::relation_size:
      return as_value(relation_size_of(parameter, context));
    case Draw::block:
      return as_value(block_in(context.extent));
    case Draw::block_list:
      return as_value(blocks_in(context.extent));
    case Draw::text:
      return rc::gen::just(parameter.simplest);
    case Draw::among:
      break;
  }
  return rc::gen::elementOf(parameter.options);
}

}  // namespace

ValueGenerator::ValueGenerator(std::uint64_t key)
    : key_(key), random_(std::make_unique<rc::Random>(key)) {}

ValueGenerator::~ValueGenerator() = default;

Value ValueGenerator::value_of(const Parameter& parameter, const DrawContext& context) {
  return values_of(parameter, context)(random_->split()).value();
}

Number ValueGenerator::number_between(Number min, Number max) {
  return between(min, max)(random_->split()).value();
}

Number ValueGenerator::one_of(const Numbers& options) {
  return rc::gen::elementOf(options)(random_->split()).value();
}

std::uint64_t ValueGenerator::fixed_number_for(const std::string& name) const {
  return rc::Random(stable_hash(name, key_)).next();
}

}  // namespace streamcheck
