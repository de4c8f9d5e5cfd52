#include "tree/split_finder.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tabbyboost {
namespace {

/// Past this, as in very deep trees, histograms are built one at a time and not kept.
constexpr std::size_t kHistogramBudget = std::size_t{512} << 20;

/// A sample with more entries than this outgrows a core's cache, so even one thread goes through it
/// shard by shard.
constexpr std::size_t kEntriesInCache = 32768;
/// Each part of a histogram must be merged afterwards, so it should add this many entries for each
/// of its bins.
constexpr std::size_t kLeastEntriesPerBin = 8;

/// The bins that are candidates for a column in a mode.
Range candidate_bins(const SearchColumn& column, ScanMode mode) {
  if (column.is_one_hot != (mode == ScanMode::kOnly)) return {};
  return mode == ScanMode::kPresentUpTo ? column.present_thresholds : column.thresholds;
}

BinTest test_for(ScanMode mode, std::uint16_t bin) {
  if (mode == ScanMode::kOnly) return {bin, bin, true};
  return {static_cast<std::uint16_t>(mode == ScanMode::kPresentUpTo), bin, false};
}

}  // namespace

void SplitFinder::start(const Sample& sample) {
  sample_ = &sample;
  partition_.start(sample);
  columns_.clear();
  pack_count_ = depth_ = 0;
}

void SplitFinder::add_columns(std::span<const SearchColumn> columns) {
  while (!columns.empty()) {
    const bool wide = columns.front().bins.wide;
    const auto alike = static_cast<std::size_t>(
        std::ranges::find(columns, !wide, [](const SearchColumn& c) { return c.bins.wide; }) -
        columns.begin());
    const std::size_t packs = ceil_div(alike, kPackWidth);
    for (std::size_t index = 0; index < packs; ++index) {
      const Range members = nth_part(index, packs, alike);
      if (pack_count_ == packs_.size()) packs_.emplace_back();
      Pack& pack = packs_[pack_count_++];
      pack.columns = {columns_.size(), columns_.size() + members.size()};
      pack.bins = 0;
      std::array<BinView, kPackWidth> views;
      for (std::size_t lane = 0; lane < members.size(); ++lane) {
        const SearchColumn& column = columns_.emplace_back(columns[members.begin + lane]);
        views[lane] = column.bins;
        pack.bins = std::max(pack.bins, column.bin_count);
      }
      pack.histograms.start(*sample_, partition_, std::span(views).first(members.size()),
                            pack.bins);
    }
    columns = columns.subspan(alike);
  }
}

std::vector<Range> SplitFinder::packs() const {
  std::vector<Range> columns(pack_count_);
  std::ranges::transform(std::span(packs_).first(pack_count_), columns.begin(), &Pack::columns);
  return columns;
}

/// A pack that is not needed now is skipped, and built from all rows when it next is. Only across a
/// gap of one depth is it cheaper to keep its histograms up to date by subtraction.
void SplitFinder::choose_packs(bool is_last_depth, std::span<const DepthSet> wanted) {
  built_.clear();
  first_scored_ = pack_count_;
  for (std::size_t index = 0; index < pack_count_; ++index) {
    Pack& pack = packs_[index];
    DepthSet depths = wanted.empty() ? kAllDepths : 0;
    for (std::size_t lane = 0; lane < pack.columns.size() && !wanted.empty(); ++lane)
      depths |= wanted[pack.columns.begin + lane];
    const bool is_next = has_depth(depths, depth_ + 1);
    pack.is_scored = has_depth(depths, depth_);
    pack.keeps = !is_last_depth && (is_next || has_depth(depths, depth_ + 2));
    if (pack.is_scored) first_scored_ = std::min(first_scored_, index);
    if (pack.is_scored || (is_next && pack.histograms.has_parents())) {
      built_.push_back(index);
    } else {
      pack.histograms.forget_parents();
    }
  }
}

