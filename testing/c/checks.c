#include "checks.h"

#include <stdio.h>

char context[200];
int check_count;
int failure_count;

void check(int holds, const char* claim, const char* file, int line) {
  ++check_count;
  if (holds) return;
  ++failure_count;
  printf("%s:%d: %s\n  in: %s\n  last error: %s\n", file, line, claim, context, felsic_last_error());
}
