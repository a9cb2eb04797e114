// Settles the borders of a cloud's regions (see graph/settle.h) over its links.
#include "cloud/stages.h"
#include "regions/settle.h"

static const float DISAGREEMENT = 0.15F; // variances for each of a point's links
enum { ROUNDS = 2, VISITS = 16 };        // visits to a point in a round, on average, at most

typedef struct {
  const pc_survey *survey;
  const pc_offer *offers;
  int32_t *labels;
  int *queue; // a ring
  bool *queued;
} settler;

static inline float error_on(const settler *s, int32_t label, int i) {
  return pc_squaref(pc_residual(s->offers[label].plane, s->survey->sites, i));
}

static inline int32_t best_label(const settler *s, int i, const pc_linked *near) {
  int32_t best = 0, label = s->labels[i];
  float least = INFINITY;
  for (unsigned unheard = PC_ALL_LINKS;; label = near->of[__builtin_ctz(unheard)]) {
    unsigned agreeing = pc_links_with(near, label);
    float error = error_on(s, label, i),
          cost = error + s->offers[label].price - DISAGREEMENT * (float)__builtin_popcount(agreeing);
    if (error < PC_MAX_SETTLED_ERROR && cost < least) least = cost, best = label;
    if (!(unheard &= ~agreeing)) return best;
  }
}

// Queues the points that have another label beside them, and returns how many.
static int queue_borders(const settler *s) {
  int tail = 0;
  for (int i = 0; i < s->survey->tree.count; i++) {
    s->queue[tail] = i, tail += s->queued[i] = pc_links_abroad(s->survey, s->labels, i) != 0;
  }
  return tail;
}

static void visit_queue(const settler *s, int tail) {
  int head = 0, last = s->survey->tree.count;
  for (long visits = (long)VISITS * last; head != tail && visits > 0;
       visits--, head = head == last ? 0 : head + 1) {
    int i = s->queue[head];
    const int *links = s->survey->links + (size_t)i * PC_LINKS;
    pc_linked near = pc_linked_labels(s->survey, s->labels, i);
    int32_t label = best_label(s, i, &near);
    for (int k = 0; label != s->labels[i] && k < PC_LINKS; k++)
      if (near.of[k] != label && !s->queued[links[k]])
        s->queued[s->queue[tail] = links[k]] = true, tail = tail == last ? 0 : tail + 1;
    s->labels[i] = label, s->queued[i] = false;
  }
}

// Links run one way, so a change does not reach every point that it concerns. Another round does.
pc_labels *pc_refine_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels) {
  const pc_survey *survey = pc_survey_of(ctx, cloud);
  pc_regions regions;
  pc_borders borders;
  if (!survey || !pc_cloud_regions(ctx, survey, labels, &regions, &borders)) return NULL;
  int count = survey->tree.count;
  const settler s = {survey, pc_make_offers(ctx, &regions, &borders), regions.labels->data,
                     PC_SCRATCH(ctx, int, count + 1), PC_SCRATCH(ctx, bool, count)};
  if (ctx->failed) return NULL;
  for (int i = 0; i < count; i++) s.labels[i] *= error_on(&s, s.labels[i], i) < PC_MAX_SETTLED_ERROR;
  for (int round = 0; round < ROUNDS && pc_proceed(ctx); round++) visit_queue(&s, queue_borders(&s));
  return pc_in_cloud_order(ctx, cloud, &survey->tree, s.labels, labels->top);
}
