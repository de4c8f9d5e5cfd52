#include "fit/auto/quick_fits.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "boosting/held_out_scores.h"
#include "categorical/permutation.h"

namespace tabbyboost {
namespace {

/// A copy of the fold's rows, with each held-out set as an eval set.
TrainingSet select_fold(const FitContext& context, const Fold& fold, const Plan& plan) {
  std::vector<RowIndex> rows;
  const auto append = [&](const RowMask& mask) {
    const std::size_t first = rows.size();
    for (RowIndex row = 0; row < mask.size(); ++row) {
      if (mask[row]) rows.push_back(row);
    }
    if (rows.size() == first) throw std::invalid_argument("validation has a split with no rows");
    return Range{first, rows.size()};
  };
  const std::size_t training_rows = append(fold.training).size();
  if (plan.is_permuted() && context.data.earlier_order().empty() && !context.options.has_time)
    Random(plan.random_state).fork(Purpose::kShuffle).shuffle(std::span(rows));
  std::vector<Range> held_out(fold.held_out.size());
  std::ranges::transform(fold.held_out, held_out.begin(), append);
  TrainingSet data = context.data.select(context.pool, rows, training_rows);
  data.evaluation_rows = std::move(held_out);
  return data;
}

}  // namespace

double FitContext::loss(ThreadPool& own_pool, Labels rows, Scores scores) const {
  const double value = metric.evaluate(own_pool, rows, scores);
  if (std::isnan(value))
    throw std::invalid_argument("the loss on held-out rows is not a number; give iterations");
  return metric.higher_is_better ? 1 - value : objective.shortfall(value, rows);
}

struct QuickFits::Fit {
  Fit(const FitContext& context, bool runs_alone, const Fold& fold, const Plan& plan)
      : pool(runs_alone ? own_pool : context.pool),
        data(select_fold(context, fold, plan)),
        blend(pool, data, context.objective, context.options, {&plan, 1}),
        losses(fold.held_out.size()) {
    for (const Range rows : data.evaluation_rows)
      held_out.emplace_back(context.objective, data.labels(), rows);
  }

  void step(const FitContext& context, double rate) {
    blend.add_tree(rate);
    for (std::size_t set = 0; set < held_out.size(); ++set) {
      held_out[set].add_last_tree(pool, blend);
      losses[set] = context.loss(pool, data.labels().slice(data.evaluation_rows[set]),
                                 held_out[set].scores());
    }
  }

  ThreadPool own_pool;
  ThreadPool& pool;
  TrainingSet data;
  Blend blend;
  std::vector<HeldOutScores> held_out;
  std::vector<double> losses;
};

QuickFits::QuickFits(const FitContext& context, std::span<const Fold> folds, Plan plan)
    : context_(context),
      runs_apart_(
          run_best_apart(folds.size(), context.pool, context.data.table, context.objective)),
      curves_(folds.front().held_out.size(),
              LossCurve(context.data.table.workers.total(context.data.table.training_rows))) {
  if (context.options.used_ram_limit) plan.used_ram_limit /= folds.size();
  std::size_t rows = 0;
  for (const Fold& fold : folds) {
    fits_.push_back(std::make_unique<Fit>(context, runs_apart_, fold, plan));
    rows += fits_.back()->data.table.training_rows;
  }
  training_share_ = context.data.table.workers.ratio_of_totals(
      static_cast<double>(rows), static_cast<double>(size() * context.data.table.training_rows));
}

QuickFits::~QuickFits() = default;

double QuickFits::step(double rate) {
  ThreadPool in_turn;
  (runs_apart_ ? context_.pool : in_turn).for_each(size(), [&](std::size_t fit, std::size_t) {
    fits_[fit]->step(context_, rate);
  });
  double loss = 0;
  for (std::size_t set = curves_.size(); set-- > 0;) {
    loss = 0;
    for (const auto& fit : fits_) loss += fit->losses[set] / static_cast<double>(size());
    curves_[set].add(rate, loss);
  }
  return loss;
}

void QuickFits::copy_scores(std::vector<Buffer<double>>& scores) const {
  scores.resize(size());
  for (std::size_t fit = 0; fit < size(); ++fit)
    scores[fit] = fits_[fit]->held_out.front().values();
}

std::vector<double> QuickFits::gains() const {
  std::vector<double> sums(context_.data.table.columns.size());
  for (const auto& fit : fits_) {
    std::ranges::transform(sums, fit->blend.first_booster().grower().gains(), sums.begin(),
                           std::plus{});
  }
  return sums;
}

Model QuickFits::finish(std::size_t trees) && {
  return std::move(fits_.front()->blend).finish(trees);
}

}  // namespace tabbyboost
