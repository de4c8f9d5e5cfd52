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
/// The least L2 penalty, in fixed-point units. It keeps a hessian that was rounded to nothing from
/// making a huge score.
constexpr double kLeastFixedPointL2 = 8;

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
  group_count_ = 0;
}

void SplitFinder::add_columns(std::span<const SearchColumn> columns) {
  while (!columns.empty()) {
    const bool wide = columns.front().bins.wide;
    const auto alike = static_cast<std::size_t>(
        std::ranges::find(columns, !wide, [](const SearchColumn& c) { return c.bins.wide; }) -
        columns.begin());
    const std::size_t groups = ceil_div(alike, kGroupWidth);
    for (std::size_t index = 0; index < groups; ++index) {
      const Range members = nth_part(index, groups, alike);
      if (group_count_ == groups_.size()) groups_.emplace_back();
      Group& group = groups_[group_count_++];
      group.columns = {columns_.size(), columns_.size() + members.size()};
      group.bins = 0;
      std::array<BinView, kGroupWidth> views;
      for (std::size_t lane = 0; lane < members.size(); ++lane) {
        const SearchColumn& column = columns_.emplace_back(columns[members.begin + lane]);
        views[lane] = column.bins;
        group.bins = std::max(group.bins, column.bin_count);
      }
      group.histograms.start(*sample_, partition_, std::span(views).first(members.size()),
                             group.bins);
    }
    columns = columns.subspan(alike);
  }
}

void SplitFinder::plan_level(bool is_last_level) {
  const std::span groups = std::span(groups_).first(group_count_);
  std::size_t total_cost = 1;
  for (const Group& group : groups) total_cost += group.histograms.level_cost();

  part_tasks_.clear();
  std::size_t bytes = 0;
  const auto afford = [&](std::size_t more) {
    const bool fits = bytes + more <= kHistogramBudget;
    bytes += fits ? more : 0;
    return fits;
  };
  // What is kept is settled first, since peers must agree on it, whatever their threads.
  for (Group& group : groups)
    group.keeps = !is_last_level && afford(group.histograms.level_bytes());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    GroupHistograms& histograms = groups[index].histograms;
    const std::size_t cost = histograms.level_cost();
    GroupHistograms::Plan plan{.keep = groups[index].keeps};
    // Rows are shared out, so that each stays in one core's cache from level to level, provided
    // that a part adds many more entries than it has bins to merge. A group that would be too
    // large a share of the level is cut finer.
    const std::size_t worthwhile =
        cost / (partition_.parent_count() * groups[index].bins * kLeastEntriesPerBin);
    const std::size_t wanted = team_.size() == 1 ? 1 : team_.size() * ceil_div(cost, total_cost);
    const std::size_t parts = std::min({wanted, worthwhile, sample_->shards.size()});
    const bool is_large = sample_->size > kEntriesInCache;
    if ((parts > 1 || (parts == 1 && is_large)) && afford(parts * histograms.level_bytes())) {
      plan.parts = parts;
    }
    histograms.start_level(plan);
    for (std::size_t part = 0; part < plan.parts; ++part) {
      part_tasks_.push_back({part * team_.size() / plan.parts, index, part});
    }
  }
  std::ranges::sort(part_tasks_);
}

std::span<const Candidate> SplitFinder::score(double noise, Random random, bool is_last_level) {
  plan_level(is_last_level);
  candidates_.assign(columns_.size(), {});
  team_.for_each(part_tasks_.size(), [&](std::size_t task, std::size_t) {
    groups_[part_tasks_[task].group].histograms.build_part(part_tasks_[task].part);
  });
  for (std::size_t first = 0, end = 0; first < group_count_; first = end) {
    end = sample_->peers.size() == 1 ? group_count_ : add_peers_histograms(first);
    team_.for_each(end - first, [&](std::size_t task, std::size_t member) {
      score_group(first + task, noise * sample_->chance_score, random.fork(first + task),
                  spaces_[member]);
    });
  }
  return candidates_;
}

/// Adds up as many groups as one message should hold, and returns the end of them.
std::size_t SplitFinder::add_peers_histograms(std::size_t first_group) {
  constexpr std::size_t kCellsInMessage = std::size_t{1} << 22;
  std::vector<std::size_t> offsets = {0};
  std::size_t end = first_group;
  while (end < group_count_ && offsets.back() < kCellsInMessage)
    offsets.push_back(offsets.back() + groups_[end++].histograms.built_cells());
  if (offsets.back() > shared_.size()) {
    require_memory(4.0 * sizeof(PackedSum) * static_cast<double>(offsets.back()),
                   "at this depth, the histograms that workers exchange");
  }
  PackedSum* totals = zeroed_scratch(shared_, offsets.back());
  team_.for_each(end - first_group, [&](std::size_t task, std::size_t member) {
    groups_[first_group + task].histograms.move_built_to(totals + offsets[task],
                                                         spaces_[member].histograms);
  });
  sample_->peers.add_up(std::span(totals, offsets.back()));
  return end;
}

