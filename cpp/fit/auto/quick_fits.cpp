#include "fit/auto/quick_fits.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "boosting/booster.h"
#include "boosting/held_out_scores.h"

namespace tabbyboost {
namespace {

/// A copy of the fold's rows, with each held-out set as an eval set.
TrainingSet select_fold(const FitContext& context, const Fold& fold) {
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
  std::vector<Range> held_out(fold.held_out.size());
  std::ranges::transform(fold.held_out, held_out.begin(), append);
  TrainingSet data = context.data.select(context.pool, rows, training_rows);
  data.evaluation_rows = std::move(held_out);
  return data;
}

/// About how many times as fast all the threads would make one fit.
std::size_t useful_threads(const FitContext& context) {
  constexpr std::size_t kRowsPerThread = 4000;
  return std::min(context.pool.size(), context.data.table.training_rows / kRowsPerThread);
}

}  // namespace

struct QuickFits::Fit {
  Fit(const FitContext& context, bool runs_alone, const Fold& fold, const Plan& plan)
      : pool(runs_alone ? own_pool : context.pool),
        data(select_fold(context, fold)),
        booster(pool, data.table, data.labels(), context.objective, context.options, plan),
        losses(fold.held_out.size()) {
    for (const Range rows : data.evaluation_rows)
      held_out.emplace_back(context.objective, data.labels(), rows);
  }

  void step(const FitContext& context, double rate) {
    booster.add_tree(rate);
    for (std::size_t set = 0; set < held_out.size(); ++set) {
      held_out[set].add_last_tree(pool, booster);
      const double value = held_out[set].evaluate(pool, context.metric);
      if (std::isnan(value))
        throw std::invalid_argument("the loss on held-out rows is not a number; give iterations");
      const Labels rows = data.labels().slice(data.evaluation_rows[set]);
      losses[set] =
          context.metric.higher_is_better ? 1 - value : context.objective.shortfall(value, rows);
    }
  }

  ThreadPool own_pool;
  ThreadPool& pool;
  TrainingSet data;
  Booster booster;
  std::vector<HeldOutScores> held_out;
  std::vector<double> losses;
};

// Each fit runs on one thread, unless that would leave so many idle that sharing out its loops
// wins.
QuickFits::QuickFits(const FitContext& context, std::span<const Fold> folds, Plan plan)
    : context_(context),
      runs_each_alone_(
          folds.size() > 1 && context.pool.size() > 1 && folds.size() >= useful_threads(context) &&
          !context.objective.needs_calling_thread && context.data.table.workers.size() == 1),
      curves_(folds.front().held_out.size(),
              LossCurve(context.data.table.workers.total(context.data.table.training_rows))) {
  if (context.options.used_ram_limit) plan.used_ram_limit /= folds.size();
  std::size_t rows = 0;
  for (const Fold& fold : folds) {
    fits_.push_back(std::make_unique<Fit>(context, runs_each_alone_, fold, plan));
    rows += fits_.back()->data.table.training_rows;
  }
  training_share_ = context.data.table.workers.ratio_of_totals(
      static_cast<double>(rows), static_cast<double>(size() * context.data.table.training_rows));
}

QuickFits::~QuickFits() = default;

double QuickFits::step(double rate) {
  ThreadPool in_turn;
  (runs_each_alone_ ? context_.pool : in_turn).for_each(size(), [&](std::size_t fit, std::size_t) {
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

Model QuickFits::finish(std::size_t trees) && {
  return std::move(fits_.front()->booster).finish(trees);
}

}  // namespace tabbyboost
