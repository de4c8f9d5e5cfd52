// The areas under a classifier's ROC and precision-recall curves.
#pragma once

#include <cstddef>

#include "objective/metric.h"

namespace tabbyboost {

// One class against the rest, ranked by its probability.
Metric roc_metric(Task task, std::size_t label);
Metric precision_recall_metric(Task task, std::size_t label);

/// AUC mu (Kleiman and Page, 2019): the mean over pairs of classes, ranked by their difference.
Metric pairwise_roc_metric(Task task);

}  // namespace tabbyboost
