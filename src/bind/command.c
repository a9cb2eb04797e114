// What the command needs and Lua lacks.
#include "bind/bind.h"

#include <sys/stat.h>
#include <sys/xattr.h>

static const char MARK[] = "user.planecut";

// (path) -> a string that changes whenever the file is written
static int file_version(lua_State *L) {
  struct stat status;
  if (stat(check_path(L, 1), &status) != 0) return 0;
  lua_pushfstring(L, "%I %I %I", (lua_Integer)status.st_size, (lua_Integer)status.st_mtim.tv_sec,
                  (lua_Integer)status.st_mtim.tv_nsec);
  return 1;
}

// (path) -> our extended attribute
static int get_mark(lua_State *L) {
  char mark[1024];
  ssize_t length = getxattr(check_path(L, 1), MARK, mark, sizeof mark);
  if (length < 0) return 0;
  lua_pushlstring(L, mark, (size_t)length);
  return 1;
}

// (path, text) -> whether the file system took it
static int set_mark(lua_State *L) {
  size_t length;
  const char *path = check_path(L, 1), *mark = luaL_checklstring(L, 2, &length);
  lua_pushboolean(L, setxattr(path, MARK, mark, length, 0) == 0);
  return 1;
}

// printf would take longer than the segmentation did.
static void add_number(luaL_Buffer *buffer, unsigned number) {
  char digits[16], *first = digits + sizeof digits;
  *--first = ',';
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  luaL_addlstring(buffer, first, (size_t)(digits + sizeof digits - first));
}

// (labels) -> "label,length,label,length,..." for each run of equal labels
static int label_runs(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (int first = 0, end = 0; first < labels->count; first = end) {
    while (end < labels->count && labels->data[end] == labels->data[first]) end++;
    add_number(&buffer, (unsigned)labels->data[first]);
    add_number(&buffer, (unsigned)(end - first));
  }
  if (labels->count) luaL_buffsub(&buffer, 1);
  luaL_pushresult(&buffer);
  return 1;
}

const luaL_Reg COMMAND_FUNCTIONS[] = {{"file_version", file_version},
                                      {"get_mark", get_mark},
                                      {"set_mark", set_mark},
                                      {"label_runs", label_runs},
                                      {0}};