void SplitFinder::plan_depth() {
  part_tasks_.clear();
  std::size_t bytes = 0;
  const auto afford = [&](std::size_t more) {
    const bool fits = bytes + more <= kHistogramBudget;
    bytes += fits ? more : 0;
    return fits;
  };
  // Which histograms to keep is decided before any budget goes to parts. Workers must agree on it,
  // and the parts depend on each worker's threads.
  for (const std::size_t index : built_)
    packs_[index].keeps = packs_[index].keeps && afford(packs_[index].histograms.depth_bytes());
  for (const std::size_t index : built_) {
    PackHistograms& histograms = packs_[index].histograms;
    const std::size_t cost = histograms.depth_cost();
    PackHistograms::Plan plan{.keep = packs_[index].keeps};
    // The rows are cut into a part for each thread, so that they stay in one core's cache from
    // depth to depth, provided that a part adds many more entries than it has bins to merge.
    // Where the merging is shared out too, it matters less than idle threads would.
    const std::size_t entries_per_bin = pool_.size() > 2 * built_.size() ? 2 : kLeastEntriesPerBin;
    const std::size_t worthwhile =
        cost / (partition_.parent_count() * packs_[index].bins * entries_per_bin);

    const std::size_t parts = std::min({pool_.size(), worthwhile, sample_->shards.size()});
    const bool is_large = sample_->size > kEntriesInCache;
    if ((parts > 1 || (parts == 1 && is_large)) && afford(parts * histograms.depth_bytes())) {
      plan.parts = parts;
    }
    histograms.start_depth(plan);
    for (std::size_t part = 0; part < plan.parts; ++part) {
      part_tasks_.push_back({part * pool_.size() / plan.parts, index, part});
    }
  }
  std::ranges::sort(part_tasks_);
}

std::span<const Candidate> SplitFinder::score(double noise, Random random, bool is_last_depth,
                                              std::span<const DepthSet> wanted) {
  choose_packs(is_last_depth, wanted);
  plan_depth();
  candidates_.assign(columns_.size(), {});
  pool_.for_each(part_tasks_.size(), [&](std::size_t task, std::size_t) {
    packs_[part_tasks_[task].pack].histograms.build_part(part_tasks_[task].part);
  });
  // With many threads, the few tasks that scan the packs should not also have to merge them.
  const std::size_t slices = pool_.size() / std::max<std::size_t>(built_.size(), 1);
  if (slices > 1 && part_tasks_.size() > 2 * built_.size()) {
    pool_.for_each(built_.size() * slices, [&](std::size_t task, std::size_t) {
      packs_[built_[task / slices]].histograms.merge_slice(task % slices, slices);
    });
    for (const std::size_t index : built_) packs_[index].histograms.finish_merging();
  }
  for (std::size_t first = 0, end = 0; first < built_.size(); first = end) {
    end = sample_->workers.size() == 1 ? built_.size() : add_up_over_workers(first);
    pool_.for_each(end - first, [&](std::size_t task, std::size_t thread_index) {
      const std::size_t index = built_[first + task];
      score_pack(index, noise * sample_->null_deviation, random.fork(index), spaces_[thread_index]);
    });
  }
  return candidates_;
}

void SplitFinder::repeat_depth() {
  for (const std::size_t index : built_) packs_[index].histograms.forget_parents();
}

/// Adds up over the workers the histograms of as many packs as one message should hold, from this
/// place in `built_` on. Returns the place of the first pack that is left.
std::size_t SplitFinder::add_up_over_workers(std::size_t first) {
  constexpr std::size_t kCellsInMessage = std::size_t{1} << 22;
  std::vector<std::size_t> offsets = {0};
  std::size_t end = first;
  while (end < built_.size() && offsets.back() < kCellsInMessage)
    offsets.push_back(offsets.back() + packs_[built_[end++]].histograms.built_cells());
  if (offsets.back() > shared_.size()) {
    require_memory(4.0 * sizeof(PackedSum) * static_cast<double>(offsets.back()),
                   "at this depth, the histograms that workers exchange");
  }
  PackedSum* totals = zeroed_scratch(shared_, offsets.back());
  pool_.for_each(end - first, [&](std::size_t task, std::size_t thread_index) {
    packs_[built_[first + task]].histograms.move_built_to(totals + offsets[task],
                                                          spaces_[thread_index].histograms);
  });
  sample_->workers.add_up(std::span(totals, offsets.back()));
  return end;
}

