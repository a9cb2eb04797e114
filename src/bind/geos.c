// A module of its own, planecut.geos, so that the rest needs no GEOS. It uses nothing newer than 3.10.
//
// Each function takes rings: lists of x, y, x, y, ... with a signed `area`, largest first. It joins
// them into one valid shape, and returns polygons: lists of rings, the outer one first.
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <lauxlib.h>
#include <lua.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define WORKSPACE "planecut.geos"

enum { MAX_CUTS = 24 }; // each halves a polygon that GEOS cannot triangulate
enum { SLIVER = 8 };    // corners: such a polygon fails only if its area is rounding error

// To be closed, so that an error frees whatever GEOS has made.
typedef struct {
  GEOSContextHandle_t geos;
  GEOSGeometry *shape, *piece, *halves[MAX_CUTS];
  char message[256];
} workspace;

static void note_error(const char *message, void *data) {
  workspace *w = data;
  snprintf(w->message, sizeof w->message, "%s", message);
}

static void replace(workspace *w, GEOSGeometry **slot, GEOSGeometry *made) {
  if (*slot) GEOSGeom_destroy_r(w->geos, *slot);
  *slot = made;
}

static int close_workspace(lua_State *L) {
  workspace *w = luaL_checkudata(L, 1, WORKSPACE);
  replace(w, &w->shape, NULL);
  replace(w, &w->piece, NULL);
  for (int k = 0; k < MAX_CUTS; k++) replace(w, &w->halves[k], NULL);
  if (w->geos) GEOS_finish_r(w->geos);
  w->geos = NULL;
  return 0;
}

static void set(lua_State *L, workspace *w, GEOSGeometry **slot, GEOSGeometry *made) {
  replace(w, slot, made);
  if (!made) luaL_error(L, "GEOS failed: %s", w->message);
}

// x, y, x, y, ... The last point is the first again.
typedef struct {
  const double *xy;
  unsigned count;
  bool is_hole;
  int shell; // of a hole: the place of the smallest outer ring around it, or -1
} ring_points;

static GEOSGeometry *ring_of(const workspace *w, const double *xy, unsigned count) {
  GEOSCoordSequence *points = GEOSCoordSeq_copyFromBuffer_r(w->geos, xy, count, 0, 0);
  return points ? GEOSGeom_createLinearRing_r(w->geos, points) : NULL;
}

