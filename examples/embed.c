// A C program that embeds Lua, hands it depth frames, and takes the floor back.
//
//   cc embed.c $(pkg-config --cflags --libs lua5.4) -o embed
//
// Lua finds planecut as it would in any script: through LUA_PATH and LUA_CPATH, or where it is installed.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 320, HEIGHT = 240, FOCAL = 280, FRAMES = 3 };

// Runs once, and returns the function to call for each frame.
static const char SETUP[] =
    "local pc = require 'planecut'\n"
    "local width, height, focal = ...\n"
    "local camera = { fx = focal, fy = focal, cx = width / 2, cy = height / 2 }\n"
    "local options = { type = 'u16', width = width, camera = camera, depth_scale = 1000 }\n"
    "local track = pc.tracker()\n"
    "return function(bytes)\n"
    "  local floor = track(pc.planes(pc.image.new(bytes, options))):floor()\n"
    "  if floor then return floor.id, floor.d end\n"
    "end\n";

// Stands in for a driver: millimetres, from a level camera that rises in front of a wall.
static void grab(uint16_t frame[HEIGHT][WIDTH], double height) {
  const double wall = 4;
  for (int row = 0; row < HEIGHT; row++) {
    double down = (row - HEIGHT / 2.0) / FOCAL;
    double depth = down * wall > height ? height / down : wall;
    for (int column = 0; column < WIDTH; column++) frame[row][column] = (uint16_t)(1000 * depth + 0.5);
  }
}

// Leaves the function for each frame on the stack.
static int set_up(lua_State *L) {
  luaL_openlibs(L);
  if (luaL_loadstring(L, SETUP) != LUA_OK) return LUA_ERRSYNTAX;
  lua_pushinteger(L, WIDTH);
  lua_pushinteger(L, HEIGHT);
  lua_pushinteger(L, FOCAL);
  return lua_pcall(L, 3, 1, 0);
}

static int process(lua_State *L, const void *frame, size_t size) {
  lua_pushvalue(L, -1);
  lua_pushlstring(L, frame, size); // a copy, so the driver can have its buffer back
  int status = lua_pcall(L, 1, 2, 0);
  if (status != LUA_OK) return status;
  if (lua_isnil(L, -2))
    puts("no floor");
  else
    printf("floor %d is %.2f m below\n", (int)lua_tointeger(L, -2), lua_tonumber(L, -1));
  lua_pop(L, 2);
  return LUA_OK;
}

int main(void) {
  static uint16_t frame[HEIGHT][WIDTH];
  lua_State *L = luaL_newstate();
  if (!L) return 1;
  int status = set_up(L);
  for (int k = 0; k < FRAMES && status == LUA_OK; k++) {
    grab(frame, 0.5 + 0.01 * k);
    status = process(L, frame, sizeof frame);
  }
  if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return status != LUA_OK;
}
