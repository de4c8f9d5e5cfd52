// The steps of a fit whose rows are spread over several processes.
#include "bindings/bindings.h"
#include "data/categories.h"
#include "data/pieces.h"
#include "data/sentinels.h"
#include "derived/derived_table.h"
#include "fit/warm_start.h"

namespace tabbyboost {
namespace {

/// A sample's values, their weights, and the column's extremes.
using SampleArrays = std::array<ContiguousArray<double>, 3>;

ContiguousArray<double> to_array(const std::vector<double>& values) {
  return ContiguousArray<double>(std::ssize(values), values.data());
}

std::vector<double> to_vector(const ContiguousArray<double>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Borders are settled before any row is binned, so the extremes need a pass of their own.
void find_extremes(const Table& table, RowSelection rows, std::span<const Feature> features,
                   std::span<ValueSample> samples) {
  std::vector<ExtremeWatch> watches(samples.size());
  for (std::size_t index = 0; index < samples.size(); ++index)
    watches[index].start(samples[index].values);
  std::array<double, kTileRows> values;
  for (std::size_t tile = 0; tile < ceil_div(rows.size(), kTileRows); ++tile) {
    const RowSelection part = rows.slice(nth_block(tile, kTileRows, rows.size()));
    for (std::size_t index = 0; index < samples.size(); ++index) {
      if (features[index].is_categorical) continue;
      read_numbers(table.columns[index], part, features[index].origin, values.data());
      watches[index].add(std::span(values).first(part.size()));
    }
  }
  for (std::size_t index = 0; index < samples.size(); ++index)
    samples[index].extremes = watches[index].extremes();
}

/// The features, with their levels and origins, and the sample of each numeric one. Its weights
/// are in units of the heaviest row's.
py::tuple sample_columns(const Table& inputs, const OptionalNumbers& weights,
                         std::vector<Feature> features, std::size_t border_count,
                         std::size_t sample_size) {
  std::vector<ValueSample> samples(features.size());
  {
    const WithoutGil release;
    ThreadPool pool;
    const Table table = with_derived(pool, inputs, features);
    check_columns(table, features);
    const PresentRows present(table.rows, span_of(weights));
    const RowSample sampled(present.selection(), span_of(weights), sample_size);
    Buffer<CategoryId> ids(table.rows);
    for (std::size_t index = 0; index < features.size(); ++index) {
      if (features[index].is_categorical) {
        learn_categories(table.columns[index], present.selection(), features[index], ids.data());
      } else {
        samples[index] = sampled.read(table.columns[index], border_count, features[index]);
        samples[index].weights.resize(samples[index].values.size(), sampled.even_weight());
      }
    }
    if (!sampled.is_whole()) find_extremes(table, present.selection(), features, samples);
  }
  py::list arrays;
  for (ValueSample& sample : samples) {
    arrays.append(py::make_tuple(to_array(sample.values), to_array(sample.weights),
                                 to_array(sample.extremes)));
    sample = {};
  }
  return py::make_tuple(std::move(features), arrays);
}

BinnedRows lay_out(std::vector<Feature> features, const std::vector<SampleArrays>& samples,
                   std::size_t border_count, std::size_t one_hot_max_size) {
  BinnedRows layout;
  layout.features = std::move(features);
  for (std::size_t index = 0; index < layout.features.size(); ++index) {
    const auto& [values, weights, extremes] = samples.at(index);
    if (weights.size() != values.size()) throw py::value_error("each value needs a weight");
    const ValueSample sample{to_vector(values), to_vector(weights), to_vector(extremes)};
    layout.table.columns.push_back(
        {choose_layout(layout.features[index], sample, {border_count, one_hot_max_size}), {}, {}});
  }
  return layout;
}

/// A piece for each list of rows and, if `all_rows` is given, this table's part of their sketch.
py::tuple cut_pieces(const BinnedRows& layout, const PythonData& data,
                     const std::vector<ContiguousArray<RowIndex>>& lists,
                     std::optional<std::size_t> all_rows) {
  const LabelledTable source = view_of(data);
  BinnedTable table = layout.table;
  table.features = layout.features;
  std::vector<py::array_t<std::uint8_t>> pieces;
  pieces.reserve(lists.size());
  for (const auto& rows : lists)
    pieces.emplace_back(rows.size() * static_cast<py::ssize_t>(bytes_per_row(table)));
  RowSketch sketch;
  {
    const WithoutGil release;
    ThreadPool pool;
    append_rows(pool, with_derived(pool, *source.table, table.features),
                PresentRows(source.table->rows, source.labels.weights).selection(), table);
    table.training_rows = table.rows;
    for (std::size_t index = 0; index < lists.size(); ++index) {
      const std::span rows = span_of(lists[index]);
      if (!rows.empty() && std::ranges::max(rows) >= table.rows) throw py::index_error();
      write_piece(table, rows, pieces[index].mutable_data());
    }
    if (all_rows && has_statistics(table))
      sketch = sketch_training_rows(pool, source, table, all_rows);
  }
  return py::make_tuple(pieces, sketch);
}

/// Takes each piece from the iterator in turn, so that the caller can drop it.
BinnedRows join_pieces(const BinnedRows& layout, const py::iterator& pieces,
                       std::size_t training_rows, std::size_t rows) {
  BinnedRows share = layout;
  reserve_rows(share.table, rows);
  for (const py::handle piece : pieces)
    append_piece(share.table, span_of(piece.cast<ContiguousArray<std::uint8_t>>()));
  if (share.table.rows != rows) throw py::value_error("the pieces do not hold that many rows");
  share.table.training_rows = training_rows;
  return share;
}

/// Messages cross in both directions as arrays of bytes, uncopied.
Transport open_transport(std::size_t rank, std::size_t size, const py::function& function) {
  const auto swap = [call = share(function),
                     received = share(py::list())](std::vector<std::string> messages) {
    const py::gil_scoped_acquire acquire;
    py::list outgoing;
    for (std::string& message : messages) {
      auto* owned = new std::string(std::move(message));
      const py::capsule owner(owned, [](void* text) { delete static_cast<std::string*>(text); });
      outgoing.append(py::array_t<std::uint8_t>(
          std::ssize(*owned), reinterpret_cast<const std::uint8_t*>(owned->data()), owner));
    }
    received->attr("clear")();
    std::vector<std::string_view> incoming;
    for (const py::handle message : (*call)(outgoing)) {
      const auto bytes = message.cast<ContiguousArray<std::uint8_t>>();
      received->attr("append")(bytes);
      incoming.emplace_back(reinterpret_cast<const char*>(bytes.data()), span_of(bytes).size());
    }
    Workers::require_agreement(incoming.size() == messages.size());
    return incoming;
  };
  return {rank, size, swap};
}

}  // namespace

void bind_shares(py::module_& module) {
  py::class_<Transport>(module, "Transport").def(py::init(&open_transport));
  module.def("border_sample_size", border_sample_size);
  module.def("sample_columns", sample_columns);
  module.def("extremes_of", [](const ContiguousArray<double>& values) {
    return to_array(extremes_of(span_of(values)));
  });
  module.def("lay_out", lay_out);
  module.def("cut_pieces", cut_pieces);
  module.def("join_pieces", join_pieces);
}

}  // namespace tabbyboost