// Reads the ring on top of the stack, and leaves its memory in its place.
static ring_points read_ring(lua_State *L) {
  size_t count = lua_istable(L, -1) ? lua_rawlen(L, -1) / 2 : 0;
  luaL_argcheck(L, count >= 3, 1, "a ring has at least 3 points");
  lua_getfield(L, -1, "area");
  bool is_hole = lua_tonumber(L, -1) < 0;
  lua_pop(L, 1);
  double *xy = lua_newuserdatauv(L, 2 * (count + 1) * sizeof *xy, 0);
  for (size_t i = 0; i < 2 * (count + 1); i++) {
    lua_rawgeti(L, -2, (lua_Integer)(i < 2 * count ? i : i - 2 * count) + 1);
    xy[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  lua_replace(L, -2);
  return (ring_points){xy, (unsigned)count + 1, is_hole, -1};
}

// Whether any corner of the second lies in the first. Simplified rings may cross a little.
static bool surrounds(const ring_points *outer, const ring_points *inner) {
  for (const double *p = inner->xy; p < inner->xy + (size_t)2 * inner->count; p += 2) {
    bool inside = false;
    for (const double *a = outer->xy, *b = a + 2; b < outer->xy + (size_t)2 * outer->count; a += 2, b += 2)
      inside ^= (a[1] > p[1]) != (b[1] > p[1]) && p[0] < a[0] + (p[1] - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
    if (inside) return true;
  }
  return false;
}

// `holes` is room for them all. GEOS owns whatever it is given.
static GEOSGeometry *polygon_of(const workspace *w, const ring_points *rings, int count, int shell,
                                GEOSGeometry **holes) {
  GEOSGeometry *outer = ring_of(w, rings[shell].xy, rings[shell].count);
  unsigned made = 0;
  for (int r = shell + 1; outer && r < count; r++) {
    holes[made] = rings[r].shell == shell ? ring_of(w, rings[r].xy, rings[r].count) : NULL;
    made += holes[made] != NULL;
  }
  return outer ? GEOSGeom_createPolygon_r(w->geos, outer, holes, made) : NULL;
}

// Where rings cross, outer ones are merged and holes are taken away from them.
static void repair(lua_State *L, workspace *w) {
  GEOSMakeValidParams *how = GEOSMakeValidParams_create_r(w->geos);
  bool is_set = how && GEOSMakeValidParams_setMethod_r(w->geos, how, GEOS_MAKE_VALID_STRUCTURE) &&
                GEOSMakeValidParams_setKeepCollapsed_r(w->geos, how, 0);
  GEOSGeometry *valid = is_set ? GEOSMakeValidWithParams_r(w->geos, w->shape, how) : NULL;
  GEOSMakeValidParams_destroy_r(w->geos, how);
  set(L, w, &w->shape, valid);
}

static void join_rings(lua_State *L, workspace *w) {
  int count = (int)lua_rawlen(L, 1), made = 0;
  ring_points *rings = lua_newuserdatauv(L, count * sizeof *rings, 0);
  GEOSGeometry **parts = lua_newuserdatauv(L, sizeof(GEOSGeometry *[2]) * count, 0);
  luaL_checkstack(L, count + LUA_MINSTACK, "too many rings");
  for (int r = 0; r < count; r++) {
    lua_rawgeti(L, 1, r + 1);
    rings[r] = read_ring(L);
    for (int before = r - 1; rings[r].is_hole && rings[r].shell < 0 && before >= 0; before--)
      if (!rings[before].is_hole && surrounds(&rings[before], &rings[r])) rings[r].shell = before;
  }
  for (int r = 0; r < count; r++) {
    parts[made] = rings[r].is_hole ? NULL : polygon_of(w, rings, count, r, parts + count);
    made += parts[made] != NULL;
  }
  set(L, w, &w->shape, GEOSGeom_createCollection_r(w->geos, GEOS_MULTIPOLYGON, parts, made));
  if (GEOSisValid_r(w->geos, w->shape) != 1) repair(L, w);
}

// Outer rings run anticlockwise, and holes clockwise.
static void push_ring(lua_State *L, const workspace *w, const GEOSGeometry *ring, bool is_hole) {
  const GEOSCoordSequence *points = GEOSGeom_getCoordSeq_r(w->geos, ring);
  unsigned count = 0;
  char anticlockwise = 1;
  GEOSCoordSeq_getSize_r(w->geos, points, &count);
  GEOSCoordSeq_isCCW_r(w->geos, points, &anticlockwise);
  lua_createtable(L, 2 * (int)count, 0);
  for (unsigned i = 0; i + 1 < count; i++) {
    double x, y;
    GEOSCoordSeq_getXY_r(w->geos, points, anticlockwise != is_hole ? i : count - 1 - i, &x, &y);
    lua_pushnumber(L, x);
    lua_rawseti(L, -2, 2 * (lua_Integer)i + 1);
    lua_pushnumber(L, y);
    lua_rawseti(L, -2, 2 * (lua_Integer)i + 2);
  }
}

// 0 for anything but a polygon.
static double area_of(const workspace *w, const GEOSGeometry *polygon) {
  double area = 0;
  if (GEOSGeomTypeId_r(w->geos, polygon) == GEOS_POLYGON) GEOSArea_r(w->geos, polygon, &area);
  return area;
}

// Appends to the list on top of the stack.
static void add_polygons(lua_State *L, const workspace *w, const GEOSGeometry *shape) {
  for (int g = 0; g < GEOSGetNumGeometries_r(w->geos, shape); g++) {
    const GEOSGeometry *polygon = GEOSGetGeometryN_r(w->geos, shape, g);
    if (!(area_of(w, polygon) > 0)) continue;
    lua_newtable(L);
    for (int r = 0; r <= GEOSGetNumInteriorRings_r(w->geos, polygon); r++) {
      push_ring(L, w,
                r ? GEOSGetInteriorRingN_r(w->geos, polygon, r - 1) : GEOSGetExteriorRing_r(w->geos, polygon),
                r > 0);
      lua_rawseti(L, -2, r + 1);
    }
    lua_pushnumber(L, area_of(w, polygon));
    lua_setfield(L, -2, "area");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
}

// One side of a cut across the longer side of a polygon's bounding box.
static void keep_half(lua_State *L, workspace *w, const GEOSGeometry *polygon, int side,
                      GEOSGeometry **half) {
  double box[2][2];
  GEOSGeom_getXMin_r(w->geos, polygon, &box[0][0]);
  GEOSGeom_getYMin_r(w->geos, polygon, &box[0][1]);
  GEOSGeom_getXMax_r(w->geos, polygon, &box[1][0]);
  GEOSGeom_getYMax_r(w->geos, polygon, &box[1][1]);
  int axis = box[1][1] - box[0][1] > box[1][0] - box[0][0];
  box[side][axis] = (box[0][axis] + box[1][axis]) / 2;
  const double xy[] = {box[0][0], box[0][1], box[1][0], box[0][1], box[1][0],
                       box[1][1], box[0][0], box[1][1], box[0][0], box[0][1]};
  set(L, w, &w->piece, polygon_of(w, &(ring_points){xy, 5, false, -1}, 1, 0, NULL));
  set(L, w, half, GEOSIntersection_r(w->geos, polygon, w->piece));
}

// GEOS gives up on some valid polygons with holes, or covers them wrongly. Their halves are simpler.
static void add_triangles(lua_State *L, workspace *w, const GEOSGeometry *shape, int cuts) {
  for (int g = 0; g < GEOSGetNumGeometries_r(w->geos, shape); g++) {
    const GEOSGeometry *polygon = GEOSGetGeometryN_r(w->geos, shape, g);
    double area = area_of(w, polygon), covered = 0;
    if (!(area > 0)) continue;
    replace(w, &w->piece, GEOSConstrainedDelaunayTriangulation_r(w->geos, polygon));
    if (w->piece && GEOSArea_r(w->geos, w->piece, &covered) && fabs(covered - area) <= 1e-6 * area) {
      add_polygons(L, w, w->piece);
      continue;
    }
    if (cuts == MAX_CUTS || GEOSGetNumCoordinates_r(w->geos, polygon) <= SLIVER) continue;
    for (int side = 0; side < 2; side++) {
      keep_half(L, w, polygon, side, &w->halves[cuts]);
      add_triangles(L, w, w->halves[cuts], cuts + 1);
    }
  }
}

// Leaves the rings' shape in a workspace, and an empty list on the stack.
static workspace *open_shape(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  workspace *w = lua_newuserdatauv(L, sizeof *w, 0);
  *w = (workspace){0};
  luaL_setmetatable(L, WORKSPACE);
  lua_toclose(L, -1);
  w->geos = GEOS_init_r();
  if (!w->geos) luaL_error(L, "GEOS could not start");
  GEOSContext_setErrorMessageHandler_r(w->geos, note_error, w);
  join_rings(L, w);
  lua_newtable(L);
  return w;
}

static int outline(lua_State *L) {
  workspace *w = open_shape(L);
  add_polygons(L, w, w->shape);
  return 1;
}

static int triangles(lua_State *L) {
  workspace *w = open_shape(L);
  add_triangles(L, w, w->shape, 0);
  return 1;
}

__attribute__((visibility("default"))) int luaopen_planecut_geos(lua_State *L) {
  static const luaL_Reg functions[] = {{"outline", outline}, {"triangles", triangles}, {0}};
  luaL_newmetatable(L, WORKSPACE);
  luaL_setfuncs(L, (const luaL_Reg[]){{"__close", close_workspace}, {"__gc", close_workspace}, {0}}, 0);
  luaL_newlib(L, functions);
  return 1;
}
