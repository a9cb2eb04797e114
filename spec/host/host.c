// A small host that embeds Lua, for what only a host can do to the module.
//   host states | threads | fork | allocations SCRIPT
// The script returns a function, which returns a string. That must be the same every time.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATES = 200, THREADS = 2, RUNS = 20, ANSWER_SIZE = 1 << 14, CHILD_SECONDS = 60, JOB = 1 };

typedef struct {
  long bytes;     // in use
  long allowance; // allocations left before they fail; negative for no limit
  bool refused;
} ledger;

static const char *script;
static char expected[ANSWER_SIZE];

static void check(bool ok, const char *problem) {
  if (ok) return;
  fprintf(stderr, "host: %s\n", problem);
  _exit(1);
}

static void *allocate(void *state, void *block, size_t old_size, size_t new_size) {
  ledger *book = state;
  if (!block) old_size = 0;
  if (new_size > old_size && book->allowance == 0) return book->refused = true, NULL;
  if (new_size > old_size && book->allowance > 0) book->allowance--;
  book->bytes += (long)new_size - (long)old_size;
  if (new_size) return realloc(block, new_size);
  free(block);
  return NULL;
}

static lua_State *open_state(ledger *book) {
  *book = (ledger){.allowance = -1};
  lua_State *L = lua_newstate(allocate, book);
  luaL_openlibs(L);
  if (luaL_dofile(L, script) != LUA_OK) check(false, lua_tostring(L, -1));
  return L;
}

static void close_state(lua_State *L, const ledger *book) {
  lua_close(L);
  check(book->bytes == 0, "memory is left after lua_close");
}

// Returns the answer or the error, which stays on the stack.
static const char *call_job(lua_State *L) {
  lua_settop(L, JOB);
  lua_pushvalue(L, JOB);
  lua_pcall(L, 0, 1, 0);
  return lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "not a string";
}

static void run_job(lua_State *L) {
  const char *answer = call_job(L);
  check(strcmp(answer, expected) == 0, answer);
}

static void *use_a_state(void *runs) {
  ledger book;
  lua_State *L = open_state(&book);
  for (int run = 0; run < *(int *)runs; run++) run_job(L);
  close_state(L, &book);
  return NULL;
}

static void use_threads(void) {
  pthread_t threads[THREADS];
  int runs = RUNS;
  for (int t = 0; t < THREADS; t++)
    check(pthread_create(&threads[t], NULL, use_a_state, &runs) == 0, "no thread");
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
}

static void use_a_child(lua_State *L) {
  pid_t child = fork();
  if (child == 0) alarm(CHILD_SECONDS), run_job(L), _exit(0);
  int status = 1;
  check(waitpid(child, &status, 0) == child && status == 0, "the child failed or hung");
  run_job(L);
}

// Lets the first n allocations of the job succeed, for each n in turn.
static void fail_allocations(lua_State *L, ledger *book) {
  for (long n = 0; n == 0 || book->refused; n++) {
    lua_gc(L, LUA_GCCOLLECT);
    book->refused = false, book->allowance = n;
    const char *answer = call_job(L);
    book->allowance = -1;
    check(strcmp(answer, expected) == 0 || (book->refused && strstr(answer, "memory")), answer);
    if (n % 16 == 0) run_job(L);
  }
}

int main(int argc, char **argv) {
  check(argc == 3, "usage: host states | threads | fork | allocations SCRIPT");
  script = argv[2];
  ledger book;
  lua_State *L = open_state(&book);
  snprintf(expected, sizeof expected, "%s", call_job(L));
  check(strncmp(expected, "ok", 2) == 0, expected);
  for (int k = 0; strcmp(argv[1], "states") == 0 && k < STATES; k++) use_a_state(&(int){1});
  if (strcmp(argv[1], "threads") == 0) use_threads();
  if (strcmp(argv[1], "fork") == 0) use_a_child(L);
  if (strcmp(argv[1], "allocations") == 0) fail_allocations(L, &book);
  close_state(L, &book);
  puts("ok");
  return 0;
}