void SplitFinder::score_pack(std::size_t index, double noise, Random random, Workspace& space) {
  Pack& pack = packs_[index];
  const std::span columns = std::span(columns_).subspan(pack.columns.begin, pack.columns.size());
  std::array<ScanMode, 3> modes = {};
  std::size_t mode_count = 0;
  for (const ScanMode mode : {ScanMode::kUpTo, ScanMode::kPresentUpTo, ScanMode::kOnly}) {
    const auto applies = [&](const SearchColumn& column) {
      return !candidate_bins(column, mode).empty();
    };
    if (pack.is_scored && std::ranges::any_of(columns, applies)) modes[mode_count++] = mode;
  }
  const std::size_t terms = mode_count * (pack.bins + 1);
  std::fill_n(scratch(space.terms, terms), terms, ScoreTerms{});
  scan_nodes(pack, std::span(modes).first(mode_count), space);
  pack.histograms.finish_depth();
  for (std::size_t mode = 0; mode < mode_count; ++mode) {
    pick(index, modes[mode], &space.terms[mode * (pack.bins + 1)], noise, random);
  }
}

void SplitFinder::scan_nodes(Pack& pack, std::span<const ScanMode> modes, Workspace& space) {
  const auto l2 = static_cast<float>(sample_->fixed_point_l2(l2_));
  ScanConstraints constraints = {};
  bool is_constrained = false;
  for (std::size_t lane = 0; lane < pack.columns.size(); ++lane) {
    const SearchColumn& column = columns_[pack.columns.begin + lane];
    constraints.direction[lane] = column.direction;
    // The last candidate only sets missing values apart, so the constraint does not apply to it.
    constraints.end[lane] = static_cast<std::int32_t>(column.bin_count) - 1;
    is_constrained |= column.direction != 0;
  }
  const std::size_t step = sample_->has_tails ? 2 : 1;
  for (std::size_t channel = 0; channel < sample_->channels.size(); channel += step) {
    for (std::size_t parent = 0; parent < partition_.parent_count(); ++parent) {
      const auto bodies = pack.histograms.family(parent, channel, 0, space.histograms);
      std::array<const CumulativeBin*, 2> tails = {};
      if (sample_->has_tails)
        tails = pack.histograms.family(parent, channel + 1, 1, space.histograms);
      for (std::size_t node = 0; node < 2 && bodies[node] != nullptr; ++node) {
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
          kernels().scan_leaf({bodies[node], tails[node], pack.bins, modes[mode], l2,
                               is_constrained ? &constraints : nullptr,
                               &space.terms[mode * (pack.bins + 1)]});
        }
      }
    }
  }
}

void SplitFinder::pick(std::size_t index, ScanMode mode, const ScoreTerms* terms, double noise,
                       Random& random) {
  const Pack& pack = packs_[index];
  BorderCandidates request{
      terms, pack.bins, sample_->has_tails, static_cast<float>(noise), random.next(), {}, {}};
  for (std::size_t lane = 0; lane < pack.columns.size(); ++lane) {
    const Range bins = candidate_bins(columns_[pack.columns.begin + lane], mode);
    request.first[lane] = static_cast<std::int32_t>(bins.begin);
    request.end[lane] = static_cast<std::int32_t>(bins.end);
  }
  const BestBorders winners = kernels().pick_borders(request);
  if (index == first_scored_) unsplit_score_ = winners.unsplit_score;
  for (std::size_t lane = 0; lane < pack.columns.size(); ++lane) {
    Candidate& best = candidates_[pack.columns.begin + lane];
    if (winners.bin[lane] < 0 || (best.is_valid && best.gain >= winners.gain[lane])) continue;
    best = {true, test_for(mode, static_cast<std::uint16_t>(winners.bin[lane])), winners.gain[lane],
            noise * random.bell()};
  }
}

void SplitFinder::split(std::size_t column, BinTest test) {
  const Pack& pack =
      *std::ranges::find_if(packs_, [&](const Pack& g) { return column < g.columns.end; });
  partition_.split(pack.histograms.packed(), column - pack.columns.begin, test);
  ++depth_;
}

}  // namespace tabbyboost
