// The rule that moves the borders of regions to where their planes say they are.
//
// Redundant regions dissolve first. Then each site on a border takes the neighbouring label that
// costs least: its squared error on that plane, plus a price for each neighbour that disagrees
// (iterated conditional modes, Besag 1986). A site that no plane explains has no label.
#pragma once

#include "regions/graph.h"

#define PC_MAX_SETTLED_ERROR 11.0F // variances; a site joins no plane that it is farther from

// What a label offers a site.
typedef struct {
  pc_planef plane; // over the region's spread; NaN for label 0 and for a redundant region
  float price;     // of that spread
} pc_offer;

// By label, in scratch memory.
pc_offer *pc_make_offers(pc_context *ctx, const pc_regions *regions, const pc_borders *borders);
