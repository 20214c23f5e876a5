// What the C tests share.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ullage.h>

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
#define OK(call) require((call) == ULLAGE_STATUS_OK, #call, __FILE__, __LINE__)

static void require(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s failed; the last error was: %s\n", file, line, what, ullage_last_error());
    exit(1);
  }
}
