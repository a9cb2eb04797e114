// What the bindings of the stages on any features share.
#pragma once

#include "bind/bind.h"
#include "cluster/features.h"

// The fields that the value at `index` names. Errors speak of `argument`.
void check_fields(lua_State *L, pc_context *ctx, int argument, int index, const pc_cloud *cloud,
                  pc_fields *fields);