void SplitFinder::score_group(std::size_t index, double noise, Random random, Workspace& space) {
  Group& group = groups_[index];
  const std::span columns = std::span(columns_).subspan(group.columns.begin, group.columns.size());
  std::array<ScanMode, 3> modes = {};
  std::size_t mode_count = 0;
  for (const ScanMode mode : {ScanMode::kUpTo, ScanMode::kPresentUpTo, ScanMode::kOnly}) {
    const auto applies = [&](const SearchColumn& column) {
      return !candidate_bins(column, mode).empty();
    };
    if (std::ranges::any_of(columns, applies)) modes[mode_count++] = mode;
  }
  const std::size_t terms = mode_count * (group.bins + 1);
  std::fill_n(scratch(space.terms, terms), terms, ScoreTerms{});
  scan_nodes(group, std::span(modes).first(mode_count), space);
  group.histograms.finish_level();
  for (std::size_t mode = 0; mode < mode_count; ++mode) {
    pick(index, modes[mode], &space.terms[mode * (group.bins + 1)], noise, random);
  }
}

void SplitFinder::scan_nodes(Group& group, std::span<const ScanMode> modes, Workspace& space) {
  const auto l2 = static_cast<float>(std::max(l2_ * sample_->hessian_scale, kLeastFixedPointL2));
  ScanConstraints constraints = {};
  bool is_constrained = false;
  for (std::size_t lane = 0; lane < group.columns.size(); ++lane) {
    const SearchColumn& column = columns_[group.columns.begin + lane];
    constraints.direction[lane] = column.direction;
    constraints.end[lane] = static_cast<std::int32_t>(column.bin_count) - 1;  // Gaps have no order.
    is_constrained |= column.direction != 0;
  }
  const std::size_t step = sample_->has_tails ? 2 : 1;
  for (std::size_t channel = 0; channel < sample_->channels.size(); channel += step) {
    for (std::size_t parent = 0; parent < partition_.parent_count(); ++parent) {
      const auto bodies = group.histograms.family(parent, channel, 0, space.histograms);
      std::array<const CumulativeBin*, 2> tails = {};
      if (sample_->has_tails)
        tails = group.histograms.family(parent, channel + 1, 1, space.histograms);
      for (std::size_t node = 0; node < 2 && bodies[node] != nullptr; ++node) {
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
          kernels().scan_leaf({bodies[node], tails[node], group.bins, modes[mode], l2,
                               is_constrained ? &constraints : nullptr,
                               &space.terms[mode * (group.bins + 1)]});
        }
      }
    }
  }
}

void SplitFinder::pick(std::size_t index, ScanMode mode, const ScoreTerms* terms, double noise,
                       Random& random) {
  const Group& group = groups_[index];
  BorderContest contest{
      terms, group.bins, sample_->has_tails, static_cast<float>(noise), random.next(), {}, {}};
  for (std::size_t lane = 0; lane < group.columns.size(); ++lane) {
    const Range bins = candidate_bins(columns_[group.columns.begin + lane], mode);
    contest.first[lane] = static_cast<std::int32_t>(bins.begin);
    contest.end[lane] = static_cast<std::int32_t>(bins.end);
  }
  const BorderWinners winners = kernels().pick_borders(contest);
  if (index == 0) unsplit_score_ = winners.unsplit_score;
  for (std::size_t lane = 0; lane < group.columns.size(); ++lane) {
    Candidate& best = candidates_[group.columns.begin + lane];
    if (winners.bin[lane] < 0 || (best.is_valid && best.gain >= winners.gain[lane])) continue;
    best = {true, test_for(mode, static_cast<std::uint16_t>(winners.bin[lane])), winners.gain[lane],
            noise * random.bell()};
  }
}

void SplitFinder::split(std::size_t column, BinTest test) {
  const Group& group =
      *std::ranges::find_if(groups_, [&](const Group& g) { return column < g.columns.end; });
  partition_.split(group.histograms.packed(), column - group.columns.begin, test);
}

}  // namespace tabbyboost
