/* An order to link functions in, so that those which call each other most lie together. */
#ifndef HOST_ANALYSE_GRAPH_LINK_ORDER_H
#define HOST_ANALYSE_GRAPH_LINK_ORDER_H

#include "analyse/graph/call_graph.h"

/* uint32_t: each of the program's functions once, those that never ran last. */
GArray *link_order(const struct call_graph *graph);

#endif
