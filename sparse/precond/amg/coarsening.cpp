#include "sparse/precond/amg/coarsening.hpp"

#include "core/progress.hpp"
#include "core/require.hpp"

namespace felsic::detail::amg {
namespace {

/// Turns counts, which end with a 0, into offsets, and returns their sum.
int scan_counts(Stream& stream, Index count, int* counts) {
  sparse_kernels<Sorting>(stream).scan(stream, count + 1, counts);
  return download(stream, counts + count);
}

/// Writes each node's leader: the root of its aggregate.
void find_leaders(Stream& stream, const Links& links, int* leaders, int* spare) {
  const auto& aggregation = multigrid_kernels<Aggregation>(stream);
  Buffer<int> offsets(stream);
  Buffer<int> indices(stream);
  Buffer<unsigned> memory(stream);
  aggregation.count_mutual(stream, links, offsets.array(Index{links.rows} + 1));
  const int entries = scan_counts(stream, links.rows, offsets.data());
  const Pattern mutual{links.rows, links.rows, entries, offsets.data(), indices.array(entries)};
  unsigned* keys = memory.array(2 * Index{links.rows});
  unsigned* nearby = keys + links.rows;
  aggregation.list_mutual(stream, links, mutual.offsets, indices.data(), keys, nearby);
  auto* undecided = stream.result_slot<Tally>(false);
  do {
    Monitor::checkpoint();
    aggregation.choose_roots(stream, mutual, keys, nearby, undecided);
  } while (download(stream, undecided).sum > 0);

  // The first pass places every node that has a mutual link, and the others those that only depend on such
  // nodes.
  aggregation.follow_roots(stream, mutual, keys, spare);
  aggregation.follow_neighbours(stream, links, false, spare, leaders);
  aggregation.follow_neighbours(stream, links, false, leaders, spare);
  aggregation.follow_neighbours(stream, links, true, spare, leaders);
  stream.synchronize();
}

/// A B, where B's entries come in runs of `width`. It is empty if it would have more than `most` entries.
template <class T>
std::optional<Sparse<T>> product(Stream& stream, const SparseRows<T>& a, const SparseRows<T>& b, int width,
                                 bool is_interim, double most) {
  const auto& products = multigrid_kernels<MatrixProducts<T>>(stream);
  auto offsets = new_column<int>(stream, Index{a.rows} + 1);
  auto* total = stream.result_slot<Tally>(false);
  products.count(stream, a, b, width, offsets.data(), total);
  if (download(stream, total).sum > smaller<double>(most, most_entries)) return std::nullopt;
  Monitor::checkpoint();
  const int entries = scan_counts(stream, a.rows, offsets.data());
  auto indices = new_column<int>(stream, entries);
  auto values = new_column<PublicScalar<T>>(stream, entries);
  products.multiply(stream, a, b, width, is_interim,
                    {a.rows, b.columns, entries, offsets.data(), indices.data()}, indices.data(),
                    block_of(values).data);
  return with_tiles<PublicScalar<T>>(stream, b.columns, std::move(offsets), std::move(indices),
                                     std::move(values));
}

template <class T>
Sparse<T> prolongator(Stream& stream, const Grid<T>& grid, const Links& links, const Aggregates& aggregates,
                      const Tentative<T>& tentative, const Smoothing<T>& smoothing, int reach) {
  Buffer<int> table(stream);
  auto offsets = new_column<int>(stream, Index{grid.a.rows} + 1);
  multigrid_kernels<Aggregation>(stream).choose_reach(
      stream, links, aggregates.of_node, reach, grid.width, grid.vectors(),
      table.array(Index{grid.nodes()} * most_reach), offsets.data());
  const int entries = scan_counts(stream, grid.a.rows, offsets.data());
  auto indices = new_column<int>(stream, entries);
  auto values = new_column<PublicScalar<T>>(stream, entries);
  multigrid_kernels<Coarsening<T>>(stream).smooth(stream, grid, aggregates.of_node, table.data(), tentative,
                                                  smoothing, offsets.data(), indices.data(),
                                                  block_of(values).data);
  return with_tiles<PublicScalar<T>>(stream, Index{aggregates.count} * grid.vectors(), std::move(offsets),
                                     std::move(indices), std::move(values));
}

}  // namespace

// A multiple of the true width fails, since its rows then belong to different nodes.
int find_width(Stream& stream, const Pattern& a) {
  constexpr Index most_samples = 512;
  auto* votes = stream.result_slot<Tally>(false);
  for (int width = most_found_width; width > 1; --width) {
    if (a.rows % width != 0 || a.entries < Index{a.rows} * width) continue;
    multigrid_kernels<Aggregation>(stream).vote_on_width(stream, a, width,
                                                         smaller<Index>(a.rows / width, most_samples), votes);
    if (download(stream, votes).sum > 0) return width;
  }
  return 1;
}

template <class T>
LinkGraph::LinkGraph(Stream& stream, const Grid<T>& grid, double strong_share)
    : offsets_(stream), indices_(stream), strengths_(stream), strongest_(stream) {
  Pattern pattern = grid.a;
  if (grid.width > 1) {
    multigrid_kernels<Aggregation>(stream).count_node_links(stream, grid.a, grid.width,
                                                            offsets_.array(Index{grid.nodes()} + 1));
    const int entries = scan_counts(stream, grid.nodes(), offsets_.data());
    pattern = {grid.nodes(), grid.nodes(), entries, offsets_.data(), indices_.array(entries)};
  }
  links_ = {{pattern, strengths_.array(pattern.entries)}, strongest_.array(pattern.rows), strong_share};
  multigrid_kernels<Coarsening<T>>(stream).measure_links(stream, grid, pattern.offsets, indices_.data(),
                                                         strengths_.data(), strongest_.data());
}

Partition::Partition(Stream& stream, const Links& links)
    : of_node_(stream), offsets_(stream), members_(stream) {
  const auto& aggregation = multigrid_kernels<Aggregation>(stream);
  const Index nodes = links.rows;
  Buffer<int> memory(stream);
  int* leaders = memory.array(3 * nodes + 1);
  int* keys = leaders + nodes;
  int* ranks = keys + nodes;
  find_leaders(stream, links, leaders, keys);
  aggregation.mark_leaders(stream, nodes, leaders, ranks);
  const int count = scan_counts(stream, nodes, ranks);
  aggregation.number_aggregates(stream, nodes, leaders, ranks, of_node_.array(nodes), keys);
  sparse_kernels<Sorting>(stream).order(stream, nodes, keys, Index{count} + 1, nullptr,
                                        members_.array(nodes));
  aggregation.find_members(stream, nodes, count, keys, members_.data(), offsets_.array(Index{count} + 1));
  aggregates_ = {count, of_node_.data(), offsets_.data(), members_.data()};
}

bool Partition::suits(Stream& stream, const Links& links) const {
  auto* stranded = stream.result_slot<Tally>(false);
  multigrid_kernels<Aggregation>(stream).count_stranded(stream, links, aggregates_, stranded);
  return download(stream, stranded).sum <= most_stranded_share * links.rows;
}

template <class T>
CoarseLevel<T> coarsen(Stream& stream, const Grid<T>& grid, const Links& links, const Aggregates& aggregates,
                       Smoothing<T> smoothing) {
  const int vectors = grid.vectors();
  Buffer<T> basis(stream);
  auto candidates = Matrix<PublicScalar<T>>::uninitialized(vectors, Index{aggregates.count} * vectors,
                                                           Device(stream.backend()));
  const Tentative<T> tentative{basis.block(vectors, grid.a.rows).transposed(),
                               block_of(candidates).transposed()};
  multigrid_kernels<Coarsening<T>>(stream).orthonormalize(stream, grid, aggregates, tentative);

  // The offsets of P must fit in 32 bits, whatever its reach turns out to be.
  const Index affordable = most_entries / (Index{grid.a.rows} * vectors);
  const double blocks = static_cast<double>(links.entries) * grid.width * vectors;
  for (const int reach : {most_reach, most_reach / 2, 1}) {
    if (reach > affordable) continue;
    // Unsmoothed aggregation cannot make a coarse matrix with more blocks than A's.
    if (reach == 1) smoothing.damping = 0;
    Sparse<T> p = prolongator(stream, grid, links, aggregates, tentative, smoothing, reach);
    const auto image = product(stream, grid.a, rows_of(p), vectors, true, most_product_growth * blocks);
    if (!image) continue;
    Sparse<T> r = transpose_in(stream, p, true);
    auto coarse = product(stream, rows_of(r), rows_of(*image), vectors, false,
                          static_cast<double>(links.entries) * vectors * vectors);
    if (coarse) return {std::move(p), std::move(r), std::move(*coarse), std::move(candidates)};
  }
  throw Error(ErrorCode::invalid_argument,
              text("a matrix of multigrid would pass the limit of {} entries", most_entries));
}

#define FELSIC_INSTANTIATE(T)                                     \
  template LinkGraph::LinkGraph(Stream&, const Grid<T>&, double); \
  template decltype(coarsen<T>) coarsen<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::amg
