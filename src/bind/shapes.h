// What the bindings of a result's geometry share. shapes.c registers them all.
#pragma once

#include "bind/bind.h"
#include "shape/shape.h"

// A range image or a cloud at 1, and its labels at 2.
pc_source check_source(lua_State *L);

// A list of planes, in scratch memory. One without an equation has a normal of zero.
pc_face *check_faces(lua_State *L, pc_context *ctx, int index, int *count);
const pc_chart *check_chart(lua_State *L, pc_context *ctx, int index);

// scene.c
int group_coplanar(lua_State *L);
int match_planes(lua_State *L);
int label_scatters(lua_State *L);
int weigh_supports(lua_State *L);
int view_directions(lua_State *L);
int cloud_components(lua_State *L);

// solids.c
int find_objects(lua_State *L);
int find_surfaces(lua_State *L);
